"""A review for the terminal: what changes, where tests run, what the results show, and the findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.text import Text

from bot.engine.compare import Comparison
from bot.engine.review import Review
from bot.evidence.model import Evidence, Outcome, Proof
from bot.model import Change, Site, TestId
from bot.report import terminal
from bot.report.plain import printable
from bot.report.review.grid import GridCell, coverage_grid
from bot.report.review.headline import headline
from bot.text import join_words, one_line, plural

_MAX_ROWS = 40
_TESTS_IN_A_GROUP = 5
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
        yield from _outcomes(review.evidence, proofs)
    yield from terminal.findings_lines(review.findings)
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
    yield from _rest(len(changes) - _MAX_ROWS, "more change")


def _difference(before: Site, after: Site) -> Iterator[Text]:
    for old, new in zip(_terms(before), _terms(after), strict=True):
        if old != new:
            yield Text(f"{'':12}- {one_line(old, 1000)}", terminal.DIFF_STYLES["-"])
            yield Text(f"{'':12}+ {one_line(new, 1000)}", terminal.DIFF_STYLES["+"])


def _terms(site: Site) -> tuple[str, str]:
    when = f"if {site.condition}" if site.condition else "always"
    return when, f'"{site.reason}"' if site.reason else "no reason"


def _coverage(comparison: Comparison) -> Iterator[Text]:
    grid = coverage_grid(comparison)
    if not grid.rows:
        return
    listed = sum(map(len, grid.rows.values()))
    table = [[*(Text(one_line(title, 50), "bold") for title in grid.titles), Text()]]
    for cells, tests in list(grid.rows.items())[:_MAX_ROWS]:
        table += [[*map(_cell, cells), name] for name in _names(tests, listed)]
    yield terminal.heading("Where the tests run")
    yield from terminal.columns(table)
    yield from _rest(sum(map(len, list(grid.rows.values())[_MAX_ROWS:])), "more test")


def _cell(cell: GridCell) -> Text:
    """Only what changes has a colour."""
    if cell.after == "absent":
        return Text("" if cell.before == "absent" else "deleted", "dim")
    if cell.before != cell.after:
        before = "new" if cell.before == "absent" else cell.before
        return Text(f"{before} -> {cell.after}", _STATES.get(cell.after, _STATES["skipped"]))
    if cell.trend:
        return Text(cell.trend, _STATES["runs" if cell.trend == "runs more" else "skipped"])
    return Text(cell.after, "dim")


def _outcomes(evidence: Evidence, proofs: Sequence[Proof]) -> Iterator[Text]:
    yield terminal.heading(f"Test results (evidence: {evidence.kind})")
    groups = defaultdict(list)
    for proof in sorted(proofs, key=lambda proof: (*_OUTCOMES, proof.outcome).index(proof.outcome)):
        seen = [f"in {proof.source.label}" if proof.source else "", proof.detail]
        groups[proof.outcome, one_line(": ".join(filter(None, seen)))].append(proof.test)
    yield from terminal.columns(
        [
            [Text(outcome, _OUTCOMES.get(outcome, "dim")), name, Text(where, "dim")]
            for (outcome, where), tests in list(groups.items())[:_MAX_ROWS]
            for name in _names(tests, len(proofs))
        ]
    )
    yield from _rest(sum(map(len, list(groups.values())[_MAX_ROWS:])), "more test")
    for link in evidence.links[:_TESTS_IN_A_GROUP]:
        yield Text(f"  {one_line(link)}: linked, not verified")


def _names(tests: Sequence[TestId], in_all_groups: int) -> list[Text]:
    """In a long table, a few stand for all the tests that fare alike."""
    shown = tests if in_all_groups <= _MAX_ROWS else tests[:_TESTS_IN_A_GROUP]
    names = [Text(printable(str(test))) for test in shown]
    if hidden := len(tests) - len(shown):
        names.append(Text(f"and {plural(hidden, 'more test')}", "dim"))
    return names


def _rest(count: int, noun: str) -> Iterator[Text]:
    if count > 0:
        yield Text(f"  and {plural(count, noun)}; --format json lists them all", "dim")
