"""What an expression of `-k` or `-m` leaves out."""

import re
from typing import NamedTuple

from bot import limits

_TOKEN = re.compile(r"\$\{\{.*?\}\}|[()]|[^\s()]+")
_MAX_TERMS = 2000


class KeywordTerm(NamedTuple):
    """The tests that have all of `words` and none of `unless`."""

    words: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


def terms_left_out(expression: str) -> list[KeywordTerm]:
    """Return nothing if pytest would reject the expression. A term without `words` is a choice of tests."""
    tokens = _TOKEN.findall(expression)[::-1]
    try:
        terms = _either(tokens, True, 0)
    except (IndexError, ValueError):
        return []
    return [] if tokens else list(dict.fromkeys(terms))


def _either(tokens: list[str], negated: bool, depth: int) -> list[KeywordTerm]:
    terms = _both(tokens, negated, depth)
    while tokens[-1:] == ["or"]:
        tokens.pop()
        more = _both(tokens, negated, depth)
        terms = _product(terms, more) if negated else terms + more
    return terms


def _both(tokens: list[str], negated: bool, depth: int) -> list[KeywordTerm]:
    terms = _single(tokens, negated, depth)
    while tokens[-1:] == ["and"]:
        tokens.pop()
        more = _single(tokens, negated, depth)
        terms = terms + more if negated else _product(terms, more)
    return terms


def _single(tokens: list[str], negated: bool, depth: int) -> list[KeywordTerm]:
    token = tokens.pop()
    if depth > limits.NESTING_LEVELS or token in (")", "and", "or"):
        raise ValueError
    if token == "not":
        return _single(tokens, not negated, depth + 1)
    if token != "(":
        return [KeywordTerm(unless=(token,)) if negated else KeywordTerm((token,))]
    terms = _either(tokens, negated, depth + 1)
    if tokens.pop() != ")":
        raise ValueError
    return terms


def _product(left: list[KeywordTerm], right: list[KeywordTerm]) -> list[KeywordTerm]:
    if len(left) * len(right) > _MAX_TERMS:
        raise ValueError
    return [KeywordTerm(a.words + b.words, a.unless + b.unless) for a in left for b in right]
