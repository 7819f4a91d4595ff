"""What a pull request does to one test, as the few things that a maintainer needs to hear."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Literal, NamedTuple

from bot.conditions import NEVER, InCI, atoms, is_always
from bot.engine.cells import Cell, Switches, cell_of
from bot.model import Lane, State
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of


class EffectKind(Enum):
    """The worst news first."""

    LEAVES_CI = auto()
    UNREGISTERED = auto()
    """It leaves the registered suites for a folder that some other job may run."""
    UNCOLLECTED = auto()
    STOPS = auto()
    LEAVES_SKIPPED = auto()
    """Its registration goes from a lane on which it was skipped anyway."""
    LEFT_OUT = auto()
    MOVES = auto()
    STARTS = auto()
    LET_IN = auto()
    REGISTERED = auto()
    SKIPPED_MORE = auto()
    SKIPPED_LESS = auto()
    XFAILS = auto()
    XFAILS_LESS = auto()
    NEW_SKIPPED = auto()
    NEW_XFAILS = auto()
    SHIFTS = auto()


class Effect(NamedTuple):
    kind: EffectKind
    lanes: tuple[Lane, ...] = ()
    """Where it happens; for a move, where the test goes."""
    is_everywhere: bool = False
    is_conditional: bool = False
    only: Literal["in CI", "outside CI", ""] = ""


def effects_of(
    old: Switches | None, new: Switches, cells: Sequence[Cell], vocabulary: Vocabulary
) -> list[Effect]:
    commands = [cell for cell in cells if cell.lane.schedule == "command"]
    own = _on_own_lanes(old, new, [cell for cell in cells if cell not in commands], vocabulary)
    return [*own, *_on_commands(old, new, commands)]


def _on_commands(old: Switches | None, new: Switches, cells: Sequence[Cell]) -> Iterator[Effect]:
    before, after = dict(old.left_out if old else ()), dict(new.left_out)
    for cell in cells:
        file = cell.lane.platform
        if file in after and (cell.trend < 0 or old is None):
            yield Effect(EffectKind.LEFT_OUT, (cell.lane,), is_conditional=not is_always(after[file]))
        elif file in before and cell.trend > 0:
            yield Effect(EffectKind.LET_IN, (cell.lane,), is_conditional=file in after)


def _on_own_lanes(
    old: Switches | None, new: Switches, cells: Sequence[Cell], vocabulary: Vocabulary
) -> list[Effect]:
    """The cells are those of CI. Where a guard tests for it, say so."""
    found = list(_EffectFinder(old, new, cells, vocabulary).effects())
    if not any(InCI() in atoms(side.off) for side in (old, new) if side):
        return found
    at_home = [cell_of(old, new, cell.lane, vocabulary, is_ci=False) for cell in cells]
    outside = list(_EffectFinder(old, new, at_home, vocabulary).effects())
    in_ci = [effect if effect in outside else effect._replace(only="in CI") for effect in found]
    return in_ci or [effect._replace(only="outside CI") for effect in outside]


def is_off(state: State) -> bool:
    return state not in ("runs", "depends")


class _EffectFinder:
    def __init__(
        self, old: Switches | None, new: Switches, cells: Sequence[Cell], vocabulary: Vocabulary
    ) -> None:
        self._old, self._new, self._cells, self._vocabulary = old, new, cells, vocabulary

    def effects(self) -> Iterator[Effect]:
        old, new = self._old, self._new
        if old is None:
            yield from self._of_new_test()
            return
        gained = [cell for cell in self._cells if cell.trend > 0]
        lost = [cell for cell in self._cells if cell.trend < 0]
        closed = dict(old.closed)
        unlisted = [
            c
            for c in self._cells
            if old.is_on(c.lane) and not new.belongs_to(c.lane) and c.lane not in closed
        ]
        if not gained and not lost and unlisted:
            yield Effect(EffectKind.LEAVES_SKIPPED, tuple(cell.lane for cell in unlisted))
        elif not gained and not lost:
            yield from self._of_exchange()
        elif old.lanes and not new.lanes:
            yield Effect(EffectKind.UNREGISTERED if new.lanes is None else EffectKind.LEAVES_CI)
        elif not new.is_collected and new.off == NEVER:
            yield Effect(EffectKind.UNCOLLECTED)
        elif new.lanes and old.lanes is None:
            yield self._effect(EffectKind.REGISTERED, gained)
        else:
            left = {cell.lane.platform for cell in lost if not new.is_on(cell.lane)}
            moved = [cell for cell in gained if cell.lane.platform in left and not old.is_on(cell.lane)]
            movers = {cell.lane.platform for cell in moved}
            if moved:
                yield Effect(EffectKind.MOVES, tuple(cell.lane for cell in moved))
            if gained := [cell for cell in gained if cell not in moved]:
                yield self._gain(gained)
            if lost := [c for c in lost if c.lane.platform not in movers or new.is_on(c.lane)]:
                yield self._loss(lost)

    def _gain(self, gained: Sequence[Cell]) -> Effect:
        # Enabling a test on a device also shifts its cell for each system, which is no news.
        axes = {self._axis(cell) for cell in gained if is_off(cell.before)}
        started = [c for c in gained if is_off(c.before) or (c.after == "runs" and self._axis(c) in axes)]
        is_conditional = any(cell.after == "depends" for cell in started or gained)
        if not any(cell.skip_trend for cell in gained):
            return self._effect(EffectKind.XFAILS_LESS, started or gained, is_conditional)
        if started or not is_conditional:
            return self._effect(EffectKind.STARTS, started or gained, is_conditional)
        return self._effect(EffectKind.SKIPPED_LESS, gained)

    def _loss(self, lost: Sequence[Cell]) -> Effect:
        stopped = [cell for cell in lost if is_off(cell.after)]
        if not any(cell.skip_trend for cell in lost):
            return self._effect(EffectKind.XFAILS, stopped or lost, not stopped)
        return self._effect(EffectKind.STOPS if stopped else EffectKind.SKIPPED_MORE, stopped or lost)

    def _of_new_test(self) -> Iterator[Effect]:
        always = [cell for cell in self._cells if is_off(cell.after)]
        if ever := always or [cell for cell in self._cells if cell.after == "depends"]:
            only_xfails = all("xfail" in cell.after for cell in always) if always else self._new.only_xfails
            yield self._effect(
                EffectKind.NEW_XFAILS if only_xfails else EffectKind.NEW_SKIPPED, ever, not always
            )

    def _of_exchange(self) -> Iterator[Effect]:
        """It is switched off no more and no less, yet one site may have taken the place of another."""
        off = [cell for cell in self._cells if is_off(cell.after)]
        if stopped := [cell for cell in off if cell.after == "skipped" and cell.skip_trend < 0]:
            yield self._effect(EffectKind.STOPS, stopped)
        elif started := [cell for cell in off if cell.before == "skipped" and cell.skip_trend > 0]:
            yield self._effect(EffectKind.XFAILS, started)
        elif any(cell.differs or cell.skip_trend for cell in self._cells):
            yield Effect(EffectKind.SHIFTS)

    def _effect(self, kind: EffectKind, cells: Sequence[Cell], is_conditional: bool = False) -> Effect:
        lanes = tuple(cell.lane for cell in cells)
        return Effect(kind, lanes, len(cells) == len(self._cells), is_conditional)

    def _axis(self, cell: Cell) -> str:
        return axis_of(cell.lane.platform, self._vocabulary)
