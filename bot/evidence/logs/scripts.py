"""Test files that are started as scripts: at a prompt, or one after another by SGLang's runner.

A script that skips all its tests also exits with 0, so the tests' outcomes come from the run inside it.
"""

import re

from bot.evidence.model import Result, Status
from bot.evidence.runners import SCRIPTS
from bot.evidence.tally import FAILURES, MAX_NAME, MAX_RUNS, OpenRun, Tally

_BEGIN = re.compile(r"Begin \(\d+/\d+\):")
_COMMAND = re.compile(r"(\$ )?python[\d.]* (\S+\.py)(?: -[a-z])*")
_METHOD = re.compile(r"([.sFExu]*+)\[CI Test Method\] (\w+)\.(\w+)")
_LETTERS = re.compile(r"[.sFExu]++")
_FAILED = re.compile(r"(?:✗ )?(?:FAILED: (\S+\.py) returned (exit code -?\d+)|TIMEOUT: (\S+\.py) after \d.*)")
_SUMMARY = re.compile(r"Test Summary: (\d{1,9})/(\d{1,9}) passed")


class ScriptReader:
    STARTS = r"Begin \(|End \(|\$ |python|[.sFExu]*+\[CI |[✓✗↻] |TIMEOUT: |RETRIED:|Test Summary: "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self.path = ""
        """The script that is running, if that is certain."""
        self._methods = OpenRun("unittest")  # the outcomes of the tests that announced themselves in it
        self._draft = OpenRun(SCRIPTS)
        self._has_begun = self._in_runner = self._lists_passes = False
        self._mark = 0
        self._method = ""
        self._is_in_step = True  # each letter has come straight after its own test
        self._failures = 0
        self._idle: set[str] = set()  # scripts whose own run passed nothing

    def read(self, line: str) -> bool:
        if self.path and self._progress(line):
            return True
        if self._lists_passes and self._listed(line):
            return True
        has_begun, self._has_begun = (
            self._has_begun,
            line.startswith("Begin (") and bool(_BEGIN.fullmatch(line)),
        )
        if line.startswith("$ ") or has_begun:
            # A job echoes all its commands before it runs the first, so a bare one says nothing.
            command = _COMMAND.fullmatch(line)
            self._start(command[2] if command else "", in_runner=has_begun)
            return has_begun
        return self._has_begun or (line[:1] in "E[✗✓FTP" and self._report(line))

    def _start(self, path: str, *, in_runner: bool = False) -> None:
        self.path, self._in_runner, self._mark = path[-MAX_NAME // 2 :], in_runner, self._tally.mark()
        self._methods, self._method, self._is_in_step = OpenRun("unittest"), "", True

    def _progress(self, line: str) -> bool:
        """unittest prints a letter as each test ends, and SGLang's base class a line as it begins."""
        method = _METHOD.match(line)
        letters = method[1] if method else line if _LETTERS.fullmatch(line) else ""
        if self._method and letters:
            # An "s" with more after it may be one subtest's.
            status = Status.PASSED if letters[0] == "." else None if letters.strip("s") else Status.SKIPPED
            if status and self._is_in_step:
                self._tally.add(self._methods, self._method, status)
            self._method = ""
        if method:
            self._is_in_step = not self._method
            self._method = f"{self.path}::{method[2]}::{method[3]}"
        return bool(method)

    def finish(self, run: OpenRun) -> None:
        """Add to a run of unittest what its script shows."""
        methods, self._methods, self._method = self._methods, OpenRun("unittest"), ""
        run.tests = methods.tests | run.tests
        methods.tests = {}
        run.named_passes = max(run.named_passes, methods.named_passes)
        # The skip of a whole class is counted, and its tests are not.
        run.counts[Status.PASSED] = max(run.counts[Status.PASSED], methods.named_passes)
        if self.path:
            run.files = [Result(self.path, status) for status in +run.counts]
        self.path = self.path if self._in_runner else ""

    def _report(self, line: str) -> bool:
        if line.startswith("End (") and self._in_runner:
            runs = [run for run in self._tally.since(self._mark) if run.summarised]
            if runs and not any(run.counts[Status.PASSED] for run in runs) and len(self._idle) < MAX_RUNS:
                self._idle.add(_end_of(self.path))
            self.path = ""
        elif line.startswith("[CI Retry] Attempt ") and self._in_runner:
            self._tally.forget(self._mark)
            self._idle.discard(_end_of(line))
        elif failed := _FAILED.fullmatch(line):
            self._fail(failed[1] or failed[3], failed[2] or "timed out")
        elif summary := _SUMMARY.fullmatch(line):
            self._summarise(int(summary[1]), int(summary[2]))
        elif line.removeprefix("✓ ") == "PASSED:" and self._draft.summarised:
            self._lists_passes = True
        else:
            return False
        return True

    def _open_draft(self) -> OpenRun:
        if self._draft.summarised:
            self._draft = OpenRun(SCRIPTS)
        return self._draft

    def _fail(self, path: str, why: str) -> None:
        self._failures += 1
        self.path = ""
        runs = self._tally.since(self._mark) if self._in_runner else []
        # Where the run inside names the failure, the file's other tests are not to blame.
        if not any(test.status in FAILURES for run in runs for test in run.tests.values()):
            self._tally.add(self._open_draft(), path, Status.FAILED, why)

    def _summarise(self, passed: int, total: int) -> None:
        draft = self._open_draft()
        # A paste may begin after the failure, and the runner does not end short without one.
        failed = max(self._failures, int(passed < total))
        draft.counts.update({Status.PASSED: passed, Status.FAILED: failed})
        draft.counts[Status.NOT_RUN] = max(0, total - passed - failed)
        self._tally.summarise(draft)
        self._failures, self._in_runner = 0, False

    def _listed(self, line: str) -> bool:
        self._lists_passes = line.endswith(".py") and " " not in line
        if self._lists_passes and _end_of(line) not in self._idle:
            self._tally.add(self._draft, line, Status.PASSED)
        return self._lists_passes


def _end_of(text: str) -> str:
    """The runner starts a file by its full path, and lists it as it was given."""
    return text.rpartition(" ")[2].rpartition("/")[2]
