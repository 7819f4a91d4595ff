"""A titled list or table, which can be cut to fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.report.markdown import cell, command_block

_COMMAND_LINES_IN_VIEW = 5


@dataclass(frozen=True)
class Section:
    title: str
    """Our own words only: when folded it stands in HTML."""
    rows: Sequence[str]
    header: str = ""
    remark: str = ""
    open_rows: int = 5
    """With more rows than this, the ledger folds it."""


def bullets(title: str, items: Iterable[str], *, remark: str = "", open_rows: int = 5) -> Section:
    return Section(title, [f"- {item}" for item in items], remark=remark, open_rows=open_rows)


def nested(item: str, items: Iterable[str]) -> str:
    return "\n  - ".join((item, *items))


def with_command(item: str, command: str) -> str:
    """Indented, the block belongs to the item, and no line of it can pass for one of our markers."""
    if not command:
        return item
    block, count = command_block(command), command.count("\n") + 1
    if count > _COMMAND_LINES_IN_VIEW:
        block = f"<details><summary>The command ({count} lines)</summary>\n\n{block}\n\n</details>"
    return "\n".join((item, *(f"  {line}" if line else "" for line in block.split("\n"))))


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]], *, remark: str = "") -> Section:
    header = f"{_row(columns)}\n|{'---|' * len(columns)}"
    return Section(title, [_row(row) for row in rows], header, remark)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(cell, cells))} |"
