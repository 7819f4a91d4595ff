"""What the readers have found so far, kept within bounds however long the input is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from bot.evidence.model import UNFINISHED, Address, Result, Run, Status

MAX_RESULTS = 50_000
MAX_LATE_FAILURES = 5_000  # room past MAX_RESULTS: a failure is what a reader looks for first
MAX_RUNS = 5_000
MAX_NAME = 300
MAX_REASON = 200
MAX_LEVELS = 30
FAILURES = (Status.FAILED, Status.ERROR)
# pytest reports it as a failure, but the test itself has passed.
STRICT_XPASS = "[XPASS(strict)]"


@dataclass(slots=True)
class OpenRun:
    """A run being read. It becomes a `Run` only if its summary is found."""

    runner: str
    counts: Counter[Status] = field(default_factory=Counter)
    tests: dict[str, Result] = field(default_factory=dict)
    files: list[Result] = field(default_factory=list)
    named_passes: int = 0
    stopped_early: bool = False
    summarised: bool = False
    listed: bool = False
    place: str = ""
    hides_passes: bool = False  # it neither names nor counts them
    repeats: Counter[str] = field(default_factory=Counter)

    def freeze(self) -> Run:
        counts: dict[str, Any] = {status.value: self.counts[status] for status in Status}
        return Run(
            self.runner,
            **counts,
            stopped_early=self.stopped_early,
            tests=tuple(self.tests.values()),
            files=tuple(self.files),
            unnamed_passes=self.hides_passes or self.counts[Status.PASSED] > self.named_passes,
            place=self.place,
        )


def _cut(address: Address) -> Address:
    names = tuple(name[:MAX_NAME] for name in address.names[:MAX_LEVELS])
    return address._replace(where=address.where[-MAX_NAME:], names=names)


class Tally:
    """The drafts of one source, in the order in which they began."""

    def __init__(self, keep: Callable[[str], object] | None = None) -> None:
        self._keep = keep
        self._drafts: list[OpenRun] = []
        self._kept = 0
        self.found = False  # even if `keep` wanted none of it
        self.cut = False
        self.lines = 0
        self.running: tuple[OpenRun, str] | None = None  # the test that has begun and has no outcome yet
        self.crash = ""  # the first sign since then that a process died

    def begin(self, draft: OpenRun, name: str) -> None:
        self._move_on(draft)
        self.running = draft, name

    def _move_on(self, draft: OpenRun) -> None:
        """A run that lives on has ended its last test, even if we missed the word for it."""
        if self.crash or (self.running and self.running[0] is not draft):
            self.break_off()
        self.running = None

    def break_off(self) -> None:
        """The run's output is over, so a crash was the test's own, and not that of a process it started."""
        if not self.running:
            return
        (draft, name), crash = self.running, self.crash
        self.running, self.crash = None, ""
        if crash:
            self.add(draft, name, Status.FAILED, crash)
        elif draft.listed and not any(name in (each, each.partition("[")[0]) for each in draft.tests):
            # Without outcomes before it, or after its own, a name is only a mention.
            self.add(draft, name, Status.NOT_RUN, UNFINISHED)

    def add_another(self, draft: OpenRun, address: Address, status: Status, reason: str = "") -> None:
        """Record the outcome of a test whose name another may have, so that neither hides the other."""
        name = str(address)
        if (key := name[:MAX_NAME]) in draft.tests:
            draft.repeats[key] += 1
            name = f"{key[: MAX_NAME - 20]} ({draft.repeats[key] + 1})"
            address = address._replace(is_repeat=True)
        self.add(draft, name, status, reason, address)

    def add_whole(self, draft: OpenRun, address: Address, *statuses: Status) -> None:
        """Record the statuses that the tests of a file or a class had, where they are not named."""
        name = str(address)
        if self.admit(draft, name, Status.PASSED):
            draft.files += (Result(name[:MAX_NAME], status, address=_cut(address)) for status in statuses)

    def add(
        self,
        draft: OpenRun,
        name: str | Address,
        status: Status,
        reason: str = "",
        address: Address | None = None,
    ) -> None:
        """Record an outcome. A failure stands: a subtest or a teardown can fail a test that passed."""
        if not isinstance(name, str):
            address = name
            name = str(address)
        self.found = True
        if self.running and self.running[0] is draft:
            self.running, self.crash = None, ""
        earlier = draft.tests.get(name[:MAX_NAME])
        if earlier is not None:
            if earlier.status is status and status in FAILURES and reason and not earlier.reason:
                # pytest says why only in its summary.
                draft.tests[earlier.name] = replace(earlier, reason=reason[:MAX_REASON])
            if earlier.status in FAILURES or (earlier.status is status and not reason):
                return
        else:
            draft.named_passes += status is Status.PASSED
            if not self.admit(draft, name, status):
                return
        name = name[:MAX_NAME]
        draft.tests[name] = Result(name, status, reason[:MAX_REASON], "", address and _cut(address))

    def admit(self, draft: OpenRun, name: str, status: Status) -> bool:
        """Take room for one more outcome, if it is wanted and there is any."""
        if self._keep and status not in FAILURES and not self._keep(name):
            return False
        if self._kept >= MAX_RESULTS + (MAX_LATE_FAILURES if status in FAILURES else 0):
            self.cut = True
            return False
        self._kept += self._list(draft)
        return draft.listed

    def summarise(self, draft: OpenRun) -> None:
        self._move_on(draft)
        self.found = draft.summarised = True
        self._list(draft)

    def _list(self, draft: OpenRun) -> bool:
        if not draft.listed and len(self._drafts) < MAX_RUNS:
            self._drafts.append(draft)
            draft.listed = True
        self.cut |= not draft.listed
        return draft.listed

    def mark(self) -> int:
        return len(self._drafts)

    def since(self, mark: int) -> list[OpenRun]:
        return self._drafts[mark:]

    def forget(self, mark: int) -> None:
        """Drop what was found since the mark: an attempt that a retry replaces."""
        del self._drafts[mark:]
        self.running, self.crash = None, ""

    @property
    def runners(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(draft.runner for draft in self._drafts))

    @property
    def runs(self) -> tuple[Run, ...]:
        return tuple(draft.freeze() for draft in self._drafts if draft.summarised)

    @property
    def loose(self) -> tuple[Result, ...]:
        """Outcomes of runs with no summary, less those that a later run reported again."""
        loose: dict[str, Result] = {}
        for draft in self._drafts:
            if draft.summarised:
                for name in draft.tests:
                    loose.pop(name, None)
            else:
                place = draft.place
                loose |= (
                    {n: replace(t, place=place) for n, t in draft.tests.items()} if place else draft.tests
                )
        return tuple(loose.values())
