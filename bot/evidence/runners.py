"""One record for each runner: how its results name a test, and how to run one."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bot.model import TestId

# Past this many tests a command names their files, which stays readable.
MAX_NAMED = 20


@dataclass(frozen=True, kw_only=True)
class Runner:
    name: str
    logs: tuple[str, ...]
    """The formats that can show its tests, as `Run.runner` names them."""
    command: Callable[[Sequence[TestId]], str]
    """One line for a POSIX shell."""
    prints_path: bool = True
    generates_names: bool = False
    """A parameter can become part of a test's name, as in `test_dot_f32`."""
    off_prefix: str = ""
    """What a name starts with while the test is switched off."""


def _arguments(words: Iterable[str]) -> str:
    # Both runners would take a leading "-" for an option, and "@" for a file of arguments.
    return shlex.join(f"./{word}" if word.startswith(("-", "@")) else word for word in dict.fromkeys(words))


def _pytest(tests: Sequence[TestId]) -> str:
    """Select methods with -k: `Class::test_dot` finds nothing once a decorator has made it `test_dot0`."""
    files = _arguments(test.path for test in tests)
    if len(tests) > MAX_NAMED:
        return f"pytest -v {files}"
    if all(len(test.names) < 2 for test in tests):
        return f"pytest -v {_arguments(map(str, tests))}"
    names = dict.fromkeys(test.last_name for test in tests)
    return f"pytest -v {files} -k {shlex.quote(' or '.join(names))}"


def _lit(tests: Sequence[TestId]) -> str:
    return f"lit -v {_arguments(test.path for test in tests)}"


def _gtest(tests: Sequence[TestId]) -> str:
    """The source does not say which binary holds a test, so the filter goes to all through CTest."""
    patterns = []
    for test in tests:
        suite, name, *_ = (*test.names, "*", "*")
        patterns += [f"{suite}.{name}", f"*/{suite}.{name}/*", f"*{suite}/*.{name}"]
    if len(tests) > MAX_NAMED or "*.*" in patterns:
        return "ctest --verbose"
    return f"GTEST_FILTER={shlex.quote(':'.join(dict.fromkeys(patterns)))} ctest --verbose"


PYTEST = Runner(name="pytest", logs=("pytest", "unittest", "absltest"), command=_pytest, generates_names=True)
LIT = Runner(name="lit", logs=("lit",), command=_lit)
GTEST = Runner(
    name="gtest", logs=("gtest", "ctest"), command=_gtest, prints_path=False, off_prefix="DISABLED_"
)
RUNNERS = {runner.name: runner for runner in (PYTEST, LIT, GTEST)}


def command_for(tests: Iterable[TestId]) -> str:
    """One line for each runner needed; empty with no tests."""
    groups: dict[str, list[TestId]] = {}
    for test in dict.fromkeys(tests):
        groups.setdefault(test.runner, []).append(test)
    return "\n".join(RUNNERS[runner].command(ids) for runner, ids in groups.items())
