"""Tests of one file may share a name: under opposite conditions, as overloads, or by carelessness."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from bot.conditions import ALWAYS, Unknown
from bot.model import Selector, TestId

_Written = TypeVar("_Written", bound=Hashable)


class Namesakes(Generic[_Written]):
    def __init__(self, tests: Iterable[_Written], id_of: Callable[[_Written], TestId]) -> None:
        self._id_of = id_of
        self.by_id: dict[TestId, list[_Written]] = defaultdict(list)
        for test in tests:
            self.by_id[id_of(test)].append(test)

    def selectors(self, tests: Iterable[_Written]) -> list[Selector]:
        """A name goes dark only with all that bear it."""
        chosen, selectors = dict.fromkeys(tests), []
        for written in chosen:
            others = self.by_id[test := self._id_of(written)]
            which = Unknown(f"namesake {others.index(written)}", in_words="in one of the tests of this name")
            is_whole = all(each in chosen for each in others)
            selectors.append(Selector(test, ALWAYS if is_whole else which))
        return selectors
