"""Know a test or a file again after it is moved or renamed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from posixpath import splitext
from typing import NamedTuple

from bot.engine.flows import flows, unedited_moves
from bot.evidence.runners import RUNNERS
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


def find_moves(base: Table, head: Table, snapshot: Snapshot) -> Moves:
    """A successor that is not in the head's table is still written there, and no longer collected."""
    paths = unedited_moves(snapshot)
    old, new = ([test for test in side.tests if test.id not in side.files] for side in (base, head))
    matched = {test.id: test.id for test in old if test.id in head.by_id}
    # A project can change from Jest to Vitest, and a file can move to a package that has the other.
    _match(old, new, [lambda test: (paths.get(test.id.path, test.id.path), test.id.names)], matched, _place)
    unedited = (test.id for test in old if test.id.path in paths and test.id not in matched)
    matched |= {test: test._replace(path=paths[test.path]) for test in unedited}
    _match(old, new, _TEST_KEYS, matched)

    lost = [test for test in base.tests if test.id not in matched]
    moved = (
        flows(snapshot, {test.id.path for test in lost}, _possible_homes(head, snapshot, lost))
        if lost
        else {}
    )
    _match(old, new, [lambda test: (moved.get(test.id.path), test.id.names[-1:])], matched, _name_in_file)
    paths = moved | paths
    copies = Counter(test.digest for test in (*old, *new))
    guesses = frozenset(
        before
        for before, after in matched.items()
        if before != after
        and paths.get(before.path) != after.path
        and not _is_sure(base.by_id[before], head.by_id[after], copies)
    )
    matched |= _passed_over([test for test in old if test.id not in matched], head, snapshot, paths)
    return Moves(matched | _match_files(base, head, snapshot, paths, matched), guesses)


def _place(test: Test) -> Hashable:
    return test.id.path, test.id.names


def _language(test: Test) -> str:
    naming = RUNNERS[test.id.runner].naming
    return naming.language if naming else test.id.runner


def _name_in_file(test: Test) -> Hashable:
    return test.id.path, test.id.names[-1:]


def _possible_homes(head: Table, snapshot: Snapshot, lost: Sequence[Test]) -> list[str]:
    """The changed files that hold tests, and the new ones that are of a lost file's type or start like it."""
    holders = {test.id.path for test in head.tests}
    endings = tuple({splitext(test.id.path)[1] or test.id.path for test in lost})
    starts = tuple({test.id.path for test in lost})
    return [
        path
        for path in snapshot.changed
        if path in holders
        or (path not in snapshot.base and (path.endswith(endings) or path.startswith(starts)))
        if not snapshot.config.excludes(path)
    ]


def _passed_over(
    lost: Sequence[Test], head: Table, snapshot: Snapshot, paths: Mapping[str, str]
) -> dict[TestId, TestId]:
    """Find the tests that are gone from the table and not from the text."""
    alive = {test.digest for test in head.tests}

    @cache
    def words(is_head: bool, path: str) -> Counter[str]:
        return Counter(re.findall(r"\w+", (snapshot.head if is_head else snapshot.base).text(path) or ""))

    found = {}
    for test in lost:
        path, name = test.id.path, test.id.last_name
        home = path if path in snapshot.head else paths.get(path)
        if not home or not test.is_collected:
            continue
        # Where another class still runs the same body, a subclass was deleted.
        is_written = test.digest not in alive and 0 < words(False, path)[name] <= words(True, home)[name]
        if is_written if test.id.names else home == path or home not in snapshot.base:
            found[test.id] = test.id._replace(path=home)
    return found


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
    old: Sequence[Test],
    new: Sequence[Test],
    keys: Iterable[Key],
    matched: dict[TestId, TestId],
    new_key: Key | None = None,
) -> None:
    """Add to `matched` the pairs of one language with an equal key, key by key."""
    for key in keys:
        taken = set(matched.values())
        waiting = defaultdict(list)
        for test in new:
            if test.id not in taken and (name := (new_key or key)(test)):
                waiting[_language(test), name].append(test.id)
        for test in old:
            if test.id not in matched and (candidates := waiting.get((_language(test), key(test)))):
                matched[test.id] = candidates.pop(0)
