"""What these readers share: the titles that stand above a line, and the address that they make."""

import re
from collections import Counter
from collections.abc import Iterable

from bot.evidence.model import Address, Language, Status
from bot.evidence.tally import MAX_LEVELS

_SUFFIX = r"\.[cm]?[jt]sx?"
FILE = rf"\S+{_SUFFIX}"
IS_FILE = re.compile(rf"(?:/.*|\S+){_SUFFIX}").fullmatch
_COUNT = re.compile(r"(\d{1,9}) (passed|failed|skipped|todo|expected fail)")
_COUNTED = {"todo": Status.SKIPPED, "expected fail": Status.XFAILED}


def titled(file: str, titles: Iterable[str], runner: str = "") -> Address:
    return Address(Language.JAVASCRIPT, file, tuple(titles), "" if file else runner)


def counts_in(text: str) -> Counter[Status]:
    counts = Counter[Status]()
    for number, word in _COUNT.findall(text):
        counts[_COUNTED.get(word) or Status(word)] += int(number)
    return counts


class Titles:
    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def above(self, indent: int) -> list[str]:
        """Close those that are not above a line at this depth, and return the rest."""
        while self._open and self._open[-1][0] >= indent:
            self._open.pop()
        return [title for _, title in self._open]

    def open(self, indent: int, title: str) -> None:
        if len(self.above(indent)) < MAX_LEVELS:
            self._open.append((indent, title))
