"""Know a test or a file again after it is moved or renamed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from bot.model import Test, TestId
from bot.snapshot import Snapshot
from bot.table import Table

Key = Callable[[Test], Hashable | None]
# From the surest sign to the least.
_TEST_KEYS: tuple[Key, ...] = (
    lambda test: (test.id.names or test.id.last_name, test.digest),
    lambda test: (test.id.path, test.id.names[:-1], test.digest) if test.digest else None,
    lambda test: (test.id.last_name, test.digest),
    lambda test: test.id.names or test.id.last_name,
    lambda test: test.digest or None,
    lambda test: (test.id.path, test.id.last_name),
)


class Moves(NamedTuple):
    successors: Mapping[TestId, TestId]
    """For each test and registered file that survives, its id in the head."""
    guesses: frozenset[TestId]
    """The tests of the base whose successor is only likely."""


def unedited_moves(snapshot: Snapshot) -> dict[str, str]:
    """Map the old path of each file that moved with its content unchanged to the new one."""
    arrived = defaultdict(list)
    for path in snapshot.changed:
        if path not in snapshot.base:
            arrived[snapshot.head.entries[path]].append(path)
    gone = (path for path in snapshot.changed if path not in snapshot.head)
    return {path: twins.pop(0) for path in gone if (twins := arrived[snapshot.base.entries[path]])}


def find_moves(base: Table, head: Table, snapshot: Snapshot) -> Moves:
    paths = unedited_moves(snapshot)
    old, new = ([test for test in side.tests if test.id not in side.files] for side in (base, head))
    matched = {test.id: test.id for test in old if test.id in head.by_id}
    # Where the head has no such test, it is still written there, and no longer collected.
    matched |= {test.id: test.id._replace(path=paths[test.id.path]) for test in old if test.id.path in paths}
    _match(old, new, _TEST_KEYS, matched)
    copies = Counter(test.digest for test in (*old, *new))
    guesses = frozenset(
        before
        for before, after in matched.items()
        if before != after
        and before.path not in paths
        and not _is_sure(base.by_id[before], head.by_id[after], copies)
    )
    return Moves(matched | _match_files(base, head, snapshot, paths, matched), guesses)


def _is_sure(old: Test, new: Test, copies: Counter[str]) -> bool:
    """Classes that inherit one test share its digest, so that alone says little."""
    if old.id.names == new.id.names:
        return old.digest == new.digest or len(old.id.names) > 1
    return old.digest == new.digest and copies[old.digest] == 2


def _match_files(
    base: Table, head: Table, snapshot: Snapshot, paths: Mapping[str, str], tests: Mapping[TestId, TestId]
) -> dict[TestId, TestId]:
    """A file that is registered on one side is followed by its path, its content, its tests or its name."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for before, after in tests.items():
        if after.path not in snapshot.base:
            votes[before.path][after.path] += 1
    homes = {path: count.most_common(1)[0][0] for path, count in votes.items()} | dict(paths)
    homes = {old: new for old, new in homes.items() if old not in snapshot.head}
    origins = {new: old for old, new in homes.items()}

    matched = {}
    for file in head.files:
        if origin := file.path if file.path in snapshot.base else origins.get(file.path):
            matched[file._replace(path=origin)] = file
    for file in base.files:
        if home := file.path if file.path in snapshot.head else homes.get(file.path):
            matched[file] = file._replace(path=home)
    old, new = ([Test(each.file, each.digest) for each in side.placements] for side in (base, head))
    _match(old, new, (lambda file: file.digest or None, lambda file: file.id.last_name), matched)
    return matched


def _match(
    old: Sequence[Test], new: Sequence[Test], keys: Iterable[Key], matched: dict[TestId, TestId]
) -> None:
    """Add to `matched` the pairs with one runner and an equal key, key by key."""
    for key in keys:
        taken = set(matched.values())
        waiting = defaultdict(list)
        for test in new:
            if test.id not in taken and (name := key(test)):
                waiting[test.id.runner, name].append(test.id)
        for test in old:
            if test.id not in matched and (candidates := waiting.get((test.id.runner, key(test)))):
                matched[test.id] = candidates.pop(0)
