"""Recognise a test of the platform, such as `sys.platform == "win32"`."""

import ast

from bot.conditions import Condition, Unknown, any_of
from bot.scan.python.scope import Scope
from bot.syntax.expressions import callee_of, dotted, source_of, string_in
from bot.vocabulary.platforms import axis_of, on_any, platforms_named


def on_platforms(arguments: list[ast.expr], scope: Scope, axis: str | None = None) -> Condition:
    """Read the vocabulary's `on("gpu", ["tpu"])`. A tag that names no known platform is unknown."""
    vocabulary = scope.project.vocabulary
    platforms, others = [], []
    waiting = list(arguments)
    while waiting:
        node = waiting.pop(0)
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            waiting += node.elts
            continue
        named = platforms_named(string_in(node) or "", vocabulary)
        named = [platform for platform in named if axis in (None, axis_of(platform, vocabulary))]
        platforms += named
        others += [] if named else [Unknown(f"on({source_of(node)})")]
    return any_of([on_any(platforms, vocabulary), *others])


def _platform_axis(node: ast.expr, scope: Scope, depth: int = 0) -> str | None:
    """Name the axis whose platform the expression gives, as `platform.system().lower()` does."""
    if isinstance(node, ast.Call) and not node.args:
        node = node.func
    if isinstance(node, ast.Attribute) and node.attr == "lower":
        return _platform_axis(node.value, scope, depth)
    if not isinstance(node, ast.Name):
        return None
    name = node.id.removesuffix(".lower")
    if axis := scope.project.vocabulary["platform_values"].get(name):
        return str(axis)
    value = scope.definition(name) if depth < 2 else None
    return _platform_axis(value, scope, depth + 1) if value else None


def prefix_test(subject: ast.expr, call: ast.Call, scope: Scope) -> Condition | None:
    axis = _platform_axis(subject, scope)
    return on_platforms(call.args, scope, axis) if axis else None


def platform_test(left: ast.expr, operator: ast.cmpop, right: ast.expr, scope: Scope) -> Condition | None:
    if tag := string_in(left):
        # "win" is in "darwin" too.
        if tag == "win" and isinstance(operator, ast.In | ast.NotIn):
            left = ast.Tuple([left, ast.Constant("darwin")])
        left, right = right, left
    if not (string_in(right) or isinstance(right, ast.Tuple | ast.List | ast.Set)):
        return None
    axis = _platform_axis(left, scope)
    if axis is None:
        return None
    is_substring = isinstance(operator, ast.In | ast.NotIn) and (tag or string_in(right))
    return on_platforms([right] if is_substring else _possible(left, right, scope), scope, axis)


def _possible(subject: ast.expr, compared: ast.expr, scope: Scope) -> list[ast.expr]:
    """Leave out a platform's name that this value never has, such as "windows" for `sys.platform`."""
    vocabulary = scope.project.vocabulary
    spellings = vocabulary["platform_spellings"].get(dotted(callee_of(subject)))
    values = compared.elts if isinstance(compared, ast.Tuple | ast.List | ast.Set) else [compared]
    if spellings is None:
        return values
    return [
        v for v in values if string_in(v) in spellings or not platforms_named(string_in(v) or "", vocabulary)
    ]
