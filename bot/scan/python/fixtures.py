"""pytest's fixtures: which functions are one, and which ones a test asks for."""

import ast
import re
from collections.abc import Iterable, Iterator, Set
from functools import cache
from typing import NamedTuple

from bot.scan.python.layout import folders_above
from bot.scan.python.outline import Class, Definition, Function, Import, Module, Snippet
from bot.scan.python.project import Project
from bot.syntax.expressions import parameter_names, string_in, strings_in
from bot.syntax.python import parse_expression

_WORD = re.compile(r"\w+")
_FIXTURE = re.compile(r"(?:\w+\.)*(?:yield_)?fixture\b")
_BY_NAME = re.compile(rb"getfixturevalue\(\s*[\"'](\w+)")
_USEFIXTURES = re.compile(r"usefixtures\(([^()]*)\)")
_PARAMETRIZE = re.compile(r"[\w.]*parametrize\(")


class Fixture(NamedTuple):
    name: str
    function: Function
    is_automatic: bool


FixturesByName = dict[str, Fixture]


def as_fixture(function: Function) -> Fixture | None:
    for decorator in function.decorators if function.module.speaks_of_fixtures else ():
        if _FIXTURE.match(decorator.text):
            call = parse_expression(decorator.text)
            options = {k.arg: k.value for k in call.keywords} if isinstance(call, ast.Call) else {}
            autouse = options.get("autouse")
            is_automatic = isinstance(autouse, ast.Constant) and bool(autouse.value)
            return Fixture(string_in(options.get("name")) or function.name, function, is_automatic)
    return None


def used_by_marks(marks: Iterable[Snippet]) -> list[str]:
    return [
        name for mark in marks for names in _USEFIXTURES.findall(mark.text) for name in _WORD.findall(names)
    ]


class Fixtures:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.conftests = cache(self._conftests)
        self.levels = cache(self._levels)
        self._asked_by = cache(asked_by)
        self._in_module = cache(self._read_module)

    def _conftests(self, path: str) -> list[Module]:
        """Return the conftest files above a file, nearest first."""
        paths = [f"{folder}conftest.py" for folder in folders_above(path)]
        return [
            module for path in paths if path in self._project.tree and (module := self._project.module(path))
        ]

    def _levels(self, module: Module, cls: Class | None) -> list[FixturesByName]:
        """Return the fixtures that a test can see, those that override first."""
        methods = (
            _index(binding for bindings in base.bindings.values() for binding in bindings)
            for base in (self._project.lineage(cls) if cls else ())
            if base.module.speaks_of_fixtures
        )
        files = map(self._in_module, [module, *self.conftests(module.path)])
        return [level for level in (*methods, *files) if level]

    def _read_module(self, module: Module) -> FixturesByName:
        level: FixturesByName = {}
        plugins = [
            name
            for binding in module.bindings.get("pytest_plugins", ())
            if (value := getattr(binding, "value", None)) and (node := parse_expression(value.text))
            for name in strings_in(node)
        ]
        for name in (*plugins, *module.star_imports):
            place = self._project.packages.split(self._project.imported(name, module), module.path)
            if place and (other := self._project.module(place[0])):
                level |= _index(_at_top(other))
        imported = {name for name, bindings in module.bindings.items() if isinstance(bindings[0], Import)}
        for other in self._project.test_imports(module):
            level |= _index(function for function in _at_top(other) if function.name in imported)
        return level | _index(_at_top(module))

    def used(self, names: Iterable[str], levels: list[FixturesByName]) -> Iterator[Function]:
        """Yield the fixtures of these names, and all that they ask for in turn."""
        waiting = [(name, 0) for name in names]
        seen = set()
        while waiting:
            name, start = waiting.pop()
            depth = next((depth for depth in range(start, len(levels)) if name in levels[depth]), None)
            if depth is not None and (name, depth) not in seen:
                seen.add((name, depth))
                function = levels[depth][name].function
                yield function
                # A fixture that asks for its own name gets the one that it overrides.
                waiting += [(asked, depth + 1 if asked == name else 0) for asked in self._asked_by(function)]


def may_ask_for(function: Function, names: Set[str]) -> bool:
    """Rule most tests out without parsing their parameters."""
    text = function.parameters
    return function.module.speaks_of_fixtures or (
        text != "(self)" and not names.isdisjoint(_WORD.findall(text))
    )


def asked_by(function: Function) -> list[str]:
    by_name = _BY_NAME.findall(function.module.data, function.body_start, function.end)
    names = [name.decode() for name in by_name] + used_by_marks(function.decorators)
    if function.parameters in ("(self)", "()"):
        return names
    given = set(parametrised(function))
    return names + [name for name in parameter_names(function.parameters) if name not in given]


def parametrised(function: Definition) -> Iterator[str]:
    """Yield the parameters whose values are given directly, in place of any fixture of that name."""
    for decorator in function.decorators:
        if _PARAMETRIZE.match(decorator.text) and "indirect" not in decorator.text:
            names = re.match(r"[^(]*\(\s*(\"[^\"]*\"|'[^']*'|[(\[][^)\]]*)", decorator.text)
            yield from _WORD.findall(names[1]) if names else ()


def _at_top(module: Module) -> list[Function]:
    """List the functions that could be fixtures of a whole file."""
    return [f for f in module.functions if not f.owner] if module.speaks_of_fixtures else []


def _index(bindings: Iterable[object]) -> FixturesByName:
    fixtures = (as_fixture(binding) for binding in bindings if isinstance(binding, Function))
    return {fixture.name: fixture for fixture in fixtures if fixture}
