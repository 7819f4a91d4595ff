"""`cargo test`, where each test program is a run, and `cargo nextest run`."""

import re
from collections import Counter

from bot.evidence.model import UNFINISHED, Address, Language, Result, Status
from bot.evidence.tally import MAX_NAME, OpenRun, Tally

_PROGRAM = re.compile(r"Running (unittests )?(\S+\.rs) \((?:.*[/\\])?(\w+?)(?:-[0-9a-f]{16})?(?:\.exe)?\)")
_BEGINS = re.compile(r"running \d+ tests?")
_TEST = re.compile(
    r"test (\S++|.+? \(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\.(?: (.*))?"
)
_OUTCOME = re.compile(r"(ok|FAILED)(?: <[\d.]+s>)?|(ignored)(?:, (.*))?")
_QUIET_FAILURE = re.compile(r"(\S+) --- FAILED")
_SUMMARY = re.compile(r"test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored")
_DIED = re.compile(r"process didn't exit successfully: .*\(((?:signal|exit \w+): .*)\)")
_STATUSES = {"ok": Status.PASSED, "FAILED": Status.FAILED, "ignored": Status.SKIPPED}
_FAILS = r"FAIL|TIMEOUT|ABORT|SIG[A-Z]+"
_NEXTEST = re.compile(rf"(?:TRY \d+ )?(PASS|LEAK|SKIP|{_FAILS}) \[[ \d.s]*\] (?:\([^)]*\) )?(\S+) +(\S+)")
_NEXTEST_SUMMARY = re.compile(r"Summary \[[ \d.s]*\] (\d+)(/\d+)? tests? run: (.*)")
_NEXTEST_COUNT = re.compile(r"(\d{1,9}) (passed|skipped|failed|timed out|exec failed)")
_NEXTEST_WORDS = {"pass": Status.PASSED, "leak": Status.PASSED, "skip": Status.SKIPPED}


def nextest_address(program: str, test: str) -> Address:
    """A program is `crate`, `crate::file` for a file in `tests`, or `crate::bin/name`."""
    crate, _, target = program.partition("::")
    root = f"tests/{target}.rs" if target and "/" not in target else "src/main.rs" if target else "src/lib.rs"
    return Address(Language.RUST, f"{crate.replace('-', '_')}:{root}", tuple(test.split("::")))


class CargoReader:
    STARTS = (
        r"test (?:result: |\S.* \.\.\.)|running \d|Running (?:unittests|\S++ \()|Finished [`t]|Doc-tests "
        r"|process didn't |ok(?!.)|FAILED(?!.)|[PLSFTA][A-Z]++ (?:\d+ \w+ )?\[[ \d]|Summary \["
        r"|Starting \d+ tests? across"
    )
    AFTER_A_NAME = r"(?:::[\w:]++)? --- FAILED"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft: OpenRun | None = None
        self._crate = self._announced = self._where = self._running = ""
        self._nextest: OpenRun | None = None
        self._lists_again = False

    def read(self, line: str) -> bool:
        if self._read_nextest(line):
            return True
        if self._nextest:  # It shows the output of a failed test's own program.
            return line.startswith(("test ", "running "))
        if match := _PROGRAM.match(line):
            self._crate = match[3] if match[1] else self._crate
            self._announced = f"{self._crate}:{match[2]}".lstrip(":").replace("\\", "/")
        elif line.startswith(("Finished ", "Doc-tests ")):
            self._crate = self._announced = ""
            return False
        elif _BEGINS.fullmatch(line):
            self.end()
            self._draft, self._where, self._announced = OpenRun("cargo"), self._announced, ""
        elif match := _SUMMARY.match(line):
            statuses = (Status.PASSED, Status.FAILED, Status.SKIPPED)
            self._close(Counter(dict(zip(statuses, map(int, match.groups()), strict=True))))
        else:
            return self._test(line)
        return True

    def _test(self, line: str) -> bool:
        # Outside a run, the line may be unittest's, with a docstring that starts with "test".
        if (match := _TEST.fullmatch(line)) and (self._draft or "::" in match[1]):
            self._running, line = match[1], match[2] or ""
        elif not self._draft:
            return False
        if self._running and (outcome := _OUTCOME.fullmatch(line)):
            self._add(self._running, _STATUSES[outcome[1] or outcome[2]], outcome[3] or "")
        elif failure := _QUIET_FAILURE.fullmatch(line):
            self._add(failure[1], Status.FAILED)
        elif self._draft and (died := _DIED.match(line)):
            self._draft.stopped_early = True
            if self._running:
                self._add(self._running, Status.FAILED, died[1])
            else:
                self._draft.counts[Status.ERROR] += 1
            self._close(self._draft.counts)
        else:
            return bool(match)
        return True

    def _add(self, test: str, status: Status, reason: str = "") -> None:
        self._draft, self._running = self._draft or OpenRun("cargo"), ""
        self._draft.counts[status] += 1
        self._tally.add(
            self._draft, Address(Language.RUST, self._where, tuple(test.split("::"))), status, reason
        )

    def _close(self, counts: Counter[Status]) -> None:
        draft, whole = self._draft or OpenRun("cargo"), Address(Language.RUST, self._where[-MAX_NAME:])
        self.end()
        draft.counts = counts
        if whole.where:
            draft.files = [
                Result(whole.where, each, address=whole) for each in (Status.PASSED, Status.SKIPPED)
            ]
        self._tally.summarise(draft)

    def _read_nextest(self, line: str) -> bool:
        if line.startswith("Starting ") and " across " in line:
            self._nextest, self._lists_again = OpenRun("nextest"), False
        elif match := _NEXTEST.fullmatch(line):
            if not self._lists_again:
                draft = self._nextest = self._nextest or OpenRun("nextest")
                address = nextest_address(match[2], match[3])
                draft.tests.pop(str(address), None)  # The last try counts.
                self._tally.add(draft, address, _NEXTEST_WORDS.get(match[1].lower(), Status.FAILED))
        elif match := _NEXTEST_SUMMARY.match(line):
            draft, self._nextest, self._lists_again = self._nextest or OpenRun("nextest"), None, True
            for number, word in _NEXTEST_COUNT.findall(match[3]):
                draft.counts[_NEXTEST_WORDS.get(word[:4], Status.FAILED)] += int(number)
            draft.stopped_early = bool(match[2])
            self._tally.summarise(draft)
        else:
            return False
        return True

    def end(self) -> None:
        if self._running:
            self._add(self._running, Status.NOT_RUN, UNFINISHED)
        self._draft, self._where = None, ""
