"""lit's boolean expressions. A `{{regex}}` is compiled, as lit would, but never matched."""

import re
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot import limits
from bot.conditions import ALWAYS, NEVER, Condition, Unknown, When, any_of, every, negate
from bot.errors import TooDeepError, UnreadableError
from bot.syntax.c_conditions import is_disjunction, spell
from bot.text import quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_any

Meaning = Callable[[str], Condition]

_TOKEN = re.compile(r"\s*([()!]|&&|\|\||(?:[-+=._a-zA-Z0-9]+|\{\{.+?\}\})+)\s*")
_REGEX = re.compile(r"\{\{(.+?)\}\}")
# Every suite has the feature `true`, and every LLVM suite a target.
_ALWAYS_THERE = re.compile(r"true|(target=)?\{\{\.[*+]\}\}")
_OPERATORS = ("(", ")", "!", "&&", "||")
_END = ""


class Features(NamedTuple):
    """What a feature's name means."""

    vocabulary: Vocabulary
    unset: frozenset[str]

    def meaning(self, name: str) -> Condition:
        if name.lower() in self.unset:
            return NEVER
        platform = self.vocabulary.lit_features.get(name)
        return on_any([platform], self.vocabulary) if platform else Unknown(name)


class ExpressionError(Exception):
    """lit would reject the expression. The text says why, as the end of a sentence."""


def parse(text: str, meaning: Meaning = Unknown) -> When:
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


def either(parts: list[When]) -> When:
    meaning = any_of(part.meaning for part in parts)
    return parts[0] if len(parts) == 1 else When((" || ".join(map(spell, parts)),), meaning)


def opposite(part: When) -> When:
    is_loose = len(part.terms) > 1 or is_disjunction(part.terms[0])
    return When((f"!({spell(part)})" if is_loose else f"!{spell(part)}",), negate(part.meaning))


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

    def disjunction(self, depth: int) -> When:
        parts = [self._conjunction(depth)]
        while self._accept("||"):
            parts.append(self._conjunction(depth))
        return either(parts)

    def expect(self, token: str, wanted: str) -> None:
        if not self._accept(token):
            raise self._unexpected(wanted)

    def _conjunction(self, depth: int) -> When:
        parts = [self._operand(depth)]
        while self._accept("&&"):
            parts.append(self._operand(depth))
        return every(parts)

    def _operand(self, depth: int) -> When:
        if depth > limits.NESTING_LEVELS:
            raise TooDeepError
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
        return When((name,), ALWAYS if _ALWAYS_THERE.fullmatch(name) else self._meaning(name))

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
