"""Join what the scanners report: spell out the tests that each site's selectors come to."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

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
        not_understood=tuple(sorted(set(found.not_understood))),
    )


class _Index:
    def __init__(self, tests: Sequence[Test]) -> None:
        self._known: set[TestId] = set()
        self._collected = [test.id for test in tests if test.is_collected]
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
        # A search for words covers what it finds, and not the folder that it looks in.
        found = (self._selected(each) if each.words else [each.place] for each in site.selectors)
        places = dict.fromkeys(chain.from_iterable(found))
        return site.completed(
            covers=site.covers or tuple(map(str, places)),
            tests=tuple(reached),
            reached_when={test: when for test, when in reached.items() if not is_always(when)},
        )

    def _selected(self, selector: Selector) -> Sequence[TestId]:
        place = selector.place
        if selector.is_prefix or selector.words or not place.path or place.path.endswith("/"):
            return self._searched(selector)
        if place in self._known:
            return [place]
        inside = self._inside.get(place, [])
        depth = len(place.names) + 1
        return [test for test in inside if len(test.names) == depth] if selector.only_members else inside

    @cached_property
    def _by_node_id(self) -> list[tuple[str, TestId]]:
        return sorted((str(test), test) for test in self._collected)

    def _searched(self, selector: Selector) -> list[TestId]:
        place, rows = selector.place, self._by_node_id
        start, words = str(place), [word.lower() for word in selector.words]
        is_open = selector.is_prefix or not place.path or place.path.endswith("/")
        near = rows[bisect_left(rows, (start,)) : bisect_left(rows, (start + "\U0010ffff",))]
        return [
            test
            for text, test in near
            if test.runner == place.runner
            and (is_open or text == start or text.startswith(f"{start}::"))
            and all(word in text.lower() for word in words)
        ]
