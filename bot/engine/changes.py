"""Pair the sites of the base with those of the head. What stays unpaired was added or removed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from bot.model import Change, Flaw, NotUnderstood, Site, TestId, names_in

# Below this likeness, two sites in one function are a removal and an addition, not an edit.
_ALIKE = 0.5
# Likeness is worked out for every pair, so a generated function with more sites is paired in order.
_MAX_PAIRS = 2500

Home = tuple[str, ...]
"""A path, and the classes and function inside that file."""


@dataclass(frozen=True, eq=False)
class _Placed:
    site: Site
    tests: frozenset[TestId]
    """By their ids in the head."""
    home: Home
    """Its file and scope, by their names in the head."""

    @property
    def content(self) -> Hashable:
        return _content(self.site)


def _content(site: Site) -> Hashable:
    return site.kind, frozenset(site.terms) or site.condition, site.reason


def match_sites(
    base: Sequence[Site], head: Sequence[Site], renames: Mapping[TestId, TestId]
) -> tuple[Change, ...]:
    homes = _moved_homes(renames)
    old = [
        _Placed(
            site,
            frozenset(renames[test] for test in site.listed_as if test in renames),
            _new_home(site, homes),
        )
        for site in base
    ]
    new = [_Placed(site, frozenset(site.listed_as), (site.path, *site.names)) for site in head]

    _drop_equal(old, new, lambda placed: (placed.content, placed.home))
    _drop_equal(old, new, lambda placed: (placed.content, placed.tests) if placed.tests else None)
    _drop_equal(old, new, lambda placed: (placed.home, _meaning(placed.site)))
    changes = [Change("modified", after.site, before.site) for before, after in _take_edits(old, new)]
    _drop_moved(old, new, set(renames.values()))
    _drop_copies(old, new, base, head, renames)
    changes += [Change("added", placed.site) for placed in new]
    changes += [
        Change("removed", placed.site, tests_deleted=bool(placed.site.listed_as) and not placed.tests)
        for placed in old
    ]
    return tuple(sorted(changes, key=lambda change: (change.site.path, change.site.line)))


def new_flaws(base: Sequence[Flaw], head: Sequence[Flaw]) -> tuple[Flaw, ...]:
    """Return the flaws of the head that were not already there, in this place or another."""
    old, new = list(base), list(head)
    _drop_equal(old, new, lambda flaw: (flaw.kind, flaw.key, flaw.path, flaw.scope))
    _drop_equal(old, new, lambda flaw: (flaw.kind, flaw.key))
    return tuple(new)


def changed_unknowns(
    base: Sequence[NotUnderstood], head: Sequence[NotUnderstood], renames: Mapping[TestId, TestId]
) -> tuple[NotUnderstood, ...]:
    """Return the uses that are new or edited, and those that are gone from a test that is still there."""
    homes = _moved_homes(renames)
    old = [(_new_home(item, homes), item) for item in base]
    new = [((item.path, *names_in(item.scope)), item) for item in head]
    _drop_equal(old, new, lambda pair: (pair[0], pair[1].name, pair[1].source))
    living = {
        (test.path, *test.names[:depth]) for test in renames.values() for depth in range(len(test.names) + 1)
    }
    edited = {(home, item.name) for home, item in new}
    gone = (
        item for home, item in old if (home in living or not item.scope) and (home, item.name) not in edited
    )
    return (*(item for _, item in new), *gone)


def _meaning(site: Site) -> Hashable:
    """What stays the same when an import gets another alias, or a list of platforms another order."""
    words = sorted(re.findall(r"\w++(?!\.)", site.condition or ""))
    return site.kind, site.reason, site.guard, tuple(words)


def _moved_homes(renames: Mapping[TestId, TestId]) -> dict[Home, Home]:
    """Map each test, class and file to where most of its tests are in the head."""
    if all(before == after for before, after in renames.items()):
        return {}
    votes: defaultdict[Home, Counter[Home]] = defaultdict(Counter)
    for before, after in renames.items():
        old, new = (before.path, *before.names), (after.path, *after.names)
        votes[old][new] += 1
        for depth in range(1, min(len(old), len(new))):
            votes[old[:depth]][new[:depth]] += 1
    return {name: name if name in count else count.most_common(1)[0][0] for name, count in votes.items()}


def _new_home(site: Site | NotUnderstood, homes: Mapping[Home, Home]) -> Home:
    home = (site.path, *names_in(site.scope))
    for depth in range(len(home), 0, -1):
        if moved := homes.get(home[:depth]):
            return moved + home[depth:]
    return home


def _drop_equal(old: list, new: list, key: Callable[..., Hashable | None]) -> None:  # type: ignore[type-arg]
    """Take out of both lists the items that pair up by `key`."""
    shared = Counter(map(key, old)) & Counter(map(key, new))
    shared.pop(None, None)
    for items in (old, new):
        left, kept = shared.copy(), []
        for item in items:
            name = key(item)
            if left[name]:
                left[name] -= 1
            else:
                kept.append(item)
        items[:] = kept


def _drop_moved(old: list[_Placed], new: list[_Placed], survivors: set[TestId]) -> None:
    """Pair equal sites whose surroundings changed too much to be known again."""
    # A skip that leaves one surviving test for another is a removal and an addition.
    _drop_equal(
        old,
        new,
        lambda placed: None if placed.tests & survivors else (placed.content, placed.home[0]),
    )
    _drop_equal(
        old,
        new,
        lambda placed: None if placed.tests & survivors else (placed.content, placed.site.names[-1:]),
    )


def _drop_copies(
    old: list[_Placed],
    new: list[_Placed],
    base: Sequence[Site],
    head: Sequence[Site],
    renames: Mapping[TestId, TestId],
) -> None:
    """Splitting a file copies the skip at its top, and merging two drops one. Their tests keep it."""
    moved = {before: after for before, after in renames.items() if before.path != after.path}
    if not moved:
        return
    had = {(_content(site), moved[test]) for site in base for test in site.tests if test in moved}
    kept = {(_content(site), test) for site in head for test in site.tests} & had
    new[:] = [p for p in new if not p.site.tests or any((p.content, t) not in kept for t in p.site.tests)]
    old[:] = [
        p for p in old if not p.site.tests or any((p.content, moved.get(t)) not in kept for t in p.site.tests)
    ]


def _take_edits(old: list[_Placed], new: list[_Placed]) -> list[tuple[_Placed, _Placed]]:
    groups: defaultdict[Hashable, tuple[list[_Placed], list[_Placed]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((old, new)):
        for placed in items:
            groups[placed.home, placed.site.kind][side].append(placed)
    pairs = [pair for befores, afters in groups.values() for pair in _pair_up(befores, afters)]
    paired = {placed for pair in pairs for placed in pair}
    for items in (old, new):
        items[:] = [placed for placed in items if placed not in paired]
    return pairs


def _pair_up(befores: list[_Placed], afters: list[_Placed]) -> Iterator[tuple[_Placed, _Placed]]:
    if len(befores) * len(afters) > _MAX_PAIRS or len(befores) == len(afters) == 1:
        yield from zip(befores, afters, strict=False)
        return
    scored = [(_likeness(before.site, after.site), before, after) for before in befores for after in afters]
    used: set[_Placed] = set()
    for score, before, after in sorted(scored, key=lambda row: -row[0]):
        if score >= _ALIKE and before not in used and after not in used:
            used.update((before, after))
            yield before, after


def _likeness(before: Site, after: Site) -> float:
    """An unchanged reason or condition is enough; otherwise both must be somewhat alike."""
    reason, condition = (
        SequenceMatcher(None, (old or "")[:300], (new or "")[:300]).ratio()
        for old, new in ((before.reason, after.reason), (before.condition, after.condition))
    )
    return (reason + condition) / 2
