"""Guess what a mistyped name was meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a clause to append to a message, or nothing where no choice is near."""
    nearest = get_close_matches(word[:100].lower(), list(choices), n=1)
    return f"; did you mean `{nearest[0]}`?" if nearest else ""
