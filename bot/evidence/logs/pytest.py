"""pytest's output at any verbosity, with xdist, reruns, subtests and pytest-sugar."""

import re
from collections import Counter
from dataclasses import dataclass, field

from bot.evidence.logs import pytest_failures
from bot.evidence.logs.pytest_failures import SUBTEST_FAILED, FailureSection, Subtests, failed_subtest
from bot.evidence.model import Result, Status
from bot.evidence.tally import FAILURES, MAX_NAME, MAX_REASON, STRICT_XPASS, OpenRun, Tally

MAX_SELECTED = 1_000
_WORDS = {
    "PASSED": Status.PASSED,
    "FAILED": Status.FAILED,
    "SKIPPED": Status.SKIPPED,
    "XFAIL": Status.XFAILED,
    "XPASS": Status.XPASSED,
    "ERROR": Status.ERROR,
    "✓": Status.PASSED,
    "⨯": Status.FAILED,
}
_LETTERS = dict(zip(".FsxXE", Status, strict=False))
_COUNTED = {status.value: status for status in Status} | {"error": Status.ERROR, "deselected": Status.NOT_RUN}
_WORD = rf"({'|'.join(_WORDS)}|RERUN|SUB[A-Z]{{4,7}})(?![\w:])"
_NODE = re.compile(r"[^\s:]*+(?::\\[^\s:]*+)?::[^\s\[]++")
_AFTER_NAME = re.compile(rf"(?: <- \S+)?(?: \([^()]{{0,200}}\))? ++{_WORD}")
_AFTER_PARAMETERS = re.compile(rf"\](?: <- \S{{1,300}}+)? ++{_WORD}")
_PROGRESS = r"\[ *+\d++(?:%|/\d++)\]"
_RESUMED = re.compile(rf"{_PROGRESS}$| [✓⨯] | [sxX] ++\d++% ")
_SUGAR_LETTER = re.compile(r"(\S+::.+) ([sxX]) ++\d++% ")
_LONE_WORD = re.compile(rf"{_WORD}(?:$| \(| ++\[)")
_LAST_WORD = re.compile(rf"(PASSED|FAILED|SKIPPED)(?: ++{_PROGRESS})?$")
_WORD_FIRST = re.compile(rf"(?:\[gw\d+\] (?:{_PROGRESS} )?)?{_WORD}(?:\([^()]*\))? +(?:\[[\d.]+s\] )?(.+)")
_FOLDED_SKIP = re.compile(r"\[\d+\] (\S+\.py):(?:\d+:)? ?(.*)")
_WHOLE_FILE = re.compile(r"(\S+\.py)(?:$| - )")
_LETTER_LINE = re.compile(rf"(?:(\S+\.py) ++)?([.FsxXERu,-]++)(?: *+({_PROGRESS}))?$")
_ITEM = r"\d{1,9} (?:subtests? )?[a-z]{3,12}"
_SUMMARY = re.compile(
    rf"(=*+) *+(no tests ran|{_ITEM}(?:, {_ITEM}){{0,15}})( in \d[\d.,]*+ ?s(?:econds)?\b)?(.*)",
    re.IGNORECASE,
)
_COUNT = re.compile(r"(\d+) ([a-z]+)")
_COLLECTED = re.compile(
    r"(?:collecting \.\.\. )?collected (\d{1,9}) items?|\d+ workers? \[(\d{1,9}) items?\]"
)
_PLATFORM = re.compile(r"platform (\w{1,20}) -- Python ")
_STOPPED = re.compile(r"stopping after|Interrupt|Exit\b|session-timeout")
_COMMAND = re.compile(r"(?:^|[ /`])(?:pytest|py\.test) ")
_ARGUMENT = re.compile(r"[\w./-]+\.py(?:::\S+)?")


@dataclass(slots=True)
class _Session:
    draft: OpenRun = field(default_factory=lambda: OpenRun("pytest"))
    announced: bool = False
    collected: int | None = None
    running: str = ""  # under -s, a test's own output comes between its name and its outcome
    last: str = ""  # under -s, the word after this test's name may be one that it printed
    subtests: Subtests = field(default_factory=Subtests)
    reporting: bool = False  # the tests are over, so a name no longer begins one
    captured: bool = False  # inside what a failed test printed
    nested: bool = False  # inside a session that a test itself ran
    doubted: bool = False  # the summary so far may be one that a test printed
    file: str = ""
    letters: dict[Result, None] = field(default_factory=dict)
    skipped_files: dict[Result, None] = field(default_factory=dict)
    shows_files: bool = False  # its progress names every file that had a test to run
    may_skip_files: bool = False  # its header does not rule out that a file was skipped as it was imported
    failures: FailureSection | None = None


class PytestReader:
    STARTS = (
        r"[=!]|-++ Captured|\[gw|collect|Results \(|\d++ [A-Za-z]|[Nn]o tests ran|PASSED|FAILED|SKIPPED|ERROR"
        r"|XFAIL|XPASS|SUB|RERUN|[^\s:]*+:[:\\]|\S*\.py\b|[.FsxXERu,-]++(?=[ \t]*+(?:\[|\n|$))"
        rf"|.*py\.?test |.*PASSED|platform |{pytest_failures.STARTS}"
    )
    # The line that fills big logs, plain and under xdist, which goes straight to `read_pass`.
    PLAIN_PASS = (
        r"([\w/-]++\.py::\S++) PASSED ++\[ *+\d++%\](?=\n)"
        r"|\[gw\d++\] \[ *+\d++%\] PASSED ([\w/-]++\.py::\S++) *+(?=\n)"
    )

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._session = _Session()
        self._selected: list[str] = []  # the paths and node ids on the latest command line
        self._continued = False
        self._sugar: OpenRun | None = None

    def read(self, line: str) -> bool:
        if self._sugar and self._sugar_count(self._sugar, line):
            return True
        if line[:1] in "=!-" and self._banner(line):
            return True
        if self._session.nested:
            return self._summary(line)
        if self._session.draft.summarised and (error := pytest_failures.ERROR_AT_EXIT.match(line)):
            self._tally.add(self._session.draft, pytest_failures.AT_EXIT, Status.ERROR, error[1])
            return True
        if self._session.failures and line[:1] in "_[" and self._session.failures.read(line):
            return True
        if "SUBFAIL" in line and (name := failed_subtest(line, self._session.running)):
            self._record(name, "FAILED", SUBTEST_FAILED)
            return True
        if self._session.captured and not self._leaves_capture(line):
            return self._summary(line) or self._word_first(line) or self._preamble(line)
        if self._continued:
            return self._command(line)
        return (
            self._name_first(line)
            or self._word_first(line)
            or self._summary(line)
            or self._letters(line)
            or self._preamble(line)
            or self._late_word(line)
            or self._command(line)
        )

    def read_pass(self, name: str) -> None:
        session = self._session
        if session.nested or session.captured or self._continued or session.running == name:
            self.read(f"{name} PASSED [100%]")
        else:
            self._record(name, "PASSED")
            self._session.shows_files = True

    def _leaves_capture(self, line: str) -> bool:
        """Whether progress resumes: in another run, or in pytest-sugar, which shows failures at once."""
        if not _RESUMED.search(line):
            return False
        self._session.captured = False
        self._session.doubted &= not line.endswith("]")
        return True

    def _current(self) -> _Session:
        """The session that a line of progress belongs to: a new one, if the last has surely ended."""
        session = self._session
        if session.draft.summarised and not session.doubted:
            self._session = _Session()
        return self._session

    def _banner(self, line: str) -> bool:
        session, self._continued = self._session, False
        title = line.strip("=!- ")
        if title == "test session starts":
            if session.captured and not session.draft.summarised:
                session.nested = True
            else:
                self._tally.break_off()
                self._session = _Session(announced=True)
        elif line.startswith("!") and _STOPPED.search(title):
            self._current().draft.stopped_early |= not session.nested
            self._tally.break_off()
        elif line.startswith("-") and title.startswith("Captured "):
            session.captured = not session.draft.summarised or session.doubted
        elif title in ("short test summary info", "warnings summary", "FAILURES", "ERRORS", "PASSES"):
            if not session.nested:
                session.captured, session.running, session.reporting = False, "", True
                if title == "FAILURES":
                    self._current().failures = FailureSection()
        else:
            return False
        return True

    def _preamble(self, line: str) -> bool:
        if match := _COLLECTED.match(line):
            session = self._current()
            session.collected = int(match[1] or match[2])
            session.may_skip_files = bool(match[2]) or " skipped" in line
            session.shows_files |= session.collected == 0
        elif match := _PLATFORM.match(line):
            self._current().draft.place = match[1]
        elif line.startswith("Results (") and line.endswith("s):"):
            self._sugar = self._current().draft
            self._sugar.counts.clear()
            self._session.captured = self._session.doubted = False
        else:
            return False
        return True

    def _sugar_count(self, draft: OpenRun, line: str) -> bool:
        match = _COUNT.fullmatch(line)
        if not match or len(match[1]) > 9:
            self._sugar = self._sugar if ".py:" in line else None
            return False
        if match[2] in _COUNTED:
            draft.counts[_COUNTED[match[2]]] = int(match[1])
            self._tally.summarise(draft)
        return True

    def _record(self, name: str, word: str, reason: str = "") -> None:
        session = self._current()
        session.running = session.last = ""
        earlier = session.draft.tests.get(name)
        if word == "FAILED" and reason.startswith("[XPASS"):  # the terminal's width may cut off the rest
            self._tally.add(session.draft, name, Status.FAILED)
            if name in session.draft.tests:
                session.draft.tests[name] = Result(name, Status.XPASSED, STRICT_XPASS)
        elif word in _WORDS:
            if (
                word == "PASSED"
                and earlier
                and earlier.status is Status.FAILED
                and earlier.reason != SUBTEST_FAILED
            ):
                del session.draft.tests[name]  # a paste of two runs, the first without its summary
            self._tally.add(session.draft, name, _WORDS[word], reason)

    def _name_first(self, line: str) -> bool:
        if not (node := _NODE.match(line)) or "." not in node[0]:
            return False
        end = node.end()
        if line[end : end + 1] == "[":
            match = _AFTER_PARAMETERS.search(line, end)
            end = match.start() + 1 if match else line.rfind("]") + 1 or end
        else:
            match = _AFTER_NAME.match(line, end)
        if match:
            if self._session.running == line[:end] or match[1].startswith("SUB"):
                self._current().subtests.note(line[:end], match[1])
            self._record(line[:end], match[1], _reason(line[match.end() :]))
            self._session.shows_files = True
            self._session.last = "" if line.endswith("]") else line[:end]
            return True
        if sugar := _SUGAR_LETTER.match(line):
            self._record(sugar[1], {"s": "SKIPPED", "x": "XFAIL", "X": "XPASS"}[sugar[2]])
            return True
        session = self._current()
        session.running = line[:end]
        # A bare name outside a run is an entry in some list.
        if not session.reporting and (session.announced or session.draft.listed or line[end:]):
            self._tally.begin(session.draft, session.running)
        return self._late_word(line[end:])

    def _late_word(self, text: str) -> bool:
        running = self._session.running or (self._session.last if text == "FAILED" else "")
        if not running or not (match := _LONE_WORD.match(text) or _LAST_WORD.search(text)):
            return False
        self._record(running, match[1], _reason(text[match.end(1) :]))
        self._session.last = "" if text.endswith("]") else running
        return True

    def _word_first(self, line: str) -> bool:
        if not (match := _WORD_FIRST.match(line)):
            return False
        word, rest = match.groups()
        if (node := _NODE.match(rest)) and "." in node[0].partition("::")[0]:
            end = node.end()
            if rest[end : end + 1] == "[":
                before_message = 0 if word == "PASSED" else rest.find("] - ", end) + 1
                end = before_message or rest.rfind("]") + 1 or len(rest)
            self._record(rest[:end], word, rest[end:].removeprefix(" - ").strip())
            self._session.shows_files |= line.startswith("[gw")
        elif word in ("ERROR", "SKIPPED") and (file := _WHOLE_FILE.match(rest)):
            self._record(file[1], word, rest[file.end() :])
        elif word == "SKIPPED" and (file := _FOLDED_SKIP.match(rest)):
            session = self._current()
            self._note_file(session.skipped_files, file[1], Status.SKIPPED, file[2])
        else:
            return False
        return True

    def _letters(self, line: str) -> bool:
        match = _LETTER_LINE.match(line)
        if not match or not (match[1] or match[3] or (self._session.file and line.strip("-"))):
            return False
        if not match[3] and (self._session.captured or line == "..."):
            return False
        session = self._current()
        session.file = match[1] or session.file
        if session.file:
            session.shows_files = True
            for letter, status in _LETTERS.items():
                if letter in match[2]:
                    self._note_file(session.letters, session.file, status)
        if match[3] and "100%" in match[3]:
            session.file = ""
        return True

    def _note_file(self, notes: dict[Result, None], path: str, status: Status, reason: str = "") -> None:
        note = Result(path[:MAX_NAME], status, reason[:MAX_REASON])
        self._tally.found = True
        if note not in notes and self._tally.admit(self._session.draft, path, status):
            notes[note] = None

    def _command(self, line: str) -> bool:
        """Note what a command selects. It is still no output, so the answer is always no."""
        if not self._continued:
            if not (match := _COMMAND.search(line)):
                return False
            self._selected, line = [], line[match.end() :]
        words = [word.strip("'\"`") for word in line.split()]
        if len(self._selected) < MAX_SELECTED:
            self._selected += [word for word in words if _ARGUMENT.fullmatch(word)]
        self._continued = line.endswith("\\")
        return False

    def _summary(self, line: str) -> bool:
        counts = _summary_counts(line)
        if counts is None:
            return False
        session = self._session
        if session.draft.summarised and not session.doubted:
            session = self._session = _Session()
        draft = session.draft
        draft.counts, session.last = counts, ""
        adds_up = session.collected is not None and counts.total() == session.collected
        expected_otherwise = session.collected is not None and not (adds_up or _may_differ(draft))
        interrupted = session.nested or (session.announced and bool(session.running))
        session.doubted = interrupted or expected_otherwise or (session.captured and not adds_up)
        session.captured &= session.doubted
        session.nested = False
        if not interrupted:
            self._attribute(session)
            self._add_files_skipped_at_import(session)
            pytest_failures.doubt_passes(draft)
            session.subtests.correct(draft, line, None if session.may_skip_files else session.collected)
        self._tally.summarise(draft)
        return True

    def _attribute(self, session: _Session) -> None:
        """Say what a run that names no tests shows of the files and tests that it was given."""
        draft, selected, self._selected = session.draft, self._selected, []
        statuses = +draft.counts
        if not session.doubted and not any(statuses[status] for status in FAILURES):
            # These belong to an earlier run, pasted without its summary.
            draft.tests = {name: test for name, test in draft.tests.items() if test.status not in FAILURES}
        elif session.failures:
            session.failures.correct(draft, self._tally)
        if statuses[Status.NOT_RUN] or draft.stopped_early:
            return
        files = list(session.letters)
        if len(statuses) == 1 and not draft.tests and not draft.named_passes:
            (status,) = statuses
            files = files or list(session.skipped_files)
            if status in (Status.PASSED, Status.SKIPPED) and statuses[status] >= len(selected):
                files += [Result(name[:MAX_NAME], status) for name in selected if self._wanted(name, status)]
        partial = {name.partition("::")[0] for name in selected if "::" in name}
        draft.files = [file for file in dict.fromkeys(files) if file.name not in partial]

    def _add_files_skipped_at_import(self, session: _Session) -> None:
        """A folded skip looks the same for one test and for a file, but such a file shows no progress."""
        if not (session.skipped_files and session.shows_files and session.may_skip_files):
            return
        ran = {_base_name(each.name) for each in (*session.letters, *session.draft.tests.values())}
        for file in session.skipped_files:
            if _base_name(file.name) not in ran:
                self._tally.add(session.draft, file.name, Status.SKIPPED, file.reason)

    def _wanted(self, name: str, status: Status) -> bool:
        return self._tally.admit(self._session.draft, name, status)


def _base_name(name: str) -> str:
    """Progress and folded skips may count a path from different folders."""
    return name.partition("::")[0].replace("\\", "/").rpartition("/")[2]


def _may_differ(draft: OpenRun) -> bool:
    """Whether a true summary of this kind can count other than what was collected."""
    return draft.stopped_early or any(draft.counts[s] for s in (Status.ERROR, Status.SKIPPED, Status.NOT_RUN))


def _summary_counts(line: str) -> Counter[Status] | None:
    if not (match := _SUMMARY.match(line)):
        return None
    rule, items, duration, rest = match.groups()
    if not duration and not (rule and rest.lstrip().startswith("=")):
        return None
    words = _COUNT.findall(items.lower())
    counts = Counter({_COUNTED[word]: int(number) for number, word in words if word in _COUNTED})
    empty = not words or (bool(rule) and words[0][1].startswith("warning"))
    return counts if counts or empty else None


def _reason(rest: str) -> str:
    """The reason in brackets, unless pytest cut it to fit the terminal."""
    reason = rest[2 : rest.rfind(")")] if rest.startswith(" (") and ")" in rest else ""
    return "" if reason.endswith("...") else reason
