"""Judge a trial that ran elsewhere, from the logs that came back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from bot.engine.audit import Survey
from bot.engine.ledger import LedgerRow
from bot.engine.trial.conclusion import concluded
from bot.engine.trial.firing import Firing, is_conditional
from bot.engine.trial.model import Tried
from bot.engine.trial.python_source import marks_single_cases
from bot.engine.trial.reach import beyond
from bot.engine.trial.showings import UNREPORTED, Showing, gravest, over_runs, showings, since
from bot.engine.trial.strays import DESELECTED, Failures, beside, by_an_asker, may_lack_cases, told
from bot.evidence.job_platforms import platforms_in
from bot.evidence.model import Origin, Reading, Result, Source
from bot.model import Site, TestId
from bot.snapshot import Tree

_ELSEWHERE = "it ran, but nothing shows that this was where the skip fires"


class _Log(NamedTuple):
    source: Source
    platforms: frozenset[str]
    shown: dict[TestId, Showing]
    reading: Reading
    failures: Failures


def judge_results(
    rows: Sequence[LedgerRow],
    readings: Sequence[Reading],
    surveyed: Survey,
    tree: Tree,
    *,
    repeat: int = 1,
    platform: str | None = None,
    baseline: Reading | None = None,
) -> list[Tried]:
    """`platform` is where all the logs come from, and `baseline` a run there with nothing lifted."""
    table, vocabulary = surveyed.found, surveyed.config.full_vocabulary
    tests = list(dict.fromkeys(test for row in rows for test in row.site.tests))
    wholes = [whole for row in rows for whole in beyond(row.site, row.site.tests, table, tree).wholes]

    def log_of(reading: Reading) -> _Log:
        source = reading.source
        # The folders of a file say nothing of where it was written.
        name = source.label if source.origin is Origin.CI else source.label.rpartition("/")[2]
        named = platforms_in(" ".join([platform or name, *reading.places]), vocabulary)
        platforms = frozenset({*named, *filter(None, [platform])})
        return _Log(
            source,
            platforms,
            showings(tests, reading, table),
            reading,
            Failures(reading, [*tests, *wholes], table),
        )

    before = showings(tests, baseline, table) if baseline else {}
    # Where two lifted sites stand over a test, the baseline cannot tell which of them fired.
    shares = Counter(test for row in rows for test in row.site.tests)
    before = {test: showing for test, showing in before.items() if shares[test] == 1}
    failed_before = {each.name for each in Failures(baseline, (), table).all} if baseline else set()
    judge = _Judge(list(map(log_of, readings)), before, failed_before, surveyed, tree)
    lifted = {row.site for row in rows}
    return [judge.tried(row, repeat, lifted) for row in rows]


class _Judge:
    def __init__(
        self,
        logs: Sequence[_Log],
        before: dict[TestId, Showing],
        failed_before: Set[str],
        surveyed: Survey,
        tree: Tree,
    ) -> None:
        self._failed_before, self._tree = failed_before, tree
        self._logs, self._before, self._surveyed, self._firing = logs, before, surveyed, Firing(surveyed)

    def tried(self, row: LedgerRow, repeat: int, lifted: Set[Site]) -> Tried:
        site = row.site
        tests = [test for test in site.tests if self._may_fire(site, test)] or site.tests
        seen = {test: list(self._seen(site, test)) for test in tests}
        worst = gravest(((test, _across(found)) for test, found in seen.items()), site)
        runs = min(sum(showing.passes for _, showing in found) for found in seen.values())
        deciding = [log for found in seen.values() for log, each in found if _decides(each, worst)]
        runs += worst.verdict != "passes" and worst.verdict != "not-run"
        if worst.verdict == "passes" and (against := next(self._against(site, seen), None)):
            deciding, worst = [against[0]], against[1]
        tried = concluded(
            row,
            worst,
            runs,
            repeat,
            lifted,
            self._surveyed,
            self._tree,
            {platform for log in deciding for platform in log.platforms},
        )
        return replace(tried, sources=tuple(dict.fromkeys(log.source for log in deciding)))

    def _against(
        self, site: Site, seen: dict[TestId, list[tuple[_Log, Showing]]]
    ) -> Iterator[tuple[_Log, Showing]]:
        """What else speaks against a pass, in the logs that show one."""
        wider = beyond(site, seen, self._surveyed.found, self._tree)
        passed = {
            test: [(log, s) for log, s in found if s.verdict == "passes"] for test, found in seen.items()
        }
        for log in {id(log): log for found in passed.values() for log, _ in found}.values():
            failures = log.failures
            for failure in self._new(f for place in wider.wholes for f in failures.of(place)):
                yield log, Showing("fails", told(failure))
            for failure in self._new(f for place in wider.askers for f in failures.of(place)):
                yield log, by_an_asker(told(failure))
            for failure in self._new(failures.strays_near(seen, wider.wholes)):
                yield log, beside(failure)
        for test, found in passed.items():
            is_in_doubt = found and all(may_lack_cases(showing, log.reading) for log, showing in found)
            if is_in_doubt and marks_single_cases(self._tree.text(test.path) or ""):
                yield found[0][0], Showing("not-run", DESELECTED)

    def _new(self, failures: Iterable[Result]) -> Iterator[Result]:
        return (failure for failure in failures if failure.name not in self._failed_before)

    def _may_fire(self, site: Site, test: TestId) -> bool:
        before = self._before.get(test) if is_conditional(site) and not site.left_out_of else None
        is_free = before and before.verdict == "passes" and not before.is_held_back
        return not is_free and self._firing.fires(site, test, frozenset()) is not False

    def _seen(self, site: Site, test: TestId) -> Iterator[tuple[_Log, Showing]]:
        before = self._before.get(test)
        for log in self._logs:
            showing, fires = log.shown[test], self._firing.fires(site, test, log.platforms)
            if fires is None and before and before.is_held_back:
                showing, fires = since(before, showing, site), True
            # Without a guard, the skip is gone on every platform, so a failure on any counts.
            counts_anyway = showing.verdict == "fails" and (
                fires is None or not (is_conditional(site) or site.lane or site.left_out_of)
            )
            if showing.detail != UNREPORTED:
                yield log, showing if fires or counts_anyway else Showing("not-run", _ELSEWHERE)


def _across(found: Sequence[tuple[_Log, Showing]]) -> Showing:
    """A job that lacks what a test needs skips it, which says nothing against one that ran it."""
    by_place = defaultdict(list)
    for log, showing in found:
        by_place[log.source.identity if log.source.origin is Origin.CI else log.platforms].append(showing)
    places = [_in_one_place(each) for each in by_place.values()]
    for verdict in ("fails", "flaky", "passes", "skipped", "not-run"):
        if deciding := next((each for each in places if each.verdict == verdict), None):
            return deciding
    return Showing("not-run", UNREPORTED)


def _in_one_place(found: Sequence[Showing]) -> Showing:
    ran = [each for each in found if each.verdict in ("passes", "fails")]
    return over_runs(ran or found)


def _decides(showing: Showing, worst: Showing) -> bool:
    return showing.verdict == ("fails" if worst.verdict == "flaky" else worst.verdict)
