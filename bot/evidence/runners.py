"""One record for each runner: how its results name a test, and how to run one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bot.evidence import commands, selections
from bot.evidence.languages import go, java, javascript, rust
from bot.evidence.languages.naming import NamingScheme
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
    naming: NamingScheme | None = None
    """For a runner whose results have addresses. The three fields above concern the others."""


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


def _javascript(
    name: str,
    programs: str,
    program: javascript.JavaScriptProgram,
    naming: type[javascript.TitleNaming] = javascript.TitleNaming,
) -> Runner:
    return Runner(
        name=name,
        logs=(name, "tap"),
        commands=program.commands,
        programs=programs,
        select=program.select,
        naming=naming(name),
    )


GO = Runner(
    name="go",
    logs=("go",),
    commands=go.commands,
    programs=go.PROGRAMS,
    select=go.select,
    naming=go.GoNaming(),
)
JEST = _javascript("jest", r"jest(?:\.js)?", javascript.JEST)
VITEST = _javascript("vitest", r"vitest(?:\.mjs)?", javascript.VITEST)
MOCHA = _javascript("mocha", r"_?mocha(?:\.js)?", javascript.MOCHA)
PLAYWRIGHT = _javascript("playwright", "playwright test", javascript.PLAYWRIGHT, javascript.PlaywrightNaming)
NODE_TEST = _javascript("node-test", r"(?:node|tsx)(?: \S+)* --test", javascript.NODE, javascript.NodeNaming)
_FRAMEWORKS = (JEST, VITEST, MOCHA, PLAYWRIGHT, NODE_TEST)
# For a file whose imports and package do not say which of those it is for.
JAVASCRIPT = Runner(
    name="javascript",
    logs=(*(each.name for each in _FRAMEWORKS), "tap"),
    commands=javascript.package_script,
    programs="|".join(each.programs for each in _FRAMEWORKS),
    select=javascript.whole_file,
    naming=javascript.TitleNaming(),
)
JUNIT = Runner(
    name="junit",
    logs=("surefire", "gradle"),
    commands=java.commands,
    programs=java.PROGRAMS,
    select=java.select,
    naming=java.JavaNaming(),
)
CARGO = Runner(
    name="cargo",
    logs=("cargo", "nextest"),
    commands=rust.commands,
    programs=rust.PROGRAMS,
    select=rust.select,
    naming=rust.RustNaming(),
)
RUNNERS = {runner.name: runner for runner in (PYTEST, LIT, GTEST, GO, *_FRAMEWORKS, JAVASCRIPT, JUNIT, CARGO)}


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
