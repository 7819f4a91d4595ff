"""Run the tests of one file together, and apart where one of them takes the run down."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from bot.engine.trial.last_lines import failure_line, last_line, was_never_awaited
from bot.engine.trial.showings import UNREPORTED, Showing, showings
from bot.evidence.model import Status
from bot.evidence.runners import RUNNERS
from bot.evidence.selections import UserCommand
from bot.jobs.local_trial.process import Ended, run_once
from bot.model import TestId
from bot.table import Table

# A longer list of names could pass the limit on a command's length.
MAX_TESTS = 200
# All that pytest's report, Jest and Go say of a file that does not import or compile.
_DOES_NOT_LOAD = ("collection failure", "Test suite failed to run", "build failed")
_OF_MAKE = re.compile(r"^g?make(?:\[\d+\])?: .*", re.MULTILINE)


class Batches:
    def __init__(self, command: UserCommand, table: Table, timeout: float) -> None:
        self._command, self._table, self._timeout = command, table, timeout
        self.has_results = False
        """Whether any run has shown that the command runs tests at all."""
        self.last_line: str | None = None
        """Of the last run's output; None before the first."""

    def run(
        self, tests: Sequence[TestId], is_needed: Callable[[TestId], bool]
    ) -> Iterator[tuple[TestId, Showing]]:
        waiting = [tests[start : start + MAX_TESTS] for start in range(0, len(tests), MAX_TESTS)]
        while waiting:
            if not (batch := list(filter(is_needed, waiting.pop(0)))):
                continue
            selection = RUNNERS[batch[0].runner].select(batch, self._table, self._command)
            ended = run_once(self._command, selection, self._timeout)
            self.has_results |= bool(ended.reading.runners or ended.cut_short)
            self.last_line = last_line(ended.output)
            shown = self._shown(batch, ended)
            settled = self._settled(shown, ended)
            yield from settled.items()
            waiting[:0] = _regrouped([test for test in batch if test not in settled], shown, bool(settled))

    def _shown(self, batch: Sequence[TestId], ended: Ended) -> dict[TestId, Showing]:
        """pytest's report has no word for an unexpected pass, which alone shows that an xfail applied."""
        shown = showings(batch, ended.reading, self._table)
        if Status.XPASSED in ended.printed.statuses:
            for test, printed in showings(batch, ended.printed, self._table).items():
                if printed.verdict == shown[test].verdict and printed.unexpected_passes:
                    shown[test] = printed
        return shown

    def _settled(self, shown: dict[TestId, Showing], ended: Ended) -> dict[TestId, Showing]:
        reading, is_alone = ended.reading, len(shown) == 1
        is_whole = bool(reading.runs) and not (ended.cut_short or reading.tests)
        is_whole &= not any(run.stopped_early for run in reading.runs)
        settled = {}
        for test, showing in shown.items():
            if showing.verdict == "fails":
                detail = showing.detail or failure_line(test, ended.output)
                if ended.cut_short and not (detail or is_alone):
                    continue  # Another test ended the run before the runner said why this one failed.
                detail = last_line(ended.output) if detail in _DOES_NOT_LOAD else detail
                settled[test] = replace(
                    showing, detail=detail, is_crash=bool(ended.cut_short and not ended.is_hung)
                )
            elif was_never_awaited(test, ended.output):
                settled[test] = Showing("empty", "nothing awaits this coroutine, so none of it runs")
            elif is_whole and showing.verdict != "not-run":
                settled[test] = showing
            elif is_whole and self._is_counted(test, ended):
                settled[test] = Showing("passes")
            elif is_whole and all(0 < run.skipped == sum(run.counts.values()) for run in reading.runs):
                settled[test] = Showing("skipped", "every test that ran was skipped")
            elif ended.is_hung and showing.is_unfinished:
                settled[test] = Showing("fails", ended.cut_short, is_crash=True)
            elif is_alone or not (reading.runners or ended.cut_short or _names(ended, shown)):
                settled[test] = self._without_a_result(test, showing, ended)
        return settled

    def _is_counted(self, test: TestId, ended: Ended) -> bool:
        """unittest names only its failures. With no skip in a run of the whole file, the rest passed."""
        if RUNNERS[test.runner].naming:
            return False
        run, *others = ended.reading.runs
        ran, written = run.passed + run.failed + run.errors, len(self._table.by_file.get(test.file, ()))
        is_plain = ran == sum(run.counts.values()) and len(run.tests) == run.failed + run.errors
        return not others and run.unnamed_passes and is_plain and ran >= written

    def _without_a_result(self, test: TestId, showing: Showing, ended: Ended) -> Showing:
        if ended.cut_short:
            return Showing("fails", ended.cut_short, is_crash=True)
        if showing.is_unfinished or (
            not ended.reading.runs and (ended.reading.tests or _names(ended, [test]))
        ):
            self.has_results = True
            return Showing(
                "fails", f"the process ended in the test, with status {ended.status}", is_crash=True
            )
        # CI knows a registered script only by how it ends.
        is_script = bool(self._table.lanes_of(test)) and not ended.reading.runners
        if is_script and (ended.status or not test.names):
            self.has_results = True
            return Showing("fails", last_line(ended.output)) if ended.status else Showing("passes")
        said = last_line(ended.output) if showing.detail == UNREPORTED or showing.verdict != "not-run" else ""
        return Showing("not-run", f"no result; the output ends: {said}" if said else showing.detail)


def _names(ended: Ended, tests: Iterable[TestId]) -> bool:
    """Whether the output breaks off at the name of one of these tests."""
    last = _OF_MAKE.sub("", ended.output).rstrip().rpartition("\n")[2]
    return any(test.names and test.last_name in last for test in tests)


def _regrouped(
    left: list[TestId], shown: dict[TestId, Showing], has_advanced: bool
) -> list[Sequence[TestId]]:
    if has_advanced or not left:
        return [left]
    if suspect := next((test for test in left if shown[test].is_unfinished), None):
        return [[suspect], [test for test in left if test != suspect]]
    # With no name to go by, the first is the likeliest, as a runner that dies there has reported nothing.
    half = (len(left) + 1) // 2
    return [left[:1], left[1:half], left[half:]]
