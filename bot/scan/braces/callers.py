"""The tests that get to a helper, through any number of others."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from bot import limits
from bot.conditions import all_of, any_of
from bot.errors import TooDeepError
from bot.model import Selector
from bot.scan.braces.branches import Branch

_Helper = TypeVar("_Helper", bound=Hashable)
Use = tuple[Iterable[Selector], Sequence[Branch]]
"""The tests that get to the start of a caller, and the conditions from there to the call."""


class Callers(Generic[_Helper]):
    def __init__(self, uses: Callable[[_Helper], Iterable[Use]]) -> None:
        self._uses, self._depth = uses, 0
        self._known: dict[_Helper, list[Selector]] = {}

    def reaching(self, helper: _Helper) -> list[Selector]:
        if helper not in self._known:
            if self._depth > limits.NESTING_LEVELS:
                raise TooDeepError
            self._known[helper] = []  # It may call itself.
            self._depth += 1
            ways = defaultdict(list)
            try:
                for selectors, guards in self._uses(helper):
                    for each in selectors:
                        ways[each.place].append(
                            all_of([each.when, *(guard.when.meaning for guard in guards)])
                        )
            finally:
                self._depth -= 1
            self._known[helper] = [Selector(test, any_of(whens)) for test, whens in ways.items()]
        return self._known[helper]
