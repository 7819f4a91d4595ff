"""Evaluate a condition as true, false or unknown (None)."""

from collections.abc import Callable, Iterable, Mapping

from bot.conditions import (
    ALWAYS,
    NEVER,
    AllOf,
    AnyOf,
    Atom,
    Condition,
    Constant,
    InCI,
    Not,
    OnPlatform,
    Uncalled,
    Unknown,
    all_of,
    any_of,
    negate,
    signed_atoms,
)

Knowledge = Callable[[Atom], bool | None]

# Each split doubles the work, and real conditions need one or two.
_MAX_SPLITS = 6


def simplify(condition: Condition, knowledge: Knowledge) -> Condition:
    """Replace the atoms whose value is known, and return what is left to decide."""
    if isinstance(condition, Constant):
        return condition
    if isinstance(condition, Not):
        return negate(simplify(condition.operand, knowledge))
    if isinstance(condition, AllOf):
        return all_of(simplify(operand, knowledge) for operand in condition.operands)
    if isinstance(condition, AnyOf):
        return any_of(simplify(operand, knowledge) for operand in condition.operands)
    value = knowledge(condition)
    if value is None and isinstance(condition, Uncalled):
        value = True
    return condition if value is None else ALWAYS if value else NEVER


def evaluate(condition: Condition, knowledge: Knowledge = lambda _: None) -> bool | None:
    """Return the value that the condition has whatever its unknown atoms are, if it has one."""
    return _decide(simplify(condition, knowledge), _MAX_SPLITS)


def _decide(condition: Condition, splits: int) -> bool | None:
    if isinstance(condition, Constant):
        return condition.value
    if not isinstance(condition.operand if isinstance(condition, Not) else condition, AllOf | AnyOf):
        return None
    # Only an atom that stands both plain and negated can cancel out, as in `x or not x`.
    signed = signed_atoms(condition)
    plain, negated = [atom for atom, sign in signed if sign], [atom for atom, sign in signed if not sign]
    ambivalent = set(plain).intersection(negated) if plain and negated else ()
    pivot = next(atom for atom, _ in signed if atom in ambivalent) if ambivalent else None
    if pivot is None or not splits:
        return None
    first, second = (_decide(simplify(condition, {pivot: value}.get), splits - 1) for value in (True, False))
    return first if first == second else None


def on(platforms: Mapping[str, str]) -> Knowledge:
    """Know the platform on some axes, as in `on({"device": "rocm"})`."""

    def knowledge(atom: Atom) -> bool | None:
        if isinstance(atom, OnPlatform) and atom.axis in platforms:
            return platforms[atom.axis] in atom.names
        return None

    return knowledge


def in_ci(value: bool = True) -> Knowledge:
    return lambda atom: value if isinstance(atom, InCI) else None


def as_written(flags: Iterable[tuple[str, bool]] = ()) -> Knowledge:
    """Know the switches of a module, and the `flags` of a test's class."""
    values = dict(flags)
    return lambda atom: values.get(atom.text, atom.as_written) if isinstance(atom, Unknown) else None


def both(first: Knowledge, second: Knowledge) -> Knowledge:
    def knowledge(atom: Atom) -> bool | None:
        value = first(atom)
        return second(atom) if value is None else value

    return knowledge
