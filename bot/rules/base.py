"""What a rule is, and what it may know."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from bot.evidence.model import Evidence
from bot.model import (
    Change,
    CoverageRow,
    Finding,
    Flaw,
    FlawKind,
    IssueRef,
    IssueState,
    Level,
    Site,
    Suggestion,
    TestId,
)
from bot.table import Table
from bot.versions.model import Versions
from bot.vocabulary import Vocabulary

Topic = Literal["reasons", "versions", "registrations", "results"]
"""The items of the checklist that tick themselves."""


@dataclass(frozen=True, kw_only=True)
class Facts:
    sites: tuple[Site, ...]
    """The sites to judge: those that a pull request adds or modifies, or all in an audit."""
    flaws: tuple[Flaw, ...] = ()
    table: Table = field(default_factory=Table)
    """Every test and site in the scanned files, `sites` included."""
    versions: Versions
    vocabulary: Vocabulary
    today: date | None = None
    issues: Mapping[IssueRef, IssueState] = field(default_factory=dict)
    """An issue that is missing here is unknown."""
    own_pulls: Collection[IssueRef] = ()
    """The pull requests that are cited by a skip which they themselves add."""
    evidence: Evidence | None = None
    """None where nobody gave any, which is not the same as an empty description."""

    # An audit has none of the rest.
    changes: tuple[Change, ...] = ()
    coverage: tuple[CoverageRow, ...] = ()
    enabled_tests: tuple[TestId, ...] = ()
    """Tests that were there before and now run somewhere that they did not, or may."""
    new_tests: tuple[TestId, ...] = ()
    is_draft: bool = False

    @property
    def known_tests(self) -> Sequence[TestId]:
        return tuple(self.table.by_id)


@dataclass(frozen=True)
class Example:
    """A small pull request, shown by `skipwarden explain` and in the docs, and run as a test."""

    title: str
    files: Mapping[str, str]
    """By path. Each line starts with a space, `+` or `-`, as in a diff; common indentation is dropped."""
    fires: bool = True
    body: str | None = None
    issues: Mapping[IssueRef, IssueState] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Rule:
    id: str
    level: Level
    summary: str
    """When it fires, in one line."""
    why: str
    """Why it matters, in a sentence or two; every inline comment repeats it."""
    details: str = ""
    """Markdown for `explain` and the docs: what it leaves alone, and its limits."""
    examples: tuple[Example, ...]
    check: Callable[[Facts], Iterable[Finding]] = lambda _facts: ()
    reports: FlawKind | None = None
    """The flaws that it reports as the scanners word them, before it checks anything itself."""
    topic: Topic | None = None
    settles_topic: bool = False
    """It asks for what its item of the checklist promises, so without it that item is left out."""
    asks_for_tracker: bool = False
    is_due: Callable[[Finding], bool] = lambda _finding: False
    """Whether a finding of it means that the skip should go by now."""
    follows_versions: bool = False
    """A version bump can make it fire on sites that nobody touched."""

    def finding(
        self,
        subject: Site | Flaw | None,
        message: str,
        advice: str = "",
        suggestion: Suggestion | None = None,
        *,
        level: Level | None = None,
        tests: Iterable[TestId] = (),
        command: str = "",
    ) -> Finding:
        """Report on a site or a flaw, or with None on the whole pull request.

        `level="note"` marks a milder case, which stays a note whatever level the repository sets.
        """
        return Finding(
            rule=self.id,
            level=level or self.level,
            message=message,
            advice=advice,
            command=command,
            suggestion=suggestion,
            subject=subject,
            path=subject.path if subject else None,
            line=subject.line if subject else None,
            end_line=subject.end_line if subject else None,
            tests=tuple(tests),
        )

    def run(self, facts: Facts) -> Iterator[Finding]:
        if self.reports:
            placed = [
                (site, flaw) for site in facts.sites for flaw in site.flaws if flaw.kind is self.reports
            ]
            for site, flaw in placed:
                # It was proved of this very site, so mending it needs no judgement.
                mend = flaw.suggestion and replace(flaw.suggestion, is_safe=True)
                yield self.finding(
                    site, flaw.message, flaw.advice, mend, level="note" if flaw.is_mild else None
                )
            told = {flaw for _, flaw in placed}
            for flaw in facts.flaws:
                if flaw.kind is self.reports and flaw not in told:
                    level: Level | None = "note" if flaw.is_mild else None
                    yield self.finding(flaw, flaw.message, flaw.advice, flaw.suggestion, level=level)
        yield from self.check(facts)
