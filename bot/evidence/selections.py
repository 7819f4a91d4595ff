"""What a trial adds to the user's command, so that it runs some tests of one file and names each result."""

import re
import shlex
from collections.abc import Mapping, Sequence
from posixpath import relpath
from typing import NamedTuple

from bot.evidence.commands import PythonFile, as_a_path, gtest_patterns, keywords, unittest_pattern
from bot.model import TestId
from bot.table import Table

PYTEST_PROGRAM = r"py\.?test(?:-3|\.exe)?"
LIT_PROGRAM = r"(?:llvm-)?lit(?:\.py)?"
BARE_PYTHON = r"python[\d.]*(?:\.exe)?(?: -[A-Za-z]+)*$"


class UserCommand(NamedTuple):
    words: Sequence[str]
    folder: str
    """Where it starts, from the root of the tree."""
    scratch: str
    """A folder outside the tree, for a runner's report and cache."""

    def names(self, program: str) -> bool:
        """A shell's script is one word, so the words are searched as one text."""
        return bool(re.search(rf"(?<![^\s/\\;&])(?:{program})(?![^\s;])", " ".join(self.words)))

    def path(self, path: str) -> str:
        return as_a_path(relpath(f"/{path}", f"/{self.folder}"))

    @property
    def report(self) -> str:
        """JUnit XML that is written here is read in place of the output."""
        return f"{self.scratch}/report.xml"


class Selection(NamedTuple):
    arguments: Sequence[str] = ()
    environment: Mapping[str, str] = {}
    options: Mapping[str, str] = {}
    """Variables that hold options. Ours go after those that the user has set there."""
    files: Mapping[str, str] = {}
    """What to write first, in the scratch folder."""
    by_node_id: bool = False
    """So whatever pytest deselects is among the tests that were asked for."""


def tests_in(place: TestId, table: Table) -> list[TestId]:
    return [
        test for test in table.by_file.get(place.file, ()) if test.names[: len(place.names)] == place.names
    ]


def python(tests: Sequence[TestId], table: Table, command: UserCommand) -> Selection:
    """A class or a file among `tests` runs whole."""
    wanted = (each for test in tests for each in ([test] if test in table.by_id else tests_in(test, table)))
    file = PythonFile(tests[0].file, list(dict.fromkeys(wanted)) or tests, table)
    path = command.path(tests[0].path)
    options = ["--verbosity=1", f"--junit-xml={command.report}", "-o", f"cache_dir={command.scratch}/cache"]
    environment = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1"}
    if command.names(PYTEST_PROGRAM):
        node_ids = [str(place._replace(path=path)) for place in file.places]
        chosen = node_ids if file.keeps_names else [path, "-k", keywords(file)]
        return Selection([*chosen, *options, "--maxfail=0"], environment, by_node_id=file.keeps_names)
    patterns = [] if file.is_whole else [f"-k={unittest_pattern(place, file)}" for place in file.places]
    if command.names("unittest"):
        return Selection([path, "-v", *patterns], environment)
    if command.names(BARE_PYTHON) and file.main == "unittest":
        return Selection([path, "-v", *patterns], environment)
    if command.names(BARE_PYTHON) and file.main == "absltest" and patterns:
        return Selection([path, "--", *patterns], environment)  # absl would take -k for a flag of its own.
    # Any other program gets the whole file, and may hand it to pytest.
    return Selection([path], environment, {"PYTEST_ADDOPTS": shlex.join(options)})


def lit(tests: Sequence[TestId], _table: Table, command: UserCommand) -> Selection:
    return Selection([command.path(tests[0].path), *["-v"] * command.names(LIT_PROGRAM)])


def gtest(tests: Sequence[TestId], _table: Table, _command: UserCommand) -> Selection:
    return Selection((), {"GTEST_FILTER": ":".join(gtest_patterns(tests))})
