"""The consoles of Maven's Surefire and Failsafe, where each module is a run, and of Gradle."""

import re
from collections import Counter

from bot.evidence.languages.java import address_of
from bot.evidence.model import Address, Language, Status
from bot.evidence.tally import FAILURES, OpenRun, Tally

_LEVEL_PREFIX = re.compile(r"\[(?:INFO|WARN|WARNING|ERROR)\] ++")
_COUNTS = re.compile(r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})(.*)")
_CLASS = re.compile(r" --? in (.+)")
_TEST = re.compile(r"([\w$].*?)(?: (?:--| ) ?Time elapsed: [^<]*+(?:<<< (FAILURE|ERROR)!)?| (skipped))")
_JUNIT_4 = re.compile(r"([\w$]++)(?:\[.*\])?\(((?:\w++\.)*+[A-Z][\w$]*+)\)")
_CASE = re.compile(r"\[\d[^\]]*+\]")
_LISTED = re.compile(r"([\w$.]++)(?:>[\w$]++(\.[\w$]++))?(?:[:(\[{]| »|$)")
_LISTS = {
    "Failures:": Status.FAILED,
    "Errors:": Status.ERROR,
    "Flakes:": Status.PASSED,
    "Crashed tests:": None,
}
_MARKS = {"FAILURE": Status.FAILED, "ERROR": Status.ERROR, "skipped": Status.SKIPPED, None: Status.PASSED}
_GRADLE = re.compile(r"([\w$.]++) > (.+) (PASSED|FAILED|SKIPPED)")
_GRADLE_SUMMARY = re.compile(r"(\d{1,9}) tests? completed(?:, (\d{1,9}) failed)?(?:, (\d{1,9}) skipped)?")


def _counted(match: re.Match[str]) -> Counter[Status]:
    total, failed, errors, skipped = map(int, match.groups()[:4])
    passed = max(0, total - failed - errors - skipped)
    return Counter(
        {Status.PASSED: passed, Status.FAILED: failed, Status.ERROR: errors, Status.SKIPPED: skipped}
    )


class SurefireReader:
    STARTS = (
        r"Tests run: |\[(?:INFO|WARN|WARNING|ERROR)\] ++"
        r"(?:Tests run: |Crashed tests:|[\w$.]++(?:[:(\[{>]|  | --| skipped| »|(?!.)))"
    )
    AFTER_A_NAME = r"[(\[].*\)  Time elapsed"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = self._last = OpenRun("surefire")
        self._class = self._list = ""
        self._has_failures = False

    def read(self, line: str) -> bool:
        line = line[level.end() :] if (level := _LEVEL_PREFIX.match(line)) else line
        if match := _COUNTS.match(line):
            self._counts(match)
        elif line in _LISTS or line == "Results:":
            self._list, self._class = line, ""
        elif self._list in _LISTS:
            return self._listed(line)
        elif self._class and (match := _TEST.fullmatch(line)):
            return self._test(match[1], _MARKS[match[2] or match[3]])
        else:
            return False
        return True

    def _counts(self, match: re.Match[str]) -> None:
        counts, self._list = _counted(match), ""
        if "Time elapsed" not in match[5]:
            self._draft.counts = counts
            self._tally.summarise(self._draft)
            self._last, self._draft = self._draft, OpenRun("surefire")
            self._class, self._has_failures = "", False
            return
        self._class = cls[1] if (cls := _CLASS.search(match[5])) else "?"
        address = address_of(self._class)
        # A class under a display name, or TestNG's "TestSuite", may be any class.
        if address and address.where and counts.total():
            self._tally.add_whole(self._draft, address._replace(size=counts.total()), *+counts)
        elif counts.total():
            self._tally.add_whole(self._draft, Address(Language.JAVA), Status.PASSED, Status.SKIPPED)

    def _test(self, name: str, status: Status) -> bool:
        case = found[0] if (found := _CASE.search(name)) else ""
        if old := _JUNIT_4.fullmatch(name):
            name = f"{old[2]}.{old[1]}"
        is_bare = "." not in re.split(r"[\[({]", name)[0] and name != self._class
        if not (address := address_of(f"{self._class}.{name}" if is_bare else name)):
            return False
        self._has_failures |= status in FAILURES
        if status in FAILURES or case:
            self._tally.add(self._draft, f"{address}{case}", status, address=address)
        else:
            self._tally.add_another(self._draft, address, status)
        return True

    def _listed(self, line: str) -> bool:
        match = _LISTED.match(line)
        address = address_of(match[1] + (match[2] or "")) if match else None
        status = _LISTS[self._list]
        if not address:
            self._list = self._list if status else ""
        elif status is None:  # This list comes after the summary.
            self._last.stopped_early = True
            self._tally.add(self._last, address, Status.ERROR, "its JVM ended before it did")
        elif status is Status.PASSED:
            name = f"{address}{case[0] if (case := _CASE.search(line)) else ''}"
            self._draft.tests.pop(name, None)
            self._tally.add(self._draft, name, status, address=address)
        elif not self._has_failures and address.names[1:]:  # These names have no package.
            self._tally.add(self._draft, address, status)
        return bool(address)


class GradleReader:
    STARTS = r"\d\d*+ tests? completed|BUILD [SF]"
    AFTER_A_NAME = " > "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = OpenRun("gradle")

    def read(self, line: str) -> bool:
        draft = self._draft
        if (match := _GRADLE.fullmatch(line)) and (cls := address_of(match[1])):
            status, titles = Status(match[3].lower()), match[2].split(" > ")
            # A method's parameters follow it.
            end = next((at + 1 for at, title in enumerate(titles) if title.endswith(")")), len(titles))
            names = [re.sub(r"(?<=\w)[\[(].*", "", title) for title in titles[:end]]
            draft.counts[status] += 1
            draft.hides_passes |= not all(name.isidentifier() for name in names)  # They are display names.
            address = cls._replace(names=(*cls.names, *names))
            self._tally.add(draft, f"{match[1]} > {match[2]}", status, address=address)
            return True
        if match := _GRADLE_SUMMARY.fullmatch(line):
            total, failed, skipped = (int(number or 0) for number in match.groups())
            passed = max(0, total - failed - skipped)
            draft.counts = Counter({Status.PASSED: passed, Status.FAILED: failed, Status.SKIPPED: skipped})
        elif line.startswith("BUILD ") and draft.counts:  # It prints counts only after a failure.
            draft.hides_passes |= not draft.counts[Status.PASSED]
        else:
            return False
        self._tally.summarise(draft)
        self._draft = OpenRun("gradle")
        return True
