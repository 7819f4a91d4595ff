"""Each affected test's outcome, and where it was seen."""

from collections import defaultdict
from collections.abc import Sequence

from bot.engine.review import Review
from bot.evidence.model import Outcome, Proof, Source, SourceState
from bot.evidence.wording import how_to_show
from bot.report.markdown import link, prose, some
from bot.report.review.coverage import name_tests
from bot.report.review.section import Section, table
from bot.rules.catalogue import RULES_BY_ID
from bot.text import quote

_LISTED = 3
_SHOWN = (Outcome.PASSED, Outcome.FAILED, Outcome.SKIPPED)
# The worst news first, so that it survives when the table is cut.
_ORDER = (Outcome.FAILED, Outcome.NOT_RUN, Outcome.SKIPPED, Outcome.PASSED)


def outcomes_section(review: Review, proofs: Sequence[Proof]) -> Section:
    groups = defaultdict(list)
    for proof in sorted(proofs, key=lambda proof: (*_ORDER, proof.outcome).index(proof.outcome)):
        groups[_outcome(proof), _source(proof.source)].append(proof.test)
    rows = [[name_tests(tests), *cells] for cells, tests in groups.items()]
    remark = _remark(review, proofs)
    # Where nobody owes results and there are none, a table of "not seen" is noise.
    # Where the finding asks for them, it repeats the finding.
    is_owed = review.comparison.coverage.enabled and not _asks_for_results(review)
    if not (remark or is_owed or any(proof.source for proof in proofs)):
        rows = []
    return table("Test results", ["Tests", "Outcome", "Seen in"], rows, remark=remark)


def _asks_for_results(review: Review) -> bool:
    rules = (RULES_BY_ID[finding.rule] for finding in review.findings)
    return any(rule.topic == "results" and rule.settles_topic for rule in rules)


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


def _remark(review: Review, proofs: Sequence[Proof]) -> str:
    if review.evidence is None:
        return ""
    sentences = []
    if links := review.evidence.links:
        sentences.append(f"{some([quote(url, 200) for url in links], _LISTED)}: linked, not verified.")
    sources = [reading.source for reading in review.evidence.readings]
    unread = [source for source in sources if source.why and source.state is not SourceState.PENDING]
    if unread:
        named = [f"{_source(source)} ({prose(source.why, 120)})" for source in unread]
        sentences.append(f"Not read in full: {some(named, _LISTED)}.")
    enabled = set(review.comparison.coverage.enabled)
    unseen = [proof.test for proof in proofs if proof.test in enabled and proof.outcome not in _SHOWN]
    # The finding gives the same advice.
    if unseen and not links and not _asks_for_results(review):
        vocabulary = review.comparison.config.full_vocabulary
        how = how_to_show(unseen, review.comparison.table, review.comparison.coverage.rows, vocabulary)
        sentences.append(prose(how.advice))
    return " ".join(sentences)
