"""What was read from descriptions, logs and reports, and what it proves about a test."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from bot.model import TestId

COUNTS = ("passed", "failed", "skipped", "xfailed", "xpassed", "errors", "not_run")
UNKNOWN_RUNNER = "the output of a runner that Skipwarden does not know"
# Our own reasons on a `Result`. With either of the first two, its test is neither passed nor failed.
UNFINISHED = "it began, and the output ends before it does"
CONTRADICTED = "the run counts fewer passes than it names"
SUBTESTS_SKIPPED = "subtests were skipped"


class Kind(StrEnum):
    """What a source holds, strongest first. `UNKNOWN`: it could not be read, or nobody looked."""

    RESULTS = "results"
    LINK = "link"
    CLAIM = "claim"
    NAMES_ONLY = "names-only"
    NONE = "none"
    UNKNOWN = "unknown"


class Origin(StrEnum):
    DESCRIPTION = "description"
    COMMENT = "comment"
    FILE = "file"
    CI = "ci"


class SourceState(StrEnum):
    READ = "read"
    PENDING = "pending"
    EXPIRED = "expired"
    UNKNOWN = "unknown"  # too large, damaged or refused: `Source.why` says which


class Status(StrEnum):
    """What a runner said of one test. The values are the names of `Run`'s counts."""

    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    XFAILED = "xfailed"
    XPASSED = "xpassed"
    ERROR = "errors"
    NOT_RUN = "not_run"


class Outcome(StrEnum):
    """What all the evidence together says of one source test."""

    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    NOT_RUN = "not run"
    PENDING = "pending"
    EXPIRED = "expired"
    UNKNOWN = "unknown"
    NOT_SEEN = "not seen"


class Language(StrEnum):
    GO = "go"
    JAVASCRIPT = "javascript"
    JAVA = "java"
    RUST = "rust"


class Address(NamedTuple):
    """A result's name in parts, from a runner whose names could not be taken apart again."""

    language: Language
    where: str = ""  # the package or the file, if it was printed
    names: tuple[str, ...] = ()  # outermost first; none for all that is there
    runner: str = ""  # with no file, whose tests it may be of
    is_flat: bool = False  # its one name is all its titles, joined by spaces
    is_repeat: bool = False  # the run has another result at this address
    size: int | None = None  # of a class: how many tests ran

    def __str__(self) -> str:
        after_place, between = _JOINTS[self.language]
        return after_place.join(filter(None, (self.where, between.join(self.names))))


_JOINTS = {
    Language.GO: (".", "/"),
    Language.JAVASCRIPT: (" › ", " › "),
    Language.JAVA: (".", "."),
    Language.RUST: (" ", "::"),
}


@dataclass(frozen=True, slots=True)
class Result:
    """One test's status, under the name that its runner gave it."""

    name: str
    status: Status
    reason: str = ""
    place: str = ""  # as a Run's, for an outcome that belongs to none
    address: Address | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """One run of one runner. The counts are its own summary; `tests` are those that it named."""

    runner: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    xfailed: int = 0
    xpassed: int = 0
    errors: int = 0
    not_run: int = 0
    stopped_early: bool = False
    tests: tuple[Result, ...] = ()
    # Each status that a file's tests had, where the runner printed a letter a test and no names.
    files: tuple[Result, ...] = ()
    unnamed_passes: bool = False  # it counted more passes than it named
    before: bool = False  # its author presents it as the state before the change
    place: str = ""  # words that may name its platform: pytest's "win32", or the label "ROCm"

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in COUNTS}


@dataclass(frozen=True, slots=True)
class Source:
    """Where evidence came from. The attempts of one CI job share a label and differ in `time`."""

    label: str  # reads well after "in": "the description", or a CI job's name
    origin: Origin = Origin.FILE
    url: str | None = None  # ours or GitHub's, never one that a user supplied
    time: float = 0  # seconds since the epoch, or any order; on a tie the later reading is newer
    state: SourceState = SourceState.READ
    why: str = ""  # why it was not read, or not to its end
    is_artifact: bool = False  # of CI: an uploaded report, and not a job's log
    was_stopped: bool = False  # of CI: cancelled or timed out, so there is no more to read
    is_maintainers: bool = False  # a comment by somebody with write access who is not the author

    @property
    def identity(self) -> tuple[str, bool]:
        """What the attempts of one job, or the uploads of one artifact, have in common."""
        return self.label, self.is_artifact

    @property
    def is_authors(self) -> bool:
        return self.origin is not Origin.CI and not self.is_maintainers


@dataclass(frozen=True, slots=True)
class Reading:
    """All that one source says. `Reading(source)` stands for a source that was not read."""

    source: Source
    kind: Kind = Kind.UNKNOWN
    runs: tuple[Run, ...] = ()
    tests: tuple[Result, ...] = ()  # outcomes that belong to no finished run
    links: tuple[str, ...] = ()  # a user's addresses: never fetched, "linked, not verified"
    cut: bool = False  # it named more tests than were kept, so an absent name proves nothing
    cites_a_failure: bool = False  # it quotes an error or names an issue, which is all that a new skip owes
    shows_an_error: bool = False  # it quotes an error or a crash
    claims_a_pass: bool = False
    has_failure_aside: bool = False  # a failure in it is taken to be from before the change
    runners: tuple[str, ...] = ()  # the formats that were found in it
    has_unread_output: bool = False  # it holds the output of a runner that we do not know

    @property
    def places(self) -> set[str]:
        """Those of the results that it shows for the change; an empty one names no platform."""
        return {*(run.place for run in self.runs if not run.before), *(test.place for test in self.tests)}

    @property
    def statuses(self) -> set[Status]:
        """All that it counts or names for the change."""
        runs = [run for run in self.runs if not run.before]
        counted = {Status(name) for run in runs for name, count in run.counts.items() if count}
        return counted | {
            test.status for tests in (self.tests, *(run.tests for run in runs)) for test in tests
        }


@dataclass(frozen=True, slots=True)
class Evidence:
    """Every reading of one pull request. With none, the evidence is unknown."""

    readings: tuple[Reading, ...] = ()
    # Tests that were enabled only on devices such as ROCm, which CI's runners may well lack.
    needs_device: frozenset[TestId] = frozenset()
    # For each enabled test, the jobs' names and runs' places that give a platform where nothing changed.
    elsewhere: Mapping[TestId, frozenset[str]] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        """The strongest kind; unknown if what the author gave is unread and might be results."""
        kinds = {reading.kind for reading in self.readings}
        strongest = next((kind for kind in Kind if kind in kinds), Kind.UNKNOWN)
        unread = any(r.kind is Kind.UNKNOWN and r.source.origin is not Origin.CI for r in self.readings)
        return Kind.UNKNOWN if unread and strongest not in (Kind.RESULTS, Kind.LINK) else strongest

    @property
    def from_author(self) -> "Evidence":
        """What the author supplied, without CI and maintainers, whose results may concern other tests."""
        return replace(self, readings=tuple(r for r in self.readings if r.source.is_authors))

    @property
    def without_author(self) -> "Evidence":
        return replace(self, readings=tuple(r for r in self.readings if not r.source.is_authors))

    @property
    def without_ci(self) -> "Evidence":
        return replace(self, readings=tuple(r for r in self.readings if r.source.origin is not Origin.CI))

    @property
    def from_ci(self) -> "Evidence":
        return replace(self, readings=tuple(r for r in self.readings if r.source.origin is Origin.CI))

    @property
    def runs(self) -> tuple[Run, ...]:
        return tuple(run for reading in self.readings for run in reading.runs)

    @property
    def links(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(link for reading in self.readings for link in reading.links))


@dataclass(frozen=True, slots=True)
class Proof:
    """One affected test's outcome, and where it was seen."""

    test: TestId
    outcome: Outcome
    source: Source | None = None
    detail: str = ""  # such as "3 passed, 1 skipped" or a skip's reason; may hold a user's text
    stopped_early: bool = False  # not run because the run stopped before reaching it
    is_remark: bool = False  # the detail is in our words, and must not look like the runner's
    has_skips: bool = False  # it passed, and some of its cases were skipped

    @property
    def is_shown(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.FAILED, Outcome.SKIPPED)

    @property
    def is_read(self) -> bool:
        """It comes from a source that was read to its end."""
        return self.source is not None and self.source.state is SourceState.READ
