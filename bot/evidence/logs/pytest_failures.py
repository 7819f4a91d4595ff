"""Where pytest's word for a test misleads: PASSED for a test that did not, and FAILED for a strict XPASS."""

import re
from collections import Counter

from bot.evidence.model import CONTRADICTED, SUBTESTS_SKIPPED, Result, Status
from bot.evidence.tally import FAILURES, MAX_LATE_FAILURES, STRICT_XPASS, OpenRun, Tally

SUBTEST_FAILED = "a subtest failed"
AT_EXIT = "pytest's clean-up"
STARTS = r"_++ \w|\[XPASS|[\[(].*SUBFAIL|(?:\| )?pytest\.PytestUn"
# Under `filterwarnings = error`, a leak that is found after the summary fails the run.
ERROR_AT_EXIT = re.compile(r"(?:\| )?pytest\.(PytestUn\w+ExceptionWarning: .*)")

# The subtest's message and arguments stand before or after the word, and may hold anything.
_SUBFAIL = re.compile(r"(?:^| )SUBFAIL(?:ED)?(?:$|[ \[(])")
_NODE = re.compile(r"(?:^| )([^\s:\[(]++(?<=\.py)::[^\s\[]++(?:\[.*?\](?= |$))?)")
_HEADING = re.compile(r"_++ ([\w.]++)(\[.*\])?( [\[(].*[\])])? _++")


def failed_subtest(line: str, running: str) -> str:
    """The test that the line reports a failed subtest of, if it does."""
    if not _SUBFAIL.search(line):
        return ""
    return node[1] if (node := _NODE.search(line)) else running


def doubt_passes(draft: OpenRun) -> None:
    """Under -s a test can print its own PASSED. The summary then counts a failure that has no name."""
    counts, named = draft.counts, Counter(test.status for test in draft.tests.values())
    hides_a_failure = sum(counts[status] - named[status] for status in FAILURES) > 0
    if hides_a_failure and named[Status.PASSED] > counts[Status.PASSED]:
        passes = [name for name, test in draft.tests.items() if test.status is Status.PASSED]
        draft.tests |= {name: Result(name, Status.NOT_RUN, CONTRADICTED) for name in passes}


class Subtests:
    """pytest says PASSED of a test whose subtests were all skipped."""

    def __init__(self) -> None:
        self._words: dict[str, set[str]] = {}

    def note(self, name: str, word: str) -> None:
        """For a `TestCase`, pytest 9 prints no word of a subtest's, and only repeats the test's name."""
        if len(self._words) < MAX_LATE_FAILURES:
            self._words.setdefault(name, set()).add(word.removesuffix("PED").removesuffix("ED"))

    def correct(self, draft: OpenRun, summary: str, collected: int | None) -> None:
        counts = draft.counts
        counts_skips = counts[Status.SKIPPED] and collected is not None and counts.total() > collected
        has_pass = "subtests passed" in summary or any("SUBPASS" in words for words in self._words.values())
        are_all_hit = counts_skips and (not has_pass or len(self._words) == 1)
        for name, words in self._words.items():
            test = draft.tests.get(name)
            if test and test.status is Status.PASSED and (are_all_hit or "SUBSKIP" in words):
                draft.tests[name] = Result(
                    name, Status.PASSED if has_pass else Status.SKIPPED, SUBTESTS_SKIPPED
                )


class FailureSection:
    """The headings under FAILURES. With `-rs`, or before pytest 9, only they tell these cases apart."""

    def __init__(self) -> None:
        self._open = ""
        self._subtests: dict[str, None] = {}
        self._failures: dict[str, int] = {}  # by heading, less those that are a strict XPASS

    def read(self, line: str) -> bool:
        if line.startswith(STRICT_XPASS) and self._open:
            self._failures[self._open] -= 1
            self._open = ""
        elif (match := _HEADING.fullmatch(line)) and len(self._failures) < MAX_LATE_FAILURES:
            self._open = match[1] + (match[2] or "")
            self._failures[self._open] = self._failures.get(self._open, 0) + 1
            if match[3]:
                self._subtests[self._open] = None
        else:
            return False
        return True

    def correct(self, draft: OpenRun, tally: Tally) -> None:
        """A heading names no file, so it counts only where no result already accounts for it."""
        if not self._failures:
            return
        named: dict[str, list[Result]] = {}
        for test in draft.tests.values():
            names, bracket, parameters = test.name.partition("::")[2].partition("[")
            if (heading := names.replace("::", ".") + bracket + parameters) in self._failures:
                named.setdefault(heading, []).append(test)
        for heading, count in self._failures.items():
            tests = named.get(heading, [])
            failed = [test for test in tests if test.status in FAILURES]
            if heading in self._subtests and not failed:
                for name in [test.name for test in tests] or [heading]:
                    tally.add(draft, name, Status.FAILED, SUBTEST_FAILED)
            for test in failed if count == 0 else ():
                if test.status is Status.FAILED:
                    draft.tests[test.name] = Result(test.name, Status.XPASSED, STRICT_XPASS)
