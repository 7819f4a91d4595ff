"""How to ask the runners of Go, JavaScript, Java and Rust for some tests."""

from collections.abc import Sequence

from bot.evidence.selections import Selection, UserCommand
from bot.model import TestId
from bot.table import Table


def whole_file(tests: Sequence[TestId], _table: Table, command: UserCommand) -> Selection:
    return Selection([command.path(tests[0].path)])
