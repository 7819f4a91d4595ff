"""Find the sites, the mistakes and the calls of one function, class or module."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bot.conditions import Condition, Unknown, When
from bot.model import Flaw, NotUnderstood, names_in
from bot.scan.python import applies, custom_marks, mistakes, misuse, silent, subjects, unclear
from bot.scan.python.collection import file_id
from bot.scan.python.drafts import Draft, draft_of, flaw_at
from bot.scan.python.fixtures import Fixtures, as_fixture
from bot.scan.python.forms import Forms, Skip
from bot.scan.python.guards import read_guards
from bot.scan.python.ignores import ignored_files
from bot.scan.python.outline import Class, Definition, Function, Module, Snippet, expression_of
from bot.scan.python.parameters import marked_parameters
from bot.scan.python.project import Project
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Step, read_body, read_top_level
from bot.syntax.expressions import calls_in, dotted, last_part
from bot.vocabulary.sections import Use

_HEAD = re.compile(r"[\w.]*")
_READS_MARKS = re.compile(rb"_markers?\(|keywords")
_NO_PARAMETERS = re.compile(r"[\w.]*parametrize\([^#]*?,(?:\s|#.*)*+[\[(](?:\s|#.*)*+[\])][,\s]*\)")


class HelperCall(NamedTuple):
    """A call that may lead to more sites. Its target can depend on the class that the test runs in."""

    call: ast.Call
    scope: Scope
    step: Step
    is_certain: bool

    def condition(self) -> Condition:
        when = read_guards(self.step.guards, self.scope)
        return (when if self.is_certain else when & When((), Unknown(self.step.value.text))).meaning


@dataclass
class Found:
    marks: list[Draft] = field(default_factory=list)
    """Decorators and `pytestmark`."""
    statements: list[Draft] = field(default_factory=list)
    calls: list[HelperCall] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)
    definitions: list[Draft] = field(default_factory=list)
    placed: list[Draft] = field(default_factory=list)
    """Those that name their tests themselves, as `collect_ignore` does."""
    by_mark: dict[str, Draft] = field(default_factory=dict)
    """For a hook or a fixture: the site that skips the tests with each mark."""
    not_understood: list[NotUnderstood] = field(default_factory=list)

    @property
    def may_skip(self) -> bool:
        return bool(self.statements or self.calls)


NOTHING = Found()
"""Shared by the many functions that hold nothing: never change it."""


def _functions_reading_marks(module: Module) -> list[Function]:
    may_read = b"_marker" in module.data or b"keywords" in module.data
    return [each for each in module.functions if _READS_MARKS.search(each.body)] if may_read else []


class Sites:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.forms = Forms(project)
        self.fixtures = Fixtures(project)
        self.of_function = cache(self._of_function)
        self.of_body = cache(self._of_body)
        self.of_parameters = cache(lambda module: marked_parameters(module, self.forms, self._marks))
        self._hook_marks = cache(self._read_hook_marks)
        self._reading_marks = cache(_functions_reading_marks)
        self._may_be_skip = cache(self._head_may_be_skip)
        # Equal text parses to one node, so a decorator that a file repeats is read once.
        self._decorator_marks = cache(lambda node, module: self._marks(node, Scope(project, module)))

    def _of_function(self, function: Function) -> Found:
        module = function.module
        is_test = function.name.startswith("test") and not as_fixture(function)
        override = silent.empty_override(function, self.project) if is_test else None
        may_return = is_test and silent.BARE_RETURN.search(module.data, function.body_start, function.end)
        may_skip = self.forms.may_skip(function)
        decorators = self._possible_skips(function)
        if not (override or may_return or may_skip or decorators):
            return NOTHING
        found = Found()
        self._decorators(function, decorators, found)
        if override:
            found.statements.append(override)
        elif may_return or may_skip:
            if may_return or not is_test:
                body = self.forms.body(function)
            else:
                body = read_body(function, self.forms.skip_words.mentions(module), to_the_end=False)
            scope = Scope.inside(self.project, function, body.variables)
            for step in body.steps:
                drafts = self._statement(step, scope, function.scope, function, found)
                if function.name.startswith("pytest_"):
                    custom_marks.select_by_name(drafts)
                if drafts and not is_test and _READS_MARKS.search(function.body):
                    found.by_mark.update(dict.fromkeys(custom_marks.marks_tested(step, scope), drafts[0]))
                elif step.target == "pytestmark":
                    self._pytestmark(step, scope, function, found)
            if may_return:
                found.statements += silent.early_returns(function, body, scope)
        if is_test:
            applies.note_shape([*found.marks, *found.statements], function, self.project)
        return found

    def _of_body(self, owner: Module | Class) -> Found:
        """Read what runs on import: the top of a module, or the body of a class."""
        found = Found()
        module, name = (owner, "") if isinstance(owner, Module) else (owner.module, owner.scope)
        scope = Scope(self.project, module)
        if isinstance(owner, Class):
            self._decorators(owner, self._possible_skips(owner), found)
            found.not_understood += unclear.unclear_attributes(owner)
        elif b"def pytest_" in module.data:
            found.not_understood += unclear.unclear_hooks(module)
        for step in read_top_level(owner, self.forms.skip_words.mentions(module)).steps:
            if "collect_ignore" in step.target + step.value.text[:20]:
                found.placed += filter(None, [ignored_files(step, scope)])
            elif step.target == "pytestmark" or step.value.text.startswith("pytestmark."):
                self._pytestmark(step, scope, owner, found)
            elif wrapped := list(self._wrapped_test(step, scope, name)):
                found.placed += wrapped
            elif not self._statement(step, scope, name, None, found) and step.kind == "assignment":
                self._marker(step, scope, found)
        return found

    def _wrapped_test(self, step: Step, scope: Scope, holder: str) -> Iterator[Draft]:
        """Read `test_sum = skip("why")(test_sum)`, which is what a decorator does."""
        node = expression_of(step.value) if step.target.startswith("test") else None
        if (
            isinstance(node, ast.Call)
            and len(node.args) == 1
            and last_part(dotted(node.args[0]) or "") == step.target
        ):
            place = file_id(scope.module.path).inner(*names_in(holder), step.target)
            for skip in self._marks(node.func, scope):
                draft = draft_of(scope.module, place.short_name, step, skip, read_guards(step.guards, scope))
                draft.reach(place)
                yield draft

    def _statement(
        self, step: Step, scope: Scope, name: str, inside: Function | None, found: Found
    ) -> list[Draft]:
        node = expression_of(step.value)
        if node is None or step.kind == "decorator":
            return []
        in_test = bool(inside and inside.name.startswith("test") and not as_fixture(inside))
        is_name = step.kind in ("statement", "raise", "return") and not isinstance(node, ast.Constant)
        proper: Use | None = (
            "exception" if step.kind == "raise" else "call" if isinstance(node, ast.Call) else None
        )
        form = self.forms.direct(node, scope, unless=proper) if is_name else None
        if form and (mistake := mistakes.as_statement(form, node, step, in_test, scope.module)):
            found.flaws.append(flaw_at(scope.module, name, step, mistake))
            return []
        if in_test and subjects.marks_another_item(node, scope):
            return []
        skips = list(self.forms.executed(step, scope))
        if skips and all(subjects.is_handled(skip, step) for skip in skips):
            return []
        if idle := next(
            filter(None, (misuse.idle_statement(skip, node, step, inside) for skip in skips)), None
        ):
            found.flaws.append(flaw_at(scope.module, name, step, idle))
            return []
        raising = (misuse.raising_statement(skip, node, inside, scope.module) for skip in skips)
        found.flaws += [flaw_at(scope.module, name, step, flaw) for flaw in raising if flaw]
        if not skips and step.kind == "statement":
            found.not_understood += unclear.unclear_call(node, step.line, name, scope, self.forms)
        is_whole = len(skips) == 1 and step.kind in ("statement", "raise") and not skips[0].is_indirect
        at = step if is_whole else step._replace(removable=None)
        when = read_guards(step.guards, scope) if skips else When()
        drafts = [draft_of(scope.module, name, at, skip, when) for skip in skips]
        for draft in drafts:
            if in_test and inside and draft.site.lacks_reason:
                rest = applies.by_guard(draft.site, step, inside, scope)
                draft.site = draft.site.completed(still_runs=rest)
        found.statements += drafts
        if not skips or any(skip.is_indirect for skip in skips):
            found.calls += [HelperCall(call, scope, step, is_certain) for call, is_certain in calls_in(node)]
        return drafts

    def _possible_skips(self, definition: Definition) -> list[Snippet]:
        return [
            decorator
            for decorator in definition.decorators
            if (head := _HEAD.match(decorator.text)) is not None
            if self._may_be_skip(head[0], definition.module)
            or (definition.owner and head[0] in definition.owner.bindings)
            or (head[0].endswith("parametrize") and _NO_PARAMETERS.fullmatch(decorator.text))
        ]

    def _decorators(self, definition: Definition, decorators: list[Snippet], found: Found) -> None:
        module, name = definition.module, definition.scope
        scope = Scope(self.project, module)
        for decorator in decorators:
            node = expression_of(decorator)
            if node is None:
                continue
            step = Step("decorator", decorator, (), decorator.line, removable=decorator[1:3])
            skips = self._decorator_marks(node, module)
            skips = skips or (self.forms.class_marker(node, definition.owner) if definition.owner else [])
            if mistake := self._mistake(skips, node, definition, scope):
                found.flaws.append(flaw_at(module, name, step, mistake))
                continue
            if skips and all(skip.is_incidental for skip in skips) and isinstance(definition, Function):
                made = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
                found.calls.append(HelperCall(made, scope, step, is_certain=True))
                continue
            for skip in skips:
                flaw = misuse.raising_mark(skip, node, step, scope) or misuse.hiding_decorator(
                    skip, node, definition
                )
                found.flaws += [flaw_at(module, name, step, flaw)] if flaw else []
            step = step if len(skips) == 1 else step._replace(removable=None)
            found.marks += [draft_of(module, name, step, skip, When()) for skip in skips]
            if not skips and _NO_PARAMETERS.fullmatch(decorator.text):
                empty = Skip("empty-parametrize", "decorator", When(), is_mark=True)
                found.marks.append(draft_of(module, name, step, empty, When()))
            elif not skips and not self._is_read_for_something_else(node, scope):
                found.not_understood += unclear.unclear_decorator(node, step.line, name, scope, self.forms)

    def _functions_naming(self, mark: str, module: Module) -> list[Found]:
        """Read the functions of the conftest files that spell a mark's name as a string."""
        spelled = re.compile(rf"[\"']{re.escape(mark.removeprefix(custom_marks.PREFIX))}[\"']".encode())
        conftests = self.fixtures.conftests(module.path) if mark.startswith(custom_marks.PREFIX) else ()
        functions = (f for file in conftests for f in file.functions if spelled.search(f.body))
        return [
            self.of_function(function) for function in functions if not self._decorated_by_marks(function)
        ]

    def _is_read_for_something_else(self, node: ast.expr, scope: Scope) -> bool:
        """A mark such as `skip_cleanup` is explained by the fixture that reads it and cannot skip."""
        readers = self._functions_naming(self.forms.target(node, scope).name, scope.module)
        return bool(readers) and not any(found.may_skip for found in readers)

    def _mistake(
        self, skips: list[Skip], node: ast.expr, definition: Definition, scope: Scope
    ) -> Flaw | None:
        """Return why a decorator skips nothing."""
        if not any(skip.definition for skip in skips) and (
            misspelt := mistakes.misspelt_mark(self.forms.target(node, scope).name, node)
        ):
            return misspelt
        on_fixture = isinstance(definition, Function) and bool(skips and as_fixture(definition))
        for skip in skips:
            if flaw := mistakes.as_decorator(skip, node, on_fixture) or misuse.idle_decorator(
                skip, node, definition, scope
            ):
                return flaw
        return None

    def _head_may_be_skip(self, head: str, module: Module) -> bool:
        """Spare the parsing of long decorators, such as lists of parameters, whose name settles it."""
        if not head:
            return True
        target = self.project.lookup(head, module)
        if unclear.is_named_as_a_gate(target.name) or self._mark_reader(target.name, module):
            return True
        if isinstance(function := target.only, Function):
            returned = b"return" in function.body and not function.name.startswith("test")
            node = ast.Name(head)
            scope = Scope(self.project, module)
            return self.forms.may_skip(function) or (returned and bool(self.forms.decorators(node, scope)))
        is_known = target.name in self.project.vocabulary.skips
        return is_known or bool(target.bindings) or bool(re.search("skip|fail", target.name, re.IGNORECASE))

    def _marks(self, node: ast.expr, scope: Scope) -> list[Skip]:
        name = self.forms.target(node, scope).name
        if reader := self._mark_reader(name, scope.module):
            return self.forms.decorators(node, scope) or [custom_marks.as_read_by(name, node, reader)]
        skips = self.forms.decorators(node, scope)
        if skips or not name.startswith(custom_marks.PREFIX):
            return skips
        named = custom_marks.by_its_name(name, node)
        is_believed = named and (
            custom_marks.is_put_together(name, self.fixtures.conftests(scope.module.path))
            or any(found.may_skip for found in self._functions_naming(name, scope.module))
        )
        return [named] if named and is_believed else []

    def _mark_reader(self, name: str, module: Module) -> Draft | None:
        is_mark = name.startswith(custom_marks.PREFIX) and name not in self.project.vocabulary.skips
        return self._hook_marks(module).get(name.removeprefix(custom_marks.PREFIX)) if is_mark else None

    def _read_hook_marks(self, module: Module) -> dict[str, Draft]:
        """Hooks hand marks on to helpers, so every function of a conftest file counts."""
        files = [*reversed(self.fixtures.conftests(module.path)), module]
        readers = [
            function
            for file in files
            for function in self._reading_marks(file)
            if (file is not module or as_fixture(function)) and not self._decorated_by_marks(function)
        ]
        return {mark: draft for reader in readers for mark, draft in self.of_function(reader).by_mark.items()}

    def _decorated_by_marks(self, function: Function) -> bool:
        """To read such a function, its own marks would have to be known first."""
        return any("fixture" not in each.text and "hookimpl" not in each.text for each in function.decorators)

    def _pytestmark(self, step: Step, scope: Scope, owner: Module | Class | Function, found: Found) -> None:
        node, name = expression_of(step.value), "" if isinstance(owner, Module) else owner.scope
        if isinstance(node, ast.Call) and not step.target:  # `pytestmark.append(...)`
            node = node.args[0] if node.args else None
        if node is None:
            return
        when = read_guards(step.guards, scope)
        for part in node.elts if isinstance(node, ast.List | ast.Tuple) else [node]:
            first, last = (
                step.value.line + line - 1 for line in (part.lineno, part.end_lineno or part.lineno)
            )
            at = step._replace(value=step.value._replace(end_line=last), line=first, removable=None)
            skips = self._marks(part, scope)
            if not skips:
                found.not_understood += unclear.unclear_decorator(part, first, name, scope, self.forms)
            for skip in skips:
                unread = list(misuse.unread_pytestmark(part, step, owner)) if skip.use == "decorator" else []
                flaws = unread or filter(None, [misuse.raising_mark(skip, part, step, scope)])
                found.flaws += [flaw_at(scope.module, name, at, flaw) for flaw in flaws]
                if unread or isinstance(owner, Function):
                    continue
                draft = draft_of(scope.module, name, at, skip, when)
                (found.marks if skip.use == "decorator" else found.statements).append(draft)

    def _marker(self, step: Step, scope: Scope, found: Found) -> None:
        """Read `posix_only = pytest.mark.skipif(...)`, so that its guard is judged once, here."""
        node = expression_of(step.value)
        skip = self.forms.direct(node, scope) if isinstance(node, ast.Call) else None
        if node is None or skip is None or skip.use != "decorator":
            return
        mistake = mistakes.misspelt_pytestmark(step.target, node)
        if mistake and scope.module.data.count(step.target.encode()) == 1:
            found.flaws.append(flaw_at(scope.module, "", step, mistake))
        else:
            at = step._replace(line=step.value.line, removable=None)
            if flaw := misuse.raising_mark(skip, node, at, scope):
                found.flaws.append(flaw_at(scope.module, step.target, at, flaw))
            found.definitions.append(
                draft_of(scope.module, step.target, at, skip, read_guards(step.guards, scope))
            )
