"""Join what the scanners report: spell out the tests that each site's selectors come to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.conditions import Condition, any_of, is_always
from bot.model import Selector, Site, Test, TestId
from bot.table import Scan, Table


def resolve(found: Scan) -> Table:
    holders = {test.id.file for test in found.tests if test.is_collected} if found.placements else set()
    # A registered script with no test that we can name is itself the test.
    scripts = (Test(each.file) for each in found.placements if each.lanes and each.file not in holders)
    tests = (*found.tests, *scripts)
    index = _Index(tests)
    return Table(
        sites=tuple(sorted(map(index.resolved, found.sites), key=lambda site: (site.path, site.line))),
        flaws=found.flaws,
        tests=tests,
        placements=found.placements,
        not_analysed=tuple(sorted(set(found.not_analysed))),
        definitions=tuple(map(index.resolved, found.definitions)),
        context=tuple(map(index.resolved, found.context)),
    )


class _Index:
    def __init__(self, tests: Iterable[Test]) -> None:
        self._known: set[TestId] = set()
        self._inside: defaultdict[tuple[str, str, tuple[str, ...]], list[TestId]] = defaultdict(list)
        for test in tests:
            self._known.add(test.id)
            runner, path, names = test.id
            for depth in range(len(names) if test.is_collected else 0):
                self._inside[runner, path, names[:depth]].append(test.id)

    def resolved(self, site: Site) -> Site:
        reached: dict[TestId, Condition] = {}
        for selector in site.selectors:
            when = selector.when
            for test in self._selected(selector):
                reached[test] = any_of([reached[test], when]) if test in reached else when
        places = dict.fromkeys(selector.place for selector in site.selectors)
        return replace(
            site,
            covers=site.covers or tuple(map(str, places)),
            tests=tuple(reached),
            reached_when={test: when for test, when in reached.items() if not is_always(when)},
        )

    def _selected(self, selector: Selector) -> Sequence[TestId]:
        place = selector.place
        if place in self._known:
            return [place]
        inside = self._inside.get(place, [])
        depth = len(place.names) + 1
        return [test for test in inside if len(test.names) == depth] if selector.only_members else inside
