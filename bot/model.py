"""The values that pass between scanners, the engine, rules and reports. All are frozen and picklable."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol

from bot.conditions import ALWAYS, NEVER, Condition, all_of, any_of

Level = Literal["note", "warning", "error"]
LEVELS: tuple[Level, ...] = ("note", "warning", "error")
State = Literal["runs", "skipped", "xfail", "skipped or xfail", "depends", "absent"]
Schedule = Literal["pull-request", "nightly", "weekly", "other", "command"]
Flags = tuple[tuple[str, bool], ...]
"""What a test's class settles of the guards over it: the text of an `Unknown`, and its value there."""


class TestId(NamedTuple):
    """A test, or the class or file around some. Parameters are no part of it."""

    runner: str
    """The name of a record in `bot.evidence.runners`."""
    path: str
    names: tuple[str, ...] = ()
    """The classes or suite, and then the test. A lit test is a whole file, and has none."""

    def __str__(self) -> str:
        """Spell it as a pytest node id."""
        return "::".join((self.path, *self.names))

    @property
    def file(self) -> "TestId":
        return TestId(self.runner, self.path)

    @property
    def short_name(self) -> str:
        return "::".join(self.names) or self.path

    @property
    def last_name(self) -> str:
        return self.names[-1] if self.names else self.path.rpartition("/")[2]

    def inner(self, *names: str) -> "TestId":
        return TestId(self.runner, self.path, self.names + names)

    def is_within(self, path: str, scope: str) -> bool:
        """Tell whether code in this scope is around the test or inside it."""
        return path == self.path and all(map(str.__eq__, names_in(scope), self.names))


class Start(NamedTuple):
    """What a command must know to start one Python test."""

    keeps_name: bool = True
    """False where a generator may put longer names in its place, as `test_dot0` for `test_dot`."""
    main: Literal["unittest", "absltest", "other"] | None = None
    """What its file's `__main__` block hands the command line to."""
    has_pytest: bool = True
    """False for a `TestCase` where neither its file nor the project's settings speak of pytest."""


class Test(NamedTuple):
    id: TestId
    digest: str = ""
    """Equal for equal bodies, so that a renamed test is known again."""
    devices: tuple[str, ...] = ()
    """The devices that its imports make it a test of. With none, it is listed by operating system."""
    is_collected: bool = True
    """False where it is written and its runner passes it over, so that no skip around it applies."""
    start: Start = Start()
    flags: Flags = ()
    line: int = 0
    """Where it starts in its file. A runner may report a test by its place."""
    home: str = ""
    """The manifest of its package, such as `server/pom.xml`, where its runner is started from there."""


class Lane(NamedTuple):
    """Where a project runs tests: one column of the table."""

    platform: str
    """For the schedule `command`, the path of the file that holds the command."""
    schedule: Schedule | None = None
    """None where the lane is not registered, and only a guard names the platform."""


class Selector(NamedTuple):
    """The tests that a site gets to: one test, or all in a class, a file or a folder."""

    place: TestId
    """The path of a folder ends in a slash, and that of the root is empty."""
    when: Condition = ALWAYS
    only_members: bool = False
    """Not the tests of the classes inside `place`."""
    is_prefix: bool = False
    """Also every test whose node id merely starts like `place`'s, as with `--deselect`."""
    words: tuple[str, ...] = ()
    """Only the tests whose node id holds all of these in any letter case, as with `-k`."""


@dataclass(frozen=True)
class Suggestion:
    """Whole lines to put in place of `start_line` to `end_line`; empty text deletes them."""

    start_line: int
    end_line: int
    text: str
    """Lines joined by line feeds, with none at the end."""
    is_safe: bool = False
    """It needs no judgement, so `audit --fix` may apply it."""


class Form(NamedTuple):
    """All that code outside a scanner may know of a site's kind."""

    gate: Literal["import", "requirement", "collection"] | None = None
    """What the form itself is for: a missing package, a missing feature, or files that are no tests."""
    takes_only_a_reason: bool = False
    requires_reason: bool = False
    """The runner rejects it without one."""
    is_mark: bool = False
    """The runner reads it, and it may stand on a single parameter."""
    takes_no_remark: bool = False
    """The runner would read a reason or a link on its line as part of the condition."""
    is_routine: bool = False
    """New tests come with it as a matter of course, so that alone draws no comment."""
    harm: str = ""
    """For a silent form: why nobody will notice it, as a sentence."""
    noun: str = ""
    """What to call it, where that is not a skip or an expected failure."""
    verbs: tuple[str, str] = ("Added", "Removed")


_PLAIN = Form()


class FlawKind(Enum):
    """What a scanner can prove. Each kind is reported by one rule."""

    UNPARSABLE = auto()
    REJECTED = auto()
    UNREGISTERED = auto()
    UNKNOWN_SUITE = auto()
    SKIPS_NOTHING = auto()
    SKIPS_TOO_MUCH = auto()
    COSTS_TEST_TIME = auto()
    UNCOLLECTED = auto()
    FOCUSED = auto()
    STALE_EXCLUSION = auto()


class SourceText(Protocol):
    def comments(self, first: int, last: int) -> Sequence[str]: ...

    def excerpt(self, first: int, last: int) -> str: ...


@dataclass(frozen=True)
class Flaw:
    """A mistake that a scanner can prove by itself, often where there is no site."""

    kind: FlawKind
    key: str
    """What is wrong, in a spelling that moves and reformatting leave alone."""
    message: str
    advice: str = ""
    suggestion: Suggestion | None = None
    is_mild: bool = False
    path: str = ""
    line: int = 0
    end_line: int = 0
    scope: str = ""
    comments: tuple[str, ...] = ()
    source: str = ""

    def bears_on(self, test: TestId) -> bool:
        return test.is_within(self.path, self.scope)

    def at(self, path: str, text: SourceText, first: int, last: int, scope: str = "") -> "Flaw":
        comments, source = tuple(text.comments(first, last)), text.excerpt(first, last)
        return replace(
            self, path=path, line=first, end_line=last, scope=scope, comments=comments, source=source
        )

    def on(self, site: "Site") -> "Flaw":
        placed = replace(self, path=site.path, line=site.line, end_line=site.end_line, scope=site.scope)
        return replace(placed, comments=site.comments, source=site.source)


@dataclass(frozen=True, kw_only=True)
class Site:
    """One place that switches tests off."""

    path: str
    line: int
    end_line: int
    kind: str
    """The form, whatever its alias: `pytest.mark.skipif`, `skipTest`, `lit.XFAIL`, `early-return`."""
    form: Form = _PLAIN
    effect: Literal["skip", "xfail", "silent"] = "skip"
    scope: str = ""
    """The enclosing class and function, as in `OpsTest::test_sum`."""
    condition: str | None = None
    """The conjunction of its guards, in a spelling that reformatting leaves alone."""
    terms: tuple[str, ...] = ()
    """The parts of that conjunction, whose order does not matter."""
    guard: Condition = ALWAYS
    """What `condition` means."""
    reason: str | None = None
    lacks_reason: bool = False
    """The form takes a reason and was given none."""
    is_indirect: bool = False
    """Its guard and reason are written in a marker or helper, and are judged there."""
    still_runs: Literal["other parameters", "other classes", "its first part", "its callers"] | None = None
    """Where the code shows that the test does not apply here, and goes on running for the rest."""
    is_placeholder: bool = False
    """Its tests have no body to bring back."""
    lane: Lane | None = None
    """The one lane that it takes whole files off, as a disabled registration does."""
    left_out_of: str | None = None
    """The file whose test command it narrows. Another command may still run the tests."""
    selectors: tuple[Selector, ...] = ()
    covers: tuple[str, ...] = ()
    """Node ids of the files, classes or tests affected. Left empty, it is filled from `selectors`."""
    tests: tuple[TestId, ...] = ()
    """The single tests that `selectors` come to. The resolver fills this and `reached_when`."""
    reached_when: Mapping[TestId, Condition] = field(default_factory=dict, hash=False)
    """For those of `tests` that do not always get to the site, when they do."""
    comments: tuple[str, ...] = ()
    """The comments on and beside it and its guards: where trackers and waivers are written."""
    source: str = ""
    """Lines `line` to `end_line`, without the last line end."""
    guard_line: int | None = None
    """The first line of its outermost guard, where that is above `line`."""
    guard_source: str = ""
    """The lines from `guard_line` to just above `line`, where they are few."""
    removal: Suggestion | None = None
    """An edit that takes the site out and leaves valid code with the same tests."""
    flaws: tuple[Flaw, ...] = ()
    """What its scanner proves of it, to be reported whenever the site is judged."""
    details: Mapping[str, object] = field(default_factory=dict, hash=False)
    """Further keys for its JSON."""

    def completed(self, **fields: object) -> "Site":
        """As `dataclasses.replace`, which is too slow for what is done to every site."""
        site = object.__new__(Site)
        vars(site).update(vars(self), **fields)
        return site

    @property
    def names(self) -> tuple[str, ...]:
        return names_in(self.scope)

    @property
    def listed_as(self) -> tuple[TestId, ...]:
        """The rows of the table that it stands for: its tests, or the files that it takes off a lane."""
        return tuple(selector.place for selector in self.selectors) if self.lane else self.tests


@dataclass(frozen=True, order=True)
class NotAnalysed:
    path: str
    why: str


@dataclass(frozen=True, order=True)
class NotUnderstood:
    """One use of what looks like a way to skip, and could not be followed."""

    path: str
    line: int
    name: str
    """Qualified as it is imported, where that is known."""
    use: Literal["decorator", "call", "exception", "macro", "value"] = "decorator"
    scope: str = ""
    source: str = ""
    """Free of formatting, so that an edit is told from a move."""


@dataclass(frozen=True)
class Change:
    change: Literal["added", "removed", "modified"]
    site: Site
    """In the head, or in the base if removed."""
    before: Site | None = None
    """What a modified site was."""
    tests_deleted: bool = False
    """A removed site went together with all its tests, so nothing was enabled."""
    is_moot: bool = False
    """It changes nothing: the guard could never fire, its tests have left CI, or an exclusion is idle."""

    @property
    def alters_condition(self) -> bool:
        return self.before is not None and self.before.condition != self.site.condition

    @property
    def needs_judging(self) -> bool:
        """False for a removal, and for a condition that is spelled anew and means what it did."""
        if self.before is None:
            return self.change == "added"
        return (self.before.guard, self.before.reason) != (self.site.guard, self.site.reason)


@dataclass(frozen=True)
class CoverageRow:
    test: TestId
    """A file stands for all its tests where the file as a whole joins or leaves the lane."""
    lane: Lane
    before: State
    after: State
    trend: int = 0
    """1 where it is now switched off strictly less, even from `depends` to `depends`; -1 for more."""
    off_before: Condition = NEVER
    off_after: Condition = NEVER
    """When it is switched off on this lane. For `depends`, that is what it depends on."""

    @property
    def platform(self) -> str:
        return self.lane.platform


class IssueRef(NamedTuple):
    repository: str | None
    """`owner/name`, or None for the repository under review."""
    number: int


IssueState = Literal["open", "completed", "not-planned", "merged", "closed-unmerged"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    rule: str
    message: str
    """What is wrong. Here and in `advice`, users' text stands only inside `bot.text.quote`."""
    advice: str = ""
    command: str = ""
    """Shell lines that the advice asks to run, to be shown where they can be copied."""
    level: Level = "warning"
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    suggestion: Suggestion | None = None
    subject: Site | Flaw | None = None
    """None where it concerns the whole pull request."""
    fingerprint: str = ""
    """The same after a rebase, and different for each finding of a review."""
    cause: Literal["change", "bump", "twin"] = "change"
    """Why a review shows it: `bump` and `twin` are notes on sites that it does not touch."""
    tests: tuple[TestId, ...] = ()
    """Those whose results it rests on."""
    awaits_maintainer: bool = False
    """It stands only because the author, who has waived or disputed it, has no write access."""

    @property
    def is_inline(self) -> bool:
        return self.level != "note" and self.path is not None


@dataclass(frozen=True)
class Waiver:
    rule: str
    why: str
    by: str | None = None
    """The maintainer who waived it by command; None for a comment in the code."""


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -LEVELS.index(finding.level))


def names_in(scope: str) -> tuple[str, ...]:
    return tuple(filter(None, scope.split("::")))


def skip_condition(test: TestId, sites: Iterable[Site]) -> Condition:
    """Return when any of the sites switches the test off."""
    return any_of(all_of([site.guard, site.reached_when.get(test, ALWAYS)]) for site in sites)
