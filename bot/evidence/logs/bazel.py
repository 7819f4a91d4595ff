"""Bazel's summary. It counts targets, each of which may hold many tests, skipped ones among them."""

import re

from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_STATUSES = {
    "PASSED": Status.PASSED,
    "FLAKY": Status.PASSED,
    "FAILED TO BUILD": Status.ERROR,
    "FAILED": Status.FAILED,
    "TIMEOUT": Status.FAILED,
    "INCOMPLETE": Status.NOT_RUN,
    "NO STATUS": Status.NOT_RUN,
    "SKIPPED": Status.SKIPPED,
}
_TARGET = re.compile(rf"(@{{0,2}}[\w.+~-]*//\S++) ++(?:\([^)]{{0,30}}\) +)?({'|'.join(_STATUSES)})\b(?!:)")
_SUMMARY = re.compile(r"(?:INFO: )?Executed \d+ out of \d+ tests?: (.+)")
_COUNT = re.compile(r"\b(\d{1,9}) (?:tests? )?(pass|fails? to build|fail|w(?:as|ere) skipped)")
_STOPPED = ("ERROR: Couldn't start the build", "ERROR: build interrupted", "ERROR: Build interrupted")


class BazelReader:
    STARTS = r"//|@|(?:INFO: )?Executed \d|ERROR: "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = OpenRun("bazel")

    def read(self, line: str) -> bool:
        if not line.startswith(("//", "@", "Executed", "INFO", "ERROR")):
            return False
        if match := _TARGET.match(line):
            self._tally.add(self._draft, match[1], _STATUSES[match[2]])
        elif match := _SUMMARY.match(line):
            for number, words in _COUNT.findall(match[1]):
                self._draft.counts[_status(words)] += int(number)
            self._tally.summarise(self._draft)
            self._draft = OpenRun("bazel")
        elif line.startswith(_STOPPED):
            self._draft.stopped_early = True
        else:
            return False
        return True


def _status(words: str) -> Status:
    if words.endswith("build"):
        return Status.ERROR
    return {"pass": Status.PASSED, "fail": Status.FAILED}.get(words, Status.SKIPPED)
