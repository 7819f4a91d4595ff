"""What the commands of all these languages share: a runner starts at the manifest of its package."""

import re
from collections import defaultdict
from collections.abc import Iterable
from posixpath import dirname, relpath
from shlex import quote

from bot.evidence.commands import Command, as_a_path
from bot.model import TestId
from bot.table import Table


def home_of(test: TestId, table: Table) -> str:
    """The path of its manifest, or nothing."""
    known = test if test in table.by_id else next(iter(table.by_file.get(test.file, ())), None)
    return table.by_id[known].home if known else ""


def by_home(tests: Iterable[TestId], table: Table) -> dict[str, list[TestId]]:
    groups = defaultdict(list)
    for test in tests:
        groups[home_of(test, table)].append(test)
    return groups


def from_home(path: str, home: str) -> str:
    return as_a_path(relpath(f"/{path}", f"/{dirname(home)}"))


def at_home(home: str, command: Command) -> Command:
    """In a subshell, so that the next line starts from the root again."""
    if not (folder := dirname(home)):
        return command
    return [f"(cd {quote(as_a_path(folder))} &&", *command[:-1], f"{command[-1]})"]


def escaped(text: str) -> str:
    """For the regular expressions of Go and of JavaScript, which refuse some of Python's escapes."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
