"""CTest's output, where "100% tests passed" counts skipped tests as passed."""

import re
from collections import Counter

from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_TEST = re.compile(r"\d+/\d+ +Test +#\d+: (.+)")
_OUTCOME = re.compile(r"(?:\*\*\*|(?<=[ .])(?=Passed ))(Not Run \(Disabled\)|[A-Z][a-z]+)")
_SUMMARY = re.compile(r"\d{1,3}% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})")
_LISTED = re.compile(r"\d+ - (.+) \(([A-Za-z][\w ]{0,40})\)")
_STATUSES = {
    "Passed": Status.PASSED,
    "Skipped": Status.SKIPPED,
    "Disabled": Status.NOT_RUN,
    "Not Run (Disabled)": Status.NOT_RUN,
}


class CTestReader:
    STARTS = r"\d++(?:/\d++ ++Test|% tests| - )|The following tests|Test project |No tests were found"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._begin()

    def _begin(self) -> None:
        self._draft = OpenRun("ctest")
        # The summary omits skips. They are in the progress lines and in a list, and a paste may lack either.
        self._progress: Counter[Status] = Counter()
        self._listed: Counter[Status] = Counter()
        self._total = 0
        self._in_list = False

    def read(self, line: str) -> bool:
        if line[:1].isdigit():
            return self._test(line) or self._summary(line) or self._list_item(line)
        if line.startswith("Test project "):
            self._begin()
        elif line.startswith(("The following tests did not run:", "The following tests FAILED:")):
            self._in_list = True
        elif line.startswith("No tests were found!!!"):
            self._tally.summarise(OpenRun("ctest"))
        else:
            return False
        return True

    def _test(self, line: str) -> bool:
        if not (match := _TEST.match(line)) or not (outcome := _OUTCOME.search(match[1])):
            return False
        if self._draft.summarised:
            self._begin()
        status = _STATUSES.get(outcome[1], Status.FAILED)
        self._progress[status] += 1
        name = match[1][: outcome.start()].rstrip(". ")
        if status is Status.PASSED:
            self._draft.tests.pop(name, None)  # --repeat until-pass reports each attempt
        self._tally.add(self._draft, name, status)
        return True

    def _summary(self, line: str) -> bool:
        if not (match := _SUMMARY.match(line)):
            return False
        if self._draft.summarised:
            self._begin()
        self._draft.counts[Status.FAILED], self._total = int(match[1] or 0), int(match[2])
        self._tally.summarise(self._draft)
        self._recount()
        return True

    def _list_item(self, line: str) -> bool:
        if not self._in_list or not (match := _LISTED.match(line)):
            return False
        status = _STATUSES.get(match[2], Status.FAILED)
        self._listed[status] += 1
        self._tally.add(self._draft, match[1], status)
        self._recount()
        return True

    def _recount(self) -> None:
        counts = self._draft.counts
        for status in (Status.SKIPPED, Status.NOT_RUN):
            counts[status] = max(self._progress[status], self._listed[status])
        counts[Status.PASSED] = max(0, self._total - counts[Status.FAILED] - counts[Status.SKIPPED])
