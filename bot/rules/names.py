"""The words that names in code are made of."""

import re
from collections.abc import Iterable

_WORDS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")


def words_in_names(names: Iterable[str]) -> set[str]:
    return {word.lower() for name in names for word in _WORDS.findall(name)}
