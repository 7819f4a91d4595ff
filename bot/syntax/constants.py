"""Work out the value of a Python expression, as far as that can be known without running it."""

import ast
import operator
import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.syntax.expressions import dotted

UNKNOWN = "\0"
"""Stands in a string for a part that is computed."""

_MAX_DEPTH = 20
_MAX_STEPS = 20_000
_MAX_LENGTH = 20_000
# Paths are plain strings here, so a function and the method or attribute of a `Path` do the same.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("os.path.join", "Path", "pathlib.Path"), posixpath.join),
    **dict.fromkeys(("os.path.abspath", "os.path.realpath", ".resolve", ".absolute"), str),
    **dict.fromkeys(("os.path.dirname", ".parent"), posixpath.dirname),
    **dict.fromkeys(("os.path.basename", ".name"), posixpath.basename),
    "os.path.normpath": posixpath.normpath,
    ".endswith": str.endswith,
    ".startswith": str.startswith,
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.In: lambda left, right: left in right,
    ast.NotIn: lambda left, right: left not in right,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Not: operator.not_,
    ast.Div: posixpath.join,
}


@dataclass(frozen=True)
class Located:
    """A string, and where it was written."""

    text: str
    path: str = ""
    line: int = 0
    parts: tuple["Located", ...] = ()
    """The constants that the text was put together from."""


Value = Located | bool | tuple["Value", ...] | None
"""None is unknown, as an item of a tuple too. A whole number counts as its text."""


class Constants:
    def __init__(self, path: str, look_up: Callable[[ast.expr], ast.expr | Value]) -> None:
        """`look_up` says what a name, an attribute or a subscript stands for."""
        self._path, self._look_up = path, look_up
        self._steps = 0

    def string(self, node: ast.expr | None) -> Located | None:
        value = self._value(node, 0)
        return value if isinstance(value, Located) else None

    def strings(self, node: ast.expr | None) -> list[Located]:
        """Return the items of a list that are certain to be in it."""
        return [item for item in _items(self._value(node, 0)) if isinstance(item, Located)]

    def plain(self, node: ast.expr) -> Any:
        """Return the value as Python would hold it, or None unless all of it is known."""
        return _apply(lambda value: value, self._value(node, 0))

    def _value(self, node: ast.expr | Value, depth: int) -> Value:
        if not isinstance(node, ast.expr):
            return node
        self._steps += 1
        if depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return None
        depth += 1
        match node:
            case ast.Constant(bool(value)):
                return value
            case ast.Constant(value) if isinstance(value, str) or (isinstance(value, int) and value < 10**9):
                return Located(str(value), self._path, getattr(node, "lineno", 0))
            case ast.Name() | ast.Attribute() | ast.Subscript() if (found := self._look_up(node)) is not None:
                return self._value(found, depth)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return tuple(each for item in items for each in _items(self._value(item, depth)))[
                    :_MAX_LENGTH
                ]
            case (
                ast.FormattedValue(inner)
                | ast.Starred(inner)
                | ast.Call(ast.Name("str" | "list" | "tuple" | "set" | "frozenset" | "sorted"), [inner])
            ):
                return self._value(inner, depth)
        pieces = self._pieces(node, depth)
        return self._joined(node, pieces) if pieces else self._computed(node, depth)

    def _pieces(self, node: ast.expr, depth: int) -> list[Value | str]:
        """Split an f-string, a sum, a `%`, a `format` or a `join` into what it strings together."""
        match node:
            case ast.JoinedStr(values):
                return [self._value(value, depth) for value in values]
            case ast.BinOp(left, ast.Add(), right):
                return [self._value(left, depth), self._value(right, depth)]
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), right):
                return _interleave(template.replace("%d", "%s").split("%s"), self._value(right, depth))
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values):
                return _interleave(template.split("{}"), self._value(ast.Tuple(values), depth))
            case ast.Call(ast.Attribute(ast.Constant("."), "join"), [items]):
                if isinstance(items, ast.GeneratorExp | ast.ListComp):
                    items = items.generators[0].iter
                elif isinstance(items, ast.Call) and items.args:
                    items = items.args[-1]
                if isinstance(given := self._value(items, depth), tuple):
                    return _interleave(["", *["."] * (len(given) - 1), ""], given)
        return []

    def _joined(self, node: ast.expr, pieces: list[Value | str]) -> Value:
        if isinstance(node, ast.BinOp) and any(isinstance(piece, tuple) for piece in pieces):
            return tuple(item for piece in pieces if not isinstance(piece, str) for item in _items(piece))
        text, parts = "", []
        for piece in pieces:
            if isinstance(piece, Located):
                parts += [*piece.parts, piece]
            text += piece.text if isinstance(piece, Located) else piece if isinstance(piece, str) else UNKNOWN
            if len(text) + len(parts) > _MAX_LENGTH:
                return None
        return Located(text, self._path, getattr(node, "lineno", 0), tuple(parts))

    def _computed(self, node: ast.expr, depth: int) -> Value:
        function: Callable[..., Any] | None
        match node:
            case ast.Call(callee, operands, []) if dotted(callee) in _FUNCTIONS:
                function = _FUNCTIONS[dotted(callee) or ""]
            case ast.Call(ast.Attribute(owner, name), arguments, []):
                function, operands = _FUNCTIONS.get(f".{name}"), [owner, *arguments]
            case ast.Attribute(owner, name):
                function, operands = _FUNCTIONS.get(f".{name}"), [owner]
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                function, operands = _OPERATORS.get(type(sign)), [left, right]
            case ast.UnaryOp(sign, operand):
                function, operands = _OPERATORS.get(type(sign)), [operand]
            case ast.BoolOp(sign, operands):
                function = _all if isinstance(sign, ast.And) else _any
            case _:
                return None
        result = _apply(function, *(self._value(each, depth) for each in operands)) if function else None
        if isinstance(result, str):
            return (
                Located(result, self._path, getattr(node, "lineno", 0)) if len(result) < _MAX_LENGTH else None
            )
        return result if isinstance(result, bool) else None


def _all(*values: object) -> bool:
    return all(values)


def _any(*values: object) -> bool:
    return any(values)


def _items(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def _apply(function: Callable[..., Any], *values: Value) -> Any:
    try:
        return function(*map(_known, values))
    except (LookupError, TypeError):
        return None


def _known(value: Value) -> Any:
    if value is None or (isinstance(value, Located) and UNKNOWN in value.text):
        raise LookupError
    if isinstance(value, tuple):
        return tuple(map(_known, value))
    return value.text if isinstance(value, Located) else value


def _interleave(between: list[str], given: Value) -> list[Value | str]:
    if len(between) != len(_items(given)) + 1:
        return []
    return [between[0], *(piece for pair in zip(_items(given), between[1:], strict=True) for piece in pair)]
