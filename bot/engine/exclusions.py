"""Take out of two tables what differs in their exclusions and changes nothing for any test."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from posixpath import splitext

from bot.engine.flows import flows
from bot.model import Change, Site, TestId
from bot.snapshot import Snapshot
from bot.table import Table


def without_sites(table: Table, changes: Sequence[Change]) -> Table:
    idle = {id(change.site) for change in changes}
    return (
        replace(table, sites=tuple(site for site in table.sites if id(site) not in idle)) if idle else table
    )


def with_moved_entries(
    base: Table, head: Table, renames: Mapping[TestId, TestId], snapshot: Snapshot
) -> Table:
    """Return the base as if each entry that moves to another file had always narrowed that one."""
    old, new = _homes(base, renames), _homes(head, {})
    journeys = {
        (key, source): sorted(new[key] - sources)
        for key, sources in old.items()
        for source in sources - new[key]
        if new[key] - sources
    }
    if not journeys:
        return base
    targets = {target for each in journeys.values() for target in each}
    flowing = flows(snapshot, {source for _, source in journeys}, targets)

    def moved(site: Site) -> list[Site]:
        found = journeys.get((_key(site, renames), site.path), ()) if site.left_out_of else ()
        homes = [each for each in found if _is_a_move(site, each, flowing, snapshot)]
        return [replace(site, left_out_of=home) for home in homes] or [site]

    return replace(base, sites=tuple(each for site in base.sites for each in moved(site)))


def _is_a_move(site: Site, target: str, flowing: Mapping[str, str], snapshot: Snapshot) -> bool:
    """Two lasting files of one sort, such as the lists for two cards, serve different jobs."""
    if site.path not in snapshot.head or target not in snapshot.base:
        return True
    is_whole_command = site.kind.startswith("pytest.") and flowing.get(site.path) == target
    return is_whole_command or splitext(site.path)[1] != splitext(target)[1]


def _homes(table: Table, renames: Mapping[TestId, TestId]) -> defaultdict[Hashable, set[str]]:
    homes = defaultdict(set)
    for site in table.sites:
        if site.left_out_of:
            homes[_key(site, renames)].add(site.path)
    return homes


def _key(site: Site, renames: Mapping[TestId, TestId]) -> Hashable:
    return site.kind, frozenset(renames.get(test, test) for test in site.tests) or site.scope
