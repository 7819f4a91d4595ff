"""Work out which sites each test passes through: its marks, set-up, fixtures, bases and helpers."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache

from bot.conditions import ALWAYS, Condition, all_of, any_of
from bot.model import TestId
from bot.scan.python.collection import Group, file_id
from bot.scan.python.drafts import Draft
from bot.scan.python.fixtures import asked_by, may_ask_for, used_by_marks
from bot.scan.python.layout import folders_above
from bot.scan.python.outline import Assignment, Class, Definition, Function, Module, Snippet
from bot.scan.python.scope import SELF
from bot.scan.python.sites import HelperCall, Sites
from bot.syntax.expressions import dotted

Reached = dict[Draft, Condition]

_UNITTEST_SET_UP = ("setUpClass", "setUp", "asyncSetUp")
_MODULE_SET_UP = ("setUpModule", "setup_module")
_CLASS_SET_UP = (*_UNITTEST_SET_UP, "setup_class", "setup_method")


class Reach:
    def __init__(self, sites: Sites) -> None:
        self.drafts: dict[Draft, None] = {}
        """Every site that some test reaches, in whatever file."""
        self._sites = sites
        self._project = sites.project
        self._running: dict[tuple[Function, Class | None], Reached] = {}
        self._fixtures = cache(self._read_fixtures)
        self._on_import = cache(self._read_on_import)
        self._marked_lists = cache(self._read_marked_lists)
        self._has_parameter_marks = cache(
            lambda module: any(
                other.parameter_marks for other in (module, *self._project.test_imports(module))
            )
        )

    def trace(self, module: Module, groups: list[Group]) -> None:
        self._note(self._whole_file(module), file_id(module.path))
        for group in groups:
            shared = self._whole_group(module, group)
            if group.cls:
                self._note(shared, group.id)
            fixtures = {name for level in self._sites.fixtures.levels(module, group.cls) for name in level}
            for test, function in group.tests.items():
                parts = self._one_test(module, group, function, fixtures)
                if parts or not group.cls:
                    own = _merge(parts)
                    self._note(own if group.cls else _merge([shared, own]), test)

    def _note(self, reached: Reached, place: TestId) -> None:
        for draft, when in reached.items():
            draft.reach(place, when)
            self.drafts[draft] = None

    def _whole_file(self, module: Module) -> Reached:
        conftests = self._sites.fixtures.conftests(module.path)
        inits = (f"{folder}__init__.py" for folder in folders_above(module.path)[:1])
        packages = [self._project.module(path) for path in inits if path in self._project.tree]
        imported = [module, *conftests, *filter(None, packages), *self._project.test_imports(module)]
        ignores = (d for conftest in conftests for d in self._sites.of_body(conftest).placed)
        set_up = [f for f in module.functions if not f.owner and f.name in _MODULE_SET_UP]
        return _merge(
            [
                *map(self._on_import, imported),
                _always(self._sites.of_body(module).marks),
                _always(self._sites.of_parameters(module).get("pytestmark", ())),
                _always(draft for draft in ignores if file_id(module.path) in draft.selectors),
                *(self._run(function, None) for function in set_up),
            ]
        )

    def _read_on_import(self, module: Module) -> Reached:
        bodies = [self._sites.of_body(owner) for owner in (module, *module.classes)]
        called = (self._follow(call, None) for body in bodies for call in body.calls)
        return _merge([*(_always(body.statements) for body in bodies), *called])

    def _whole_group(self, module: Module, group: Group) -> Reached:
        cls = group.cls
        levels = self._sites.fixtures.levels(module, cls)
        classes = [base for outer in _enclosing(cls) for base in self._project.lineage(outer)]
        marks = [decorator for base in classes for decorator in base.decorators]
        for defined in (module.bindings, *(base.bindings for base in classes)):
            bindings = defined.get("pytestmark", ())
            marks += [
                binding.value for binding in bindings if isinstance(binding, Assignment) and binding.value
            ]
        names = [name for level in levels for name, fixture in level.items() if fixture.is_automatic]
        if cls:
            unused = _UNITTEST_SET_UP if self._is_no_test_case(cls) else ()
            set_up = [self._project.method(cls, name) for name in _CLASS_SET_UP if name not in unused]
        else:
            set_up = [f for f in module.functions if not f.owner and f.name == "setup_function"]
        return _merge(
            [
                *(_always(self._sites.of_body(base).marks) for base in classes),
                *map(self._parameter_marks, classes),
                *(self._run(function, cls) for function in set_up if function),
                self._fixtures((*names, *self._used_by(marks, module)), module, cls),
            ]
        )

    def _one_test(
        self, module: Module, group: Group, function: Function, fixtures: set[str]
    ) -> list[Reached]:
        found = self._sites.of_function(function)
        parts = [self._parameter_marks(function)] if self._has_parameter_marks(function.module) else []
        if found.marks or found.statements or found.calls:
            parts += [_always(found.marks), self._run(function, group.cls)]
        names = asked_by(function) if fixtures and may_ask_for(function, fixtures) else []
        if fixtures and (names := names + self._used_by(function.decorators, function.module)):
            parts.append(self._fixtures(tuple(names), module, group.cls))
        return parts

    def _is_no_test_case(self, cls: Class) -> bool:
        lineage = self._project.lineage(cls)
        known = {"object", *(base.name for base in lineage)} - {"TestCase"}
        return all(name.rpartition(".")[2] in known for base in lineage for name in base.bases)

    def _used_by(self, marks: Iterable[Snippet], module: Module) -> list[str]:
        """Name the fixtures that marks ask for, also under a name such as `no_wood = usefixtures(...)`."""
        return [name for mark in marks for name in used_by_marks([self._meant_by(mark, module)])]

    def _meant_by(self, mark: Snippet, module: Module) -> Snippet:
        named = None if "(" in mark.text else self._project.lookup(mark.text, module).only
        return named.value or mark if isinstance(named, Assignment) else mark

    def _read_fixtures(self, names: tuple[str, ...], module: Module, cls: Class | None) -> Reached:
        used = self._sites.fixtures.used(names, self._sites.fixtures.levels(module, cls))
        return _merge(
            part for fixture in used for part in (self._run(fixture, cls), self._parameter_marks(fixture))
        )

    def _parameter_marks(self, definition: Definition) -> Reached:
        """Find the marked parameters in a definition's decorators, or in a list that they name."""
        module = definition.module
        if not definition.decorators or not self._has_parameter_marks(module):
            return {}
        reached = _always(self._sites.of_parameters(module).get(definition, ()))
        text = "\n".join(decorator.text for decorator in definition.decorators)
        for name, drafts in self._marked_lists(module):
            if name in text and re.search(rf"\b{name}\b", text):
                reached |= _always(drafts)
        return reached

    def _read_marked_lists(self, module: Module) -> list[tuple[str, list[Draft]]]:
        """Name the variables and functions in a module's sight that hold marked parameters."""
        return [
            (holder if isinstance(holder, str) else holder.name, drafts)
            for other in (module, *self._project.test_imports(module))
            for holder, drafts in self._sites.of_parameters(other).items()
            if holder and (isinstance(holder, str) or not holder.decorators)
        ]

    def _run(self, function: Function, cls: Class | None) -> Reached:
        """Return the sites that calling a function passes through, on an instance of `cls`."""
        found = self._sites.of_function(function)
        key = (function, cls)
        if key not in self._running:
            # A decorator that wraps the function skips whoever calls it; a mark does not.
            wrappers = (draft for draft in found.marks if draft.skip and not draft.skip.is_mark)
            # What a mark asks for is reached through that mark.
            marked = [draft for draft in found.by_mark.values() if " or " not in (draft.site.condition or "")]
            statements = (draft for draft in found.statements if draft not in marked)
            self._running[key] = _always([*statements, *wrappers])  # Ends a recursion.
            if found.calls:
                called = [self._follow(call, cls) for call in found.calls]
                self._running[key] = _merge([self._running[key], *called])
        return self._running[key]

    def _follow(self, made: HelperCall, cls: Class | None) -> Reached:
        callee = self._callee(made, cls)
        reached = self._run(callee, cls if callee.owner else None) if callee else {}
        if not reached:
            return {}
        when = made.condition()
        return {draft: all_of([when, further]) for draft, further in reached.items()}

    def _callee(self, made: HelperCall, cls: Class | None) -> Function | None:
        function = made.call.func
        if isinstance(function, ast.Attribute) and cls:
            receiver = function.value
            if isinstance(receiver, ast.Call) and dotted(receiver.func) == "super":
                return self._project.method(cls, function.attr, after=made.scope.owner)
            if dotted(receiver) in SELF:
                return self._project.method(cls, function.attr)
        target = self._sites.forms.target(made.call, made.scope)
        last = target.bindings[-1] if target.bindings else None
        return last if isinstance(last, Function) else None


def _enclosing(cls: Class | None) -> Iterator[Class]:
    while cls:
        yield cls
        cls = cls.owner


def _always(drafts: Iterable[Draft]) -> Reached:
    return dict.fromkeys(drafts, ALWAYS)


def _merge(parts: Iterable[Reached]) -> Reached:
    merged: Reached = {}
    for part in parts:
        for draft, when in part.items():
            merged[draft] = any_of([merged[draft], when]) if draft in merged else when
    return merged
