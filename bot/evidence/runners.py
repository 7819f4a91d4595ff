"""One record for each runner: how its results name a test, and how to run one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bot.evidence import commands, filters, selections
from bot.model import TestId
from bot.table import Table

MAX_COMMAND = 4_000
SCRIPTS = "sglang"
"""The format of a runner that starts files as scripts, and knows only how each ended."""


@dataclass(frozen=True, kw_only=True)
class Runner:
    name: str
    logs: tuple[str, ...]
    """The formats that can show its tests, as `Run.runner` names them."""
    commands: Callable[[Sequence[TestId], Table], Iterable[commands.Command]]
    programs: str
    """A pattern for the words by which a trial knows that the user's command starts this runner."""
    select: Callable[[Sequence[TestId], Table, selections.UserCommand], selections.Selection]
    prints_path: bool = True
    generates_names: bool = False
    """A parameter can become part of a test's name, as in `test_dot_f32`."""
    off_prefix: str = ""
    """What a name starts with while the test is switched off."""


PYTEST = Runner(
    name="pytest",
    logs=("pytest", "unittest", "absltest", "trial"),
    commands=commands.python,
    programs=f"{selections.PYTEST_PROGRAM}|unittest|{selections.BARE_PYTHON}",
    select=selections.python,
    generates_names=True,
)
LIT = Runner(
    name="lit", logs=("lit",), commands=commands.lit, programs=selections.LIT_PROGRAM, select=selections.lit
)
GTEST = Runner(
    name="gtest",
    logs=("gtest", "ctest"),
    commands=commands.gtest,
    programs="ctest",
    select=selections.gtest,
    prints_path=False,
    off_prefix="DISABLED_",
)


def _by_file(name: str, program: str) -> Runner:
    return Runner(
        name=name,
        logs=(name,),
        commands=lambda _tests, _table: [[program]],
        programs=program,
        select=filters.whole_file,
    )


GO = _by_file("go", "go test")
JEST = _by_file("jest", "jest")
VITEST = _by_file("vitest", "vitest")
MOCHA = _by_file("mocha", "mocha")
PLAYWRIGHT = _by_file("playwright", "playwright test")
NODE_TEST = _by_file("node-test", "node --test")
JAVASCRIPT = _by_file("javascript", "npm test")
JUNIT = _by_file("junit", "mvn test")
CARGO = _by_file("cargo", "cargo test")
RUNNERS = {
    runner.name: runner
    for runner in (
        PYTEST,
        LIT,
        GTEST,
        GO,
        JEST,
        VITEST,
        MOCHA,
        PLAYWRIGHT,
        NODE_TEST,
        JAVASCRIPT,
        JUNIT,
        CARGO,
    )
}


def command_for(tests: Iterable[TestId], table: Table) -> str:
    """Lines for a POSIX shell that run these tests; empty where they could not be copied from a comment."""
    groups = defaultdict(list)
    for test in dict.fromkeys(tests):
        groups[test.runner].append(test)
    lines, size = [], 0
    for command in (each for name, ids in groups.items() for each in RUNNERS[name].commands(ids, table)):
        lines.append(commands.wrapped(command))
        size += len(lines[-1]) + 1
        if size > MAX_COMMAND or not "".join(command).isprintable():
            return ""
    return "\n".join(lines)
