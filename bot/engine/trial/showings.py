"""What one log shows of the tests of a trial, and the verdict that several showings add up to."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from bot.conditions import Unknown, atoms
from bot.engine.trial.model import Verdict
from bot.evidence.model import UNFINISHED, Evidence, Outcome, Proof, Reading, Result, Run, Status
from bot.evidence.names import Index, Siblings
from bot.evidence.proof import prove
from bot.evidence.runners import SCRIPTS
from bot.evidence.tally import FAILURES
from bot.model import Site, TestId
from bot.table import Table

UNREPORTED = "the results do not name it"
DOES_NOT_FIRE = "its guard does not fire here"
_ON_ONE = "for some parameters"
_GRAVEST_FIRST: tuple[Verdict, ...] = ("fails", "flaky", "skipped", "not-run", "empty", "passes")
_RAN = (Status.PASSED, Status.XPASSED)
_HELD_BACK = (Status.SKIPPED, Status.XFAILED, Status.NOT_RUN)


@dataclass(frozen=True)
class Showing:
    """One test in one log."""

    verdict: Verdict
    detail: str = ""
    cases: tuple[Result, ...] = ()
    """Its parameters, each once for every run in the log. A quiet runner names none."""
    is_crash: bool = False

    @property
    def passes(self) -> int:
        """In how many runs of the log."""
        counts = Counter(case.name for case in self.cases if case.status in _RAN)
        return min(counts.values(), default=1) if self.verdict == "passes" else 0

    @property
    def unexpected_passes(self) -> set[str]:
        return {case.name for case in self.cases if case.status is Status.XPASSED}

    @property
    def is_unfinished(self) -> bool:
        return any(case.reason == UNFINISHED for case in self.cases)

    @property
    def is_held_back(self) -> bool:
        """With its site in place: whether anything skips it, or expects it to fail."""
        is_marked = any(case.status in (*_HELD_BACK, Status.XPASSED) for case in self.cases)
        return self.verdict == "skipped" or (is_marked and not self.is_unfinished)


def showings(tests: Sequence[TestId], reading: Reading, table: Table) -> dict[TestId, Showing]:
    known = [other for file in {test.file for test in tests} for other in table.by_file.get(file, ())]
    siblings = Siblings(tests, known)
    runs = [(run, Index(run.tests)) for run in reading.runs if not run.before]
    runs.append((Run("", stopped_early=True), Index(reading.tests)))
    found = {}
    for proof in prove(tests, Evidence((reading,)), known):
        test, cases, is_cut = proof.test, [], False
        for run, index in runs:
            # A script can end well without having run this test.
            vouches = run.runner != SCRIPTS or not test.names
            own = [case for case in index.find(test, siblings) if vouches or case.status is not Status.PASSED]
            is_cut |= run.stopped_early and not all(case.name.endswith(test.last_name) for case in own)
            cases += own
        found[test] = _showing(proof, tuple(cases), is_cut)
    return found


def _showing(proof: Proof, cases: tuple[Result, ...], is_cut: bool) -> Showing:
    failure = min((c for c in cases if c.status in FAILURES), key=lambda c: not c.reason, default=None)
    if failure or proof.outcome is Outcome.FAILED:
        return Showing("fails", failure.reason if failure else "", cases)
    held = [case for case in cases if case.status in _HELD_BACK and case.reason != UNFINISHED]
    if proof.outcome is Outcome.SKIPPED or proof.has_skips or held:
        case = held[0] if held else None
        expected = "it is expected to fail" if case and case.status is Status.XFAILED else ""
        return Showing("skipped", (case.reason if case else "") or expected or proof.detail, cases)
    if proof.outcome is Outcome.PASSED:
        is_cut |= any(case.reason == UNFINISHED for case in cases)
        return (
            Showing("not-run", "the run stopped among its cases", cases)
            if is_cut
            else Showing("passes", "", cases)
        )
    return Showing("not-run", proof.detail or UNREPORTED, cases)


def since(baseline: Showing | None, now: Showing, site: Site) -> Showing:
    """Do not hold against a site the cases that something else skips, with it or without it."""
    if baseline is None:
        return now
    # Another mark expects it to fail, so the baseline was no sign that this site fired.
    if baseline.verdict == now.verdict == "passes" and baseline.unexpected_passes <= now.unexpected_passes:
        return Showing("not-run", DOES_NOT_FIRE)
    # A mark on one parameter holds back no other, whatever their reasons.
    is_on_one = site.form.is_mark and any(
        isinstance(atom, Unknown) and atom.in_words == _ON_ONE for atom in atoms(site.guard)
    )
    same = {
        case
        for case in baseline.cases
        if is_on_one or (case.reason and case.reason not in (site.reason or ""))
    }
    held = [case for case in now.cases if case.status in _HELD_BACK]
    was_held = {case.name for case in baseline.cases if case.status is not Status.PASSED}
    is_freed = any(case.status in _RAN and case.name in was_held for case in now.cases)
    if now.verdict == "skipped" and held and is_freed and same.issuperset(held):
        return replace(now, verdict="passes", detail="")
    return now


def gravest(showings: Iterable[tuple[TestId, Showing]], site: Site) -> Showing:
    """One run's word on a site. Among several tests, it names the one that decides."""
    test, worst = min(showings, key=lambda pair: _GRAVEST_FIRST.index(pair[1].verdict))
    if len(site.tests) == 1 or worst.verdict == "passes":
        return worst
    return replace(worst, detail=": ".join(filter(None, (test.short_name, worst.detail))))


def gravest_of(found: Iterable[Showing]) -> Showing:
    return min(found, key=lambda each: _GRAVEST_FIRST.index(each.verdict))


def over_runs(runs: Collection[Showing]) -> Showing:
    worst = gravest_of(runs)
    is_mixed = worst.verdict == "fails" and any(each.verdict == "passes" for each in runs)
    return replace(worst, verdict="flaky") if is_mixed else worst
