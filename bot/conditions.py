"""When a site fires, as logic that is true, false or unknown. `logic` evaluates it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

Operator = Literal["<", "<=", "==", "!=", ">=", ">"]
Scale = Literal["release", "counter", "generation", "date"]


@dataclass(frozen=True)
class Constant:
    value: bool


@dataclass(frozen=True)
class Unknown:
    """A test that we cannot see into. Equal text is taken to have an equal value."""

    text: str
    as_written: bool | None = None
    """The value of a switch such as `BROKEN = True`. People flip those, so no rule may rely on it."""
    in_words: str = field(default="", compare=False)
    """For people, where `text` is no code: what can follow "off", as in "for some parameters"."""


@dataclass(frozen=True)
class OnPlatform:
    """True on the named platforms of one axis, such as `device` or `os`."""

    axis: str
    names: frozenset[str]


@dataclass(frozen=True)
class VersionCheck:
    """`quantity operator bound`, such as numpy < 2.0."""

    quantity: str
    """A normalised distribution name, `python`, or a name from the vocabulary."""
    operator: Operator
    bound: tuple[int, ...]
    scale: Scale = "release"
    digits: int | None = None
    """How many leading parts of the quantity are compared; None for all of them."""
    is_tuple: bool = False
    """Compared as tuples, where (3, 10, 0) is greater than (3, 10)."""


@dataclass(frozen=True)
class Uncalled:
    """A function that is tested instead of called, and so is always true."""

    text: str


@dataclass(frozen=True)
class InCI:
    """True on every lane, and false on a developer's machine."""


class _Compound:
    """Every rule asks for the atoms of every guard, and sites share their guards."""

    @cached_property
    def signed_atoms(self) -> Sequence[tuple["Atom", bool]]:
        if isinstance(self, Not):
            return [(atom, not positive) for atom, positive in signed_atoms(self.operand)]
        assert isinstance(self, AllOf | AnyOf)
        return [pair for operand in self.operands for pair in signed_atoms(operand)]

    @cached_property
    def atoms(self) -> Sequence["Atom"]:
        return list({atom: None for atom, _ in self.signed_atoms})


@dataclass(frozen=True)
class Not(_Compound):
    operand: "Condition"


@dataclass(frozen=True)
class AllOf(_Compound):
    operands: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf(_Compound):
    operands: tuple["Condition", ...]


Atom = Unknown | OnPlatform | VersionCheck | Uncalled | InCI
Condition = Constant | Atom | Not | AllOf | AnyOf

ALWAYS = Constant(True)
NEVER = Constant(False)


def is_always(condition: Condition) -> bool:
    return isinstance(condition, Constant) and condition.value


def negate(condition: Condition) -> Condition:
    if isinstance(condition, Constant):
        return NEVER if condition.value else ALWAYS
    return condition.operand if isinstance(condition, Not) else Not(condition)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _join(AllOf, conditions, neutral=ALWAYS)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _join(AnyOf, conditions, neutral=NEVER)


def _join(kind: type[AllOf] | type[AnyOf], conditions: Iterable[Condition], neutral: Constant) -> Condition:
    operands: list[Condition] = []
    for condition in conditions:
        if isinstance(condition, kind):
            operands += condition.operands
        elif not isinstance(condition, Constant):
            operands.append(condition)
        elif condition.value != neutral.value:
            return condition
    if len(operands) > 1:
        operands = list(dict.fromkeys(operands))
    if len(operands) > 1:
        return kind(tuple(operands))
    return operands[0] if operands else neutral


def ways_of(condition: Condition) -> Sequence[Condition]:
    """List the conditions of which any one makes it true."""
    return condition.operands if isinstance(condition, AnyOf) else (condition,)


def signed_atoms(condition: Condition) -> Sequence[tuple[Atom, bool]]:
    """List each atom, and whether its being true (not false) helps the condition to hold."""
    if isinstance(condition, _Compound):
        return condition.signed_atoms
    return [] if isinstance(condition, Constant) else [(condition, True)]


def atoms(condition: Condition) -> list[Atom]:
    if isinstance(condition, _Compound):
        return list(condition.atoms)
    return [] if isinstance(condition, Constant) else [condition]


class When(NamedTuple):
    """A condition as its language spells it, and what it means. Fingerprints hash the spelling."""

    terms: tuple[str, ...] = ()
    """All of them must hold."""
    meaning: Condition = ALWAYS

    def __and__(self, other: "When") -> "When":
        if not self.terms and self.meaning is ALWAYS:
            return other
        if not other.terms and other.meaning is ALWAYS:
            return self
        return When(tuple(dict.fromkeys(self.terms + other.terms)), all_of([self.meaning, other.meaning]))

    def spell(self, conjunction: str, needs_brackets: Callable[[str], bool]) -> str | None:
        is_joined = len(self.terms) > 1
        return (
            conjunction.join(f"({t})" if is_joined and needs_brackets(t) else t for t in self.terms) or None
        )


def every(parts: Sequence[When]) -> When:
    """Unlike `&`, keep a term that is written twice."""
    return When(tuple(term for part in parts for term in part.terms), all_of(part.meaning for part in parts))
