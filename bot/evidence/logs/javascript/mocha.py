"""Mocha prints no banner and no paths, so its lines are held until its summary shows whose they are."""

import re
from collections import deque

from bot.evidence.logs.javascript.titles import Titles, titled
from bot.evidence.model import Address, Status
from bot.evidence.tally import MAX_LEVELS, MAX_NAME, MAX_RESULTS, OpenRun, Tally

_TEST = re.compile(r"(?:([✔✓√])|-|(\d{1,9})\)) (.+?)(?: \(\d+ms\))?")
_COUNT = re.compile(r"(\d{1,9}) (?:passing \(\d+\w{1,2}\)|(pending|failing))")
_HOOK = re.compile(r'"(?:before|after) (?:all|each)" hook')
# What tests print stands among the titles: stack traces, and the lines of an object.
_NOT_A_TITLE = re.compile(r"at .*[\d)]$|.*[,{\[]$|[\]}]|\w+: (?:['\d\[{]|true|false|null|undefined)")


def without_hook(address: Address) -> Address:
    """A hook's failure is that of the suite around it."""
    *outer, last = address.names
    if not (hook := _HOOK.search(last)):
        return address
    return address._replace(names=(*outer, *filter(None, [last[: hook.start()].strip()])))


class MochaReader:
    STARTS = r"[✔✓√] |\d\d*+(?: passing| pending| failing|\) )"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._titles = Titles()
        self._held: dict[Status, deque[Address]] = {}
        self._draft: OpenRun | None = None  # after its summary, while failures may still be listed
        self._failure: list[str] | None = None
        self._listed = 0

    def read(self, indent: int, line: str) -> None:
        if match := _COUNT.fullmatch(line):
            self._count(int(match[1]), match[2])
        elif self._draft and self._in_epilogue(self._draft, line):
            pass
        elif match := _TEST.fullmatch(line):
            status = Status.PASSED if match[1] else Status.FAILED if match[2] else Status.SKIPPED
            held = self._held.setdefault(status, deque(maxlen=MAX_RESULTS))
            held.append(titled("", [*self._titles.above(indent), match[3][:MAX_NAME]], "mocha"))
        elif indent > 1 and not _NOT_A_TITLE.match(line):
            self._titles.open(indent, line[:MAX_NAME])

    def _count(self, number: int, word: str | None) -> None:
        if word is None:
            self._draft, self._titles, self._listed = OpenRun("mocha"), Titles(), 0
        if not (draft := self._draft):
            return
        status = {None: Status.PASSED, "pending": Status.SKIPPED, "failing": Status.FAILED}[word]
        draft.counts[status] = number
        # It does not say that --bail stopped it.
        draft.hides_passes |= status is Status.FAILED
        self._tally.cut |= number > MAX_RESULTS
        # Earlier lines of these shapes were some other program's.
        for address in list(self._held.pop(status, ()))[-number:] if number else ():
            if status is Status.FAILED:
                self._fail(draft, address)
            else:
                self._tally.add_another(draft, address, status)
        self._tally.summarise(draft)

    def _fail(self, draft: OpenRun, address: Address) -> None:
        suite = without_hook(address)
        if suite == address and self._listed == 0:
            self._tally.add_another(draft, address, Status.FAILED)
        else:
            self._tally.add(draft, str(address), Status.FAILED, address=suite)

    def _in_epilogue(self, draft: OpenRun, line: str) -> bool:
        """Every reporter lists the failures at the end, a title to a line, with a colon after the last."""
        if self._listed < draft.counts[Status.FAILED] and line.startswith(f"{self._listed + 1}) "):
            self._listed += 1
            self._failure, line = [], line.partition(" ")[2]
        if self._failure is None or len(self._failure) > MAX_LEVELS:
            return False
        self._failure.append(line.removesuffix(":"))
        if line.endswith(":"):
            self._fail(draft, titled("", self._failure, "mocha"))
            self._failure = None
        return True
