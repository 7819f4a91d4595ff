"""Where pytest's word for a test misleads: PASSED after a failed subtest, and FAILED for a strict XPASS."""

import re

from bot.evidence.model import Result, Status
from bot.evidence.tally import FAILURES, MAX_LATE_FAILURES, STRICT_XPASS, OpenRun, Tally

SUBTEST_FAILED = "a subtest failed"
STARTS = r"_++ \w|\[XPASS|[\[(].*SUBFAIL"

# The subtest's message and arguments stand before or after the word, and may hold anything.
_SUBFAIL = re.compile(r"(?:^| )SUBFAIL(?:ED)?(?:$|[ \[(])")
_NODE = re.compile(r"(?:^| )([^\s:\[(]++(?<=\.py)::[^\s\[]++(?:\[.*?\](?= |$))?)")
_HEADING = re.compile(r"_++ ([\w.]++)(\[.*\])?( [\[(].*[\])])? _++")


def failed_subtest(line: str, running: str) -> str:
    """The test that the line reports a failed subtest of, if it does."""
    if not _SUBFAIL.search(line):
        return ""
    return node[1] if (node := _NODE.search(line)) else running


class FailureSection:
    """The headings under FAILURES. With `-rs`, or before pytest 9, only they tell these cases apart."""

    def __init__(self) -> None:
        self._open = ""
        self._subtests: dict[str, None] = {}
        self._failures: dict[str, int] = {}  # by heading, less those that are a strict XPASS

    def read(self, line: str) -> bool:
        if line.startswith(STRICT_XPASS) and self._open:
            self._failures[self._open] -= 1
            self._open = ""
        elif (match := _HEADING.fullmatch(line)) and len(self._failures) < MAX_LATE_FAILURES:
            self._open = match[1] + (match[2] or "")
            self._failures[self._open] = self._failures.get(self._open, 0) + 1
            if match[3]:
                self._subtests[self._open] = None
        else:
            return False
        return True

    def correct(self, draft: OpenRun, tally: Tally) -> None:
        """A heading names no file, so it counts only where no result already accounts for it."""
        if not self._failures:
            return
        named: dict[str, list[Result]] = {}
        for test in draft.tests.values():
            names, bracket, parameters = test.name.partition("::")[2].partition("[")
            if (heading := names.replace("::", ".") + bracket + parameters) in self._failures:
                named.setdefault(heading, []).append(test)
        for heading, count in self._failures.items():
            tests = named.get(heading, [])
            failed = [test for test in tests if test.status in FAILURES]
            if heading in self._subtests and not failed:
                for name in [test.name for test in tests] or [heading]:
                    tally.add(draft, name, Status.FAILED, SUBTEST_FAILED)
            for test in failed if count == 0 else ():
                if test.status is Status.FAILED:
                    draft.tests[test.name] = Result(test.name, Status.XPASSED, STRICT_XPASS)
