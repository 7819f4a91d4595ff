"""Say in a few words what a test depends on, where the platform alone does not settle it."""

import re

from bot.conditions import (
    AllOf,
    AnyOf,
    Condition,
    Constant,
    InCI,
    Not,
    OnPlatform,
    Unknown,
    VersionCheck,
    all_of,
    negate,
    signed_atoms,
)
from bot.logic import simplify
from bot.report.markdown import prose
from bot.text import join_words, quote, some
from bot.versions.quantities import describe
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import title_of

_TERMS_SHOWN = 2
_CODE_CHARACTERS = 60
# All but the last two parts of a dotted name, and a test file's own module.
_MODULES = re.compile(
    r"""(?<![\w.'"/-])(?!self\.)(?:[A-Za-z_]\w*\.)*"""
    r"(?:(?:test_\w+|\w+_test|tests|conftest)\.(?=[A-Za-z_])|(?<=\.)(?=[A-Za-z_]\w*\.[A-Za-z_]))"
)
_COUNTED = (
    r"(?:\w+\.)*(?:get_)?(?:(?P<one>\w+)_count|num_(?P<many>\w+s))"
    r"|len\((?:\w+\.)*(?P<listed>\w+s)(?:\(\))?\)"
)
_COMPARED = re.compile(rf"(?:{_COUNTED})(?:\(\))? (?P<operator>[<>=]=?) (?P<number>\d{{1,9}})")
_PRESENT = re.compile(r"importable\('(?P<name>[^']+)'\)")
_ABSENT = re.compile(r"(?P<name>\S+) is None")
_NAMED = re.compile(r"[\w.-]+(?:\([^()]*\))?")
_EQUAL = re.compile(r"([\w.]+(?:\(\))?) (==|is|in) ([^=<>]+)")
_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in"}


def needs(off: Condition, vocabulary: Vocabulary) -> list[str]:
    """Return one phrase, such as "needs 8 devices", for each way in which `off` can come true.

    Users' text stands in code spans.
    """
    ways = {frozenset(terms): terms for terms in map(_terms, _parts(off, AnyOf)) if terms}
    # Beside `a`, `a and b` adds nothing.
    plain = {term for key in ways if len(key) == 1 for term in key}
    kept = (terms for terms in ways.values() if len(terms) == 1 or plain.isdisjoint(terms))
    plainest_first = sorted(kept, key=lambda terms: len(signed_atoms(all_of(terms))))
    phrases = dict.fromkeys(_way(terms, vocabulary) for terms in plainest_first)
    return sorted(phrases, key=lambda phrase: not phrase.startswith("needs"))


def _parts(condition: Condition, kind: type[AllOf] | type[AnyOf]) -> list[Condition]:
    """Split at every `or`, or at every `and`, with negations moved inwards."""
    if isinstance(condition, kind):
        return [part for operand in condition.operands for part in _parts(operand, kind)]
    if isinstance(condition, Not) and isinstance(inner := condition.operand, AllOf | AnyOf):
        return (
            [condition] if isinstance(inner, kind) else _parts(kind(tuple(map(negate, inner.operands))), kind)
        )
    return [] if isinstance(condition, Constant) else [condition]


def _terms(way: Condition) -> list[Condition]:
    """Let the plain terms settle the others: `a and (not a or b)` is `a and b`."""
    terms = _parts(way, AllOf)
    plain = [term for term in terms if len(signed_atoms(term)) == 1]
    known = dict(signed_atoms(all_of(plain)))
    return _parts(all_of(term if term in plain else simplify(term, known.get) for term in terms), AllOf)


def _way(terms: list[Condition], vocabulary: Vocabulary) -> str:
    if worded := [words for term in terms if (words := _in_words(term))]:
        # Such words say less than any other term does.
        others = sorted((_clause(term, vocabulary) for term in terms if not _in_words(term)), key=len)
        return f"off {worded[0]}{f', if {some(others, 1)}' if others else ''}"
    wanted = [_wanted(term, vocabulary) for term in terms]
    if len(terms) <= _TERMS_SHOWN and all(wanted):
        return f"needs {' or '.join(wanted)}"
    clauses = some([_clause(term, vocabulary) for term in terms], _TERMS_SHOWN)
    return f"off {'' if clauses.startswith(('on ', 'in ')) else 'if '}{clauses}"


def _in_words(term: Condition) -> str:
    atom = term.operand if isinstance(term, Not) else term
    return atom.in_words if isinstance(atom, Unknown) else ""


def _wanted(term: Condition, vocabulary: Vocabulary) -> str:
    """Name what keeps the term false, where that is a thing that one can have."""
    atom, holds = (term.operand, False) if isinstance(term, Not) else (term, True)
    if isinstance(atom, VersionCheck):
        return _version(atom, not holds, vocabulary)
    if isinstance(atom, OnPlatform):
        return "" if holds else _platforms(atom, vocabulary)
    text = getattr(atom, "text", "")
    if amount := _amount(text, holds):
        return amount
    if named := (_ABSENT if holds else _PRESENT).fullmatch(text):
        return _code(named["name"])
    return _code(text) if not holds and _NAMED.fullmatch(text) else ""


def _amount(text: str, holds: bool) -> str:
    """Read `device_count() < 8` as a need of "8 devices"."""
    if not (match := _COMPARED.fullmatch(text)):
        return ""
    number, operator = int(match["number"]), match["operator"]
    bounds = (
        {"<": ("", number), "<=": ("", number + 1), ">": ("at most ", number)}
        if holds
        else {">=": ("", number), ">": ("", number + 1), "==": ("exactly ", number)}
    )
    if operator not in bounds:
        return ""
    lead, count = bounds[operator]
    one = match["one"] or (match["many"] or match["listed"]).removesuffix("s")
    many = match["many"] or match["listed"] or f"{one}{'es' if one.endswith('s') else 's'}"
    return prose(f"{lead}{count} {one if count == 1 else many}".replace("_", " "), _CODE_CHARACTERS)


def _clause(term: Condition, vocabulary: Vocabulary) -> str:
    """Write a term so that it can follow "if"."""
    atom, holds = (term.operand, False) if isinstance(term, Not) else (term, True)
    if isinstance(atom, AllOf | AnyOf):
        ways = _parts(term, AnyOf)
        shown = [
            some([_clause(each, vocabulary) for each in _parts(way, AllOf)], _TERMS_SHOWN)
            for way in ways[:_TERMS_SHOWN]
        ]
        return f"({' or '.join([*shown, '…'] if len(ways) > len(shown) else shown)})"
    if isinstance(atom, VersionCheck):
        return _version(atom, holds, vocabulary)
    if isinstance(atom, OnPlatform | InCI):
        where = "in CI" if isinstance(atom, InCI) else f"on {_platforms(atom, vocabulary)}"
        return where if holds else f"not {where}"
    text = getattr(atom, "text", "")
    if not holds and (compared := _EQUAL.fullmatch(text)):
        return _code(f"{compared[1]} {_OPPOSITES[compared[2]]} {compared[3]}")
    return f"{'' if holds else 'not '}{_code(text)}"


def _version(check: VersionCheck, holds: bool, vocabulary: Vocabulary) -> str:
    # The signs are spelled so that Markdown can take none for a tag.
    text = describe(check, vocabulary, holds)
    for sign, spelling in (
        (">=", "≥"),
        ("<=", "≤"),
        ("!=", "≠"),
        ("==", "="),
        ("<", "below"),
        (">", "above"),
    ):
        text = text.replace(f" {sign} ", f" {spelling} ")
    return prose(text, _CODE_CHARACTERS)


def _platforms(atom: OnPlatform, vocabulary: Vocabulary) -> str:
    return prose(join_words([title_of(name, vocabulary) for name in sorted(atom.names)], "or"))


def _code(text: str) -> str:
    """Drop the packages before a name, which the scanner has added and the source seldom spells."""
    return quote(_MODULES.sub("", text), _CODE_CHARACTERS)
