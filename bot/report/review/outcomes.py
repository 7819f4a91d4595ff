"""Each affected test's outcome and where it was seen, and which logs were read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bot.engine.review import Review
from bot.evidence.model import (
    UNKNOWN_RUNNER,
    Evidence,
    Kind,
    Origin,
    Outcome,
    Proof,
    Reading,
    Source,
    SourceState,
)
from bot.evidence.wording import how_to_show
from bot.report.markdown import link, prose
from bot.report.review.section import Section, bullets, table, with_command
from bot.rules.catalogue import RULES_BY_ID
from bot.text import join_words, plural, quote, some

_NAMES_IN_A_ROW = 6
_LINKS, _LOGS = 3, 30
# The worst news first, so that it survives when the table is cut.
_ORDER = (Outcome.FAILED, Outcome.NOT_RUN, Outcome.SKIPPED, Outcome.PASSED)


def by_outcome(proofs: Iterable[Proof]) -> list[Proof]:
    return sorted(
        proofs, key=lambda proof: ((*_ORDER, proof.outcome).index(proof.outcome), not proof.has_skips)
    )


def outcomes_section(review: Review) -> Section:
    proofs, groups = by_outcome(review.proofs), defaultdict(list)
    # Where nothing was seen, a table of "not seen" only repeats the request for results.
    for proof in proofs if any(proof.source for proof in proofs) else ():
        groups[_outcome(proof), _source(proof.source)].append(proof)
    counts = [f"{count:,} {words}" for words, count in Counter(map(_in_words, proofs)).items()]
    # The names come last, where a long one pushes nothing out of view.
    rows = [[*cells, _names(listed)] for cells, listed in groups.items()]
    return table(f"Test results: {join_words(counts)}", ["Outcome", "Seen in", "Tests"], rows)


def request_for_results(review: Review) -> list[str]:
    """Ask for what is still unseen, where no finding does and the author gave no link."""
    rules = (RULES_BY_ID[finding.rule] for finding in review.findings)
    if (
        not review.evidence
        or review.evidence.links
        or any(r.topic == "results" and r.settles_topic for r in rules)
    ):
        return []
    comparison, enabled = review.comparison, set(review.comparison.coverage.enabled)
    unseen = [proof.test for proof in review.proofs if proof.test in enabled and not proof.is_shown]
    if not unseen:
        return []
    vocabulary = comparison.config.full_vocabulary
    advice, command = how_to_show(unseen, comparison.table, comparison.coverage.rows, vocabulary)
    lead = f"No result is seen for {comparison.coverage.count(unseen)}."
    return [with_command(f"{lead} {prose(advice)}", command)]


def sort_logs(evidence: Evidence | None) -> tuple[dict[str, list[Source]], dict[str, list[Source]]]:
    """Return the sources that are read or on their way, by their state, and the others, by the cause."""
    read, unread = defaultdict(list), defaultdict(list)
    for reading in evidence.readings if evidence else ():
        source = reading.source
        if source.state is SourceState.PENDING:
            read["Not finished"].append(source)
        elif why := _why_unread(reading):
            unread[why].append(source)
        elif reading.has_failure_aside:
            read["Read, with a failure set aside as from before the change"].append(source)
        elif reading.kind is Kind.RESULTS:
            read["Read"].append(source)
        elif source.origin in (Origin.CI, Origin.FILE):
            read["Read, with no results of a known runner"].append(source)
    return dict(sorted(read.items(), key=lambda item: item[0] != "Read")), unread


def unread_logs(review: Review) -> Section:
    _, unread = sort_logs(review.evidence)
    rows = (f"{_sources(sources)}: {prose(why, 120)}" for why, sources in unread.items())
    return bullets("Logs not read in full", rows)


def logs_section(review: Review) -> Section:
    read, _ = sort_logs(review.evidence)
    rows = [f"{state}: {_sources(sources)}" for state, sources in read.items()]
    states = Counter(source.state for sources in read.values() for source in sources)
    links = review.evidence.links if review.evidence else ()
    if links:
        rows.append(f"{some([quote(url, 200) for url in links], _LINKS)}: linked, not verified")
    counts = (
        (states[SourceState.READ], "log", "read"),
        (states[SourceState.PENDING], "log", "awaited"),
        (len(links), "link", "not verified"),
    )
    return bullets(", ".join(f"{plural(count, noun)} {what}" for count, noun, what in counts if count), rows)


def _why_unread(reading: Reading) -> str:
    source = reading.source
    if source.why or source.state is not SourceState.READ:
        return source.why or "it could not be read"
    return f"it holds {UNKNOWN_RUNNER}" if reading.has_unread_output else ""


def _names(proofs: Sequence[Proof]) -> str:
    """Name a few tests without their files, unless that makes two alike, and count the rest."""
    tests = [proof.test for proof in proofs]
    shown = tests[:_NAMES_IN_A_ROW]
    is_clear = len({test.short_name for test in shown}) == len(shown)
    return some([quote(test.short_name if is_clear else str(test), 120) for test in tests], _NAMES_IN_A_ROW)


def _in_words(proof: Proof) -> str:
    """The cases that were skipped may be the very ones that the pull request enables."""
    return f"{proof.outcome} with some cases skipped" if proof.has_skips else str(proof.outcome)


def _outcome(proof: Proof) -> str:
    word = f"**{proof.outcome}**" if proof.outcome is Outcome.FAILED else _in_words(proof)
    if proof.stopped_early or proof.is_remark:
        return f"{word}: {proof.detail}"
    return f"{word}: {quote(proof.detail, 100)}" if proof.detail else word


def _sources(sources: Sequence[Source]) -> str:
    return some(list(dict.fromkeys(map(_source, sources))), _LOGS)


def _source(source: Source | None) -> str:
    if source is None:
        return ""
    is_named_by_user = source.origin in (Origin.CI, Origin.FILE)
    return link(quote(source.label, 80) if is_named_by_user else prose(source.label, 80), source.url)
