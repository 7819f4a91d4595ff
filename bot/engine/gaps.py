"""The tests that run on one platform and not on another."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from bot.conditions import Condition, all_of, any_of, negate, ways_of
from bot.engine.audit import Survey
from bot.engine.stops import Stop, Stops
from bot.engine.thresholds import may_hold
from bot.logic import evaluate
from bot.model import Site, TestId

Shortfall = Literal["skipped", "skipped in more cases", "left out of a command", "not registered"]


class Gap(NamedTuple):
    test: TestId
    how: Shortfall
    sites: tuple[Site, ...] = ()
    """Those that make the difference."""


def gaps(tests: Iterable[TestId], runs_on: str, platform: str, surveyed: Survey) -> Iterator[Gap]:
    """A test that may run on `runs_on` counts as running. An expected failure counts as skipped."""
    table, stops = surveyed.found, Stops(surveyed)
    for test in tests:
        there, here = (
            [stops.on_lane(test, lane) for lane in stops.lanes_on(test, p)] for p in (runs_on, platform)
        )
        off_there = _off(there)
        if not table.by_id[test].is_collected or evaluate(off_there):
            continue
        if not here:
            yield Gap(test, "not registered")
        elif _may_add(off_here := _off(here), off_there):
            sites = dict.fromkeys(
                stop.site for lane in here for stop in lane if _may_add(stop.when, off_there)
            )
            yield Gap(test, "skipped" if evaluate(off_here) else "skipped in more cases", tuple(sites))
        else:
            placed = [(site, stops.placed_on(site, platform)) for site in table.exclusions.get(test, ())]
            left_out = tuple(site for site, names in placed if platform in names and runs_on not in names)
            if left_out and not any(runs_on in names and platform not in names for _, names in placed):
                yield Gap(test, "left out of a command", left_out)


def _off(lanes: list[list[Stop]]) -> Condition:
    """A test runs on a platform if it does on any of its lanes."""
    return all_of(any_of(stop.when for stop in lane) for lane in lanes)


def _may_add(off: Condition, off_there: Condition) -> bool:
    """Guards are compared first, since there can be too many to cancel out by logic."""
    shared = set(ways_of(off_there))
    return any(way not in shared and may_hold(all_of([way, negate(off_there)])) for way in ways_of(off))
