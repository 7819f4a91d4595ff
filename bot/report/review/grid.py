"""The coverage table, in any format: a row for the tests that fare alike, a column for each lane."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.engine.compare import Comparison
from bot.model import CoverageRow, Lane, TestId
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, lane_title

_TRENDS = {1: "runs more", 0: "", -1: "runs less"}


class GridCell(NamedTuple):
    before: str = "absent"
    after: str = "absent"
    trend: str = ""
    """Given only where `before` and `after` are the same word."""


class Grid(NamedTuple):
    titles: list[str]
    rows: dict[tuple[GridCell, ...], list[TestId]]
    """The tests that have each row of cells."""
    test_count: int


def coverage_grid(comparison: Comparison) -> Grid:
    vocabulary = comparison.config.full_vocabulary
    lanes = _telling_lanes(comparison.coverage.rows, vocabulary)
    by_test: defaultdict[TestId, dict[Lane, GridCell]] = defaultdict(dict)
    for row in comparison.coverage.rows:
        trend = _TRENDS[row.trend] if row.before == row.after else ""
        by_test[row.test][row.lane] = GridCell(row.before, row.after, trend)
    groups, sizes = defaultdict(list), comparison.coverage.file_sizes
    # Whole files first: they stand for the most.
    for test, cells in sorted(by_test.items(), key=lambda item: item[0] not in sizes):
        groups[tuple(cells.get(lane, GridCell()) for lane in lanes)].append(test)
    count = sum(sizes.get(test) or 1 for test in by_test if not (test.names and test.file in sizes))
    return Grid([lane_title(lane, vocabulary, lanes) for lane in lanes], groups, count)


def _telling_lanes(rows: Sequence[CoverageRow], vocabulary: Vocabulary) -> list[Lane]:
    """Leave out an axis, such as the systems, that says only "depends" of tests listed on another."""
    axes = {row.lane: axis_of(row.platform, vocabulary) for row in rows}
    telling = {axes[row.lane] for row in rows if {row.before, row.after} - {"depends", "absent"}}
    listed = {row.test for row in rows if axes[row.lane] in telling}
    telling |= {axes[row.lane] for row in rows if row.test not in listed}
    platforms = list(dict.fromkeys(lane.platform for lane in axes))
    lanes = [lane for lane, axis in axes.items() if axis in telling]
    return sorted(lanes, key=lambda lane: (platforms.index(lane.platform), lane.schedule != "pull-request"))
