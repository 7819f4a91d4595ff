"""Whether a test runs on each lane, and which lines stop it."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from bot.conditions import Condition, Unknown, any_of
from bot.engine.audit import Survey, audit
from bot.engine.cells import cell_of, lanes_for, switches_of, telling
from bot.engine.filters import narrow
from bot.engine.ledger import Filter, Ledger, build_ledger
from bot.engine.lookup import Meant, look_up
from bot.engine.stops import Stop, Stops
from bot.model import Flaw, Lane, NotUnderstood, Site, State, TestId
from bot.snapshot import Tree


class LaneAnswer(NamedTuple):
    lane: Lane
    state: State
    off: Condition
    stops: tuple[Stop, ...]


class Fate(NamedTuple):
    """All that is known of one test. The tests of a class often share it."""

    is_collected: bool
    lanes: tuple[LaneAnswer, ...]
    """Its own, of which a file that CI does not take up has none; then the commands that leave it out."""
    not_registered_for: tuple[str, ...]
    """The platforms on which only other files have lanes."""
    sites: tuple[Site, ...]
    """All that stand over it, whether they can fire or not."""
    flaws: tuple[Flaw, ...]
    not_understood: tuple[NotUnderstood, ...]


@dataclass(frozen=True)
class Why:
    found: Meant
    fates: dict[TestId, Fate]
    ledger: Ledger
    """Narrowed to these tests."""


def why(typed: str, tree: Tree, surveyed: Survey, today: date) -> Why:
    """`surveyed` is of the whole tree, since a skip may stand in any helper or script."""
    found = look_up(typed, surveyed.found, tree)
    # A base class in a file that the config excludes still stops the test.
    table = replace(surveyed.found, sites=(*surveyed.found.sites, *surveyed.found.context), context=())
    surveyed = replace(surveyed, found=table)
    ledger = narrow(build_ledger(audit(surveyed, today=today), today=today), Filter(tests=found.tests))
    stops = Stops(surveyed)
    return Why(found, {test: _fate(test, surveyed, stops) for test in found.tests}, ledger)


def _fate(test: TestId, surveyed: Survey, stops: Stops) -> Fate:
    table, vocabulary = surveyed.found, surveyed.config.full_vocabulary
    switches = switches_of(test, table, surveyed.versions)
    doubts = tuple(each for each in table.not_understood if test.is_within(each.path, each.scope))
    # What could not be followed may skip it, so it is not said to run.
    switches = switches._replace(off=any_of([switches.off, *(Unknown(each.name) for each in doubts)]))
    cells = [
        cell_of(None, switches.for_commands if lane.schedule == "command" else switches, lane, vocabulary)
        for lane in lanes_for(None, switches, vocabulary)
    ]
    lanes = [
        LaneAnswer(cell.lane, cell.after, cell.off_after, tuple(stops.on_lane(test, cell.lane)))
        for cell in telling(cells, vocabulary)
    ]
    flaws = tuple(flaw for flaw in table.flaws if flaw.bears_on(test))
    own = {lane.platform for lane in switches.lanes or ()}
    others = tuple(platform for platform in table.platforms if own and platform not in own)
    return Fate(switches.is_collected, tuple(lanes), others, tuple(table.sites_over(test)), flaws, doubts)
