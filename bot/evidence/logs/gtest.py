"""GoogleTest's output, whose per-test lines absltest also prints."""

import re

from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_STATUSES = {
    "OK": Status.PASSED,
    "PASSED": Status.PASSED,
    "FAILED": Status.FAILED,
    "SKIPPED": Status.SKIPPED,
    "DISABLED": Status.NOT_RUN,
}
_LINE = re.compile(r"\[ *(OK|PASSED|FAILED|SKIPPED|DISABLED|RUN|=+) *\] +(.+)")
_PASS = "[       OK ] "
_COUNT = re.compile(r"(\d{1,9}) tests?\b")
_NAME = re.compile(r"[\w/]+\.[^\s,(]+")
_DISABLED = re.compile(r"YOU HAVE (\d{1,9}) DISABLED TEST")


class GTestReader:
    STARTS = r"\[ *+(?:OK|PASSED|FAILED|SKIPPED|DISABLED|RUN|==)|YOU HAVE |.*\[ {7}OK "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = OpenRun("gtest")
        self._announced = False

    def read(self, line: str) -> bool:
        if not line.startswith(("[", "YOU")):
            # A test's own output may lack its line end. Failures and skips are listed again later.
            if _PASS not in line:
                return False
            line = line[line.index(_PASS) :]
        if match := _DISABLED.match(line):
            self._draft.counts[Status.NOT_RUN] = int(match[1])
            return True
        if not (match := _LINE.match(line)):
            return False
        tag, rest = match.groups()
        if tag in _STATUSES:
            self._outcome(_STATUSES[tag], rest)
        elif rest.startswith("Running"):
            self._draft, self._announced = OpenRun("gtest"), True
        elif self._draft.summarised:
            self._draft, self._announced = OpenRun("gtest"), False
        if tag == "RUN" and (name := _NAME.match(rest)):
            self._tally.begin(self._draft, name[0])
        return True

    def _outcome(self, status: Status, rest: str) -> None:
        count = _COUNT.match(rest)
        # After the summary only failures and skips are listed again, so a pass opens another run.
        if status is Status.PASSED and self._draft.summarised:
            self._draft, self._announced = OpenRun("gtest"), False
        if count:
            self._draft.counts[status] = int(count[1])
            if status is Status.PASSED:
                # --gtest_brief prints no count of failures.
                named = self._draft.tests.values()
                self._draft.counts[Status.FAILED] = sum(test.status is Status.FAILED for test in named)
            self._tally.summarise(self._draft)
        elif name := _NAME.match(rest):
            reason = rest.partition(" - ")[2] if status is Status.SKIPPED else ""
            self._tally.add(self._draft, name[0], status, reason)

    def hand_over(self) -> OpenRun | None:
        """Give up outcomes that no GoogleTest banner announced: they are absltest's."""
        draft = self._draft
        if self._announced or draft.summarised or not (draft.tests or draft.named_passes):
            return None
        self._draft = OpenRun("gtest")
        return draft
