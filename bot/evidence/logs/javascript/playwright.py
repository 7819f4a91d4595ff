"""Playwright's list names each attempt, and its summary says which tests failed in the end."""

import re
from dataclasses import replace

from bot.evidence.logs.javascript.titles import FILE, titled
from bot.evidence.model import Address, Status
from bot.evidence.tally import MAX_NAME, OpenRun, Tally

_PLACE = rf"(?:\[(.+?)\] › )?({FILE}):\d+:\d+ › (.+?)"
_ATTEMPT = re.compile(rf"(✓|ok|✘|x|-) ++(?:\d++ )?{_PLACE}( \(retry #\d+\))?(?: \([\d.]+(?:ms|s|m|h)\))?")
_LISTED = re.compile(rf"{_PLACE}(?: ─*)?")
_BEGINS = re.compile(r"Running \d+ tests? using \d+ workers?")
_COUNT = re.compile(r"(\d{1,9}) (failed|interrupted|flaky|skipped|did not run|passed)(?: \([\d.]+\w+\))?")
_MARKS = {"✓": Status.PASSED, "ok": Status.PASSED, "-": Status.SKIPPED}
_COUNTED = {"flaky": Status.PASSED, "interrupted": Status.NOT_RUN, "did not run": Status.NOT_RUN}


class PlaywrightReader:
    STARTS = (
        r"Running \d++ tests? using|[✓✘] |[x-] ++\d++ .* › |\d\d*+ (?:passed \(|failed(?!.)|skipped(?!.))"
    )

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft: OpenRun | None = None
        self._listing: Status | None = None

    def read(self, _indent: int, line: str) -> None:
        if _BEGINS.match(line):
            self._draft, self._listing = OpenRun("playwright"), None
        elif " › " in line and (match := _ATTEMPT.fullmatch(line)):
            if not self._draft or self._draft.summarised:
                self._draft, self._listing = OpenRun("playwright"), None
            self._set(self._draft, match[2], match[3], match[4], _MARKS.get(match[1], Status.FAILED))
        elif self._draft and (match := _COUNT.fullmatch(line)):
            self._count(self._draft, int(match[1]), _COUNTED.get(match[2]) or Status(match[2]))
        elif self._draft and self._listing and (match := _LISTED.fullmatch(line)):
            self._set(self._draft, match[1], match[2], match[3], self._listing)
        elif self._listing:
            self._draft = self._listing = None

    def _set(self, draft: OpenRun, project: str | None, file: str, titles: str, status: Status) -> None:
        """Each project runs the test by itself, and in each the last word counts."""
        address: Address = titled(file, titles.split(" › "))
        name = f"[{project}] {address}" if project else str(address)
        draft.tests.pop(name[:MAX_NAME], None)
        self._tally.add(draft, name, status, address=address)

    def _count(self, draft: OpenRun, number: int, status: Status) -> None:
        if not draft.summarised:
            # The failures that count are listed next. The others are those of `test.fail`.
            for name, result in draft.tests.items():
                if result.status is Status.FAILED:
                    draft.tests[name] = replace(result, status=Status.XFAILED)
                    draft.named_passes += 1
        draft.counts[status] += number
        draft.stopped_early |= status is Status.NOT_RUN
        self._listing = status
        self._tally.summarise(draft)
