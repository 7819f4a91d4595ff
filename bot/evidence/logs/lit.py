"""The output of LLVM's lit."""

import re

from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_CODES = {
    "PASS": Status.PASSED,
    "FLAKYPASS": Status.PASSED,
    "FIXED": Status.PASSED,
    "FAIL": Status.FAILED,
    "TIMEOUT": Status.FAILED,
    "XFAIL": Status.XFAILED,
    "XPASS": Status.XPASSED,
    "UNRESOLVED": Status.ERROR,
    "UNSUPPORTED": Status.SKIPPED,
    "SKIPPED": Status.NOT_RUN,
    "EXCLUDED": Status.NOT_RUN,
}
_LABELS = {
    "Passed": Status.PASSED,
    "Passed With Retry": Status.PASSED,
    "Passed After Update": Status.PASSED,
    "Failed": Status.FAILED,
    "Timed Out": Status.FAILED,
    "Expectedly Failed": Status.XFAILED,
    "Unexpectedly Passed": Status.XPASSED,
    "Unresolved": Status.ERROR,
    "Unsupported": Status.SKIPPED,
    "Skipped": Status.NOT_RUN,
    "Excluded": Status.NOT_RUN,
    # As lit spelled them before LLVM 11.
    "Expected Passes": Status.PASSED,
    "Passes With Retry": Status.PASSED,
    "Unexpected Failures": Status.FAILED,
    "Failing": Status.FAILED,
    "Individual Timeouts": Status.FAILED,
    "Expected Failures": Status.XFAILED,
    "Unexpected Passes": Status.XPASSED,
}
_CODE, _LABEL = "|".join(_CODES), "|".join(_LABELS)
_RESULT = re.compile(rf"({_CODE}): (.+)")
_PROGRESS = re.compile(r"(\d{1,9}) of (\d{1,9})\b")
_LIST = re.compile(rf"({_LABEL}) Tests \((\d{{1,9}})\):")
_COUNT = re.compile(rf"({_LABEL})(?: Tests)? *: *(\d{{1,9}})( *\([\d.]+%\))?$")
_STOPPED = re.compile(r"reached maximum number of test failures|reached timeout|interrupted by user")


class LitReader:
    STARTS = rf"(?:{_CODE}): |{_LABEL}|-- Testing:|Testing Time|Total Disc|.* :: |.*skipping remaining tests"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._begin()

    def _begin(self) -> None:
        self._draft = OpenRun("lit")
        self._listing, self._left_in_list = Status.FAILED, 0
        self._labels: dict[str, int] = {}
        self._in_summary = self._reached_end = self._warned = False

    def _leave_finished_run(self) -> None:
        if self._draft.summarised:
            self._begin()

    def read(self, line: str) -> bool:
        if " :: " in line:
            return self._test(line)
        if line.startswith("-- Testing:"):
            self._begin()
        elif line.startswith(("Testing Time:", "Total Discovered Tests:")):
            self._leave_finished_run()
            self._in_summary = True
        elif line.endswith("skipping remaining tests") and _STOPPED.search(line):
            # It goes to standard error, which a log may show after the summary.
            self._warned = self._draft.stopped_early = True
        elif match := _LIST.match(line):
            self._leave_finished_run()
            self._listing, self._left_in_list = _LABELS[match[1]], int(match[2])
        elif (match := _COUNT.match(line)) and (self._in_summary or match[3]):
            self._count(match[1], int(match[2]))
        else:
            return False
        return True

    def _test(self, line: str) -> bool:
        if match := _RESULT.match(line):
            self._leave_finished_run()
            name, _, tail = match[2].rpartition(" (")
            progress = _PROGRESS.match(tail)
            self._reached_end = bool(progress and progress[1] == progress[2])
            self._tally.add(self._draft, name if progress else match[2], _CODES[match[1]])
            return True
        if self._left_in_list and not self._in_summary:
            self._left_in_list -= 1
            self._tally.add(self._draft, line, self._listing)
            return True
        return False

    def _count(self, label: str, number: int) -> None:
        if label in self._labels:
            self._begin()
        draft, self._in_summary = self._draft, True
        self._labels[label] = number
        draft.counts[_LABELS[label]] += number
        # "Skipped" is also what GTEST_SKIP gives in unit tests, in a run that reaches its end.
        failed = draft.counts[Status.FAILED] + draft.counts[Status.ERROR] + draft.counts[Status.XPASSED]
        unfinished = not self._reached_end or draft.named_passes > draft.counts[Status.PASSED]
        draft.stopped_early = self._warned or bool(self._labels.get("Skipped") and failed and unfinished)
        self._tally.summarise(draft)
