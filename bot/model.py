"""The values that pass between scanners, analysis, rules and reports. All are frozen and picklable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bot.conditions import ALWAYS, Condition, all_of, any_of

Level = Literal["note", "warning", "error"]
LEVELS: tuple[Level, ...] = ("note", "warning", "error")
State = Literal["runs", "skipped", "depends", "absent"]


@dataclass(frozen=True)
class Suggestion:
    """Whole lines to put in place of `start_line` to `end_line`; empty text deletes them."""

    start_line: int
    end_line: int
    text: str
    """Lines joined by line feeds, with none at the end."""
    is_safe: bool = False
    """It needs no judgement, so `audit --fix` may apply it."""


@dataclass(frozen=True)
class Registration:
    """What a disabled `register_*_ci` call says beside its reason."""

    backend: str
    suite: str | None
    seconds: float | None
    still_runs_on: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Site:
    """One place that switches tests off."""

    path: str
    line: int
    end_line: int
    kind: str
    """The form, whatever its alias: `pytest.mark.skipif`, `skipTest`, `lit.XFAIL`, `early-return`."""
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
    covers: tuple[str, ...] = ()
    """Node ids of the files, classes or tests affected."""
    tests: tuple[str, ...] = ()
    """`covers`, spelled out as the ids of single tests."""
    reached_when: Mapping[str, Condition] = field(default_factory=dict, hash=False)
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
    registration: Registration | None = None


@dataclass(frozen=True, kw_only=True)
class Flaw:
    """A mistake that a scanner can prove by itself, often where there is no site."""

    rule: str
    path: str
    line: int
    end_line: int
    key: str
    """What is wrong, in a spelling that moves and reformatting leave alone."""
    message: str
    advice: str
    scope: str = ""
    suggestion: Suggestion | None = None
    comments: tuple[str, ...] = ()
    source: str = ""


class Test(NamedTuple):
    id: str
    """A pytest node id without parameters; for lit and registrations, the file's path."""
    digest: str = ""
    """Equal for equal bodies, so that a renamed test is known again."""
    only_on: tuple[str, ...] | None = None
    """The only platforms that it exists on, such as a file's registered backends."""
    axis: str = "os"
    """The platforms to list it on when none of its sites names any."""


@dataclass(frozen=True, order=True)
class NotAnalysed:
    path: str
    why: str


@dataclass(frozen=True)
class Scan:
    """All that the scanners found in some files of one tree."""

    sites: tuple[Site, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    tests: tuple[Test, ...] = ()
    not_analysed: tuple[NotAnalysed, ...] = ()
    definitions: tuple[Site, ...] = ()
    """Markers such as `posix_only = skipif(...)`. Rules judge them; their uses are the sites."""
    context: tuple[Site, ...] = ()
    """Sites in other files that cover tests of these, such as a base class's."""

    @classmethod
    def join(cls, scans: Iterable["Scan"]) -> "Scan":
        parts = list(scans)
        return cls(
            tuple(sorted((site for part in parts for site in part.sites), key=lambda s: (s.path, s.line))),
            tuple(flaw for part in parts for flaw in part.flaws),
            tuple(test for part in parts for test in part.tests),
            tuple(sorted({item for part in parts for item in part.not_analysed})),
            tuple(site for part in parts for site in part.definitions),
            tuple(site for part in parts for site in part.context),
        )


@dataclass(frozen=True)
class Change:
    change: Literal["added", "removed", "modified"]
    site: Site
    """In the head, or in the base if removed."""
    before: Site | None = None
    """What a modified site was."""
    tests_deleted: bool = False
    """A removed site went together with all its tests, so nothing was enabled."""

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
    test: str
    platform: str
    before: State
    after: State


@dataclass(frozen=True)
class Declared:
    """A version, and where it was read."""

    version: str
    origin: Literal["config", "file", "branch", "tag", "release"] = "file"
    path: str | None = None
    """The file; for a branch or a tag, its name."""
    line: int | None = None


@dataclass(frozen=True)
class Versions:
    names: tuple[str, ...] = ()
    """What the project calls itself, normalised."""
    project: Declared | None = None
    minimums: Mapping[str, Declared] = field(default_factory=dict)
    """By the `quantity` of a VersionCheck."""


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

    @property
    def is_inline(self) -> bool:
        return self.level != "note" and self.path is not None


@dataclass(frozen=True)
class Waiver:
    rule: str
    why: str
    by: str | None = None
    """The maintainer who waived it by command; None for a comment in the code."""


def skip_condition(test: str, sites: Iterable[Site]) -> Condition:
    """Return when any of the sites switches the test off."""
    return any_of(all_of([site.guard, site.reached_when.get(test, ALWAYS)]) for site in sites)
