"""The coverage table, in any format: a row for the tests that fare alike, a column for the lanes that do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from bot.engine.cells import telling
from bot.engine.compare import Comparison
from bot.engine.effects import Effect, EffectKind
from bot.model import CoverageRow, Lane, TestId
from bot.report.needs import needs
from bot.text import plural
from bot.vocabulary import Vocabulary

_TRENDS = {1: "runs more", 0: "", -1: "runs less"}


class Dependence(NamedTuple):
    """One thing that a `depends` depends on."""

    phrase: str
    change: Literal["new", "lifted", ""] = ""
    share: str = ""
    """Such as "2 of 5", where it concerns only some tests of the row."""

    def __str__(self) -> str:
        remark = ", ".join(filter(None, (self.change, self.share)))
        return f"{self.phrase} ({remark})" if remark else self.phrase


class GridCell(NamedTuple):
    before: str = "absent"
    after: str = "absent"
    trend: str = ""
    """Given only where `before` and `after` are the same word."""
    needs: tuple[Dependence, ...] = ()
    """Those that the pull request changes come first."""

    @property
    def is_changed(self) -> bool:
        """The headline counts the deleted tests, and a new test that runs is no news."""
        if self.after == "absent" or (self.before, self.after) == ("absent", "runs"):
            return False
        return self.before != self.after or bool(self.trend) or any(need.change for need in self.needs)

    @property
    def goes_dark(self) -> bool:
        """What it used to depend on no longer matters, so it is not told."""
        return self.before == "depends" and self.after not in ("runs", "depends", "absent")

    @property
    def is_loss(self) -> bool:
        runs_less = self.trend == _TRENDS[-1] or self.before == "runs"
        return self.is_changed and (runs_less or self.after not in ("runs", "depends"))


class GridRow(NamedTuple):
    tests: Sequence[TestId]
    cells: Mapping[Lane, GridCell]

    @property
    def is_changed(self) -> bool:
        return any(cell.is_changed for cell in self.cells.values())


def grid_rows(comparison: Comparison) -> list[GridRow]:
    """The worst news first, so that it stays in view when the table is cut."""
    coverage, vocabulary = comparison.coverage, comparison.config.full_vocabulary
    of_each_test = (list(rows) for _, rows in groupby(coverage.rows, key=lambda row: row.test))
    told = [row for rows in of_each_test for row in telling(rows, vocabulary)]
    lanes = _lanes_in_order(told)
    by_test: defaultdict[TestId, dict[Lane, GridCell]] = defaultdict(dict)
    shifted = set(coverage.effects.get(Effect(EffectKind.SHIFTS), ()))
    # Thousands of rows share their conditions, which are slow to hash.
    known: dict[object, GridCell] = {}
    for row in told:
        # A condition may be spelled anew and mean what it did.
        differs = bool(row.trend) or (row.test in shifted and row.lane.schedule != "command")
        key = (row.before, row.after, row.trend, differs, id(row.off_before), id(row.off_after))
        if key not in known:
            known[key] = _cell(row, differs, vocabulary)
        by_test[row.test][row.lane] = known[key]
    groups = defaultdict(list)
    # Whole files first: they stand for the most.
    for test, cells in sorted(by_test.items(), key=lambda item: item[0] not in coverage.file_sizes):
        groups[tuple(cells.get(lane, GridCell()) for lane in lanes)].append(test)
    return _ranked(GridRow(tests, dict(zip(lanes, cells, strict=True))) for cells, tests in groups.items())


def by_verdict(rows: Sequence[GridRow]) -> list[GridRow]:
    """Join the rows that differ only in what they depend on."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(cell._replace(needs=()) for cell in row.cells.values())].append(row)
    return _ranked(map(_joined, groups.values()))


def columns(rows: Sequence[GridRow], *, only_changed: bool = False) -> list[list[Lane]]:
    """Group the lanes that are equal in every row. A lane that none of the tests is on gets no column."""
    groups = defaultdict(list)
    for lane in rows[0].cells if rows else ():
        cells = tuple(row.cells[lane] for row in rows)
        if any(cell.is_changed if only_changed else cell != GridCell() for cell in cells):
            groups[cells].append(lane)
    return list(groups.values())


def footnotes(rows: Sequence[GridRow], shown: Sequence[Sequence[Lane]]) -> dict[tuple[Dependence, ...], int]:
    """Number each distinct set of needs, in the order of reading."""
    distinct = dict.fromkeys(row.cells[lanes[0]].needs for row in rows for lanes in shown)
    return {each: number for number, each in enumerate(filter(None, distinct), 1)}


def with_few_needs(rows: Sequence[GridRow], limit: int) -> list[GridRow]:
    """Of more than `limit` needs, keep those that the pull request changes, and count the rest."""

    def trimmed(cell: GridCell) -> GridCell:
        if len(cell.needs) <= limit:
            return cell
        kept = ([need for need in cell.needs if need.change] or cell.needs)[:limit]
        return cell._replace(
            needs=(*kept, Dependence(f"and {plural(len(cell.needs) - len(kept), 'other condition')}"))
        )

    return [GridRow(row.tests, {lane: trimmed(cell) for lane, cell in row.cells.items()}) for row in rows]


def spell_needs(listed: Sequence[Dependence]) -> str:
    return "; ".join(map(str, listed))


def _lanes_in_order(rows: Iterable[CoverageRow]) -> list[Lane]:
    lanes = dict.fromkeys(row.lane for row in rows)
    platforms = list(dict.fromkeys(lane.platform for lane in lanes))
    return sorted(lanes, key=lambda lane: (platforms.index(lane.platform), lane.schedule != "pull-request"))


def _cell(row: CoverageRow, differs: bool, vocabulary: Vocabulary) -> GridCell:
    before = needs(row.off_before, vocabulary) if row.before == "depends" else []
    after = needs(row.off_after, vocabulary) if row.after == "depends" else []
    # Where the test was off anyway, what else it needs is no news.
    if differs and {row.before, row.after} <= {"runs", "depends"}:
        listed = [
            *(Dependence(phrase, "new") for phrase in after if phrase not in before),
            *(Dependence(phrase, "lifted") for phrase in before if phrase not in after),
            *(Dependence(phrase) for phrase in after if phrase in before),
        ]
    else:
        listed = list(map(Dependence, after))
    return GridCell(
        row.before, row.after, _TRENDS[row.trend] if row.before == row.after else "", tuple(listed)
    )


def _joined(rows: Sequence[GridRow]) -> GridRow:
    tests = [test for row in rows for test in row.tests]
    cells = {}
    for lane, cell in rows[0].cells.items():
        counts: Counter[Dependence] = Counter()
        for row in rows:
            counts.update(dict.fromkeys(row.cells[lane].needs, len(row.tests)))
        listed = (
            need._replace(share="" if count == len(tests) else f"{count:,} of {len(tests):,}")
            for need, count in sorted(counts.most_common(), key=lambda item: not item[0].change)
        )
        cells[lane] = cell._replace(needs=tuple(listed))
    return GridRow(tests, cells)


def _ranked(rows: Iterable[GridRow]) -> list[GridRow]:
    def weight(row: GridRow) -> tuple[bool, bool, int]:
        return any(cell.is_loss for cell in row.cells.values()), row.is_changed, len(row.tests)

    return sorted(rows, key=weight, reverse=True)
