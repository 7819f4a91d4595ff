"""Read what a condition means: which platforms and versions it tests, and what stays unknown."""

import ast
import re
from collections.abc import Iterable

from bot.conditions import (
    Condition,
    Constant,
    Uncalled,
    Unknown,
    all_of,
    any_of,
    atoms,
    negate,
)
from bot.scan.python.layout import folders_above
from bot.scan.python.outline import Function
from bot.scan.python.platform_guards import on_platforms, platform_test, prefix_test
from bot.scan.python.scope import OPAQUE, SELF, Scope
from bot.scan.python.steps import Guard, Mentions, read_body
from bot.scan.python.version_guards import read_version_guard
from bot.scan.python.when import When
from bot.syntax.expressions import (
    conjuncts,
    fill,
    is_none,
    negated,
    replace_names,
    source_of,
)
from bot.syntax.python import parse_expression

_MAX_DEPTH = 4
_DOTTED_NAME = re.compile(r"[^\W\d][\w.]*")
_WORD = re.compile(r"\w+")
# These leave a function a function; any other decorator may make a value of it.
_TRANSPARENT_DECORATOR = re.compile(r"(?:functools\.)?(?:lru_)?cache\b|staticmethod|classmethod")
_SHORT_BODY_BYTES = 1200


def read_guards(guards: Iterable[Guard], scope: Scope) -> When:
    when = When()
    for guard in guards:
        node = parse_expression(guard.text) if guard.kind in ("if", "exit") else None
        if node is None:
            spelled = " ".join(guard.text.split())
            terms = (
                (spelled if guard.holds else f"not ({spelled})",) if guard.kind in ("if", "except") else ()
            )
            when &= When(terms, Unknown(f"{guard.kind}: {spelled}"))
        else:
            read = _read_guard(guard, node, scope)
            when &= read if guard.kind == "if" else When((), read.meaning)
    return when


def _read_guard(guard: Guard, node: ast.expr, scope: Scope) -> When:
    """Tests repeat their guards many times, and most mean the same wherever they stand."""
    words = set(_WORD.findall(guard.text))
    local = frozenset(words.intersection(scope.variables))
    if words.intersection(scope.arguments) or any(scope.variables[name] != OPAQUE for name in local):
        return read_test(node if guard.holds else negated(node), scope)
    # Files of one folder resolve a qualified name alike.
    names = tuple(scope.project.qualify(name, scope.module) for name in _DOTTED_NAME.findall(guard.text))
    owner = (scope.module, scope.owner) if words.intersection(SELF) else None
    key = (guard.text, guard.holds, local, names, folders_above(scope.module.path)[0], owner)
    known = scope.project.guards
    if key not in known:
        known[key] = read_test(node if guard.holds else negated(node), scope)
    return known[key]


def read_test(node: ast.expr, scope: Scope) -> When:
    """Read an expression as it is written in `scope`."""

    def flag(name: str) -> ast.expr | None:
        value = scope.variable(name)
        return value if value and _says_something(meaning_of(scope.qualify(value), scope)) else None

    # With flags spelled out, an edit to one modifies its sites, and renaming it does not.
    spelled = replace_names(node, flag) if scope.variables else node
    if isinstance(spelled, ast.UnaryOp) and isinstance(spelled.op, ast.Not):
        spelled = negated(spelled.operand)
    return When(tuple(conjuncts(spelled)), meaning_of(scope.qualify(node), scope))


def meaning_of(node: ast.expr, scope: Scope, depth: int = 0) -> Condition:
    """Read a qualified expression."""
    match node:
        case ast.Constant(value):
            return Constant(bool(value))
        case ast.UnaryOp(ast.Not(), operand):
            return negate(meaning_of(operand, scope, depth))
        case ast.BoolOp(operator, values):
            join = all_of if isinstance(operator, ast.And) else any_of
            return join([meaning_of(value, scope, depth) for value in values])
        case ast.Call(ast.Name("bool"), [value]) | ast.NamedExpr(value=value):
            return meaning_of(value, scope, depth)
        case ast.Call(ast.Name("any" | "all" as name), [ast.Tuple(values) | ast.List(values)]):
            return (any_of if name == "any" else all_of)([meaning_of(v, scope, depth) for v in values])
    known = _known_meaning(node, scope, depth) if depth < _MAX_DEPTH else None
    return known or _unknown(node)


def _known_meaning(node: ast.expr, scope: Scope, depth: int) -> Condition | None:
    if isinstance(node, ast.Name):
        return _name(node.id, scope, depth)
    if not isinstance(node, ast.Compare | ast.Call):
        return None
    if version := read_version_guard(node, scope.definition, scope.project.vocabulary):
        return version
    return _comparison(node, scope, depth) if isinstance(node, ast.Compare) else _call(node, scope, depth)


def _unknown(node: ast.expr) -> Condition:
    """Spell `a != b` as the negation of `a == b`, so that the two are known to be opposites."""
    opposites = {ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is}
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        for negative, positive in opposites.items():
            if isinstance(node.ops[0], negative):
                return negate(Unknown(source_of(ast.Compare(node.left, [positive()], node.comparators))))
    return Unknown(source_of(node))


def _says_something(condition: Condition) -> bool:
    return any(not isinstance(atom, Unknown) for atom in atoms(condition))


def _name(name: str, scope: Scope, depth: int) -> Condition | None:
    vocabulary = scope.project.vocabulary
    target = scope.resolve(name)
    if flag := vocabulary["flags"].get(target.name):
        return meaning_of(fill(flag, {}), scope, depth + 1)
    function = target.only
    is_function = isinstance(function, Function) and all(
        _TRANSPARENT_DECORATOR.match(decorator.text) for decorator in function.decorators
    )
    if is_function or target.name in vocabulary["predicates"]:
        return Uncalled(name)
    value = scope.definition(name)
    if isinstance(value, ast.Lambda):
        return Uncalled(name)
    there = Scope(scope.project, target.module or scope.module)
    meaning = meaning_of(value, there, depth + 1) if value else None
    return meaning if meaning and _says_something(meaning) else None


def _call(call: ast.Call, scope: Scope, depth: int) -> Condition | None:
    vocabulary = scope.project.vocabulary
    if isinstance(call.func, ast.Attribute) and call.func.attr == "startswith":
        return prefix_test(call.func.value, call, scope)
    if not isinstance(call.func, ast.Name):
        return None
    if call.func.id == "on":
        return on_platforms(call.args, scope)
    if call.func.id.endswith(".startswith"):
        return prefix_test(ast.Name(call.func.id.removesuffix(".startswith")), call, scope)
    target = scope.resolve(call.func.id)
    if predicate := vocabulary["predicates"].get(target.name):
        arguments = ast.Tuple([*call.args, *(keyword.value for keyword in call.keywords)])
        filled = fill(predicate, {"args": arguments, "unknown": ast.Name(source_of(call))})
        return meaning_of(filled, scope, depth + 1)
    function = target.only
    # A method may be overridden, so only plain functions are looked into.
    if isinstance(function, Function) and not function.owner and len(function.body) < _SHORT_BODY_BYTES:
        return _returned(function, call, scope, depth)
    return None


def _returned(function: Function, call: ast.Call, scope: Scope, depth: int) -> Condition | None:
    body = read_body(function, Mentions())
    if len(body.steps) != 1 or body.steps[0].guards:
        return None
    inside = Scope.inside(scope.project, function, body.variables, call)
    value = parse_expression(body.steps[0].value.text)
    meaning = meaning_of(inside.qualify(value), inside, depth + 1) if value else None
    return meaning if meaning and _says_something(meaning) else None


def _comparison(node: ast.Compare, scope: Scope, depth: int) -> Condition | None:
    if len(node.ops) != 1:
        return None
    left, operator, right = node.left, node.ops[0], node.comparators[0]
    meaning = None
    if isinstance(operator, ast.Is | ast.IsNot) and is_none(right):
        flag = scope.project.vocabulary["flags"].get(left.id) if isinstance(left, ast.Name) else None
        meaning = negate(meaning_of(fill(flag, {}), scope, depth + 1)) if flag else None
    elif isinstance(operator, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
        meaning = platform_test(left, operator, right, scope)
    if meaning and isinstance(operator, ast.IsNot | ast.NotEq | ast.NotIn):
        return negate(meaning)
    return meaning
