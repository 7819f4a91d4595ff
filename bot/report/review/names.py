"""Name tests in Markdown: briefly for a table that must not grow wide, and in full for a fold."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.engine.coverage import Coverage
from bot.model import TestId
from bot.text import one_line, plural, quote, some

_NAMED_BRIEFLY, _HOLDERS = 2, 3
_CLASSES_IN_FULL, _NAMES_IN_FULL = 10, 10


def shorten(text: str, limit: int) -> str:
    """Cut out the middle, since names that are alike mostly differ at the end."""
    line = one_line(text, len(text))
    return line if len(line) <= limit else f"{line[: limit // 2]}…{line[limit // 2 + 1 - limit :]}"


@dataclass(frozen=True)
class BriefNames:
    coverage: Coverage
    limit: int
    """The characters of one name."""

    def of(self, tests: Sequence[TestId]) -> str:
        """A few tests by name, and more by their number and their classes or files."""
        for holder_of, most in ((_itself, _NAMED_BRIEFLY), (_class_of, _HOLDERS), (_file_of, _HOLDERS)):
            held = defaultdict(list)
            for test in tests:
                held[holder_of(test)].append(test)
            if len(held) <= most and len(set(map(self._name, held))) == len(held):
                return "<br>".join(self._share(holder, part) for holder, part in held.items())
        where = f" in {len(held):,} files" if any(test.names for test in tests) else ""
        return f"{self.coverage.count(tests)}{where}, such as<br>{quote(self._name(tests[0]))}"

    def are_whole(self, rows: Sequence[Sequence[TestId]]) -> bool:
        """Whether each test of each row is given by a whole name that no other has."""
        if any(len(tests) > _NAMED_BRIEFLY for tests in rows):
            return False
        tests = [test for row in rows for test in row]
        return len({self._name(test) for test in tests if len(test.last_name) <= self.limit}) == len(tests)

    def _share(self, holder: TestId, tests: Sequence[TestId]) -> str:
        name = quote(self._name(holder))
        if holder in tests:
            return f"all of {name}" if holder in self.coverage.file_sizes else name
        return f"{plural(len(tests), 'test')} in {name}"

    def _name(self, test: TestId) -> str:
        has_class = test.names and (len(test.short_name) <= self.limit or self._uses[test.last_name] > 1)
        return shorten(test.short_name if has_class else test.last_name, self.limit)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(test.last_name for test in self.coverage.tests)


def full_names(tests: Sequence[TestId]) -> str:
    """A line for each class or file."""
    by_class = defaultdict(list)
    for test in tests:
        by_class[_class_of(test)].append(test)
    lines = []
    for holder, held in list(by_class.items())[:_CLASSES_IN_FULL]:
        names = [quote(test.last_name) if test.names else "the whole file" for test in held]
        lines.append(f"{quote(str(holder), 240)}: {some(names, _NAMES_IN_FULL)}")
    if len(by_class) > _CLASSES_IN_FULL:
        lines.append(f"and {len(by_class) - _CLASSES_IN_FULL:,} more of their classes or files")
    return "<br>".join(lines)


def _itself(test: TestId) -> TestId:
    return test


def _class_of(test: TestId) -> TestId:
    return test._replace(names=test.names[:-1])


def _file_of(test: TestId) -> TestId:
    return test.file
