"""What a rule is, and what it may know."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from bot.model import (
    Change,
    CoverageRow,
    Finding,
    Flaw,
    IssueRef,
    IssueState,
    Level,
    Site,
    Suggestion,
    Versions,
)
from bot.vocabulary import Vocabulary

if TYPE_CHECKING:
    from bot.evidence.model import Evidence


@dataclass(frozen=True, kw_only=True)
class Facts:
    sites: tuple[Site, ...]
    """The sites to judge: those that a pull request adds or modifies, or all in an audit."""
    flaws: tuple[Flaw, ...] = ()
    neighbours: tuple[Site, ...] = ()
    """Every site in the scanned files, `sites` included."""
    versions: Versions
    vocabulary: Vocabulary
    today: date | None = None
    issues: Mapping[IssueRef, IssueState] = field(default_factory=dict)
    """An issue that is missing here is unknown."""

    # An audit has none of the rest.
    changes: tuple[Change, ...] = ()
    coverage: tuple[CoverageRow, ...] = ()
    enabled_tests: tuple[str, ...] = ()
    """Tests that were there before and now run somewhere that they did not, or may."""
    new_tests: tuple[str, ...] = ()
    known_tests: tuple[str, ...] = ()
    """Every test in the scanned files."""
    evidence: "Evidence | None" = None
    """None where nobody gave any, which is not the same as an empty description."""
    is_draft: bool = False

    @cached_property
    def sites_by_test(self) -> Mapping[str, list[Site]]:
        index = defaultdict(list)
        for site in self.neighbours:
            for test in site.tests:
                index[test].append(site)
        return index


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
    check: Callable[[Facts], Iterable[Finding]]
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
    ) -> Finding:
        """Report on a site or a flaw, or with None on the whole pull request.

        `level="note"` marks a milder case, which stays a note whatever level the repository sets.
        """
        return Finding(
            rule=self.id,
            level=level or self.level,
            message=message,
            advice=advice,
            suggestion=suggestion,
            subject=subject,
            path=subject.path if subject else None,
            line=subject.line if subject else None,
            end_line=subject.end_line if subject else None,
        )

    def flaws_in(self, facts: Facts) -> Iterator[Finding]:
        """Report the flaws that the scanners filed under this rule."""
        for flaw in facts.flaws:
            if flaw.rule == self.id:
                yield self.finding(flaw, flaw.message, flaw.advice, flaw.suggestion)
