"""The tests of one Go package, and which of them get to a place in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from tree_sitter import Node

from bot.conditions import ALWAYS, Condition, all_of
from bot.evidence.runners import GO
from bot.model import Selector, TestId
from bot.scan.braces.branches import Branch
from bot.scan.braces.callers import Callers, Use
from bot.scan.go.guards import GoBranches
from bot.scan.go.outline import GoFile, GoFunction, Subtest
from bot.vocabulary import Vocabulary

Reached = dict[TestId, Condition]

# testify's and gocheck's.
_SET_UPS = ("SetupSuite", "SetupTest", "BeforeTest", "SetUpSuite", "SetUpTest")
_RUN = re.compile(rb"(?<=\.)Run\(")
_EMBEDDING_LEVELS = 3


class Way(NamedTuple):
    """How a function gets to a place in it."""

    subtest: list[str]
    """The names of the subtests around it, as far as they are written out."""
    body: Node
    """That of the innermost subtest, or of the function."""
    guards: list[Branch]
    wrong_systems: list[Node]


class GoPackage:
    def __init__(self, files: Sequence[GoFile], vocabulary: Vocabulary) -> None:
        self.files, self.vocabulary = files, vocabulary
        self.functions = [function for file in files for function in file.functions]
        self._callers = Callers(self._uses)
        self._predicates: dict[str, Condition | None] = {}

    def _predicate(self, name: str) -> Condition | None:
        if name not in self._predicates:
            # Files for different systems may each define it. Its own calls are not followed further.
            found = [each for each in self.functions if each.name == name and not each.receiver]
            own = (
                GoBranches(found[0].file.source, self.vocabulary, lambda _: None) if len(found) == 1 else None
            )
            self._predicates[name] = own.result_of(found[0]) if own else None
        return self._predicates[name]

    @cached_property
    def _methods(self) -> dict[str, dict[str, GoFunction]]:
        """By type and name, with those of the types that it embeds."""
        own: defaultdict[str, dict[str, GoFunction]] = defaultdict(dict)
        for function in self.functions:
            own[function.receiver][function.name] = function
        own.pop("", None)
        embedded = [pair for file in self.files for pair in file.embedded]
        for _ in range(_EMBEDDING_LEVELS):
            for outer, inner in embedded:
                own[outer] = own.get(inner, {}) | own[outer]
        return own

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """The test functions that run each suite, as in `suite.Run(t, new(StoreSuite))`."""
        suites = {name for name, methods in self._methods.items() if any(f.is_test for f in methods.values())}
        found = defaultdict(list)
        for function in (f for f in self.functions if suites and f.is_test and not f.receiver):
            file = function.file
            handed = (file.arguments(call) for call in file.calls(_RUN, function.body))
            if any(len(each) == 2 and file.is_handle(file.source.text(each[0]), each[0]) for each in handed):
                for suite in sorted(suites.intersection(re.findall(r"\w+", file.source.text(function.body)))):
                    found[suite].append(function.name)
        return found

    def _suites_with(self, method: GoFunction) -> list[str]:
        return [name for name, methods in self._methods.items() if methods.get(method.name) is method]

    def ids_of(self, function: GoFunction, suite: str = "") -> list[TestId]:
        """A method that no test function of the package runs is named by its type, as gocheck does."""
        file = TestId(GO.name, function.file.path)
        if not (function.is_test and function.receiver):
            return [file.inner(function.name)] if function.is_test else []
        suites = [suite] if suite else self._suites_with(function)
        entries = [entry for each in suites for entry in self._entries.get(each, ())]
        is_unclaimed = not entries and suite in ("", function.receiver)
        return [
            file.inner(entry, function.name) for entry in ([function.receiver] if is_unclaimed else entries)
        ]

    @cached_property
    def tests(self) -> dict[TestId, Node]:
        """With their bodies. As `go test` does, it lists both a test and its subtests."""
        found = {}
        for function in self.functions:
            for test in self.ids_of(function):
                found[test] = function.body
                for subtest in function.file.subtests(function):
                    names = [each.name for each in function.file.subtests_around(subtest.body, function)]
                    if all(names):
                        found.setdefault(test.inner(*filter(None, names)), subtest.body)
        return found

    @cached_property
    def _inside(self) -> dict[tuple[str, ...], list[TestId]]:
        """A suite's methods may stand in another file than the test that runs them."""
        found = defaultdict(list)
        for test in self.tests:
            for depth in range(len(test.names)):
                found[test.names[: depth + 1]].append(test)
        return found

    def under(self, test: TestId) -> list[TestId]:
        # Files for different systems may each define a test of one name.
        twin = {t.path for t in self._inside[test.names] if t.names == test.names and t.path != test.path}
        return [each for each in self._inside[test.names] if each.path not in twin]

    def way_to(self, node: Node, function: GoFunction) -> Way:
        file = function.file
        subtests = file.subtests_around(node, function)
        named = next((n for n, each in enumerate(subtests) if not each.name), len(subtests))
        start = subtests[-1].body if subtests else function.body
        branches = GoBranches(file.source, self.vocabulary, self._predicate)
        guards = branches.reached(node, start)
        if named < len(subtests) and not self._are_all(subtests[named:], function):
            guards.append(Branch.doubt(f"in some subtests of {function.name}", node.start_byte))
        return Way(
            [each.name or "" for each in subtests[:named]], start, guards, list(branches.meaning.mistaken)
        )

    def _are_all(self, subtests: Sequence[Subtest], function: GoFunction) -> bool:
        """Subtests with computed names are the parameters of their test."""
        others = [each for each in function.file.subtests(function) if each not in subtests]
        start, end = subtests[-1].body.byte_range
        return all(start < each.call.start_byte < end for each in others)

    def reaching(self, function: GoFunction, subtest: Sequence[str] = ()) -> Reached:
        """Return the tests that get to the start of a function, or of a subtest in it, and when they do."""
        if function.is_test:
            own = (test.inner(*subtest) for test in self.ids_of(function))
            return {each: ALWAYS for test in own for each in self.under(test)}
        if function.name == "TestMain":
            return dict.fromkeys(self.tests, ALWAYS)
        if function.receiver and function.name in _SET_UPS:
            methods = (
                (f, suite) for suite in self._suites_with(function) for f in self._methods[suite].values()
            )
            return {
                each: ALWAYS
                for method in methods
                for test in self.ids_of(*method)
                for each in self.under(test)
            }
        some = Branch.doubt(f"in the subtest {'/'.join(subtest)}", 0).when.meaning if subtest else ALWAYS
        return {each.place: all_of([each.when, some]) for each in self._callers.reaching(function)}

    def _uses(self, function: GoFunction) -> Iterator[Use]:
        """Find where other functions call it, or hand it to `t.Run`."""
        for file, name in self.mentions(function):
            caller = file.function_at(name.start_byte)
            # Where two types have a method of this name, each is taken to call its own.
            own = self._methods.get(caller.receiver, {}).get(function.name) if caller else None
            if caller and (not function.receiver or own in (None, function)):
                way = self.way_to(name, caller)
                yield starmap(Selector, self.reaching(caller, way.subtest).items()), way.guards

    def mentions(self, function: GoFunction) -> Iterator[tuple[GoFile, Node]]:
        pattern = re.compile(re.escape(function.name).encode() + rb"\b")
        kind = "field_identifier" if function.receiver else "identifier"
        for file in self.files:
            for match in pattern.finditer(file.source.data):
                name = file.source.node_at(match.start())
                is_declared = name.parent and name.parent.type in (
                    "function_declaration",
                    "method_declaration",
                )
                if name.type == kind and name.start_byte == match.start() and not is_declared:
                    yield file, name
