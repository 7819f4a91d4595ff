"""The output of unittest, and of absltest, which adds GoogleTest's per-test lines to it."""

import re

from bot.evidence.logs.gtest import GTestReader
from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_STATUSES = {
    "ok": Status.PASSED,
    "FAIL": Status.FAILED,
    "ERROR": Status.ERROR,
    "skipped": Status.SKIPPED,
    "skip": Status.SKIPPED,  # unittest-xml-reporting
    "expected failure": Status.XFAILED,
    "unexpected success": Status.XPASSED,
    "UNEXPECTED SUCCESS": Status.XPASSED,
}
_COUNTED = {
    "failures": Status.FAILED,
    "errors": Status.ERROR,
    "skipped": Status.SKIPPED,
    "expected failures": Status.XFAILED,
    "unexpected successes": Status.XPASSED,
}
_FIXTURES = ("setUpClass", "setUpModule", "tearDownClass", "tearDownModule")
_HEADING = r"(?:(FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: )?"
# absl puts a test's parameters between its name and its class.
_TEST = re.compile(rf"{_HEADING}((?:test|setUp|tearDown|runTest)\w*+)(?: .*?)?? \(([A-Za-z_][\w.]*+)\)(.*)")
_OUTCOME = re.compile(
    r"(ok|FAIL|ERROR|skip|expected failure|unexpected success)(?: \([\d.]+s\))?$|(skipped) ['\"](.*)"
)
_RAN = re.compile(r"Ran (\d{1,9}) tests? in [\d.]+ ?s\W*(.*)")
_VERDICT = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \(([a-z =,\d]+)\))?\.?$")
_COUNT = re.compile(r"([a-z][a-z ]{0,20})=(\d{1,9})")


class UnittestReader:
    STARTS = (
        r"Ran \d|OK|ok|FAIL|ERROR|NO TESTS|UNEXPECTED|skipped |(?:un)?expected "
        r"|test\w*+ |setUp|tearDown|runTest|.* \.\.\. "
    )

    def __init__(self, tally: Tally, gtest: GTestReader) -> None:
        self._tally = tally
        self._gtest = gtest
        self._draft = OpenRun("unittest")
        self._running = ""  # a docstring or a test's own output can come between name and outcome
        self._ran: int | None = None

    def read(self, line: str) -> bool:
        if line.startswith("Ran ") and (match := _RAN.match(line)):
            self._ran, self._running = int(match[1]), ""
            self._verdict(match[2])
            return True
        if self._ran is not None and self._verdict(line):
            return True
        if " (" in line and (match := _TEST.match(line)) and self._test(*match.groups()):
            return True
        return bool(self._running) and self._outcome(line)

    def _test(self, heading: str | None, method: str, owner: str, rest: str) -> bool:
        if "." not in owner and method not in _FIXTURES:
            return False
        # Python 3.11 began to repeat the method in the brackets.
        whole = method in _FIXTURES or owner.endswith(f".{method}")
        name = (owner if whole else f"{owner}.{method}").removeprefix("__main__.")
        if method in _FIXTURES:
            name += ".*"
        if heading:
            self._tally.add(self._draft, name, _STATUSES[heading])
            return True
        if rest.startswith((" (", " [")) and "... skipped " in rest:
            # One subtest was skipped. Those that pass are not printed.
            self._running = ""
            return True
        self._running = name
        return self._outcome(rest) or not rest

    def _outcome(self, text: str) -> bool:
        skip = text.find("... skipped ")
        match = _OUTCOME.match(text[skip + 4 :] if skip >= 0 else text.rpartition("... ")[2])
        if match:
            self._tally.add(
                self._draft, self._running, _STATUSES[match[1] or match[2]], (match[3] or "")[:-1]
            )
            self._running = ""
        return bool(match)

    def _verdict(self, line: str) -> bool:
        if not (match := _VERDICT.match(line)):
            return False
        draft = self._draft
        if absl := self._gtest.hand_over():
            absl.tests.update(draft.tests)
            draft.tests.clear()
            draft, absl.runner = absl, "absltest"
        for label, number in _COUNT.findall(match[1] or ""):
            if label in _COUNTED:
                draft.counts[_COUNTED[label]] = int(number)
        draft.counts[Status.PASSED] = max(0, (self._ran or 0) - draft.counts.total())
        self._tally.summarise(draft)
        self._draft, self._ran = OpenRun("unittest"), None
        return True
