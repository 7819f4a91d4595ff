"""Where the tests run: a small table of what changes, and for the fold a list of all."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from bot.engine.compare import Comparison
from bot.model import Lane
from bot.report.markdown import prose
from bot.report.review.grid import (
    GridCell,
    GridRow,
    by_verdict,
    columns,
    footnotes,
    grid_rows,
    spell_needs,
    with_few_needs,
)
from bot.report.review.names import BriefNames, full_names, shorten
from bot.report.review.section import Section, bullets, nested, table
from bot.text import plural, quote, some
from bot.vocabulary.platforms import lane_title

_MAX_ROWS = 5
_MAX_FOOTNOTES = 4
# Lanes where nothing changes are shown only while the table has no more than these.
_FOOTNOTES_FOR_CONTEXT = 2
_NEEDS_IN_A_FOOTNOTE, _NEEDS_IN_THE_FOLD = 2, 20
_LANES_IN_A_TITLE, _GROUPS_IN_A_ROW = 8, 12
_TITLE_CHARACTERS = 26
# A comment is 800 pixels wide, and a code span does not wrap: names get the letters that verdicts leave.
_FEW_VERDICTS_PIXELS, _LONG_NAME = 200, 64
_VERDICTS_PIXELS, _SHORT_NAME = 430, 40
_LETTER_PIXELS, _PADDING_PIXELS = 10, 27


class _View(NamedTuple):
    rows: Sequence[GridRow]
    columns: Sequence[Sequence[Lane]]


class CoverageSections:
    def __init__(self, comparison: Comparison) -> None:
        self._coverage, vocabulary = comparison.coverage, comparison.config.full_vocabulary
        self._rows = grid_rows(comparison)
        lanes = list(self._rows[0].cells) if self._rows else []
        self._titles = {lane: lane_title(lane, vocabulary, lanes) for lane in lanes}
        self._view = self._fullest_small_view()
        is_roomy = self._pixels(self._view.columns) <= _FEW_VERDICTS_PIXELS
        self._names = BriefNames(self._coverage, _LONG_NAME if is_roomy else _SHORT_NAME)

    def table(self) -> Section:
        rows, shown = self._view
        notes = footnotes(rows, shown)

        def verdict(cell: GridCell) -> str:
            return _verdict(cell) + (f"<sup>{notes[cell.needs]}</sup>" if cell.needs else "")

        if self._fits(shown):
            titles = list(map(self._title, shown))
            cells = [[verdict(row.cells[lanes[0]]) for lanes in shown] for row in rows]
        else:
            titles = ["Where they run"]
            narrowed = (GridRow(row.tests, {lane: row.cells[lane] for lane in chain(*shown)}) for row in rows)
            cells = [["<br>".join(self._lines(row, verdict))] for row in narrowed]
        remarks = [f"<sup>{n}</sup> {spell_needs(each)}" for each, n in notes.items()]
        listed = {test for row in rows for test in row.tests}
        if rest := [test for row in self._rows if row.is_changed for test in row.tests if test not in listed]:
            remarks.append(f"In the details: what changes for another {self._coverage.count(rest)}.")
        names = [self._names.of(row.tests) for row in rows]
        names = [f"{name} (not those above)" if name in names[:at] else name for at, name in enumerate(names)]
        named = ([name, *line] for name, line in zip(names, cells, strict=True))
        return table("", ["Tests", *titles], named, remark="<br>".join(remarks))

    def listing(self) -> Section:
        """It is empty where the table has said it all."""
        rows, shown = self._view
        is_told = (
            (rows, shown) == (self._rows, columns(self._rows))
            and self._names.are_whole([row.tests for row in rows])
            and all(len(lanes) <= _LANES_IN_A_TITLE for lanes in shown)
            and all(self._lane(lane) == self._lane(lane, is_brief=False) for lane in self._titles)
        )
        items = (
            nested(
                full_names(row.tests), (f"On {line}" for line in self._lines(row, _explained, is_brief=False))
            )
            for row in with_few_needs(self._rows, _NEEDS_IN_THE_FOLD)
        )
        return bullets("Where each test runs", () if is_told else items)

    def _fullest_small_view(self) -> _View:
        """Give up detail before tests: first the lanes where nothing changes, then each test's own needs."""
        changed = [row for row in self._rows if row.is_changed]
        joined = with_few_needs(by_verdict(changed), _NEEDS_IN_A_FOOTNOTE)
        choices = [
            with_few_needs(changed, _NEEDS_IN_A_FOOTNOTE),
            *(joined[:count] for count in range(min(len(joined), _MAX_ROWS), 0, -1)),
        ]
        for rows in (rows for rows in choices if len(rows) <= _MAX_ROWS):
            whole, view = (_View(rows, columns(rows, only_changed=flag)) for flag in (False, True))
            if self._fits(whole.columns) and len(footnotes(*whole)) <= _FOOTNOTES_FOR_CONTEXT:
                return whole
            if len(footnotes(*view)) <= _MAX_FOOTNOTES:
                break
        return view

    def _fits(self, shown: Sequence[Sequence[Lane]]) -> bool:
        return len(shown) < 2 or self._pixels(shown) <= _VERDICTS_PIXELS

    def _pixels(self, shown: Sequence[Sequence[Lane]]) -> int:
        """The most that the columns can need, once their text is wrapped."""
        longest = (max(map(len, ["depends", *self._title(lanes).split()])) for lanes in shown)
        return sum(letters * _LETTER_PIXELS + _PADDING_PIXELS for letters in longest)

    def _title(self, lanes: Sequence[Lane], *, is_brief: bool = True) -> str:
        titles = [self._lane(lane, is_brief=is_brief) for lane in lanes]
        return some(titles, _LANES_IN_A_TITLE if is_brief else 5 * _LANES_IN_A_TITLE)

    def _lane(self, lane: Lane, *, is_brief: bool = True) -> str:
        title = self._titles[lane]
        if is_brief:
            title = shorten(
                title.rpartition("/")[2] if lane.schedule == "command" else title, _TITLE_CHARACTERS
            )
        return quote(title, 120) if lane.schedule == "command" else prose(title, 120)

    def _lines(self, row: GridRow, spell: Callable[[GridCell], str], *, is_brief: bool = True) -> list[str]:
        """Write a row that has no columns of its own."""
        groups = sorted(columns([row]), key=lambda lanes: not row.cells[lanes[0]].is_changed)
        lines = [f"{self._title(lanes, is_brief=is_brief)}: {spell(row.cells[lanes[0]])}" for lanes in groups]
        rest = sum(map(len, groups[_GROUPS_IN_A_ROW:]))
        return [*lines[:_GROUPS_IN_A_ROW], *([f"{plural(rest, 'more lane')}: not shown"] if rest else [])]


def _explained(cell: GridCell) -> str:
    return f"{_verdict(cell)} — {spell_needs(cell.needs)}" if cell.needs else _verdict(cell)


def _verdict(cell: GridCell) -> str:
    if cell.after == "absent":
        return "" if cell.before == "absent" else "deleted"
    if cell.before == "absent":
        return f"new, **{cell.after}**" if cell.is_changed else "new, runs"
    if cell.goes_dark:
        return f"now **{cell.after}**"
    if cell.before != cell.after:
        return f"{cell.before} → **{cell.after}**"
    return f"{cell.after}, **{cell.trend}**" if cell.trend else cell.after
