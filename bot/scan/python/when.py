"""A condition in the making."""

from dataclasses import dataclass

from bot.conditions import ALWAYS, Condition, all_of


@dataclass(frozen=True)
class When:
    """A condition as it is spelled, and what it means."""

    terms: tuple[str, ...] = ()
    meaning: Condition = ALWAYS

    def __and__(self, other: "When") -> "When":
        if not self.terms and self.meaning is ALWAYS:
            return other
        terms = tuple(dict.fromkeys(self.terms + other.terms))
        return When(terms, all_of([self.meaning, other.meaning]))
