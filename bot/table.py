"""Which tests run where, in some files of one tree: what the scanners report, and the table made of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

from bot.model import Flags, Flaw, Lane, NotAnalysed, NotUnderstood, Site, Test, TestId


class Placement(NamedTuple):
    """The lanes that a file is registered for, disabled or not. With none, CI does not run the file."""

    file: TestId
    lanes: tuple[Lane, ...] = ()
    digest: str = ""
    """Equal for a file that was moved and edited."""


@dataclass(frozen=True)
class Scan:
    """What scanners report. A site names its tests by selectors, which `bot.scan.resolve` spells out."""

    sites: tuple[Site, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    tests: tuple[Test, ...] = ()
    placements: tuple[Placement, ...] = ()
    not_analysed: tuple[NotAnalysed, ...] = ()
    definitions: tuple[Site, ...] = ()
    """Markers such as `posix_only = skipif(...)`. Rules judge them; their uses are the sites."""
    context: tuple[Site, ...] = ()
    """Sites in other files that cover tests of these, such as a base class's."""
    not_understood: tuple[NotUnderstood, ...] = ()

    @classmethod
    def join(cls, scans: Iterable["Scan"]) -> Self:
        parts = list(scans)
        return cls(*(tuple(chain(*(getattr(part, each.name) for part in parts))) for each in fields(Scan)))


class Table(Scan):
    """A scan whose sites know their tests."""

    @cached_property
    def by_id(self) -> Mapping[TestId, Test]:
        return {test.id: test for test in self.tests}

    @cached_property
    def by_file(self) -> Mapping[TestId, Sequence[TestId]]:
        index = defaultdict(list)
        for test in self.tests:
            if test.is_collected:
                index[test.id.file].append(test.id)
        return dict(index)

    @cached_property
    def files(self) -> Mapping[TestId, Placement]:
        return {placement.file: placement for placement in self.placements}

    @cached_property
    def platforms(self) -> Sequence[str]:
        """Those that some file is registered for."""
        return sorted({lane.platform for placement in self.placements for lane in placement.lanes})

    @cached_property
    def skips(self) -> Mapping[TestId, Sequence[Site]]:
        """The sites over each test that act on every lane."""
        return _by_row(site for site in (*self.sites, *self.context) if not (site.lane or site.left_out_of))

    @cached_property
    def lane_sites(self) -> Mapping[TestId, Sequence[Site]]:
        """The sites that take each file off one lane."""
        return _by_row(site for site in (*self.sites, *self.context) if site.lane)

    @cached_property
    def exclusions(self) -> Mapping[TestId, Sequence[Site]]:
        """The sites that leave each test out of one command."""
        return _by_row(site for site in (*self.sites, *self.context) if site.left_out_of)

    def flags_of(self, test: TestId) -> Flags:
        return self.by_id[test].flags if test in self.by_id else ()

    def sites_over(self, test: TestId) -> list[Site]:
        return [
            *self.lane_sites.get(test.file, ()),
            *self.skips.get(test, ()),
            *self.exclusions.get(test, ()),
        ]

    def __contains__(self, test: TestId) -> bool:
        return test in self.by_id or test in self.files

    def lanes_of(self, test: TestId) -> tuple[Lane, ...] | None:
        """Return None where nothing says where the test runs."""
        placement = self.files.get(test.file) if self.placements else None
        return placement.lanes if placement else None


def _by_row(sites: Iterable[Site]) -> dict[TestId, list[Site]]:
    index = defaultdict(list)
    for site in sites:
        for test in site.listed_as:
            index[test].append(site)
    return dict(index)
