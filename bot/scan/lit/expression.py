"""lit's boolean expressions. A `{{regex}}` is compiled, as lit would, but never matched."""

import re
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot import limits
from bot.conditions import ALWAYS, Condition, Unknown, all_of, any_of, negate
from bot.errors import UnreadableError
from bot.text import quote

Meaning = Callable[[str], Condition]

_TOKEN = re.compile(r"\s*([()!]|&&|\|\||(?:[-+=._a-zA-Z0-9]+|\{\{.+?\}\})+)\s*")
_REGEX = re.compile(r"\{\{(.+?)\}\}")
# Every suite has the feature `true`, and every LLVM suite a target.
_ALWAYS_THERE = re.compile(r"true|(target=)?\{\{\.[*+]\}\}")
_OPERATORS = ("(", ")", "!", "&&", "||")
_END = ""


class ExpressionError(Exception):
    """lit would reject the expression. The text says why, as the end of a sentence."""


class Expression(NamedTuple):
    guard: Condition
    text: str
    """Evenly spaced, with only the parentheses that it needs."""
    binding: int = 3
    """1 for `||`, 2 for `&&`, and 3 for all that binds tighter."""


def parse(text: str, meaning: Meaning = Unknown) -> Expression:
    parser = _Parser(text, meaning)
    expression = parser.disjunction(0)
    parser.expect(_END, "`&&`, `||` or a comma")
    return expression


def is_valid(text: str) -> bool:
    try:
        parse(text)
    except (ExpressionError, UnreadableError):
        return False
    return True


def either(parts: list[Expression]) -> Expression:
    return _joined(parts, any_of(part.guard for part in parts), " || ", 1)


def every(parts: list[Expression]) -> Expression:
    return _joined(parts, all_of(part.guard for part in parts), " && ", 2)


def opposite(part: Expression) -> Expression:
    return Expression(negate(part.guard), f"!{_bracketed(part, 3)}")


def _joined(parts: list[Expression], guard: Condition, operator: str, binding: int) -> Expression:
    if len(parts) == 1:
        return parts[0]
    return Expression(guard, operator.join(_bracketed(part, binding) for part in parts), binding)


def _bracketed(part: Expression, binding: int) -> str:
    return part.text if part.binding >= binding else f"({part.text})"


def _tokens(text: str) -> Iterator[str]:
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None:
            raise ExpressionError(f"{quote(text[position:], 40)} is neither a feature nor an operator")
        yield match[1]
        position = match.end()


class _Parser:
    def __init__(self, text: str, meaning: Meaning) -> None:
        self._tokens = _tokens(text)
        self._token = next(self._tokens, _END)
        self._meaning = meaning

    def disjunction(self, depth: int) -> Expression:
        parts = [self._conjunction(depth)]
        while self._accept("||"):
            parts.append(self._conjunction(depth))
        return either(parts)

    def expect(self, token: str, wanted: str) -> None:
        if not self._accept(token):
            raise self._unexpected(wanted)

    def _conjunction(self, depth: int) -> Expression:
        parts = [self._operand(depth)]
        while self._accept("&&"):
            parts.append(self._operand(depth))
        return every(parts)

    def _operand(self, depth: int) -> Expression:
        if depth > limits.NESTING_LEVELS:
            raise UnreadableError(f"nested deeper than the limit of {limits.NESTING_LEVELS} levels")
        if self._accept("!"):
            return opposite(self._operand(depth + 1))
        if self._accept("("):
            inner = self.disjunction(depth + 1)
            self.expect(")", "`)`")
            return inner
        name = self._token
        if name in (*_OPERATORS, _END):
            raise self._unexpected("a feature")
        _check_regex(name)
        self._accept(name)
        return Expression(ALWAYS if _ALWAYS_THERE.fullmatch(name) else self._meaning(name), name)

    def _accept(self, token: str) -> bool:
        if self._token != token:
            return False
        self._token = next(self._tokens, _END)
        return True

    def _unexpected(self, wanted: str) -> ExpressionError:
        found = quote(self._token, 40) if self._token else "the end"
        return ExpressionError(f"it expects {wanted} and finds {found}")


def _check_regex(name: str) -> None:
    if "{{" not in name:
        return
    parts = _REGEX.split(name)
    pattern = "".join(f"(?:{part})" if index % 2 else re.escape(part) for index, part in enumerate(parts))
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError):
        raise ExpressionError(f"{quote(name, 40)} holds no valid regular expression") from None
