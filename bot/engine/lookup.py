"""Find the tests that a person means by a name, which may be pasted from any runner's output."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from bot.engine.titles import by_words
from bot.errors import InputError
from bot.evidence.model import Result, Status
from bot.evidence.names import Index, Name, Siblings, printed_name, source_name
from bot.evidence.runners import RUNNERS
from bot.model import TestId
from bot.snapshot import Tree
from bot.table import Table
from bot.text import join_words, quote

_NEAREST = 3
_NAME_CHARACTERS = 1000
# What runners put before a name: `FAILED`, `FAIL:`, `[  SKIPPED ]`, `[gw3] [ 12%]`, `3/9 Test #3:`.
_LEAD = re.compile(
    r"(?:\[[^\]]*\] |[A-Z]{2,}(?:\([^)]*\)|\[[^\]]*\])?:? (?!::)|[\d/ ]*Test #\d+: "
    r"|_+ |at \w+ of |[\d.]+s (?:call|setup|teardown) )*"
)
_LIT_PROGRESS = re.compile(r" \(\d+ of \d+\)$")
_UNITTEST = re.compile(r"(\w+) \(([\w.]+)\)")
_PLACE = re.compile(r"([^\s:]+\.\w+):(\d{1,9})(?::| |$)")
_BAZEL = re.compile(r"@?[\w.-]*//([\w./-]*):([\w./-]+)")


class Meant(NamedTuple):
    tests: Sequence[TestId]
    is_case: bool = False
    """No test has the name, which a parameter of these may generate."""
    nearest: Sequence[TestId] = ()
    """With `is_case`, what it may be a misspelling of."""


def look_up(typed: str, table: Table, tree: Tree) -> Meant:
    """A class, a file or a folder stands for its tests. Raise InputError where none is meant."""
    name, tests = _bare(typed), list(table.by_id)
    if not name:
        raise InputError("give the name of a test, a class or a file")
    titled = by_words(" ".join(typed[:_NAME_CHARACTERS].split()).strip("`'\" "), tests)
    if not titled:
        return _look_up(name, tests, table, tree)
    # A bare name finds its tests in every language.
    return Meant([*titled, *(test for test in tests if name in test.names and test not in titled)])


def _look_up(name: str, tests: Sequence[TestId], table: Table, tree: Tree) -> Meant:
    if place := _PLACE.match(name):
        return Meant(_at_line(place[1], int(place[2]), table, tree))
    if found := _by_node_id(name, tests) or _by_target(name, tests):
        return Meant(found)
    printed = printed_name(name)
    index, siblings = Index([Result(name, Status.PASSED)]), Siblings((), tests)
    alike = (test for test in tests if test.names and printed.test.startswith(source_name(test).test))
    cases = [test for test in alike if index.names_one_of([test], siblings)]
    if found := [t for t in cases if source_name(t).test == printed.test] or _inside(printed, tests):
        return Meant(found)
    # A generator's suffix can be any words, which would make a case of every misspelling.
    by_argument = Siblings((), ())
    cases = [t for t in cases if not table.by_id[t].start.keeps_name or index.names_one_of([t], by_argument)]
    if cases:
        longest = max(len(test.last_name) for test in cases)
        found = [test for test in cases if len(test.last_name) == longest]
        return Meant(found, True, [test for test in _nearest(printed, tests, 0.9) if test not in found])
    if found := [
        test for test in tests if RUNNERS[test.runner].naming and index.names_one_of([test], siblings)
    ]:
        return Meant([max(found, key=lambda test: len(test.names))])
    is_known = any(test.last_name == printed.test for test in tests)
    written = None if is_known else _written_at(printed.test, tree)
    raise InputError(_not_found(name, written, _nearest(printed, tests, 0.7), table))


def _bare(typed: str) -> str:
    text = " ".join(typed[:_NAME_CHARACTERS].split()).strip("`'\" ").replace("\\_", "_").replace("\\", "/")
    text = _LEAD.sub("", text, count=1).strip("`'\"")
    text = _LIT_PROGRESS.sub("", text)
    if match := _UNITTEST.match(text):
        test, scope = match.groups()
        is_whole = scope.endswith(f".{test}") or test.startswith(("setUp", "tearDown"))
        text = scope if is_whole else f"{scope}.{test}"
    return text.removeprefix("__main__.").removeprefix("./")


def _is_path(typed: str, path: str) -> bool:
    """A runner may have started above or below the root."""
    return f"/{path}".endswith(f"/{typed}") or typed.endswith(f"/{path}")


def _at_line(path: str, line: int, table: Table, tree: Tree) -> list[TestId]:
    """pytest reports a skip by its place, or by that of its test, as in `test_a.py:12`."""
    there = (s for s in table.sites if s.line <= line <= s.end_line and _is_path(path, s.path))
    if covered := list(dict.fromkeys(test for site in there for test in site.tests)):
        return covered
    above = [test for test in table.tests if 0 < test.line <= line and _is_path(path, test.id.path)]
    last = max((test.line for test in above), default=0)
    found = [test.id for test in above if test.line == last]
    if not found or line > (tree.text(found[0].path) or "").count("\n") + 1:
        raise InputError(f"there is no test or skip at {quote(f'{path}:{line}')}")
    return found


def _by_node_id(name: str, tests: Sequence[TestId]) -> list[TestId]:
    paths = {test.path for test in tests}
    # A path may hold the characters that end a name.
    known = max((len(each) for each in paths if name.startswith(each)), default=0)
    path, *names = (name[:known] + re.split(r"[\[ ]|: ", name[known:], maxsplit=1)[0]).split("::")
    files = {path} & paths or {each for each in paths if _is_path(path, each)}
    if not files and not names and " :: " not in name:
        files = {each for each in paths if each.startswith(f"{path.rstrip('/')}/")}
    return [test for test in tests if test.path in files and list(test.names[: len(names)]) == names]


def _by_target(name: str, tests: Sequence[TestId]) -> list[TestId]:
    """A Bazel macro names its targets after the file, and adds a backend: `//tests:ops_test_gpu`."""
    if not (match := _BAZEL.match(name)):
        return []
    target = f"{match[1]}/{match[2]}_".lstrip("/")
    stems = {test: test.path.rpartition(".")[0] for test in tests}
    best = max((stem for stem in stems.values() if target.startswith(f"{stem}_")), key=len, default=None)
    return [test for test, stem in stems.items() if stem == best]


def _inside(printed: Name, tests: Sequence[TestId]) -> list[TestId]:
    """Take the name for that of a class, a module or a lit test."""
    wanted = "/".join(("", *printed.scope, printed.test)).rstrip("/") + "/"
    return [t for t in tests if wanted != "/" and wanted in "/".join(("", *source_name(t).scope, ""))]


def _nearest(printed: Name, tests: Sequence[TestId], likeness: float) -> list[TestId]:
    by_name: dict[str, list[TestId]] = {}
    for place in dict.fromkeys(t._replace(names=t.names[:n]) for t in tests for n in range(len(t.names) + 1)):
        by_name.setdefault(place.last_name.removesuffix(".py").lower(), []).append(place)
    *scope, last = ("", *filter(None, (*printed.scope, printed.test)))
    names = get_close_matches(last.lower(), by_name, _NEAREST, likeness)
    # Of those with one name, the ones in the file or class that was given come first.
    shared = set(scope)
    return [
        place
        for name in names
        for place in sorted(by_name[name], key=lambda place: -len(shared & set(source_name(place).scope)))
    ][:_NEAREST]


def _written_at(name: str, tree: Tree) -> str | None:
    """Find a function that no runner takes for a test, such as one in a class that is named as a helper."""
    if not (name.isidentifier() and "test" in name.lower()):
        return None
    definition = re.compile(rf"^[ \t]*(?:async )?def {name}\(", re.MULTILINE)
    for path in tree.entries:
        text = tree.text(path) if path.endswith(".py") and "test" in path.lower() else None
        if text and name in text and (match := definition.search(text)):
            line = text.count("\n", 0, match.start()) + 1
            return f"{path}:{line}"
    return None


def _not_found(name: str, written: str | None, nearest: Sequence[TestId], table: Table) -> str:
    for file in table.not_analysed:
        if _is_path(re.split(r"[: ]", name)[0], file.path):
            return f"{quote(file.path)} was not analysed: {file.why}"
    if written:
        return (
            f"{quote(name)} is written at {quote(written)}, but no runner that we read collects it from there"
        )
    message = f"no test is named {quote(name)}"
    if table.not_analysed:
        message += f" in the files that could be analysed ({len(table.not_analysed):,} could not)"
    options = join_words([quote(str(test), 300) for test in nearest], "or")
    return f"{message}. Did you mean {options}?" if nearest else message
