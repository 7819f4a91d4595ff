"""The things that have versions, and the words for them."""

import re
from functools import lru_cache

from bot.conditions import Operator, Scale, VersionCheck
from bot.vocabulary import Vocabulary
from bot.vocabulary.sections import Quantity

OPPOSITE: dict[Operator, Operator] = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


@lru_cache(maxsize=1024)
def normalise(name: str) -> str:
    """Spell a distribution's name as package indexes compare it."""
    return re.sub(r"[-_.\s]+", "-", name.strip()).strip("-").lower()


def quantity_of_module(module: str, vocabulary: Vocabulary) -> str:
    entries = vocabulary.quantities.items()
    return normalise(next((name for name, entry in entries if module in entry.imports), module))


def scale_of(quantity: str, vocabulary: Vocabulary) -> Scale:
    return _entry(quantity, vocabulary).scale


def unpacked(quantity: str, number: int, vocabulary: Vocabulary) -> tuple[int, ...] | None:
    """Read a release that is packed into one number, as cuDNN 9.1.0 is into 90100."""
    packing = _entry(quantity, vocabulary).packing
    match = re.fullmatch(packing, str(number)) if packing else None
    return tuple(int(part or 0) for part in match.groups()) or None if match else None


def words_for(quantity: str, vocabulary: Vocabulary) -> set[str]:
    """Return the normalised names by which a reason may refer to a quantity."""
    entry = _entry(quantity, vocabulary)
    stem = quantity.removesuffix("-version")
    return {normalise(word) for word in (stem, *entry.words, *entry.imports)}


def joined_words(quantity: str, vocabulary: Vocabulary) -> list[str]:
    return list(_entry(quantity, vocabulary).joined)


def name_of(quantity: str, vocabulary: Vocabulary) -> str:
    return _entry(quantity, vocabulary).title or quantity


def spell(numbers: tuple[int, ...], scale: Scale = "release") -> str:
    return "-".join(f"{n:02}" for n in numbers) if scale == "date" else ".".join(map(str, numbers))


def describe(check: VersionCheck, vocabulary: Vocabulary, holds: bool = True) -> str:
    """Write a check, or its negation, as in `NumPy < 2.0`."""
    operator = check.operator if holds else OPPOSITE[check.operator]
    return f"{name_of(check.quantity, vocabulary)} {operator} {spell(check.bound, check.scale)}"


def _entry(quantity: str, vocabulary: Vocabulary) -> Quantity:
    return vocabulary.quantities.get(quantity, Quantity())
