"""The coverage table, in any format: a row for the tests that fare alike, a column for each platform."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from bot.engine.compare import Comparison
from bot.model import CoverageRow, Site, State
from bot.report.review.headline import rows_by_test
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, title_of


class Cell(NamedTuple):
    before: str = "absent"
    after: str = "absent"
    trend: Literal["runs more", "runs less", ""] = ""
    """Given only where `before` and `after` are the same word."""


class Grid(NamedTuple):
    titles: list[str]
    rows: dict[tuple[Cell, ...], list[str]]
    """The tests that have each row of cells."""
    test_count: int


def coverage_grid(comparison: Comparison) -> Grid:
    vocabulary = comparison.config.full_vocabulary
    coverage, by_test = comparison.coverage, rows_by_test(comparison)
    platforms = _telling_platforms(coverage.rows, vocabulary)
    were, are = _effects(comparison)

    def cell(row: CoverageRow) -> Cell:
        before, after = _word(row.before, were[row.test]), _word(row.after, are[row.test])
        if before == after and (row.test, row.platform) in coverage.gains:
            return Cell(before, after, "runs more")
        if before == after and (row.test, row.platform) in coverage.losses:
            return Cell(before, after, "runs less")
        return Cell(before, after)

    groups = defaultdict(list)
    for test, rows in by_test.items():
        cells = {row.platform: cell(row) for row in rows}
        groups[tuple(cells.get(platform, Cell()) for platform in platforms)].append(test)
    return Grid([title_of(platform, vocabulary) for platform in platforms], groups, len(by_test))


def _telling_platforms(rows: Sequence[CoverageRow], vocabulary: Vocabulary) -> list[str]:
    """Leave out an axis, such as the systems, that says only "depends" of tests listed on another."""
    axes = {row.platform: axis_of(row.platform, vocabulary) for row in rows}
    telling = {axes[row.platform] for row in rows if {row.before, row.after} - {"depends", "absent"}}
    listed = {row.test for row in rows if axes[row.platform] in telling}
    telling |= {axes[row.platform] for row in rows if row.test not in listed}
    return [platform for platform, axis in axes.items() if axis in telling]


def _word(state: State, effects: set[str]) -> str:
    """Coverage counts an expected failure as switched off, but such a test still runs."""
    if state != "skipped" or "xfail" not in effects:
        return state
    return "xfail" if effects == {"xfail"} else "skipped or xfail"


def _effects(comparison: Comparison) -> tuple[defaultdict[str, set[str]], defaultdict[str, set[str]]]:
    """Return the effects of each test's sites, before and after."""
    added = {id(change.site) for change in comparison.changes if change.change == "added"}
    kept = [site for site in comparison.neighbours if id(site) not in added]
    removed = [change.site for change in comparison.changes if change.change == "removed"]
    return _by_test([*kept, *removed]), _by_test(comparison.neighbours)


def _by_test(sites: Iterable[Site]) -> defaultdict[str, set[str]]:
    effects: defaultdict[str, set[str]] = defaultdict(set)
    for site in sites:
        for test in site.tests:
            effects[test].add(site.effect)
    return effects
