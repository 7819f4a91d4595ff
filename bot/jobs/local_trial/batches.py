"""Run the tests of one file together, and apart where one of them takes the run down."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from bot.engine.trial.last_lines import failure_line, last_line, was_never_awaited
from bot.engine.trial.python_source import marks_single_cases
from bot.engine.trial.showings import UNREPORTED, Showing, showings
from bot.engine.trial.strays import DESELECTED, Failures, beside, may_lack_cases, told
from bot.evidence.model import Status
from bot.evidence.names import printed_name
from bot.evidence.runners import RUNNERS
from bot.evidence.selections import Selection, UserCommand
from bot.evidence.tally import FAILURES
from bot.jobs.local_trial.process import Ended, run_once
from bot.model import TestId
from bot.snapshot import Tree
from bot.table import Table

# A longer list of names could pass the limit on a command's length.
MAX_TESTS = 200
# All that pytest's report, Jest and Go say of a file that does not import or compile.
_DOES_NOT_LOAD = ("collection failure", "Test suite failed to run", "build failed")
_NONE_RAN = "the command ran no test's body"
_OF_MAKE = re.compile(r"^g?make(?:\[\d+\])?: .*", re.MULTILINE)


class Batches:
    def __init__(self, command: UserCommand, table: Table, tree: Tree, timeout: float) -> None:
        self._command, self._table, self._tree, self._timeout = command, table, tree, timeout
        self.has_results = False
        """Whether any run has shown that the command runs tests at all."""
        self.last_line: str | None = None
        """Of the last run's output; None before the first."""

    def run(
        self, tests: Sequence[TestId], is_needed: Callable[[TestId], bool], lifted: Collection[TestId]
    ) -> Iterator[tuple[TestId, Showing]]:
        """`lifted` are the tests whose skips are out. With none, the run is a baseline and proves no pass."""
        waiting = [tests[start : start + MAX_TESTS] for start in range(0, len(tests), MAX_TESTS)]
        while waiting:
            if not (batch := list(filter(is_needed, waiting.pop(0)))):
                continue
            selection = self._select(batch)
            ended = run_once(self._command, selection, self._timeout)
            self.has_results |= bool(ended.reading.runners or ended.cut_short)
            self.last_line = last_line(ended.output)
            shown = self._shown(batch, ended)
            settled = self._settled(shown, ended)
            if lifted:
                settled = self._sound(settled, batch, ended, selection, lifted)
            yield from settled.items()
            waiting[:0] = _regrouped([test for test in batch if test not in settled], shown, bool(settled))

    def _select(self, tests: Sequence[TestId]) -> Selection:
        return RUNNERS[tests[0].runner].select(tests, self._table, self._command)

    def _shown(self, batch: Sequence[TestId], ended: Ended) -> dict[TestId, Showing]:
        """pytest's report has no word for an unexpected pass, which alone shows that an xfail applied."""
        shown = showings(batch, ended.reading, self._table)
        if Status.XPASSED in ended.printed.statuses:
            for test, printed in showings(batch, ended.printed, self._table).items():
                shown[test] = _with_unexpected_passes(shown[test], printed)
        # A class or a file is there for the failures of the tests that have no name in the source.
        for whole in (test for test in batch if test not in self._table.by_id):
            failed = [case for case in shown[whole].cases if case.status in FAILURES]
            own = Showing("fails", failed[0].reason) if failed else Showing("passes")
            shown[whole] = (
                replace(own, detail=told(failed[0])) if failed and own.detail not in _DOES_NOT_LOAD else own
            )
        return shown

    def _sound(
        self,
        settled: dict[TestId, Showing],
        batch: Sequence[TestId],
        ended: Ended,
        selection: Selection,
        lifted: Collection[TestId],
    ) -> dict[TestId, Showing]:
        """Leave out each pass that the rest of its run puts in doubt, to be run again in less company."""
        doubt = self._doubt(batch, ended, lifted)
        # Another test's failure accounts for the exit status, and would hide a second cause.
        is_hidden = bool(ended.status) and any(each.verdict == "fails" for each in settled.values())
        sound = {}
        for test, showing in settled.items():
            own = doubt
            if may_lack_cases(showing, ended.printed) and (
                selection.by_node_id or marks_single_cases(self._tree.text(test.path) or "")
            ):
                own = own or Showing("not-run", DESELECTED)
            if showing.verdict != "passes" or not (own or is_hidden):
                sound[test] = showing
            elif len(batch) == 1 or self._select([test]) == selection or (own and own.detail == _NONE_RAN):
                sound[test] = own or showing  # Another run would show the same.
        return sound

    def _doubt(self, batch: Sequence[TestId], ended: Ended, lifted: Collection[TestId]) -> Showing | None:
        # Under `--setup-only`, pytest's report has each test as passed.
        summaries = [run for run in ended.printed.runs if run.runner == "pytest"]
        if summaries and not any(run.passed + run.xpassed + run.failed + run.errors for run in summaries):
            return Showing("not-run", _NONE_RAN)
        tried = [test for test in lifted if test.file == batch[0].file]
        failures = Failures(ended.reading, tried, self._table)
        if failures.strays:
            return beside(failures.strays[0])
        if ended.status and not failures.all:
            said = last_line(ended.output)
            return Showing("not-run", f"it passed, but the command ended with status {ended.status}: {said}")
        return None

    def _settled(self, shown: dict[TestId, Showing], ended: Ended) -> dict[TestId, Showing]:
        reading, is_alone = ended.reading, len(shown) == 1
        is_whole = bool(reading.runs) and not (ended.cut_short or reading.tests)
        is_whole &= not any(run.stopped_early for run in reading.runs)
        settled = {}
        for test, showing in shown.items():
            if showing.verdict == "fails":
                detail = showing.detail or failure_line(test, ended.output)
                if not (is_whole or detail or is_alone):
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


def _with_unexpected_passes(showing: Showing, printed: Showing) -> Showing:
    """The report and the output spell a test's place differently, and its own name alike."""
    names = set(map(_own_name, printed.unexpected_passes))
    cases = (
        replace(case, status=Status.XPASSED)
        if case.status is Status.PASSED and _own_name(case.name) in names
        else case
        for case in showing.cases
    )
    return replace(showing, cases=tuple(cases))


def _own_name(name: str) -> tuple[str, str]:
    return printed_name(name).test, name.partition("[")[2].rpartition("]")[0]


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
