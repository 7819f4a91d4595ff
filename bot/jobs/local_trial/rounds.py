"""Lift sites in waves, and run their tests until each site has its verdict."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from bot.conditions import Condition, Unknown, atoms
from bot.engine.audit import Survey
from bot.engine.ledger import LedgerRow
from bot.engine.trial.choose import runs_needed
from bot.engine.trial.conclusion import concluded
from bot.engine.trial.firing import Firing, is_conditional
from bot.engine.trial.lifting import Lifted
from bot.engine.trial.model import Tried
from bot.engine.trial.reach import Beyond, beyond
from bot.engine.trial.showings import DOES_NOT_FIRE, Showing, gravest, gravest_of, over_runs, since
from bot.engine.trial.strays import by_an_asker
from bot.jobs.local_trial.batches import Batches
from bot.jobs.local_trial.checkout import Workbench
from bot.model import Site, TestId
from bot.snapshot import Tree

_CANNOT_TELL = "no run shows whether it applies here; `--platform` may settle that"


@dataclass(eq=False)
class _OnTrial:
    row: LedgerRow
    tests: Sequence[TestId]
    before: dict[TestId, Showing] = field(default_factory=dict)
    beyond: Beyond = field(default_factory=Beyond)
    runs: list[Showing] = field(default_factory=list)

    def needs_a_run(self, repeat: int) -> bool:
        verdicts = {run.verdict for run in self.runs}
        if verdicts == {"fails"}:
            # One that passes the second time is flaky. A hang is too dear to wait for again.
            return len(self.runs) < repeat and not self.runs[-1].is_crash
        return verdicts <= {"passes"} and len(self.runs) < runs_needed(self.row, repeat)


@dataclass
class Rounds:
    surveyed: Survey
    tree: Tree
    bench: Workbench
    batches: Batches
    lift: Callable[[Iterable[Site]], Lifted]
    repeat: int
    platforms: frozenset[str]
    """What is known of this machine."""
    on_file: Callable[[str], None]
    _idle: set[Condition] = field(default_factory=set)
    """Guards on platforms and versions that were seen not to fire here."""

    def run(self, rows: Sequence[LedgerRow]) -> Generator[Tried, None, None]:
        """Yield each verdict as it is reached. Close the iterator to have the files put back."""
        firing = Firing(self.surveyed)
        plain: list[_OnTrial] = []
        guarded: list[_OnTrial] = []
        for row in rows:
            site = row.site
            # A runner does not report that an early return, a registration or an exclusion applied.
            if is_conditional(site) and not (site.left_out_of or site.lane or site.effect == "silent"):
                guarded.append(_OnTrial(row, site.tests))
                continue
            fires = {test: self._fires(site, test, firing) for test in site.tests}
            if tests := [test for test in site.tests if fires[test]]:
                plain.append(_OnTrial(row, tests))
            elif None in fires.values():
                yield Tried(site, "not-run", _CANNOT_TELL)
            else:
                yield Tried(site, "not-run", firing.there_for(row, self.platforms) or DOES_NOT_FIRE)
        # A skip under another one can only be judged once both are out.
        shares = Counter(test for each in (*plain, *guarded) for test in each.tests)
        stacked: dict[Site, Tried] = {}
        for tried in self._in_turn(plain, guarded):
            if tried.verdict == "skipped" and any(shares[test] > 1 for test in tried.site.tests):
                stacked[tried.site] = tried
            else:
                yield tried
        yield from self._together(plain, guarded, stacked)

    def _in_turn(self, plain: Sequence[_OnTrial], guarded: Sequence[_OnTrial]) -> Iterator[Tried]:
        yield from self._wave(plain)
        fired = []
        for each in self._baselines(guarded):
            if isinstance(each, Tried):
                yield each
            else:
                fired.append(each)
        for wave in _apart(fired):
            yield from self._wave(wave)

    def _together(
        self, plain: Sequence[_OnTrial], guarded: Sequence[_OnTrial], stacked: dict[Site, Tried]
    ) -> Iterator[Tried]:
        """Try the sites that held back each other's tests. A guard must fire with the others lifted."""
        shares = Counter(test for site in stacked for test in site.tests)

        def anew(group: Iterable[_OnTrial]) -> list[_OnTrial]:
            own = (each for each in group if each.row.site in stacked)
            return [_OnTrial(each.row, each.tests) for each in own if any(shares[t] > 1 for t in each.tests)]

        asked = anew(guarded)
        under_guards = {test for each in asked for test in each.tests}
        wave = [each for each in anew(plain) if not under_guards.isdisjoint(each.tests)]
        sites = [each.row.site for each in (*wave, *asked)]
        yield from (tried for site, tried in stacked.items() if site not in sites)
        for group in _apart(asked):
            kept = {each.row.site for each in group}
            with self.bench.lifted(self.lift(site for site in sites if site not in kept).files):
                found = list(self._baselines(group))
            yield from (each for each in found if isinstance(each, Tried))
            wave += (each for each in found if isinstance(each, _OnTrial))
        yield from self._wave(wave)

    def _fires(self, site: Site, test: TestId, firing: Firing) -> bool | None:
        fires = firing.fires(site, test, self.platforms)
        if fires is None and site.lane:
            # Whoever tries a file that is registered for one backend alone is taken to be on it.
            table = self.surveyed.found
            lanes = [*(table.lanes_of(test) or ()), *(other.lane for other in table.skips.get(test, ()))]
            return all(lane.platform == site.lane.platform for lane in lanes if lane) or None
        return fires

    def _baselines(self, guarded: Sequence[_OnTrial]) -> Iterator[Tried | _OnTrial]:
        """Run their tests with the sites in place. The guard can have fired only on those held back."""
        seen: dict[TestId, Showing] = {}
        for group in _by_first_file(guarded):
            # One test answers for a guard that asks only about the machine.
            for count in (1, None):
                asking = (each for each in group if not self._is_idle(each.row.site))
                wanted = (
                    t for each in asking for t in each.tests[: count if _is_closed(each.row.site) else None]
                )
                seen |= self._run((test for test in wanted if test not in seen), lambda _: True, ())
                for site in (each.row.site for each in group if _is_closed(each.row.site)):
                    first = seen.get(site.tests[0])
                    if first and first.verdict == "passes" and not first.is_held_back:
                        self._idle.add(site.guard)
            for each in group:
                yield self._after_baseline(each, seen)

    def _is_idle(self, site: Site) -> bool:
        return site.guard in self._idle

    def _after_baseline(self, each: _OnTrial, seen: dict[TestId, Showing]) -> Tried | _OnTrial:
        site, shown = each.row.site, [(test, seen[test]) for test in each.tests if test in seen]
        held = {test: showing for test, showing in shown if showing.is_held_back}
        if held and not self._is_idle(site):
            return _OnTrial(each.row, list(held), held)
        unclear = [(test, showing) for test, showing in shown if showing.verdict != "passes"]
        if not unclear or self._is_idle(site):
            return Tried(site, "not-run", DOES_NOT_FIRE)
        worst = gravest(unclear, site)
        lead = "it fails here with the skip in place: " if worst.verdict == "fails" else ""
        return Tried(site, "not-run", lead + worst.detail)

    def _wave(self, wave: Sequence[_OnTrial]) -> Iterator[Tried]:
        if not wave:
            return
        lifted = self.lift(each.row.site for each in wave)
        yield from lifted.untried
        wave = [each for each in wave if each.row.site not in lifted.refused]
        sites = {each.row.site for each in wave}
        tests = {test for site in sites for test in site.tests}
        for each in wave:
            each.beyond = beyond(each.row.site, each.tests, self.surveyed.found, self.tree)
            tests.update(each.beyond.wholes)
        with self.bench.lifted(lifted.files):
            for group in _by_first_file(wave):
                while undecided := [each for each in group if each.needs_a_run(self.repeat)]:
                    self._round(undecided, tests)
                    for each in (each for each in undecided if not each.needs_a_run(self.repeat)):
                        worst = over_runs(each.runs)
                        runs = sum(run.verdict != "not-run" for run in each.runs)
                        yield concluded(
                            each.row,
                            worst,
                            runs,
                            self.repeat,
                            sites,
                            self.surveyed,
                            self.tree,
                            self.platforms,
                        )

    def _round(self, group: Sequence[_OnTrial], lifted: Set[TestId]) -> None:
        seen: dict[TestId, Showing] = {}
        over = defaultdict(list)
        for each in group:
            for test in (*each.tests, *each.beyond.wholes, *each.beyond.askers):
                over[test].append(each)
        crashed: set[_OnTrial] = set()

        def is_needed(test: TestId) -> bool:
            return any(each not in crashed for each in over[test])

        for test, showing in self._run(over, is_needed, lifted):
            seen[test] = showing
            crashed.update(each for each in over[test] if showing.is_crash)
        for each in group:
            site, shown = each.row.site, ((test, seen[test]) for test in each.tests if test in seen)
            own = [(test, since(each.before.get(test), now, site)) for test, now in shown]
            wider = [seen[whole] for whole in each.beyond.wholes if whole in seen]
            asking = (seen[file] for file in each.beyond.askers if file in seen)
            wider += (by_an_asker(now.detail) for now in asking if now.verdict != "passes")
            each.runs.append(gravest_of([*([gravest(own, site)] if own else []), *wider]))

    def _run(
        self, tests: Iterable[TestId], is_needed: Callable[[TestId], bool], lifted: Collection[TestId]
    ) -> Iterator[tuple[TestId, Showing]]:
        by_file = defaultdict(list)
        for test in dict.fromkeys(tests):
            by_file[test.file].append(test)
        for file, own in by_file.items():
            self.on_file(file.path)
            yield from self.batches.run(own, is_needed, lifted)


def _is_closed(site: Site) -> bool:
    return not site.reached_when and not any(isinstance(atom, Unknown) for atom in atoms(site.guard))


def _by_first_file(wave: Iterable[_OnTrial]) -> Iterable[list[_OnTrial]]:
    groups = defaultdict(list)
    for each in wave:
        groups[each.tests[0].path].append(each)
    return groups.values()


def _apart(fired: Sequence[_OnTrial]) -> list[list[_OnTrial]]:
    """Two guards over one test are lifted in turn, or the one that never fired would share the credit."""
    waves: list[tuple[set[TestId], list[_OnTrial]]] = [(set(), []) for _ in fired]
    for each in fired:
        taken, wave = next(pair for pair in waves if pair[0].isdisjoint(each.row.site.tests))
        taken.update(each.row.site.tests)
        wave.append(each)
    return [wave for _, wave in waves if wave]
