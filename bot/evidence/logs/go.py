"""`go test`, as text or JSON, where each package is a run; and the summary of gotestsum."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from bot.evidence.model import UNFINISHED, Address, Language, Result, Status
from bot.evidence.tally import MAX_NAME, MAX_REASON, MAX_RUNS, OpenRun, Tally

_STATUSES = {"PASS": Status.PASSED, "FAIL": Status.FAILED, "SKIP": Status.SKIPPED}
_TEST = r"(?:Test|Benchmark|Fuzz|Example)\S*+"
_BEGINS = re.compile(rf"=== (RUN|CONT|NAME|PAUSE) ++({_TEST})")
_OUTCOME = re.compile(rf"--- (PASS|FAIL|SKIP): ({_TEST})(?: \(|$)")
_SAID = re.compile(r"[^\s:]++(?<=\.go):\d++: ?(.*)")
_STILL_RUNNING = re.compile(rf"({_TEST}) \(\d[\w.]*s\)")
_PACKAGE = re.compile(
    r"(ok|FAIL|\?)\s++(?!\d+\s)(\w\S*+)\s++"
    r"(?:\d++\.\d{3}s|\(cached\)|\[(build failed|setup failed|no test files)\])"
)
_LISTED = re.compile(rf"=== (FAIL|SKIP): (\S++) ({_TEST}) \(")
_DONE = re.compile(
    r"DONE (?:\d+ runs, )?(\d{1,9}) tests?(?:, (\d{1,9}) skipped)?(?:, (\d{1,9}) failures?)?.* in \d"
)
_MAX_BEGUN = 5_000


def _address(package: str, test: str = "") -> Address:
    return Address(Language.GO, package, tuple(test.split("/")) if test else ())


class _PackageOutput:
    """Its text names the package only at the end."""

    def __init__(self, tally: Tally, name: str = "") -> None:
        self._tally, self._name = tally, name
        self._begin()

    def _begin(self) -> None:
        self._draft = OpenRun("go")
        self._begun: dict[str, str] = {}  # with the last thing that each said
        self._current = self._panic = ""
        self._is_verbose = self._has_ended = False

    def read(self, line: str) -> bool:
        if match := _OUTCOME.match(line):
            self.outcome(match[2], _STATUSES[match[1]])
        elif match := _BEGINS.match(line):
            self._start(match[2], is_new=match[1] == "RUN")
        elif match := _PACKAGE.match(line):
            self._close(match[2], match[1], match[3] or "", is_empty="[no tests to run]" in line)
        elif self._current in self._begun and (match := _SAID.match(line)):
            self._begun[self._current] = match[1][:MAX_REASON]
        elif line.startswith(("panic: ", "fatal error: ")):
            self._panic = self._panic or line[:MAX_REASON]
            self._explain_last_failure()
            return bool(self._begun or self._draft.counts)
        elif "timed out" in self._panic and (match := _STILL_RUNNING.fullmatch(line)):
            self.outcome(match[1], Status.FAILED, self._panic)
        elif line in ("PASS", "FAIL") and (self._begun or self._draft.counts):
            self._has_ended = True
        else:
            return False
        return True

    def _start(self, test: str, *, is_new: bool) -> None:
        if self._has_ended:  # A test program that was started by itself names no package.
            self._finish()
        self._current, self._is_verbose, self._panic = test, True, ""
        if is_new and len(self._begun) < _MAX_BEGUN:
            self._begun[test] = ""

    def outcome(self, test: str, status: Status, reason: str = "") -> None:
        said = self._begun.pop(test, "")
        self._is_verbose |= status is not Status.FAILED
        self._draft.counts[status] += 1
        reason = "" if status is Status.PASSED else reason or said
        self._tally.add(self._draft, _address(self._name, test), status, reason)

    def is_running(self, test: str) -> bool:
        return test in self._begun

    def _explain_last_failure(self) -> None:
        """Go reports the test that panicked, and then the panic."""
        last = next(reversed(self._draft.tests.values()), None)
        if last and last.status is Status.FAILED and not last.reason and not self._begun:
            self._draft.tests[last.name] = replace(last, reason=self._panic)

    def _close(self, package: str, word: str, problem: str, *, is_empty: bool) -> None:
        draft = self._draft
        if word == "?":
            return
        if problem:
            # The build's failure may be printed in the middle of another package's output.
            broken = OpenRun("go")
            broken.counts[Status.ERROR] = 1
            self._tally.add(broken, _address(package), Status.ERROR, problem)
            self._tally.summarise(broken)
            return
        draft.stopped_early = word == "FAIL" and not self._has_ended and bool(self._begun or self._panic)
        if word == "FAIL" and not draft.counts[Status.FAILED]:
            if self._current in self._begun:
                self.outcome(self._current, Status.FAILED, self._panic)
            else:
                draft.counts[Status.ERROR] += 1
                self._tally.add(draft, _address(self._name), Status.ERROR, self._panic)
        if is_empty:  # A parent passes even so where the filter matches none of its subtests.
            draft.tests = {
                name: each for name, each in draft.tests.items() if each.status is not Status.PASSED
            }
            del draft.counts[Status.PASSED]
        draft.hides_passes = not (self._is_verbose or is_empty)
        if draft.hides_passes and word == "ok":
            draft.counts[Status.PASSED] = 1
        self._finish(package)

    def _finish(self, package: str = "") -> None:
        draft = self._draft
        self.end()
        if package:
            placed = [_placed(result, package) for result in draft.tests.values()]
            draft.tests = {result.name: result for result in placed}
            # "ok" is also what a package gets whose tests all skip.
            whole = _address(package[-MAX_NAME:])
            draft.files = [
                Result(whole.where, each, address=whole) for each in (Status.PASSED, Status.SKIPPED)
            ]
        self._tally.summarise(draft)

    def end(self) -> None:
        for test in self._begun:
            self._tally.add(self._draft, _address(self._name, test), Status.NOT_RUN, UNFINISHED)
        self._begin()


def _placed(result: Result, package: str) -> Result:
    address = (result.address or _address(""))._replace(where=package[-MAX_NAME:])
    return replace(result, name=str(address), address=address)


class GoReader:
    STARTS = (
        r"--- [PFS]|=== [RCNPFS]|ok[ \t]|\?[ \t]|PASS\b|FAIL\b|panic: |fatal error: |\{\"(?:Time|Action)\":"
        r"|DONE \d|Test\S*+ \(\d"
    )
    AFTER_A_NAME = r"(?<=\.go):\d"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._text = _PackageOutput(tally)
        self._packages: dict[str, _PackageOutput] = {}  # JSON mixes the lines of several
        self._summary = OpenRun("go")

    def read(self, line: str) -> bool:
        if line.startswith("{"):
            with suppress(ValueError, RecursionError):
                return self._event(json.loads(line))
            return False
        if match := _LISTED.match(line):
            # A subtest's skip would speak for its parent, since the passes beside it are not named.
            if match[1] == "FAIL" or "/" not in match[3]:
                self._tally.add(self._summary, _address(match[2], match[3]), _STATUSES[match[1]])
        elif match := _DONE.match(line):
            total, skipped, failed = (int(number or 0) for number in match.groups())
            passed = max(0, total - skipped - failed)
            self._summary.counts.update(
                {Status.PASSED: passed, Status.SKIPPED: skipped, Status.FAILED: failed}
            )
            self._tally.summarise(self._summary)
            self._summary = OpenRun("go")
        else:
            return self._text.read(line)
        return True

    def _event(self, event: dict[str, object]) -> bool:
        action, name, test, output = (
            str(event.get(key, "")) for key in ("Action", "Package", "Test", "Output")
        )
        if not action or (name not in self._packages and len(self._packages) >= MAX_RUNS):
            return False
        package = self._packages.get(name) or self._packages.setdefault(
            name, _PackageOutput(self._tally, name)
        )
        if output:
            package.read(output.strip())
        elif action.upper() in _STATUSES and package.is_running(test):
            package.outcome(test, _STATUSES[action.upper()])  # Its line began with the test's own output.
        elif action.upper() in _STATUSES and not test:
            self._packages.pop(name).end()
        return True

    def end(self) -> None:
        for package in (self._text, *self._packages.values()):
            package.end()
