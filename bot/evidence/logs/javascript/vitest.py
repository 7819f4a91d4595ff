"""Vitest lists each file with its counts, or when it is verbose each test."""

import re

from bot.evidence.logs.javascript.titles import FILE, counts_in, titled
from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_MARKS = {"✓": Status.PASSED, "×": Status.FAILED, "↓": Status.SKIPPED, "□": Status.SKIPPED}
_PROJECT = r"(?:\|[^|]++\| ++| [^>]*?  )?"
_FILE = re.compile(rf"[✓❯↓□] {_PROJECT}({FILE}) ++\((\d{{1,9}}) tests?([^()]*)\).*")
_TEST = re.compile(rf"([✓×↓□]|FAIL ) {_PROJECT}({FILE})(?::\d+:\d+)? > (.+)")
_IN_A_FILE = re.compile(r"([✓×↓□]) (.+)")
_BROKEN = re.compile(rf"FAIL  {_PROJECT}({FILE}) \[ .* \]")
_AFTER_A_RUN = re.compile(r" \d+ms(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?(?: \[(.*)\])?$")
_SUMMARY = re.compile(r"Tests  (?:no tests|\d+ [\w |]+ \(\d+\))")


class VitestReader:
    STARTS = r"[✓×↓□❯] |FAIL |Tests  "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = OpenRun("vitest")
        self._file, self._indent = "", 0

    def read(self, indent: int, line: str) -> None:
        if match := _FILE.fullmatch(line):
            self._file, self._indent, counts = match[1], indent, counts_in(match[3])
            counts[Status.PASSED] = int(match[2]) - counts.total()
            self._tally.add_whole(self._draft, titled(self._file, ()), *+counts)
        elif match := _TEST.fullmatch(line):
            self._test(match[1], match[2], match[3])
        elif match := _BROKEN.fullmatch(line):
            self._tally.add(self._draft, titled(match[1], ()), Status.ERROR)
        elif _SUMMARY.fullmatch(line):
            self._draft.counts = counts_in(line)
            self._tally.summarise(self._draft)
            self._draft, self._file = OpenRun("vitest"), ""
        # Deeper lines, which Vitest 4 prints, lack the titles above them.
        elif self._file and indent == self._indent + 2 and (match := _IN_A_FILE.fullmatch(line)):
            self._test(match[1], self._file, match[2])

    def _test(self, mark: str, file: str, titles: str) -> None:
        if mark not in _MARKS:  # The failures are listed again at the end.
            self._tally.add(self._draft, titled(file, titles.split(" > ")), Status.FAILED)
            return
        titles, *notes = _AFTER_A_RUN.split(titles)
        reason = notes[0] or "" if notes else ""
        self._tally.add_another(self._draft, titled(file, titles.split(" > ")), _MARKS[mark], reason)
