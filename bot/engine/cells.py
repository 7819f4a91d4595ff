"""What switches one test off in one table, and how the base and the head differ on each lane."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple, TypeVar

from bot.conditions import ALWAYS, NEVER, Condition, all_of, any_of, negate
from bot.engine.thresholds import may_hold
from bot.logic import Knowledge, as_written, both, evaluate, in_ci, simplify
from bot.model import CoverageRow, Lane, Site, State, TestId, skip_condition
from bot.table import Table
from bot.versions.floors import supported
from bot.versions.model import Versions
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, listed_platforms, on_platform, usual_platforms


class Switches(NamedTuple):
    """All that decides where a test runs. Thousands of tests may have equal ones."""

    lanes: tuple[Lane, ...] | None = None
    """None where it is not registered."""
    off: Condition = NEVER
    """When it is skipped or expected to fail."""
    skipped: Condition = NEVER
    closed: tuple[tuple[Lane | None, Condition], ...] = ()
    """When its file is taken off each lane."""
    devices: tuple[str, ...] = ()
    is_collected: bool = True
    left_out: tuple[tuple[str, Condition], ...] = ()
    """When the command in each file leaves it out."""

    @property
    def only_xfails(self) -> bool:
        return self.skipped == NEVER and not self.closed

    @property
    def placing(self) -> object:
        return set(self.lanes or ()), set(self.closed), self.is_collected

    @property
    def for_commands(self) -> "Switches":
        """Only what leaves it out of a command."""
        return Switches(left_out=self.left_out)

    def is_on(self, lane: Lane) -> bool:
        return self.is_collected and self.belongs_to(lane)

    def belongs_to(self, lane: Lane) -> bool:
        return lane.schedule in (None, "command") or lane in (self.lanes or ())


class Cell(NamedTuple):
    lane: Lane
    before: State
    after: State
    trend: int = 0
    """As in a CoverageRow."""
    skip_trend: int = 0
    """The same, for skips alone: a test that is expected to fail still runs."""
    differs: bool = False
    off_before: Condition = NEVER
    off_after: Condition = NEVER


Told = TypeVar("Told", Cell, CoverageRow)


def switches_of(test: TestId, table: Table, versions: Versions) -> Switches:
    if test not in table:
        return Switches(is_collected=False)

    def settled(each: TestId, over: Sequence[Site]) -> Condition:
        known = both(supported(versions, test.path), as_written(table.flags_of(each)))
        return simplify(skip_condition(each, over), known)

    written = table.by_id.get(test)
    # A registered file is switched off where all its tests are.
    sites = {
        each: table.skips.get(each, ()) for each in ([test] if written else table.by_file.get(test, [test]))
    }
    skips = {each: [site for site in over if site.effect != "xfail"] for each, over in sites.items()}
    off, skipped = (all_of(starmap(settled, side.items())) for side in (sites, skips))
    by_file = defaultdict(list)
    for site in table.exclusions.get(test, ()):
        by_file[site.left_out_of or ""].append(site)
    return Switches(
        table.lanes_of(test),
        off,
        skipped,
        tuple((site.lane, site.guard) for site in table.lane_sites.get(test.file, ())),
        written.devices if written else (),
        written.is_collected if written else True,
        tuple((file, skip_condition(test, by_file[file])) for file in sorted(by_file)),
    )


def lanes_for(old: Switches | None, new: Switches | None, vocabulary: Vocabulary) -> list[Lane]:
    """A command gets a column only where it leaves the test out in one table and not in the other."""
    differing = set(old.left_out if old else ()) ^ set(new.left_out) if new else set()
    commands = [Lane(file, "command") for file in sorted({file for file, _ in differing})]
    if commands and old and new and old._replace(left_out=new.left_out) == new:
        return commands
    return [*_own_lanes([side for side in (old, new) if side], vocabulary), *commands]


def _own_lanes(sides: Sequence[Switches], vocabulary: Vocabulary) -> list[Lane]:
    """Return the lanes that a test is registered for, or else the platforms that its guards name."""
    if any(side.lanes is not None for side in sides):
        return list(dict.fromkeys(lane for side in sides for lane in side.lanes or ()))
    devices = next((side.devices for side in reversed(sides) if side.devices), ())
    axes = listed_platforms([side.off for side in sides], devices, vocabulary)
    named = [platform for platforms in axes.values() for platform in platforms]
    return [Lane(platform) for platform in named or devices or usual_platforms("os", vocabulary)]


def cell_of(
    old: Switches | None, new: Switches | None, lane: Lane, vocabulary: Vocabulary, is_ci: bool = True
) -> Cell:
    """A side is None where the test is absent."""
    if old and new and lane.schedule == "command":
        # What the test's own skips do is told on its own lanes.
        old = old._replace(off=new.off, skipped=new.skipped)
    here = both(on_platform(lane.platform, vocabulary), in_ci(is_ci))
    before, after = (_conditions(side, lane, here) if side else None for side in (old, new))
    off_before, off_after = (side[0] if side else NEVER for side in (before, after))
    cell = Cell(lane, _state(before), _state(after), off_before=off_before, off_after=off_after)
    if not before or not after:
        return cell
    (more, less), (skips_more, skips_less) = map(_may_shift, before, after)
    return cell._replace(trend=less - more, skip_trend=skips_less - skips_more, differs=more or less)


def telling(cells: Sequence[Told], vocabulary: Vocabulary) -> Sequence[Told]:
    """Keep one axis of a test whole, such as the devices. On another, "depends" would only repeat it."""
    own = [cell for cell in cells if cell.lane.schedule is None]
    axes = {cell.lane: axis_of(cell.lane.platform, vocabulary) for cell in own}
    if len(set(axes.values())) < 2:
        return cells
    vague = [cell for cell in own if {cell.before, cell.after} <= {"depends", "absent"}]
    # That of the plainest news: a state that changes, else any change, else any definite state.
    first = max(own, key=lambda c: (c not in vague and c.before != c.after, bool(c.trend), c not in vague))
    return [cell for cell in cells if cell not in vague or axes[cell.lane] == axes[first.lane]]


def _conditions(side: Switches, lane: Lane, here: Knowledge) -> tuple[Condition, Condition]:
    closed = [when for where, when in side.closed if where == lane] if side.is_on(lane) else [ALWAYS]
    closed += [when for file, when in side.left_out if lane == (file, "command")]
    return simplify(any_of([*closed, side.off]), here), simplify(any_of([*closed, side.skipped]), here)


def _may_shift(before: Condition, after: Condition) -> tuple[bool, bool]:
    """Tell whether `after` may hold where `before` did not, and the reverse."""
    if before == after:
        return False, False
    more, less = all_of([after, negate(before)]), all_of([before, negate(after)])
    return may_hold(more), may_hold(less)


def _state(conditions: tuple[Condition, Condition] | None) -> State:
    if conditions is None:
        return "absent"
    is_off, is_skipped = map(evaluate, conditions)
    if not is_off:
        return "depends" if is_off is None else "runs"
    return "skipped or xfail" if is_skipped is None else "skipped" if is_skipped else "xfail"
