"""Small tools for `ast` expressions. None of them changes the node that it is given."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from bot.conditions import When
from bot.syntax.python import parse_expression, statements_in

Arguments = Mapping[str, ast.expr]

_BARE_NAMES = re.compile(r"\([\w,\s]*\)", re.ASCII)
_LOOSE = re.compile(r"\b(?:and|or|if)\b")
_LAZY = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def dotted(node: ast.expr) -> str | None:
    """Return `a.b.c` for a chain of attributes on a name."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes = f".{node.attr}{attributes}"
        node = node.value
    return node.id + attributes if isinstance(node, ast.Name) else None


@lru_cache(maxsize=4096)
def source_of(node: ast.expr) -> str:
    """Spell an expression free of formatting."""
    try:
        return ast.unparse(node)
    except ValueError:  # Python 3.11 cannot write a backslash inside an f-string's braces.
        return ast.dump(node)


def callee_of(node: ast.expr) -> ast.expr:
    return node.func if isinstance(node, ast.Call) else node


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


def last_name(node: ast.expr) -> str:
    """Return `c` for `a.b.c`, `a().c` and `a.c(x)`."""
    while isinstance(node, ast.Call):
        node = node.func
    return node.attr if isinstance(node, ast.Attribute) else last_part(dotted(node) or "")


def replace_names(node: ast.expr, replacement: Callable[[str], ast.expr | None]) -> ast.expr:
    """Copy the expression, with each dotted name for which there is a replacement replaced."""
    copied: ast.expr = _copy(node, replacement)
    return copied


def _copy(value: Any, replacement: Callable[[str], ast.expr | None]) -> Any:
    kind = type(value)
    if kind is list:
        return [part for item in value for part in _spread(_copy(item, replacement))]
    if kind is ast.Constant or not getattr(value, "_fields", None):
        return value
    if name := dotted(value):
        return replacement(name) or value
    return kind(*[_copy(getattr(value, field, None), replacement) for field in value._fields])


def _spread(node: object) -> Sequence[object]:
    """Turn `*(a, b)` into `a, b`."""
    if isinstance(node, ast.Starred) and isinstance(node.value, ast.Tuple | ast.List):
        return node.value.elts
    return [node]


def with_attributes(node: ast.expr, attributes: str) -> ast.expr:
    if attributes and isinstance(node, ast.Name):
        return ast.Name(f"{node.id}.{attributes}")
    for attribute in filter(None, attributes.split(".")):
        node = ast.Attribute(node, attribute)
    return node


def fill(template: str, arguments: Arguments) -> ast.expr:
    """Put arguments into an expression from the vocabulary. A call drops a last argument of None."""
    if template in arguments:
        return arguments[template]
    filled = replace_names(parse_expression(template) or ast.Name(template), arguments.get)
    call = filled.operand if isinstance(filled, ast.UnaryOp) else filled
    if "(" in template and isinstance(call, ast.Call) and call.args and is_none(call.args[-1]):
        call.args = call.args[:-1]
    return filled


@lru_cache(maxsize=1024)
def parse_parameters(text: str) -> ast.arguments:
    """Read `(a, b=1)`; a list that cannot be read has no parameters."""
    match statements_in(f"def _{text}: ..."):
        case [ast.FunctionDef(args=parameters), *_]:
            return parameters
    return ast.arguments([], [], None, [], [], None, [])


@lru_cache(maxsize=1024)
def parameter_names(text: str) -> Sequence[str]:
    if _BARE_NAMES.fullmatch(text):
        return text[1:-1].replace(",", " ").split()
    parameters = parse_parameters(text)
    every = [
        *parameters.posonlyargs,
        *parameters.args,
        parameters.vararg,
        *parameters.kwonlyargs,
        parameters.kwarg,
    ]
    return [parameter.arg for parameter in every if parameter]


def bind(parameters: ast.arguments, call: ast.Call, skip_first: bool = False) -> dict[str, ast.expr]:
    """Map parameters to arguments or defaults. Those that `*` or `**` may fill are left out."""
    names = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
    bound: dict[str, ast.expr] = {}
    if (parameters.defaults or parameters.kw_defaults) and not _is_open(call):
        bound.update(zip(reversed(names), reversed(parameters.defaults), strict=False))
        keyword_defaults = zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)
        bound.update((parameter.arg, value) for parameter, value in keyword_defaults if value)
    names = names[skip_first:]
    for name, value in zip(names, call.args, strict=False):
        if isinstance(value, ast.Starred):
            break
        bound[name] = value
    if parameters.vararg:
        bound[parameters.vararg.arg] = ast.Tuple(call.args[len(names) :])
    bound.update((keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg)
    return bound


def _is_open(call: ast.Call) -> bool:
    return any(isinstance(a, ast.Starred) for a in call.args) or any(not k.arg for k in call.keywords)


def is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def string_in(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def strings_in(node: ast.AST) -> list[str]:
    return [text for part in ast.walk(node) if isinstance(part, ast.expr) and (text := string_in(part))]


def message_text(node: ast.expr, constant: Callable[[ast.expr], str | None]) -> str:
    """Spell a message as it reads, with `{expression}` for each part that is computed."""
    match node:
        case ast.Constant(value):
            return "" if value is None else str(value)
        case ast.JoinedStr(values):
            return "".join(message_text(value, constant) for value in values)
        case ast.FormattedValue(value):
            return message_text(value, constant) if string_in(value) else f"{{{source_of(value)}}}"
        case ast.BinOp(left, ast.Add(), right):
            return message_text(left, constant) + message_text(right, constant)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()) | ast.Call(
            ast.Attribute(ast.Constant(str(text)), "format")
        ):
            return text
    return constant(node) or f"{{{source_of(node)}}}"


@lru_cache(maxsize=4096)
def negated(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return node.operand
    return ast.UnaryOp(ast.Not(), node)


def conjuncts(node: ast.expr) -> Iterator[str]:
    """Spell the terms of `a and b and c`, however they are bracketed."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for value in node.values:
            yield from conjuncts(value)
    elif not (isinstance(node, ast.Constant) and node.value is True):
        yield source_of(node)


def spell(when: When) -> str | None:
    return when.spell(" and ", _needs_brackets)


def _needs_brackets(term: str) -> bool:
    return bool(_LOOSE.search(term)) and isinstance(parse_expression(term), ast.BoolOp | ast.IfExp)


@lru_cache(maxsize=4096)
def calls_in(node: ast.expr) -> Sequence[tuple[ast.Call, bool]]:
    """List each call, and whether it is made whenever the expression is evaluated."""
    return list(_calls_in(node, is_certain=True))


def _calls_in(node: ast.expr, is_certain: bool) -> Iterator[tuple[ast.Call, bool]]:
    children: Iterable[ast.AST]
    if isinstance(node, ast.Call):
        yield node, is_certain
        children = (node.func, *node.args, *[keyword.value for keyword in node.keywords])
    else:
        children = ast.iter_child_nodes(node)
    for child in children:
        while isinstance(child, ast.Attribute):
            child = child.value
        if isinstance(child, ast.expr) and not isinstance(child, (ast.Constant, ast.Name)):
            yield from _calls_in(child, is_certain and not isinstance(node, _LAZY))
