"""Judge a trial that ran elsewhere, from the logs that came back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from bot.engine.audit import Survey
from bot.engine.ledger import LedgerRow
from bot.engine.trial.conclusion import concluded
from bot.engine.trial.firing import Firing, is_conditional
from bot.engine.trial.model import Tried
from bot.engine.trial.showings import UNREPORTED, Showing, gravest, over_runs, showings, since
from bot.evidence.job_platforms import platforms_in
from bot.evidence.model import Origin, Reading, Source
from bot.model import Site, TestId

_ELSEWHERE = "it ran, but nothing shows that this was where the skip fires"


class _Log(NamedTuple):
    source: Source
    platforms: frozenset[str]
    shown: dict[TestId, Showing]


def judge_results(
    rows: Sequence[LedgerRow],
    readings: Sequence[Reading],
    surveyed: Survey,
    *,
    repeat: int = 1,
    platform: str | None = None,
    baseline: Reading | None = None,
) -> list[Tried]:
    """`platform` is where all the logs come from, and `baseline` a run there with nothing lifted."""
    table, vocabulary = surveyed.found, surveyed.config.full_vocabulary
    tests = list(dict.fromkeys(test for row in rows for test in row.site.tests))

    def log_of(reading: Reading) -> _Log:
        source = reading.source
        # The folders of a file say nothing of where it was written.
        name = source.label if source.origin is Origin.CI else source.label.rpartition("/")[2]
        named = platforms_in(" ".join([platform or name, *reading.places]), vocabulary)
        return _Log(source, frozenset({*named, *filter(None, [platform])}), showings(tests, reading, table))

    before = showings(tests, baseline, table) if baseline else {}
    # Where two lifted sites stand over a test, the baseline cannot tell which of them fired.
    shares = Counter(test for row in rows for test in row.site.tests)
    judge = _Judge(list(map(log_of, readings)), {t: s for t, s in before.items() if shares[t] == 1}, surveyed)
    lifted = {row.site for row in rows}
    return [judge.tried(row, repeat, lifted) for row in rows]


class _Judge:
    def __init__(self, logs: Sequence[_Log], before: dict[TestId, Showing], surveyed: Survey) -> None:
        self._logs, self._before, self._surveyed, self._firing = logs, before, surveyed, Firing(surveyed)

    def tried(self, row: LedgerRow, repeat: int, lifted: Set[Site]) -> Tried:
        site = row.site
        tests = [test for test in site.tests if self._may_fire(site, test)] or site.tests
        seen = {test: list(self._seen(site, test)) for test in tests}
        worst = gravest(((test, _across(found)) for test, found in seen.items()), site)
        runs = min(sum(showing.passes for _, showing in found) for found in seen.values())
        deciding = [log for found in seen.values() for log, each in found if _decides(each, worst)]
        tried = concluded(
            row,
            worst,
            runs + (worst.verdict != "passes" and worst.verdict != "not-run"),
            repeat,
            lifted,
            self._surveyed,
            {platform for log in deciding for platform in log.platforms},
        )
        return replace(tried, sources=tuple(dict.fromkeys(log.source for log in deciding)))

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
