"""A condition in the making."""

from typing import NamedTuple

from bot.conditions import ALWAYS, Condition, all_of


class When(NamedTuple):
    """A condition as it is spelled, and what it means."""

    terms: tuple[str, ...] = ()
    meaning: Condition = ALWAYS

    def __and__(self, other: "When") -> "When":
        if not self.terms and self.meaning is ALWAYS:
            return other
        if not other.terms and other.meaning is ALWAYS:
            return self
        terms = tuple(dict.fromkeys(self.terms + other.terms))
        return When(terms, all_of([self.meaning, other.meaning]))
