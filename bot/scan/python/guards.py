"""Read the guards of a test, looking into the flags and predicates that its project defines."""

import ast
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import eq, gt, lt, ne
from typing import Any

from bot.conditions import (
    ALWAYS,
    NEVER,
    AllOf,
    AnyOf,
    Condition,
    Constant,
    Not,
    OnPlatform,
    Uncalled,
    Unknown,
    VersionCheck,
    When,
    atoms,
)
from bot.scan.guards.reader import ConditionReader
from bot.scan.python.layout import is_test_code
from bot.scan.python.outline import Assignment, Binding, Function
from bot.scan.python.project import Target, import_target
from bot.scan.python.scope import OPAQUE, Scope
from bot.scan.python.steps import Guard, Mentions, read_body
from bot.syntax.expressions import (
    conjuncts,
    last_part,
    negated,
    replace_names,
)
from bot.syntax.python import parse_expression
from bot.text import quote

# These leave a function a function; any other decorator may make a value of it.
_TRANSPARENT_DECORATOR = re.compile(r"(?:functools\.)?(?:lru_)?cache\b|staticmethod|classmethod")
_NAME = re.compile(r"\w+")
_ROOT_NAME = re.compile(r"(?<![\w.'])\w+")
_SHORT_BODY_BYTES = 1200
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: eq,
    ast.Is: eq,
    ast.NotEq: ne,
    ast.IsNot: ne,
    ast.Gt: gt,
    ast.Lt: lt,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def read_guards(guards: Iterable[Guard], scope: Scope) -> When:
    when = When()
    for guard in guards:
        if guard.is_handler:
            continue
        node = parse_expression(guard.text) if guard.kind in ("if", "exit") else None
        if node is None:
            spelled = " ".join(guard.text.split())
            terms = (
                (spelled if guard.holds else f"not ({spelled})",) if guard.kind in ("if", "except") else ()
            )
            words = f"in {quote(spelled, 60)}" if guard.kind == "except" else "in some cases"
            when &= When(terms, Unknown(f"{guard.kind}: {spelled}", in_words=words))
        else:
            read = _read_once(node if guard.holds else negated(node), guard.text, scope)
            when &= read if guard.kind == "if" else When((), read.meaning)
    return when


def seen_from_outside(when: When, helper: Scope, use: str) -> When:
    """Name what rests on a helper's local variables after its use, since each use gives them other values."""
    own = {name for name, bound in helper.variables.items() if bound is not OPAQUE}
    own -= {name for name in own if any(map(import_target, helper.variables[name]))}
    hidden = [
        atom
        for atom in (atoms(when.meaning) if own else ())
        if isinstance(atom, Unknown) and not own.isdisjoint(_ROOT_NAME.findall(atom.text))
    ]

    def renamed(part: Condition) -> Condition:
        if isinstance(part, Not):
            return Not(renamed(part.operand))
        if isinstance(part, AllOf | AnyOf):
            return type(part)(tuple(map(renamed, part.operands)))
        if isinstance(part, Unknown) and part in hidden:
            return Unknown(use if len(hidden) == 1 and part.text in own else f"{part.text} in {use}")
        return part

    return when._replace(meaning=renamed(when.meaning)) if hidden else when


def _read_once(node: ast.expr, text: str, scope: Scope) -> When:
    """Equal text parses to one node, so a guard that a class repeats is read once."""
    used = {name: scope.variables[name] for name in _NAME.findall(text) if name in scope.variables}
    if scope.arguments or any(bindings is not OPAQUE for bindings in used.values()):
        return read_test(node, scope)
    known, key = scope.project.guards, (node, scope.owner if used and scope.owner else scope.module, *used)
    if key not in known:
        known[key] = read_test(node, scope._replace(variables=used))
    return known[key]


def read_test(node: ast.expr, scope: Scope) -> When:
    """Read an expression as it is written in `scope`."""

    def flag(name: str) -> ast.expr | None:
        value = scope.variable(name)
        tested = atoms(_InScope(scope).read(scope.qualify(value))) if value else ()
        # Fingerprints hash this spelling, so the kinds of flag that are spelled out must not grow.
        return (
            value if any(isinstance(atom, OnPlatform | VersionCheck | Uncalled) for atom in tested) else None
        )

    # With flags spelled out, an edit to one modifies its sites, and renaming it does not.
    spelled = replace_names(node, flag) if scope.variables else node
    if isinstance(spelled, ast.UnaryOp) and isinstance(spelled.op, ast.Not):
        spelled = negated(spelled.operand)
    return When(tuple(conjuncts(spelled)), _InScope(scope).read(scope.qualify(node)))


class _InScope(ConditionReader):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope.project.vocabulary)
        self._scope = scope

    def read(self, node: ast.expr, depth: int = 0) -> Condition:
        """Inside a helper, the caller's arguments may settle a test."""
        value = settled(node) if self._scope.arguments else None
        return super().read(node, depth) if value is None else Constant(value)

    def known_as(self, name: str) -> str:
        return self._scope.resolve(name).name

    def definition(self, name: str) -> ast.expr | None:
        return self._scope.definition(name)

    def own_name(self, name: str, depth: int) -> Condition | None:
        target, value = self._scope.resolve(name), self.definition(name)
        is_function = isinstance(target.only, Function) and all(
            _TRANSPARENT_DECORATOR.match(decorator.text) for decorator in target.only.decorators
        )
        if is_function or isinstance(value, ast.Lambda):
            return Uncalled(name)
        if (switch := _switch(name, target)) is not None:
            return Unknown(name, switch)
        there = Scope(self._scope.project, target.module or self._scope.module)
        meaning = _InScope(there).read(value, depth + 1) if value else None
        return meaning if meaning and _says_something(meaning) else None

    def own_call(self, name: str, call: ast.Call, depth: int) -> Condition | None:
        function = self._scope.resolve(name).only
        # A method may be overridden, so only plain functions are looked into.
        if not isinstance(function, Function) or function.owner or len(function.body) >= _SHORT_BODY_BYTES:
            return None
        body = read_body(function, Mentions())
        inside = Scope.inside(self._scope.project, function, body.variables, call)
        guards = [guard for guard in body.steps[0].guards if not guard.is_handler] if body.steps else []
        # What is assigned further down has not happened yet.
        so_far = {
            name: bound
            for name, bound in body.variables.items()
            if guards and not _is_below(bound, guards[0].line)
        }
        at_first = Scope.inside(self._scope.project, function, so_far, call)
        if guards and at_first.arguments and _always_hold(guards, at_first, depth):
            # As in `if version is None: return True`, called with None.
            returned = {"True": ALWAYS, "False": NEVER}
            return returned.get(body.steps[0].value.text)
        if len(body.steps) != 1 or guards:
            return None
        value = parse_expression(body.steps[0].value.text)
        meaning = _InScope(inside).read(inside.qualify(value), depth + 1) if value else None
        return meaning if meaning and _says_something(meaning) else None


def _is_below(bindings: Iterable[Binding], line: int) -> bool:
    return all(isinstance(each, Assignment) and each.value and each.value.line > line for each in bindings)


def _always_hold(guards: Iterable[Guard], scope: Scope, depth: int) -> bool:
    tests = (parse_expression(guard.text) if guard.kind == "if" and guard.holds else None for guard in guards)
    return all(test and _InScope(scope).read(scope.qualify(test), depth + 1) == ALWAYS for test in tests)


def settled(node: ast.expr) -> bool | None:
    match node:
        case ast.Tuple(parts) | ast.List(parts) if not any(isinstance(p, ast.Starred) for p in parts):
            return bool(parts)
        case ast.Compare(left, [operator], [right]) if type(operator) in _COMPARISONS:
            with suppress(ValueError, TypeError, SyntaxError):
                return bool(_COMPARISONS[type(operator)](ast.literal_eval(left), ast.literal_eval(right)))
    return None


def _switch(name: str, target: Target) -> bool | None:
    """Return the value of a constant in test code that is set once, to True or False."""
    binding, module, last = target.only, target.module, last_part(name)
    if not (module and isinstance(binding, Assignment) and binding.value and last.isupper()):
        return None
    is_set_once = binding in module.bindings.get(last, ()) and b"global " not in module.data
    return binding.switch if is_set_once and is_test_code(module.path) else None


def _says_something(condition: Condition) -> bool:
    return any(not isinstance(atom, Unknown) for atom in atoms(condition))
