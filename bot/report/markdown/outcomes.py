"""Each affected test's outcome, and where it was seen."""

from collections import defaultdict
from collections.abc import Sequence

from bot.engine.review import Review
from bot.evidence.model import Outcome, Proof, Source, State
from bot.report.markdown.coverage import name_tests
from bot.report.markdown.safe import link, prose
from bot.report.markdown.section import Section, table
from bot.text import join_words, quote

_LISTED = 3
# The worst news first, so that it survives when the table is cut.
_ORDER = (Outcome.FAILED, Outcome.NOT_RUN, Outcome.SKIPPED, Outcome.PASSED)


def proofs_of(review: Review) -> Sequence[Proof]:
    if review.evidence is None:
        return ()
    return [Proof(test, Outcome.UNKNOWN) for test in review.comparison.coverage.tests]


def outcomes_section(review: Review, proofs: Sequence[Proof]) -> Section:
    groups = defaultdict(list)
    for proof in sorted(proofs, key=lambda proof: (*_ORDER, proof.outcome).index(proof.outcome)):
        groups[_outcome(proof), _source(proof.source)].append(proof.test)
    rows = [[name_tests(tests), *cells] for cells, tests in groups.items()]
    return table("Test results", ["Tests", "Outcome", "Seen in"], rows, remark=_remark(review))


def _outcome(proof: Proof) -> str:
    word = f"**{proof.outcome}**" if proof.outcome is Outcome.FAILED else str(proof.outcome)
    if proof.stopped_early:
        return f"{word}: the run stopped early"
    return f"{word}: {quote(proof.detail, 100)}" if proof.detail else word


def _source(source: Source | None) -> str:
    if source is None:
        return ""
    is_named_by_user = source.origin in ("ci", "file")
    return link(quote(source.label, 80) if is_named_by_user else prose(source.label, 80), source.url)


def _remark(review: Review) -> str:
    if review.evidence is None:
        return ""
    sentences = []
    if links := review.evidence.links:
        sentences.append(f"{_some([quote(url, 200) for url in links])}: linked, not verified.")
    sources = [reading.source for reading in review.evidence.readings]
    unread = [source for source in sources if source.why and source.state is not State.PENDING]
    if unread:
        named = [f"{_source(source)} ({prose(source.why, 120)})" for source in unread]
        sentences.append(f"Not read in full: {_some(named)}.")
    return " ".join(sentences)


def _some(items: list[str]) -> str:
    rest = [f"{len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    return join_words([*items[:_LISTED], *rest])
