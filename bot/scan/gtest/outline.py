"""The tests and fixtures of one C++ file."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bot.syntax.cpp import CppSource

DISABLED = "DISABLED_"

_PREFIX = re.compile(r"^(?:DISABLED_|MAYBE_)+")
_GAP = rb"(?:\s|//[^\n]*\n|/\*[^*]*\*/)*"
_HEADING = re.compile(rb"\b([A-Z][A-Z0-9_]*)\s*\(%b(\w+)%b,%b(\w+)%b\)" % ((_GAP,) * 4))
# Attribute macros may follow. Under `#if` and `#else`, two headings may share one body.
_OPENING = re.compile(
    rb"(?:\s*+(?:#[^\n]*+\n|[A-Z][A-Z0-9_]*+(?:\s*\([\w\s,]*+\))?|\{(?=\s*#\s*el))){0,12}\s*\{"
)
_BASES = re.compile(rb"\b(?:class|struct)\s+(\w+)\s*(?:final\s*)?:([^:{;][^{;]{0,500})\{")
_ALIAS = re.compile(rb"\busing\s+(\w+)\s*=([^;]{1,500});|\btypedef\s([^;]{1,500})\s(\w+)\s*;")
_SET_UP = re.compile(rb"\b(SetUp(?:TestSuite|TestCase)?)\s*\(\s*(?:void)?\s*\)[\w\s]{0,40}\{")


def plain(name: str) -> str:
    return _PREFIX.sub("", name)


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    """These two as written."""
    start: int
    heading_end: int
    name_spans: tuple[tuple[int, int], tuple[int, int]]
    body: Node

    @property
    def scope(self) -> str:
        return f"{plain(self.suite)}::{plain(self.name)}"


class Outline:
    def __init__(self, source: CppSource, defines_a_test: Callable[[str], bool]) -> None:
        self._source = source
        self.cases = list(self._find_cases(defines_a_test))
        self._starts = [case.body.start_byte for case in self.cases]
        self._heirs: defaultdict[str, list[str]] = defaultdict(list)
        pairs = [(m[1], m[2]) for m in source.find(_BASES)]
        pairs += [(m[1] or m[4], m[2] or m[3]) for m in source.find(_ALIAS)]
        for name, bases in pairs:
            for base in re.findall(r"\w+", re.sub(r"<[^<>]*>", "", bases.decode())):
                self._heirs[base].append(name.decode())
        self._set_ups = {}
        for match in source.find(_SET_UP):
            if function := self.function_around(source.node_at(match.end() - 1)):
                self._set_ups[self.name_of(function)] = source.text(function)

    def _find_cases(self, defines_a_test: Callable[[str], bool]) -> Iterator[Case]:
        for match in self._source.find(_HEADING):
            opening = (
                _OPENING.match(self._source.code, match.end()) if defines_a_test(match[1].decode()) else None
            )
            brace = self._source.node_at(opening.end() - 1) if opening else None
            if brace and brace.type == "{" and brace.parent:
                spans = match.span(2), match.span(3)
                yield Case(match[2].decode(), match[3].decode(), *match.span(), spans, brace.parent)

    def case_at(self, offset: int) -> Case | None:
        index = bisect_right(self._starts, offset) - 1
        return self.cases[index] if index >= 0 and offset < self.cases[index].body.end_byte else None

    def function_around(self, node: Node | None) -> Node | None:
        while node and node.type != "function_definition":
            node = node.parent
        return node

    def name_of(self, function: Node) -> tuple[str, str]:
        """Return its class, or an empty string, and its own name."""
        declarator = function.child_by_field_name("declarator") or function
        heading = re.sub(r"<[^<>]*>", "", self._source.text(declarator).partition("(")[0])
        *owners, name = re.findall(r"\w+", heading) or [""]
        holder = function.parent
        while holder and holder.type not in ("class_specifier", "struct_specifier"):
            holder = holder.parent
        if not owners and holder and (label := holder.child_by_field_name("name")):
            owners = re.findall(r"\w+", self._source.text(label))[:1]
        return owners[-1] if owners else "", name

    def set_up_by(self, fixture: str, method: str) -> list[Case]:
        """Return the tests that run a fixture's set-up: its own, and those of heirs that keep or call it."""
        reached, waiting = {fixture}, [fixture]
        while waiting:
            for heir in self._heirs[waiting.pop()]:
                override = self._set_ups.get((heir, method))
                calls_up = override is None or f"::{method}" in override.partition("{")[2]
                if calls_up and heir not in reached:
                    reached.add(heir)
                    waiting.append(heir)
        return [case for case in self.cases if case.suite in reached or plain(case.suite) in reached]

    def callers_of(self, name: str) -> list[Case]:
        call = re.compile(rf"\b{re.escape(name)}\s*[(<]")
        return [case for case in self.cases if call.search(self._source.text(case.body))]
