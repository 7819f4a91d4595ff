"""Where each affected test runs, before and after."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from bot.conditions import NEVER, Condition, all_of, negate
from bot.logic import evaluate, on
from bot.model import Change, CoverageRow, Scan, State, Test, skip_condition
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axes_in, axis_of, usual_platforms

_STATES: dict[bool | None, State] = {True: "skipped", False: "runs", None: "depends"}


@dataclass(frozen=True)
class Coverage:
    rows: tuple[CoverageRow, ...] = ()
    gains: frozenset[tuple[str, str]] = frozenset()
    """Each test and platform that is now skipped strictly less, even from `depends` to `depends`."""
    losses: frozenset[tuple[str, str]] = frozenset()
    """The same for strictly more. A test that is new or deleted is in neither."""

    @property
    def enabled(self) -> tuple[str, ...]:
        return tuple(sorted({test for test, _ in self.gains}))

    @property
    def tests(self) -> tuple[str, ...]:
        """The affected tests that are still there."""
        return tuple(dict.fromkeys(row.test for row in self.rows if row.after != "absent"))


def compare_coverage(
    base: Scan, head: Scan, changes: Sequence[Change], renames: Mapping[str, str], vocabulary: Vocabulary
) -> Coverage:
    if not changes:
        return Coverage()
    old, new = _Side(base), _Side(head)
    origins = {after: before for before, after in renames.items()}
    affected: dict[tuple[str | None, str | None], None] = {}
    for change in changes:
        gone = change.site if change.change == "removed" else change.before
        for test in gone.tests if gone else ():
            affected[test, renames.get(test)] = None
        for test in change.site.tests if change.change != "removed" else ():
            affected[origins.get(test), test] = None

    # Thousands of tests may share one pair of conditions.
    shift = cache(lambda before, after, platform: _shift(before, after, platform, vocabulary))
    rows, gains, losses = [], set(), set()
    for old_id, new_id in affected:
        name = new_id or old_id or ""
        before, after = old.condition(old_id), new.condition(new_id)
        tests = [test for test in (old.tests.get(old_id), new.tests.get(new_id)) if test]
        for platform in _platforms(tests, (before, after), vocabulary):
            was, now, never_more, never_less = shift(before, after, platform)
            row = CoverageRow(
                name,
                platform,
                was if old.has(old_id, platform) else "absent",
                now if new.has(new_id, platform) else "absent",
            )
            rows.append(row)
            if "absent" not in (row.before, row.after):
                if never_more and not never_less:
                    gains.add((name, platform))
                elif never_less and not never_more:
                    losses.add((name, platform))
    return Coverage(tuple(rows), frozenset(gains), frozenset(losses))


def _shift(
    before: Condition, after: Condition, platform: str, vocabulary: Vocabulary
) -> tuple[State, State, bool, bool]:
    """Return the two states on a platform, and whether the test is never skipped more, and never less."""
    here = on({axis_of(platform, vocabulary): platform})
    return (
        _STATES[evaluate(before, here)],
        _STATES[evaluate(after, here)],
        evaluate(all_of([after, negate(before)]), here) is False,
        evaluate(all_of([before, negate(after)]), here) is False,
    )


class _Side:
    def __init__(self, found: Scan) -> None:
        self.tests: dict[str | None, Test] = {test.id: test for test in found.tests}
        self._sites = defaultdict(list)
        for site in (*found.sites, *found.context):
            for test in site.tests:
                self._sites[test].append(site)

    def condition(self, test: str | None) -> Condition:
        return skip_condition(test, self._sites[test]) if test else NEVER

    def has(self, test: str | None, platform: str) -> bool:
        only_on = self.tests[test].only_on if test in self.tests else None
        return test is not None and (only_on is None or platform in only_on)


def _platforms(tests: Sequence[Test], conditions: Iterable[Condition], vocabulary: Vocabulary) -> list[str]:
    if listed := [platform for test in tests for platform in test.only_on or ()]:
        return list(dict.fromkeys(listed))
    named = [platform for platforms in axes_in(conditions, vocabulary).values() for platform in platforms]
    return named or usual_platforms(tests[-1].axis if tests else "os", vocabulary)
