"""The output of unittest, and of absltest and trial, which end with its summary."""

import re

from bot.evidence.logs.gtest import GTestReader
from bot.evidence.logs.scripts import ScriptReader
from bot.evidence.logs.trial import TrialReader
from bot.evidence.model import Status
from bot.evidence.tally import MAX_LATE_FAILURES, OpenRun, Tally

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
    # trial's spellings
    "successes": Status.PASSED,
    "skips": Status.SKIPPED,
    "expectedFailures": Status.XFAILED,
    "unexpectedSuccesses": Status.XPASSED,
}
_FIXTURES = ("setUpClass", "setUpModule", "tearDownClass", "tearDownModule")
_HEADING = r"(?:(FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: )?"
# absl puts a test's parameters between its name and its class.
_TEST = re.compile(rf"{_HEADING}((?:test|setUp|tearDown|runTest)\w*+)(?: .*?)?? \(([A-Za-z_][\w.]*+)\)(.*)")
# The stand-in for a module that was skipped, or failed, as it was imported.
_MODULE = re.compile(rf"{_HEADING}([\w.]++) \(unittest\.loader\.(?:ModuleSkipped|_FailedTest)[\w.]*+\)(.*)")
_OUTCOME = re.compile(
    r"(ok|FAIL|ERROR|skip|expected failure|unexpected success)(?: \([\d.]+s\))?$|(skipped) ['\"](.*)"
)
_RAN = re.compile(r"Ran (\d{1,9}) tests? in [\d.]+ ?s\W*(.*)")
_VERDICT = re.compile(r"(?:OK|PASSED|FAILED|NO TESTS RAN)(?: \(([A-Za-z =,\d]+)\))?\.?$")
_TRIAL_VERDICT = re.compile(r"^PASSED|[(,] ?(?:successes|skips)=")
_COUNT = re.compile(r"([a-z][A-Za-z ]{0,20})=(\d{1,9})")


class UnittestReader:
    STARTS = (
        r"Ran \d|OK|ok|FAIL|ERROR|NO TESTS|UNEXPECTED|skipped |(?:un)?expected "
        r"|test\w*+ |setUp|tearDown|runTest|.* \.\.\. "
    )

    def __init__(self, tally: Tally, gtest: GTestReader, trial: TrialReader, script: ScriptReader) -> None:
        self._tally = tally
        self._gtest, self._trial, self._script = gtest, trial, script
        self._failed: set[str] = set()
        self._repeats = 0  # the summary counts each failed subtest as a test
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
        if " (unittest.loader." in line and (match := _MODULE.match(line)):
            self._running = f"{match[2]}.*"
            return self._outcome(match[1] or match[3])
        if " (" in line and (match := _TEST.match(line)) and self._test(*match.groups()):
            return True
        return bool(self._running) and self._outcome(line)

    def _test(self, heading: str | None, method: str, owner: str, rest: str) -> bool:
        if "." not in owner and method not in _FIXTURES:
            return False
        # Python 3.11 began to repeat the method in the brackets.
        whole = method in _FIXTURES or owner.endswith(f".{method}")
        name = (owner if whole else f"{owner}.{method}") + (".*" if method in _FIXTURES else "")
        if name.startswith("__main__.") and self._script.path:
            name = "::".join([self._script.path, *name.split(".")[1:]])
        name = name.removeprefix("__main__.")
        if heading:
            self._repeats += name in self._failed
            if len(self._failed) < MAX_LATE_FAILURES:
                self._failed.add(name)
            self._tally.add(self._draft, name, _STATUSES[heading])
            return True
        if rest.startswith((" (", " [")) and "... skipped " in rest:
            # One subtest was skipped. Those that pass are not printed.
            self._running = ""
            return True
        self._running = name
        self._tally.begin(self._draft, name)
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
        if self._tally.running and self._tally.running[0] is draft:
            self._tally.running, self._tally.crash = None, ""  # The summary may go to another draft.
        if absl := self._gtest.hand_over():
            absl.tests.update(draft.tests)
            draft.tests.clear()
            draft, absl.runner = absl, "absltest"
        trial = self._trial.hand_over()
        if trial.tests or trial.named_passes or _TRIAL_VERDICT.search(line):
            draft = trial
        for label, number in _COUNT.findall(match[1] or ""):
            if label in _COUNTED:
                draft.counts[_COUNTED[label]] = int(number)
        if draft is not trial:
            draft.counts[Status.PASSED] = max(0, (self._ran or 0) + self._repeats - draft.counts.total())
        self._script.finish(draft)
        self._tally.summarise(draft)
        self._draft, self._ran, self._failed, self._repeats = OpenRun("unittest"), None, set(), 0
        return True
