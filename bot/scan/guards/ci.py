"""Recognise a test of an environment variable that CI sets, such as `os.getenv("CI") == "true"`."""

import ast
from collections.abc import Sequence

from bot.conditions import Condition, InCI, negate
from bot.syntax.expressions import dotted, is_none, string_in

_YES, _NO = {"1", "true", "yes", "on", "y"}, {"", "0", "false", "no", "off", "n", "none"}


def read_ci_guard(node: ast.expr, variables: Sequence[str]) -> Condition | None:
    match node:
        case ast.Compare(ast.Constant(name), [ast.In()], [ast.Name("os.environ")]):
            return InCI() if name in variables else None
        case ast.Compare(left, [ast.Is()], [right]) if is_none(right):
            return negate(InCI()) if _default(left, variables) == "none" else None
        case ast.Compare(left, [ast.Eq() | ast.In()], [right]) if _default(left, variables) in _NO:
            values = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
            words = {_word(value) for value in values}
            return InCI() if "true" in words and words <= _YES else None
    # A default of "0" or "false" is a true value.
    return InCI() if _default(node, variables) in ("", "none") else None


def _default(node: ast.expr, variables: Sequence[str]) -> str | None:
    """Where the expression reads such a variable, return what it gives outside CI."""
    match node:
        case ast.Call(ast.Attribute(inner, "lower" | "strip"), []):
            return _default(inner, variables)
        case ast.Call(reader, [name, *rest], keywords) if string_in(name) in variables:
            defaults = [*rest, *(keyword.value for keyword in keywords)]
            if "env" in (dotted(reader) or "").lower():
                return _word(defaults[0]) if defaults else "none"
    return None


def _word(node: ast.expr) -> str | None:
    if not isinstance(node, ast.Constant):
        return None
    return str(node.value).lower() if node.value or node.value is None else ""
