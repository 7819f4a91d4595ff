"""The tests that a runner would collect from a file, inherited ones included."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from hashlib import blake2b
from typing import Literal, NamedTuple

from bot.evidence.runners import PYTEST
from bot.model import TestId
from bot.scan.python.fixtures import as_fixture
from bot.scan.python.layout import folders_above, is_named_as_test, is_test_code
from bot.scan.python.naming import Namings
from bot.scan.python.outline import Assignment, Class, Definition, Function, Module
from bot.scan.python.project import Project
from bot.syntax.expressions import last_part

_RUNS_ITSELF = re.compile(rb"\.main\(|run_tests\(")
_FORMATTING = b" \t\n\\()'\","
_INERT_BASES = frozenset({"object", "ABC", "Generic", "Protocol"})
_DATACLASS = re.compile(r"(?:dataclasses\.)?dataclass\b(?!.*init\s*=\s*False)", re.DOTALL)
_PLUGIN = re.compile(r"(?:pytest[^/]*plugin|(?:pytest[^/]*|testing)/plugin)\w*\.py$")
_SET_SWITCH = re.compile(rb"\n(\w+)\.__test__ *= *(True|False)\b")

Ancestry = Literal["case", "plain", "unknown"]
"""Whether a class is a `TestCase`. A base that we cannot read leaves that unknown."""


class Obstacle(Enum):
    """Why pytest passes over a class or a function."""

    NAME = auto()
    SWITCH = auto()
    CONSTRUCTOR = auto()
    OUTER_CLASS = auto()


class Switch(NamedTuple):
    """An assignment to `__test__`."""

    holder: Module | Definition
    line: int
    is_on: bool


class Group(NamedTuple):
    """The tests of one class, or those at the top of a file."""

    id: TestId
    cls: Class | None
    tests: dict[TestId, Function]


class Collector:
    def __init__(self, project: Project, namings: Namings) -> None:
        self.project = project
        self.namings = namings
        self.ancestry = cache(self._ancestry)
        self.obstacle = cache(self._obstacle)
        self._switches = cache(_read_switches)

    def is_test_file(self, module: Module) -> bool:
        """Any runner's usual names count, since a command or a build rule may name the file."""
        path = module.path
        return is_named_as_test(path) or self.namings.of(path).takes_file(path) or is_script(module)

    def collect(self, module: Module) -> Iterator[Group]:
        switch = self.switch(module)
        if switch and not switch.is_on:
            return
        yield self.group(module)
        yield from (self.group(cls) for cls in module.classes if not self.obstacle(cls))

    def group(self, owner: Module | Class) -> Group:
        """Return the tests that a file or a class has, whether or not it is collected."""
        if isinstance(owner, Module):
            file, takes = file_id(owner.path), self.namings.of(owner.path).takes_function
            functions = [f for f in owner.functions if not f.owner and self._is_test(f, bool(takes(f.name)))]
            return Group(file, None, {file.inner(function.name): function for function in functions})
        # `python_functions` does not apply to a TestCase.
        is_case = self.ancestry(owner) == "case"
        takes = self.namings.of(owner.module.path).takes_function
        methods = {}
        for base in reversed(self.project.lineage(owner)):
            for name, bindings in base.bindings.items():
                # `test_sum = None` leaves the test listed: it is switched off, not deleted.
                if isinstance(function := bindings[-1], Function):
                    is_named = name.startswith("test") if is_case else bool(takes(name))
                    if is_named and not as_fixture(function):
                        methods[name] = function
        place = id_of(owner)
        return Group(place, owner, {place.inner(name): function for name, function in methods.items()})

    def switch(self, holder: Module | Definition) -> Switch | None:
        """Return the `__test__` that counts for a file, a function or a class, which may inherit it."""
        if isinstance(holder, Class):
            found = (self._switches(base.module).get(base) for base in self.project.lineage(holder))
            return next(filter(None, found), None)
        return self._switches(holder if isinstance(holder, Module) else holder.module).get(holder)

    def has_hook(self, module: Module, hook: bytes = b"pytest_pycollect_makeitem") -> bool:
        """Whether the project has a say of its own in what is collected from a file."""
        conftests = (f"{folder}conftest.py" for folder in folders_above(module.path))
        paths = (*filter(self.project.tree.__contains__, conftests), *self._plugins)
        return any(hook in each.data for each in [*map(self.project.module, paths)] if each)

    def has_test_base(self, cls: Class) -> bool:
        """Whether it derives from another file's class such as `TestBase`, which a hook may go by."""
        bases = self.project.lineage(cls)[1:]
        return any("Test" in base.name and base.module is not cls.module for base in bases)

    @cached_property
    def _plugins(self) -> list[str]:
        return [path for path in self.project.tree.entries if "plugin" in path and _PLUGIN.search(path)]

    def constructor(self, cls: Class) -> Definition | None:
        for base in self.project.lineage(cls):
            if any(_DATACLASS.match(decorator.text) for decorator in base.decorators):
                return base
        return self.project.method(cls, "__init__") or self.project.method(cls, "__new__")

    def _is_test(self, function: Function, is_named: bool) -> bool:
        switch = self._switches(function.module).get(function)
        return (switch.is_on if switch else is_named) and not as_fixture(function)

    def _ancestry(self, cls: Class) -> Ancestry:
        lineage = self.project.lineage(cls)
        known = {base.name for base in lineage[1:]}
        bases = [last_part(name) for base in lineage for name in base.bases]
        if any("Test" in name and (name not in known or name.endswith("TestCase")) for name in bases):
            return "case"
        return "plain" if _INERT_BASES.union(known).issuperset(bases) else "unknown"

    def _obstacle(self, cls: Class) -> Obstacle | None:
        switch, ancestry = self.switch(cls), self.ancestry(cls)
        if switch and not switch.is_on:
            return Obstacle.SWITCH
        is_named = switch or ancestry == "case" or self.namings.of(cls.module.path).takes_class(cls.name)
        if not is_named and (
            cls.name[0] == "_" or not self.has_test_base(cls) or not self.has_hook(cls.module)
        ):
            return Obstacle.NAME
        if cls.owner and (self.obstacle(cls.owner) or self.ancestry(cls.owner) == "case"):
            return Obstacle.OUTER_CLASS
        return Obstacle.CONSTRUCTOR if ancestry == "plain" and self.constructor(cls) else None


def file_id(path: str) -> TestId:
    return TestId(PYTEST.name, path)


def id_of(definition: Definition) -> TestId:
    return file_id(definition.module.path).inner(*definition.scope.split("::"))


def digest(function: Function) -> str:
    return digest_of(function.body)


def digest_of(code: bytes) -> str:
    return blake2b(code.translate(None, _FORMATTING), digest_size=8).hexdigest()


def is_script(module: Module) -> bool:
    return is_test_code(module.path) and b"__main__" in module.data and bool(_RUNS_ITSELF.search(module.data))


def _read_switches(module: Module) -> dict[Module | Definition, Switch]:
    switches: dict[Module | Definition, Switch] = {}
    if b"__test__" not in module.data:
        return switches
    owners: list[Module | Class] = [module, *module.classes]
    for owner in owners:
        bindings = owner.bindings.get("__test__", ())
        values = [binding.value for binding in bindings if isinstance(binding, Assignment) and binding.value]
        if not values:
            continue
        # Under an `if`, it may not be set at all.
        is_certain = sum(start <= values[-1].offset < end for start, end in owner.statements) == 1
        if is_certain or values[-1].text != "False":
            switches[owner] = Switch(owner, values[-1].line, values[-1].text != "False")
    for match in _SET_SWITCH.finditer(module.data):
        if isinstance(holder := module.bindings.get(match[1].decode(), [None])[-1], Definition):
            switches[holder] = Switch(
                holder, module.data.count(b"\n", 0, match.end()) + 1, match[2] == b"True"
            )
    return switches
