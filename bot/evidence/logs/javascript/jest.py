"""Jest lists each file, and its tests only when it is verbose or runs one file."""

import re

from bot.evidence.logs.javascript.titles import FILE, Titles, counts_in, titled
from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_HEADER = re.compile(rf"(PASS|FAIL) ++(?:[^>\[]*? )??({FILE})(?: \([^()]*\))?")
_TEST = re.compile(r"(?:([✓√])|([✕×])) (.*?)(?: \([\d.]+ ?m?s\))?|(?:○ skipped|✎ todo) (.*)")
_SUMMARY = re.compile(r"Tests: ++(?:\d+ \w+, )*\d+ total")


class JestReader:
    STARTS = r"PASS |FAIL |[✓√✕×○✎●] |Tests: "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = OpenRun("jest")
        self._file = ""
        self._titles: Titles | None = None
        self._has_failed = self._has_tree = False

    def read(self, indent: int, line: str) -> None:
        if match := _HEADER.fullmatch(line):
            self._leave_file()
            self._file, self._has_failed, self._titles = match[2], match[1] == "FAIL", Titles()
        elif _SUMMARY.fullmatch(line):
            self._close(line)
        elif line.startswith("● ") and self._file:
            self._titles = None
            if line == "● Test suite failed to run":
                self._tally.add(self._draft, titled(self._file, ()), Status.ERROR, line[2:])
            elif self._has_failed and line != "● Console":
                self._tally.add(self._draft, titled(self._file, line[2:].split(" › ")), Status.FAILED)
        elif self._titles and (match := _TEST.fullmatch(line)):
            status = Status.PASSED if match[1] else Status.FAILED if match[2] else Status.SKIPPED
            address = titled(self._file, [*self._titles.above(indent), match[3] or match[4] or ""])
            self._tally.add_another(self._draft, address, status)
            self._has_tree = True
        elif self._titles:
            self._titles.open(indent, line) if indent > 1 else self._titles.above(0)

    def _leave_file(self) -> None:
        if self._file and not self._has_tree:
            other = Status.FAILED if self._has_failed else Status.SKIPPED
            self._tally.add_whole(self._draft, titled(self._file, ()), Status.PASSED, other)
        self._file, self._titles, self._has_tree = "", None, False

    def _close(self, summary: str) -> None:
        self._leave_file()
        draft, self._draft = self._draft, OpenRun("jest")
        draft.counts = counts_in(summary)
        # A file passes though its tests skip, and what a filter leaves out is counted as skipped.
        if not draft.counts[Status.SKIPPED]:
            draft.files = [file for file in draft.files if file.status is not Status.SKIPPED]
        self._tally.summarise(draft)
