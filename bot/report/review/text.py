"""A review for the terminal: what changes, where tests run, what the results show, and the findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.text import Text

from bot.engine.compare import Comparison
from bot.engine.coverage import Coverage
from bot.engine.review import Review
from bot.evidence.model import Evidence, Outcome, Proof, Source
from bot.model import Change, Finding, Site, TestId
from bot.report import terminal
from bot.report.plain import printable
from bot.report.review.findings import alike
from bot.report.review.grid import (
    GridCell,
    by_verdict,
    columns,
    footnotes,
    grid_rows,
    spell_needs,
    with_few_needs,
)
from bot.report.review.headline import headline
from bot.report.review.outcomes import by_outcome, sort_logs
from bot.text import join_words, one_line, plural, some
from bot.vocabulary.platforms import lane_title

_MAX_ROWS = 40
_TESTS_IN_A_GROUP = 5
_NEEDS_SHOWN = 3
# With more rows than this, those that differ only in what they depend on are joined.
_APART_ROWS = 10
# A removed skip is the good news.
_CHANGES = {"added": "yellow", "removed": "green", "modified": "cyan"}
_STATES = {"runs": "green", "skipped": "red", "xfail": "yellow", "depends": "yellow"}
_OUTCOMES = {
    Outcome.FAILED: "bold red",
    Outcome.NOT_RUN: "red",
    Outcome.SKIPPED: "yellow",
    Outcome.PASSED: "green",
}


def review_lines(review: Review, proofs: Sequence[Proof], scope: str) -> Iterator[Text]:
    comparison = review.comparison
    yield terminal.sentence(headline(review), "bold")
    yield from _changes(comparison.changes)
    yield from _coverage(comparison)
    if review.evidence:
        yield from _outcomes(review.evidence, proofs, comparison.coverage)
    yield from _findings(review.findings)
    yield from terminal.waived_lines(review.waived)
    yield from terminal.not_analysed_lines(comparison.not_analysed)
    yield from terminal.not_understood_lines(comparison.not_understood)
    if unread := review.failing_unread:
        yield Text(f"\nThis fails because fail_on_unread is set: {join_words(unread)}.", "bold red")
    verdict = (terminal.tally(review.findings), "bold red" if review.fails else "bold")
    yield Text.assemble(f"\nReviewed {one_line(scope, 300)}: ", verdict, ".")


def _changes(changes: Sequence[Change]) -> Iterator[Text]:
    if changes:
        yield terminal.heading("Skips")
    for change in changes[:_MAX_ROWS]:
        label = (f"  {change.change:10}", _CHANGES[change.change])
        remark = ("  with its tests" if change.tests_deleted else "", "dim")
        site = replace(change.site, condition=None, reason=None) if change.before else change.site
        yield Text.assemble(label, terminal.site_line(site), remark)
        if change.before:
            yield from _difference(change.before, change.site)
    yield from _rest(len(changes[_MAX_ROWS:]), plural(len(changes[_MAX_ROWS:]), "more change"))


def _difference(before: Site, after: Site) -> Iterator[Text]:
    for old, new in zip(_terms(before), _terms(after), strict=True):
        if old != new:
            yield Text(f"{'':12}- {one_line(old, 1000)}", terminal.DIFF_STYLES["-"])
            yield Text(f"{'':12}+ {one_line(new, 1000)}", terminal.DIFF_STYLES["+"])


def _terms(site: Site) -> tuple[str, str]:
    when = f"if {site.condition}" if site.condition else "always"
    return when, f'"{site.reason}"' if site.reason else "no reason"


def _coverage(comparison: Comparison) -> Iterator[Text]:
    rows = grid_rows(comparison)
    if not rows:
        return
    rows = with_few_needs(rows if len(rows) <= _APART_ROWS else by_verdict(rows), _NEEDS_SHOWN)
    rows, rest = rows[:_MAX_ROWS], [test for row in rows[_MAX_ROWS:] for test in row.tests]
    shown, vocabulary = columns(rows), comparison.config.full_vocabulary
    notes, listed = footnotes(rows, shown), sum(len(row.tests) for row in rows)
    titles = [
        ", ".join(one_line(lane_title(lane, vocabulary, rows[0].cells), 50) for lane in lanes)
        for lanes in shown
    ]
    table = [[*(Text(title, "bold") for title in titles), Text()]]
    for row in rows:
        cells = [row.cells[lanes[0]] for lanes in shown]
        verdicts = [_cell(cell).append(f" [{notes[cell.needs]}]" if cell.needs else "") for cell in cells]
        table += [[*verdicts, name] for name in _names(row.tests, listed, comparison.coverage)]
    yield terminal.heading("Where the tests run")
    yield from terminal.columns(table)
    yield from _rest(len(rest), comparison.coverage.count(rest, "more "))
    for each, number in notes.items():
        yield Text.assemble(f"  [{number}] ", terminal.sentence(spell_needs(each)))


def _findings(findings: Sequence[Finding]) -> Iterator[Text]:
    """Each warning shows its own source. Equal notes are said once."""
    yield from terminal.findings_lines([finding for finding in findings if finding.level != "note"])
    if groups := alike(finding for finding in findings if finding.level == "note"):
        yield Text()
    for first, *others in groups:
        yield from terminal.finding_lines(first)
        yield from (
            Text("  also at ") + terminal.location(each.path, each.line) for each in others if each.path
        )


def _cell(cell: GridCell) -> Text:
    """Only what changes has a colour."""
    if cell.after == "absent":
        return Text("" if cell.before == "absent" else "deleted", "dim")
    if cell.goes_dark:
        return Text(f"now {cell.after}", _STATES.get(cell.after, _STATES["skipped"]))
    if cell.before != cell.after:
        before = "new" if cell.before == "absent" else cell.before
        return Text(f"{before} -> {cell.after}", _STATES.get(cell.after, _STATES["skipped"]))
    if cell.trend:
        return Text(cell.trend, _STATES["runs" if cell.trend == "runs more" else "skipped"])
    return Text(cell.after, "dim")


def _outcomes(evidence: Evidence, proofs: Sequence[Proof], coverage: Coverage) -> Iterator[Text]:
    yield terminal.heading(f"Test results (evidence: {evidence.kind})")
    groups = defaultdict(list)
    # Where nothing was seen, a list of "not seen" only repeats the table.
    for proof in by_outcome(proofs) if any(proof.source for proof in proofs) else ():
        seen = [f"in {proof.source.label}" if proof.source else "", proof.detail]
        groups[proof.outcome, one_line(": ".join(filter(None, seen)))].append(proof.test)
    yield from terminal.columns(
        [
            [Text(outcome, _OUTCOMES.get(outcome, "dim")), name, Text(where, "dim")]
            for (outcome, where), tests in list(groups.items())[:_MAX_ROWS]
            for name in _names(tests, len(proofs), coverage)
        ]
    )
    rest = [test for tests in list(groups.values())[_MAX_ROWS:] for test in tests]
    yield from _rest(len(rest), coverage.count(rest, "more "))
    if proofs and not groups:
        yield Text(f"  not seen for {coverage.count([proof.test for proof in proofs])}", "dim")
    read, unread = sort_logs(evidence)
    for state, sources in read.items():
        yield Text(f"  {state}: {_labels(sources)}", "dim")
    for why, sources in unread.items():
        yield Text(f"  Not read in full: {_labels(sources)} ({one_line(why)})", "yellow")
    for link in evidence.links[:_TESTS_IN_A_GROUP]:
        yield Text(f"  {one_line(link)}: linked, not verified")


def _labels(sources: Sequence[Source]) -> str:
    return some([one_line(source.label) for source in sources], _MAX_ROWS)


def _names(tests: Sequence[TestId], in_all_groups: int, coverage: Coverage) -> list[Text]:
    """In a long table, a few stand for all the tests that fare alike."""
    shown = tests if in_all_groups <= _MAX_ROWS else tests[:_TESTS_IN_A_GROUP]
    names = [Text(printable(str(test))) for test in shown]
    if hidden := tests[len(shown) :]:
        names.append(Text(f"and {coverage.count(hidden, 'more ')}", "dim"))
    return names


def _rest(count: int, counted: str) -> Iterator[Text]:
    if count > 0:
        yield Text(f"  and {counted}; --format json lists them all", "dim")
