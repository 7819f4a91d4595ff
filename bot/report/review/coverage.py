"""The coverage table of the summary."""

from collections.abc import Sequence

from bot.engine.compare import Comparison
from bot.model import TestId
from bot.report.markdown import prose
from bot.report.review.grid import GridCell, coverage_grid
from bot.report.review.section import Section, table
from bot.text import plural, quote

_NAMES_IN_A_ROW = 6
_MAX_COLUMNS = 12


def coverage_section(comparison: Comparison) -> Section:
    grid = coverage_grid(comparison)
    rows = [[name_tests(tests), *map(_cell, cells[:_MAX_COLUMNS])] for cells, tests in grid.rows.items()]
    remarks = []
    if any("depends" in cell for row in rows for cell in row[1:]):
        remarks.append("*depends*: on more than the platform.")
    if len(grid.titles) > _MAX_COLUMNS:
        remarks.append(f"Not shown: {plural(len(grid.titles) - _MAX_COLUMNS, 'more platform')}.")
    return table(
        f"Where {plural(grid.test_count, 'test')} {'runs' if grid.test_count == 1 else 'run'}",
        [
            "Tests",
            *(quote(t, 80) if "." in t or "/" in t else prose(t, 50) for t in grid.titles[:_MAX_COLUMNS]),
        ],
        rows,
        remark=" ".join(remarks),
    )


def name_tests(tests: Sequence[TestId]) -> str:
    """Name a few tests without their files, unless that makes two alike, and count the rest."""
    shown = tests[:_NAMES_IN_A_ROW]
    names = [test.short_name for test in shown]
    listed = ", ".join(
        quote(name, 120) for name in (names if len(set(names)) == len(names) else map(str, shown))
    )
    return f"{listed} and {len(tests) - len(shown):,} more" if len(tests) > len(shown) else listed


def _cell(cell: GridCell) -> str:
    if cell.after == "absent":
        return "" if cell.before == "absent" else "deleted"
    if cell.before == "absent":
        return f"{cell.after} (new)"
    if cell.before != cell.after:
        return f"{cell.before} → **{cell.after}**"
    return f"{cell.after}, **{cell.trend}**" if cell.trend else cell.after
