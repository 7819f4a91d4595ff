"""Matches source tests to the names that runners print for them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property, lru_cache
from string import digits
from typing import NamedTuple

from bot.evidence.addresses import AddressIndex, Matched
from bot.evidence.languages.naming import NamingScheme
from bot.evidence.model import Result
from bot.evidence.runners import GTEST, RUNNERS
from bot.evidence.tally import FAILURES
from bot.model import TestId

MAX_FILTER_WORDS = 200
_DEVICES = "CPU|CUDA|GPU|HIP|HPU|MPS|XPU|XLA|Meta|META|Lazy|PRIVATEUSE1"
_DEVICE_CLASS = re.compile(rf"(?<=\w)(?:{_DEVICES})$")
# Suffixes that read as arguments. Without the list of a file's tests, no others are trusted.
_ARGUMENT = re.compile(
    rf"(?i:{_DEVICES}|rocm|tpu|true|false|none|bool|half|float|double|u?int|long)"
    r"|(?:b?float|u?int|complex|[bf]?[fp]|[iu]|e\dm)?\d\w*"
)
_GTEST = re.compile(r"(?:\w+/)??(\w+)(?:/\d+)?\.(\w+)(?:[/<]\S+)?")
# `parameterized_class` numbers its copies of a class: `TestA_1`, `TestA_0_f32`.
_CLASS_NUMBER = re.compile(r"_\d+(?=_|$)")
_SEPARATOR = re.compile(r"[/\\]")


class Name(NamedTuple):
    """A name in parts: folders, file and classes, then the test. A file or a class has no `test`."""

    scope: tuple[str, ...]
    test: str = ""


def _path(text: str) -> tuple[str, ...]:
    return tuple(part for part in _SEPARATOR.split(text.removesuffix(".py")) if part.strip("."))


def _enabled(word: str) -> str:
    return word.removeprefix(GTEST.off_prefix)


@lru_cache(maxsize=8192)
def source_name(test: TestId) -> Name:
    if not test.names:
        return Name(_path(test.path))
    runner = RUNNERS[test.runner]
    *scope, name = (word.removeprefix(runner.off_prefix) for word in test.names)
    return Name((*(_path(test.path) if runner.prints_path else ()), *scope), name)


def printed_name(text: str) -> Name:
    if " :: " in text and "[" not in text:
        return Name(_path(text.partition(" :: ")[2]))
    text = re.split(r"[\[ (]", text, maxsplit=1)[0]
    if "::" in text:
        # xdist appends its group, and pytest-sugar puts a dot after the class.
        path, _, rest = text.partition("::")
        inner = re.split(r"::|\.", rest.partition("@")[0])
        return Name((*_path(path), *inner[:-1]), inner[-1].removeprefix("*"))
    if text.endswith((".py", ".mlir", ".ll", ".test", ".c", ".cc", ".cpp")):
        return Name(_path(text))
    if match := _GTEST.fullmatch(text):
        return Name((_enabled(match[1]),), _enabled(match[2]))
    *scope, test = text.split(".")
    return Name(tuple(scope), test.removeprefix("*"))


def filter_for(tests: Iterable[TestId]) -> Callable[[str], object] | None:
    """A quick check that passes every name which could be one of these tests."""
    words = set[str]()
    for test in tests:
        if naming := RUNNERS[test.runner].naming:
            words.update(naming.words(test))
            continue
        name = source_name(test)
        words |= {*name.scope[-1:], name.test, *_path(test.path)[-1:]} - {""}
    if len(words) > MAX_FILTER_WORDS:
        return None
    return re.compile("|".join(map(re.escape, sorted(words))) or "(?!)").search


def _agree(printed: tuple[str, ...], source: tuple[str, ...]) -> bool:
    """Whether two scopes end alike. Runners start from other folders, and a paste may lose its start."""
    for back, (seen, written) in enumerate(zip(reversed(printed), reversed(source), strict=False), 1):
        is_clipped_folder = back == len(printed) > 2 and written.endswith(seen)
        if seen != written and not is_clipped_folder and _DEVICE_CLASS.sub("", seen) != written:
            return False
    return True


def _originals(cls: str) -> list[str]:
    """The classes that this one may be a numbered copy of, shortest first."""
    return [cls[: number.start()] for number in _CLASS_NUMBER.finditer(cls)]


def by_file(tests: Iterable[TestId]) -> dict[TestId, list[TestId]]:
    files = defaultdict(list)
    for test in tests:
        if test.names:
            files[test.file].append(test)
    return files


class Siblings:
    """The source tests that a printed name might belong to instead."""

    def __init__(self, tests: Iterable[TestId], known: Iterable[TestId]) -> None:
        listed = {test: source_name(test) for test in known}
        names = listed | {test: source_name(test) for test in tests}
        self._tests = names.keys()
        self._names = set(names.values())
        self._listed = {name.scope for name in listed.values()}
        self._classes = {
            name.scope
            for test, name in names.items()
            if len(test.names) > 1 and RUNNERS[test.runner].generates_names
        }

    @cached_property
    def files(self) -> dict[TestId, list[TestId]]:
        return by_file(self._tests)

    def agree(self, printed: tuple[str, ...], source: tuple[str, ...]) -> bool:
        """Whether `printed` is this scope, or a generated copy of its class that nobody has written."""
        if _agree(printed, source):
            return True
        if source not in self._classes:
            return False
        candidates = [printed[-1], *reversed(_originals(printed[-1]))]
        written = next((cls for cls in candidates if (*source[:-1], cls) in self._classes), None)
        return written == source[-1] and _agree(printed[:-1], source[:-1])

    def has(self, name: Name) -> bool:
        return name in self._names

    def may_generate(self, name: Name, printed: str) -> bool:
        """Whether `printed` could be a case of `name`, even if a longer name also fits it."""
        is_anothers = any(self.has(Name(name.scope, each)) for each in (printed, printed.rstrip(digits)))
        return name.scope in self._listed and _ends_word(printed, len(name.test)) and not is_anothers

    def generates(self, name: Name, printed: str, plain: Container[str] = ()) -> bool:
        """Whether `printed` is `name` with arguments: `test_dot7`, `test_dot_f32`, not `test_dot_general`.

        The tests in `plain` ran under their own names, so they generate no others.
        """
        suffix = printed[len(name.test) :]
        starts = (printed[:end] for end in range(len(name.test) + 1, len(printed) + 1))
        longer = (Name(name.scope, start) for start in starts if start == printed or start not in plain)
        if any(other in self._names and _ends_word(printed, len(other.test)) for other in longer):
            return False
        if name.scope in self._listed:
            return _ends_word(printed, len(name.test))
        return _ends_word(printed, len(name.test)) and all(
            map(_ARGUMENT.fullmatch, suffix.lstrip("_").split("_"))
        )


def _ends_word(text: str, at: int) -> bool:
    """Whether a generator could have begun its suffix here. absl joins one to a camelCase name directly."""
    rest = text[at:]
    if not rest or rest.isdigit() or rest[0] == "_":
        return True
    return "_" not in text[:at] and (not rest[0].islower() or bool(_ARGUMENT.fullmatch(rest)))


class Index:
    """One run's results, for looking up by source test."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._tests: list[tuple[Name, Result]] = []
        self._by_part: dict[str, list[tuple[Name, Result]]] = defaultdict(list)
        self.results = tuple(results)
        self._by_naming: dict[NamingScheme, AddressIndex] = {}
        for result in (each for each in self.results if not each.address):
            entry = (printed_name(result.name), result)
            self._tests.append(entry)
            scope = entry[0].scope
            for part in {*scope, _DEVICE_CLASS.sub("", scope[-1]), *_originals(scope[-1])} if scope else ():
                self._by_part[part].append(entry)
        self._tests.sort(key=lambda entry: entry[0].test)

    def _addresses(self, test: TestId) -> AddressIndex | None:
        naming = RUNNERS[test.runner].naming
        if naming and naming not in self._by_naming:
            self._by_naming[naming] = AddressIndex(self.results, naming)
        return self._by_naming[naming] if naming else None

    def match(self, test: TestId, siblings: Siblings) -> Matched:
        addresses = self._addresses(test)
        return addresses.find(test, siblings.files) if addresses else Matched(self.find(test, siblings))

    def holding(self, test: TestId, siblings: Siblings) -> Matched:
        """In an index of files and classes, those that the test is in."""
        addresses = self._addresses(test)
        return addresses.holding(test, siblings.files) if addresses else Matched(self.find(test, siblings))

    def find(self, test: TestId, siblings: Siblings) -> list[Result]:
        """A test's own results; else those of the tests in it; else those of its file or class as a whole."""
        if addresses := self._addresses(test):
            return list(addresses.find(test, siblings.files).results)
        if not self._tests:
            return []
        name = source_name(test)
        whole = (*name.scope, name.test) if name.test else name.scope
        own = self._own(name, siblings, RUNNERS[test.runner].generates_names)
        return own or self._inside(whole, siblings) or self._around(whole, siblings)

    def names_one_of(self, tests: Iterable[TestId], siblings: Siblings) -> Result | None:
        """The first result that is one of these tests' own."""
        for test in tests if self.results else ():
            if addresses := self._addresses(test):
                own, is_doubtful = addresses.find(test, siblings.files)
                if own and not is_doubtful:
                    return own[0]
            elif own := self._own(source_name(test), siblings, RUNNERS[test.runner].generates_names):
                return own[0]
        return None

    def in_a_variant(self, test: TestId, siblings: Siblings) -> Result | None:
        """A result of the test in a class that may be generated from its own, such as `TestSumFloat`."""
        name = source_name(test)
        for seen, result in self._starting(name.test) if name.scope else ():
            is_variant = seen.scope and seen.scope[-1].startswith(name.scope[-1])
            if is_variant and siblings.generates(name, seen.test):
                return result
        return None

    def disputed(self, test: TestId, siblings: Siblings) -> list[Result]:
        """Failures that may be this test's cases, then the results of the tests that could claim them too."""
        name = source_name(test)
        found = self._alike(name, siblings) if RUNNERS[test.runner].generates_names else []
        if any(seen == name.test for seen, _ in found):
            return []
        failed = [r for seen, r in found if r.status in FAILURES and siblings.may_generate(name, seen)]
        return failed and failed + [r for seen, r in found if siblings.has(Name(name.scope, seen))]

    def _own(self, name: Name, siblings: Siblings, generates_names: bool) -> list[Result]:
        found = self._alike(name, siblings)
        exact = [result for test, result in found if test == name.test]
        if exact or not generates_names:
            return exact
        ran = {test for test, _ in found}
        return [
            result
            for test, result in found
            if siblings.generates(name, test, ran if result.status in FAILURES else ())
        ]

    def _alike(self, name: Name, siblings: Siblings) -> list[tuple[str, Result]]:
        starting = self._starting(name.test)
        return [(seen.test, result) for seen, result in starting if siblings.agree(seen.scope, name.scope)]

    def _starting(self, prefix: str) -> Iterator[tuple[Name, Result]]:
        at = bisect_left(self._tests, prefix, key=lambda entry: entry[0].test)
        while prefix and at < len(self._tests) and self._tests[at][0].test.startswith(prefix):
            yield self._tests[at]
            at += 1

    def _inside(self, whole: tuple[str, ...], siblings: Siblings) -> list[Result]:
        entries = self._by_part.get(whole[-1], []) if whole else []
        return [
            result
            for seen, result in entries
            if any(siblings.agree(start, whole) for start in _starts(seen.scope))
        ]

    def _around(self, whole: tuple[str, ...], siblings: Siblings) -> list[Result]:
        return [
            result
            for start in _starts(whole[:-1])
            for seen, result in self._by_part.get(start[-1], [])
            if not seen.test and siblings.agree(seen.scope, start)
        ]


def _starts(scope: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (scope[:end] for end in range(1, len(scope) + 1))
