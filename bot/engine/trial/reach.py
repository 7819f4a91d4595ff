"""What a site may hold back beyond the tests that its scanner could name."""

from collections.abc import Collection
from typing import NamedTuple

from bot.engine.trial.python_source import asks_for_any_fixture, is_in_a_fixture
from bot.evidence.runners import PYTEST
from bot.evidence.selections import tests_in
from bot.model import Site, TestId
from bot.snapshot import Tree
from bot.table import Table


class Beyond(NamedTuple):
    wholes: tuple[TestId, ...] = ()
    """The classes and files that it covers, where tests may be generated or imported."""
    askers: tuple[TestId, ...] = ()
    """The files whose tests may ask for its fixture by a name that only a run shows."""


def beyond(site: Site, tests: Collection[TestId], table: Table, tree: Tree) -> Beyond:
    """`tests` are those of its tests that are tried."""
    if site.lane or not all(test.runner == PYTEST.name for test in tests):
        return Beyond()
    chosen, files, wholes = set(tests), list(dict.fromkeys(test.file for test in tests)), []
    for place in (each.place for each in site.selectors if not each.words and each.place not in table.by_id):
        under = [file for file in files if file.path.startswith(place.path)]
        for whole in [place] if place.names else under:
            if (own := members(whole, table)) and chosen.issuperset(own):
                wholes.append(whole)
    askers = []
    if site.path.endswith(".py") and is_in_a_fixture(site, tree.text(site.path) or ""):
        folder = site.path.removesuffix("conftest.py")
        near = (file for file in table.by_file if file.runner == PYTEST.name and file.path.startswith(folder))
        askers = [f for f in dict.fromkeys([*files, *near]) if asks_for_any_fixture(tree.text(f.path) or "")]
    return Beyond(tuple(dict.fromkeys(wholes)), tuple(file for file in askers if file not in wholes))


def members(whole: TestId, table: Table) -> list[TestId]:
    return [test for test in tests_in(whole, table) if table.by_id[test].is_collected]
