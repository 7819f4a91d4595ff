"""The sites that stop one test on one lane, each with what is left of its condition there."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from bot.conditions import Condition, Unknown, signed_atoms
from bot.engine.audit import Survey
from bot.evidence.job_platforms import platforms_in
from bot.logic import as_written, both, evaluate, in_ci, simplify
from bot.model import Flags, Lane, Site, TestId, skip_condition
from bot.versions.floors import supported
from bot.vocabulary.platforms import axis_of, on_platform


class Stop(NamedTuple):
    site: Site
    when: Condition

    @property
    def is_certain(self) -> bool:
        return evaluate(self.when) is True


class Stops:
    def __init__(self, surveyed: Survey) -> None:
        self._table, self._versions = surveyed.found, surveyed.versions
        self._vocabulary = surveyed.config.full_vocabulary
        # Thousands of tests stand under one guard.
        self._left = cache(self._left_of)
        self._named = cache(lambda text: platforms_in(text, self._vocabulary))

    def on_lane(self, test: TestId, lane: Lane) -> list[Stop]:
        table = self._table
        if lane.schedule == "command":
            sites = [site for site in table.exclusions.get(test, ()) if site.left_out_of == lane.platform]
        else:
            closing = (site for site in table.lane_sites.get(test.file, ()) if site.lane == lane)
            sites = [*closing, *table.skips.get(test, ())]
        return [Stop(site, when) for site in sites if (when := self.when(site, test, lane.platform))]

    def when(self, site: Site, test: TestId | None, platform: str) -> Condition | None:
        """Return None where the site cannot fire."""
        if test is None:
            return self._left(site.guard, site.path, (), platform)
        return self._left(skip_condition(test, [site]), test.path, self._table.flags_of(test), platform)

    def _left_of(self, condition: Condition, path: str, flags: Flags, platform: str) -> Condition | None:
        known = both(supported(self._versions, path), as_written(flags))
        left = simplify(condition, both(known, both(on_platform(platform, self._vocabulary), in_ci())))
        return None if evaluate(left) is False else left

    def lanes_on(self, test: TestId, platform: str) -> Sequence[Lane]:
        """A test that is not registered may run anywhere. One on a CUDA lane may run on Linux."""
        lanes = self._table.lanes_of(test)
        return [Lane(platform)] if lanes is None else [lane for lane in lanes if self.may_be(lane, platform)]

    def may_be(self, lane: Lane, platform: str) -> bool:
        return lane.platform == platform or not self._rivals({lane.platform}, platform)

    def placed_on(self, exclusion: Site, platform: str) -> set[str]:
        """Name the platforms, of this one's axis, that an exclusion's file or tag is named for."""
        atoms = (atom for atom, holds in signed_atoms(exclusion.guard) if holds and isinstance(atom, Unknown))
        tags = " ".join(atom.text for atom in atoms if atom.text.isidentifier())
        by_file = self._rivals(self._named(exclusion.left_out_of or ""), platform)
        return by_file or self._rivals(self._named(tags), platform)

    def _rivals(self, platforms: set[str], platform: str) -> set[str]:
        axis = axis_of(platform, self._vocabulary)
        return {each for each in platforms if axis_of(each, self._vocabulary) == axis}
