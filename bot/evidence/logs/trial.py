"""The tests in the output of Twisted's trial, whose summary is a dialect of unittest's."""

import re

from bot.evidence.model import Status
from bot.evidence.tally import OpenRun, Tally

_STATUSES = {
    "[OK]": Status.PASSED,
    "[FAIL]": Status.FAILED,
    "[FAILURE]": Status.FAILED,
    "[ERROR]": Status.ERROR,
    "[SKIPPED]": Status.SKIPPED,
    "[TODO]": Status.XFAILED,
    "[SUCCESS!?!]": Status.XPASSED,
}
_TEST = re.compile(r"((?:\w++\.)*+test\w*+) \.\.\.(?: |$)")
_NAME = re.compile(r"[A-Za-z_][\w.]*+")
_UNITTESTS = re.compile(r"(?:^|\.\.\. )(?:ok$|FAIL$|ERROR$|skipped |(?:un)?expected )")
_RULE = "=" * 79


class TrialReader:
    STARTS = r"\[[A-Z]{2,7}+[!\]]|[A-Za-z_][\w.]*+(?=[ \t]*+\n| \.\.\.)"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._draft = OpenRun("trial")
        self._module = self._class = self._running = ""
        self._titles: tuple[str, ...] = ()  # the tree names a module and a class once, above their tests
        self._after_rule = False
        self._listing: Status | None = None  # the outcome of the tests at the foot of this block

    def read(self, line: str) -> bool:
        after_rule, self._after_rule = self._after_rule, line == _RULE
        if after_rule:
            self._listing, self._running = _STATUSES.get(line), ""
            if self._listing:
                return True
        if " ..." in line and (test := _TEST.match(line)):
            self._start(test[1])
        if self._running:
            return self._outcome(line)
        if " " not in line and _NAME.fullmatch(line):
            if self._listing and line.count(".") > 1 and line.rpartition(".")[2].startswith("test"):
                self._tally.add(self._draft, line, self._listing)
                return True
            self._titles = (*self._titles[-1:], line)
        return False

    def _start(self, name: str) -> None:
        if self._titles:
            self._module, self._class = (self._module, *self._titles)[-2:]
        self._titles, self._listing = (), None
        self._running = name if "." in name else ".".join(filter(None, (self._module, self._class, name)))

    def _outcome(self, line: str) -> bool:
        # What a test prints comes between its name and its outcome.
        status = _STATUSES.get(line[line.rfind("[") :])
        if status:
            self._tally.add(self._draft, self._running, status)
        if status or _UNITTESTS.search(line):
            self._running = ""
        return bool(status)

    def hand_over(self) -> OpenRun:
        """Give up the outcomes to the summary that ends their run."""
        draft, self._draft = self._draft, OpenRun("trial")
        self._module = self._class = self._running = ""
        self._titles, self._listing = (), None
        return draft
