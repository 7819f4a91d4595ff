"""The difference between the tables of the base and of the head."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bot.conditions import is_always
from bot.engine.cells import Cell, Switches, cell_of, lanes_for, switches_of, telling
from bot.engine.effects import Effect, EffectKind, effects_of, is_off
from bot.engine.renames import Moves
from bot.model import Change, CoverageRow, Lane, Site, TestId
from bot.table import Table
from bot.text import plural
from bot.versions.model import Versions
from bot.vocabulary import Vocabulary


@dataclass(frozen=True)
class Coverage:
    rows: tuple[CoverageRow, ...] = ()
    gains: frozenset[tuple[TestId, str]] = frozenset()
    """Each test and platform where it may now run as it did not before, which only results can prove."""
    effects: Mapping[Effect, Sequence[TestId]] = field(default_factory=dict)
    file_sizes: Mapping[TestId, int] = field(default_factory=dict)
    """For each row that is a whole registered file, how many tests it stands for."""
    deleted: tuple[TestId, ...] = ()
    deleted_with_skips: int = 0
    stopped_without_a_skip: tuple[CoverageRow, ...] = ()
    """Where a test stops running though no site over it is new or edited."""

    @property
    def enabled(self) -> tuple[TestId, ...]:
        return tuple(sorted({test for test, _ in self.gains}, key=str))

    @property
    def tests(self) -> tuple[TestId, ...]:
        """The affected tests that are still there."""
        return tuple(dict.fromkeys(row.test for row in self.rows if row.after != "absent"))

    @property
    def lanes(self) -> tuple[Lane, ...]:
        return tuple(dict.fromkeys(row.lane for row in self.rows))

    def count(self, tests: Sequence[TestId], adjective: str = "") -> str:
        """Such as "25 files (80 tests) and 13 other tests"."""
        sizes = [self.file_sizes[test] for test in tests if test in self.file_sizes]
        if not sizes:
            return plural(len(tests), f"{adjective}test")
        # A file may inherit tests that we cannot see, so a count of one says too little.
        held = f" ({plural(sum(sizes), 'test')})" if all(sizes) and sum(sizes) > len(sizes) else ""
        files, others = plural(len(sizes), f"{adjective}file") + held, len(tests) - len(sizes)
        return f"{files} and {plural(others, 'other test')}" if others else files


def reach_of(site: Site) -> str:
    """Say how much a site switches off, or nothing where that is unknown."""
    if site.lane:
        return "the whole file"
    return plural(len(site.tests), "test") if site.tests else ""


Pair = tuple[TestId | None, TestId | None]
"""A test or a registered file, in the base and in the head."""


class _Difference(NamedTuple):
    cells: Sequence[Cell]
    effects: Sequence[Effect]
    enabled_on: Sequence[str]

    @property
    def changes_a_state(self) -> bool:
        return any(cell.trend and cell.before != cell.after for cell in self.cells)


class Tables:
    def __init__(self, base: Table, head: Table, moves: Moves, versions: Versions, words: Vocabulary) -> None:
        """`versions` are those after the merge, and settle the guards of both sides."""
        self._base, self._head, self._moves = base, head, moves
        self._old = cache(lambda test: switches_of(test, base, versions) if test else None)
        self._new = cache(lambda test: switches_of(test, head, versions) if test else None)
        self._between = cache(lambda old, new: _difference(old, new, words))

    def compare(self, changes: Sequence[Change]) -> Coverage:
        touched = dict.fromkeys(self._touched(changes))
        pairs = touched | dict.fromkeys(self._shifted(touched))
        pairs |= {(test.id, None): None for test in self._base.tests if test.id not in self._moves.successors}
        # A deleted file is counted by its tests.
        listed = [
            (test, old, new)
            for old, new in pairs
            if (test := new or old) and (new or old in self._base.by_id)
        ]

        rows: list[CoverageRow] = []
        gains: set[tuple[TestId, str]] = set()
        effects: dict[Effect, list[TestId]] = {}
        for test, old, new in listed:
            found = self._difference(old, new)
            rows += [
                CoverageRow(
                    test, cell.lane, cell.before, cell.after, cell.trend, cell.off_before, cell.off_after
                )
                for cell in found.cells
            ]
            gains.update((test, platform) for platform in found.enabled_on)
            is_in_listed_file = old and old.names and (old.file, test.file) in pairs
            told = self._difference(old.file, test.file).effects if old and is_in_listed_file else ()
            for effect in found.effects:
                if effect not in told:
                    effects.setdefault(effect, []).append(test)
        deleted = tuple(test for test, _, new in listed if not new)
        with_skips = sum((test, None) in touched or (test.file, None) in touched for test in deleted)
        sizes = self._file_sizes([(old, new) for _, old, new in listed if new])
        skipped = {test for change in changes if change.change != "removed" for test in change.site.listed_as}
        stopped = tuple(row for row in rows if row.trend < 0 and row.test not in skipped)
        return Coverage(tuple(rows), frozenset(gains), effects, sizes, deleted, with_skips, stopped)

    def _difference(self, old: TestId | None, new: TestId | None) -> _Difference:
        return self._between(self._old(old), self._new(new))

    def _touched(self, changes: Sequence[Change]) -> Iterator[Pair]:
        """Yield what the changed sites stand over."""
        successors = self._moves.successors
        origins = {after: before for before, after in successors.items()}
        for change in changes:
            if gone := change.site if change.change == "removed" else change.before:
                yield from ((test, successors.get(test)) for test in gone.listed_as)
            if change.change != "removed":
                yield from ((origins.get(test), test) for test in change.site.listed_as)

    def _shifted(self, touched: Mapping[Pair, None]) -> Iterator[Pair]:
        """Yield what starts or stops running though none of its sites changed."""
        successors = self._moves.successors
        for old, new in successors.items():
            before, after = self._old(old), self._new(new)
            if before == after or (old, new) in touched:
                continue
            found = self._difference(old, new)
            is_unlisted = not old.names and any(
                each.kind is EffectKind.LEAVES_SKIPPED for each in found.effects
            )
            if not (found.changes_a_state or is_unlisted):
                continue
            is_mere_holder = old not in self._base.by_id or new not in self._head.by_id
            if before and after and is_mere_holder and before.placing == after.placing:
                continue  # Its tests speak for themselves.
            if old in self._moves.guesses:
                yield old, None
            # A file that joins or leaves a lane speaks for the tests that go with it.
            elif not old.names or successors.get(old.file) != new.file or self._own_skips_shift(old, new):
                yield old, new

    def _own_skips_shift(self, old: TestId, new: TestId) -> bool:
        before, after = self._old(old), self._new(new)
        assert before
        assert after
        unmoved = before._replace(off=after.off, skipped=after.skipped)
        return self._between(before, unmoved).changes_a_state

    def _file_sizes(self, pairs: Sequence[Pair]) -> dict[TestId, int]:
        """Count the tests that make the journey with each file, or for a new file all that it holds."""
        journeys = Counter((old.file, new.file) for old, new in self._moves.successors.items() if old.names)
        held = Counter(test.id.file for test in self._head.tests if test.id.names)
        return {
            new: journeys[old, new] if old else held[new]
            for old, new in pairs
            if new and (new in self._head.files or old in self._base.files)
        }


def _difference(old: Switches | None, new: Switches | None, vocabulary: Vocabulary) -> _Difference:
    if new and not old:
        # That a new test shares its file's tags for some builds is no news.
        new = new._replace(left_out=tuple(entry for entry in new.left_out if is_always(entry[1])))
    lanes = lanes_for(old, new, vocabulary)
    cells = [cell_of(old, new, lane, vocabulary) for lane in lanes]
    effects = effects_of(old, new, telling(cells, vocabulary), vocabulary) if new else []
    return _Difference(cells, effects, list(_enabled_on(old, cells)) if old else [])


def _enabled_on(old: Switches, cells: Sequence[Cell]) -> Iterator[str]:
    """Joining a lane is nothing new for a test that ran on that platform, or may have run unregistered."""
    running = {cell.lane.platform for cell in cells if not is_off(cell.before)}
    # An entry that leaves one file as it arrives in another has most likely moved.
    has_moved = any(cell.trend < 0 and cell.lane.schedule == "command" for cell in cells)
    for cell in (cell for cell in cells if not (has_moved and cell.lane.schedule == "command")):
        is_first_lane = old.lanes is not None and cell.lane.platform not in running
        if cell.trend > 0 and (old.belongs_to(cell.lane) or is_first_lane):
            yield cell.lane.platform
