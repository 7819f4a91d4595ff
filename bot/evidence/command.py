"""The command that would produce the results of some tests."""

import re
import shlex
from collections.abc import Iterable
from typing import Literal

# Past this many tests the command names their files, which stays readable.
MAX_NAMED = 20
Runner = Literal["pytest", "lit", "gtest"]
_GTEST_FILE = re.compile(r"(?:(?:^|/)unittests/.*|(?:_(?:unit)?test|Test)s?)\.(?:cc|cpp|cxx|cu)$")


def runner_for(test: str) -> Runner:
    path, inner, _ = test.partition("::")
    if path.endswith(".py"):
        return "pytest"
    return "gtest" if inner or _GTEST_FILE.search(path) else "lit"


def command_for(tests: Iterable[str]) -> str:
    """One line for each runner needed, quoted for a POSIX shell; empty with no tests."""
    groups: dict[Runner, list[str]] = {}
    for test in dict.fromkeys(tests):
        groups.setdefault(runner_for(test), []).append(test)
    builders = {"pytest": _pytest, "lit": _lit, "gtest": _gtest}
    return "\n".join(builders[runner](ids) for runner, ids in groups.items())


def _arguments(words: Iterable[str]) -> str:
    # Both runners would take a leading "-" for an option, and "@" for a file of arguments.
    return shlex.join(f"./{word}" if word.startswith(("-", "@")) else word for word in dict.fromkeys(words))


def _pytest(tests: list[str]) -> str:
    """Select methods with -k: `Class::test_dot` finds nothing once a decorator has made it `test_dot0`."""
    files = [test.partition("::")[0] for test in tests]
    if len(tests) > MAX_NAMED:
        return f"pytest -v {_arguments(files)}"
    if all(test.count("::") < 2 for test in tests):
        return f"pytest -v {_arguments(tests)}"
    names = dict.fromkeys(test.rpartition("::")[2].rpartition("/")[2] for test in tests)
    return f"pytest -v {_arguments(files)} -k {shlex.quote(' or '.join(names))}"


def _lit(tests: list[str]) -> str:
    return f"lit -v {_arguments(tests)}"


def _gtest(tests: list[str]) -> str:
    """The source does not say which binary holds a test, so the filter goes to all through CTest."""
    patterns = []
    for test in tests:
        suite, name, *_ = (*test.split("::")[1:], "*", "*")
        patterns += [f"{suite}.{name}", f"*/{suite}.{name}/*", f"*{suite}/*.{name}"]
    if len(tests) > MAX_NAMED or "*.*" in patterns:
        return "ctest --verbose"
    return f"GTEST_FILTER={shlex.quote(':'.join(dict.fromkeys(patterns)))} ctest --verbose"
