"""An audit as a ledger: each skip with its class, tracker and age, and what is due first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property
from typing import Literal
from urllib.parse import quote

from bot.conditions import Condition
from bot.engine.audit import Audit
from bot.engine.gaps import Gap
from bot.engine.trial.model import Tried
from bot.logic import evaluate, on
from bot.model import Finding, IssueRef, IssueState, Lane, Site, TestId
from bot.reasons.debt import Classification, classify
from bot.reasons.trackers import Tracker, remarks, trackers_of
from bot.rules.catalogue import RULES_BY_ID
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import listed_platforms, title_of

Place = tuple[str, int]
Urgency = Literal["due", "debt", "gate"]
STATUSES: tuple[Urgency, ...] = ("due", "debt", "gate")
_COMMENTED_CODE = re.compile(r"@[\w.]+(?:\(|$)|(?:async )?def \w+\(|class \w+[(:]")


@dataclass(frozen=True)
class Ages:
    since: Mapping[Place, date] = field(default_factory=dict)
    """By a site's path and line."""
    why_unknown: str | None = None
    """Why some or all are missing."""


@dataclass(frozen=True)
class Checkout:
    """What was audited, and where it can be read on the web."""

    name: str = ""
    commit: str | None = None
    web_url: str | None = None
    """As in `https://github.com/owner/name`."""
    edited: frozenset[str] = frozenset()
    """Files that differ from `commit`, where a link would show other lines."""
    branch: str | None = None
    """Set where the App audits a branch other than the default one."""

    def link(self, path: str, line: int) -> str | None:
        if not self.web_url or not self.commit or path in self.edited:
            return None
        return f"{self.web_url}/blob/{self.commit}/{quote(path, errors='surrogateescape')}#L{line}"

    def tracker_link(self, tracker: Tracker) -> str | None:
        if tracker.url or not tracker.issue or not self.web_url:
            return tracker.url
        repository, number = tracker.issue
        home = f"{self.web_url.rsplit('/', 2)[0]}/{repository}" if repository else self.web_url
        return f"{home}/issues/{number}"


@dataclass(frozen=True)
class Filter:
    platform: str | None = None
    runs_on: str | None = None
    """Only what runs there, and not on `platform`."""
    classes: Sequence[str] = ()
    """Any of these: `due`, `debt`, `gate` or a cause."""
    tests: Sequence[TestId] = ()


@dataclass(frozen=True)
class LedgerRow:
    site: Site
    classification: Classification
    platforms: tuple[str, ...]
    """Those that it can skip on; empty where its guard singles out none."""
    trackers: tuple[Tracker, ...]
    findings: tuple[Finding, ...]
    since: date | None = None
    inherited: tuple[Finding, ...] = ()
    """What is due on the marker or helper that it uses."""
    trial: Tried | None = None

    @property
    def has_passed(self) -> bool:
        return self.trial is not None and self.trial.verdict == "passes"

    @property
    def comment(self) -> str:
        """The comments beside it, less those that are a commented-out test's own code."""
        prose = tuple(text for text in self.site.comments if not _COMMENTED_CODE.match(text))
        return remarks(self.site.completed(comments=prose))

    @property
    def explanation(self) -> str:
        """A form that takes no reason often has one in a comment."""
        return self.site.reason or self.comment

    @property
    def tracker_requests(self) -> list[Finding]:
        return [finding for finding in self.findings if RULES_BY_ID[finding.rule].asks_for_tracker]

    @property
    def due_by(self) -> tuple[Finding, ...]:
        """The findings that say why it is due and what to do. A marker's stand at its definition."""
        return (*filter(is_due, self.findings), *self.inherited)

    @property
    def status(self) -> Urgency:
        if self.has_passed or self.due_by:
            return "due"
        return "debt" if self.classification.is_debt else "gate"


@dataclass(frozen=True, kw_only=True)
class Ledger:
    audit: Audit
    entries: tuple[LedgerRow, ...]
    """What is due, then other debt, then the gates; debt from the oldest."""
    today: date
    ages: Ages | None = None
    """None where nobody asked."""
    issues: Mapping[IssueRef, IssueState]
    origin: Checkout
    filter: Filter = Filter()
    gaps: tuple[Gap, ...] = ()
    """The tests that `filter.runs_on` asks for."""

    def dated(self, ages: Ages) -> "Ledger":
        entries = (replace(e, since=ages.since.get((e.site.path, e.site.line))) for e in self.entries)
        return replace(self, ages=ages).with_rows(entries)

    def with_rows(self, entries: Iterable[LedgerRow]) -> "Ledger":
        return replace(self, entries=tuple(sorted(entries, key=_urgency)))

    @cached_property
    def counts(self) -> Counter[Urgency]:
        return Counter(entry.status for entry in self.entries)

    @property
    def release(self) -> str | None:
        project = self.audit.survey.versions.project
        return project.version if project and project.origin == "release" else None

    @property
    def due(self) -> list[Finding]:
        """Read from the findings, since a marker's definition can be due and is no entry."""
        return [finding for finding in self.audit.findings if is_due(finding)]

    @property
    def mistakes(self) -> list[Finding]:
        """The warnings and errors that time has nothing to do with."""
        return [f for f in self.audit.findings if f.level != "note" and not is_due(f)]

    @property
    def debt(self) -> list[LedgerRow]:
        return [entry for entry in self.entries if entry.status != "gate"]

    @property
    def unknown_issues(self) -> int:
        """How many issues that debt cites could not be looked up, or were not."""
        cited = {tracker.issue for entry in self.debt for tracker in entry.trackers if tracker.issue}
        return len(cited.difference(self.issues))

    def platform_titles(self, entry: LedgerRow) -> list[str]:
        return list(map(self.title_of, entry.platforms))

    def title_of(self, platform: str) -> str:
        return title_of(platform, self.audit.survey.config.full_vocabulary)

    def state_of(self, tracker: Tracker) -> str:
        return (self.issues.get(tracker.issue) if tracker.issue else None) or "unknown"


def is_due(finding: Finding) -> bool:
    return RULES_BY_ID[finding.rule].is_due(finding)


def build_ledger(
    audit: Audit,
    *,
    today: date,
    issues: Mapping[IssueRef, IssueState] | None = None,
    origin: Checkout | None = None,
) -> Ledger:
    vocabulary = audit.survey.config.full_vocabulary
    platforms = cache(lambda guard, lanes, devices: tuple(_platforms(guard, lanes, devices, vocabulary)))
    table = audit.survey.found
    findings = defaultdict(list)
    for finding in audit.findings:
        findings[finding.path, finding.line].append(finding)

    def entry_of(site: Site) -> LedgerRow:
        # Several sites can share a line, as parameters do.
        own = tuple(
            finding
            for finding in findings.get((site.path, site.line), ())
            if finding.subject == site or not isinstance(finding.subject, Site)
        )
        test = table.by_id[site.tests[0]] if site.tests else None
        where = platforms(site.guard, test and table.lanes_of(test.id), test.devices if test else ())
        return LedgerRow(site, classify(site), where, trackers_of(site), own)

    entries = [entry_of(site) for site in table.sites]
    entries = list(_with_definitions(entries, map(entry_of, table.definitions)))
    entries.sort(key=_urgency)
    return Ledger(
        audit=audit, entries=tuple(entries), today=today, issues=issues or {}, origin=origin or Checkout()
    )


def _with_definitions(entries: list[LedgerRow], markers: Iterable[LedgerRow]) -> Iterator[LedgerRow]:
    """Give the uses of a marker or helper what is written and found there: rules judge only that place."""
    by_name = defaultdict(list)
    for entry in (*entries, *markers):
        if not entry.site.is_indirect:
            by_name[entry.site.names[-1:]].append((entry, frozenset(entry.site.tests)))
    for entry in entries:
        site = entry.site
        # Names repeat across files. The right one reaches the same tests.
        named = by_name.get((site.kind,), ()) if site.is_indirect else ()
        sources = [source for source, tests in named if not tests.isdisjoint(site.tests)]
        yield _inherit(entry, sources) if sources else entry


def _inherit(use: LedgerRow, sources: list[LedgerRow]) -> LedgerRow:
    trackers = {t.label: t for entry in (use, *sources) for t in entry.trackers}
    # A helper with several skips is still needed while any of them is.
    is_over = all(source.status == "due" for source in sources)
    is_debt = all(source.classification.is_debt for source in sources)
    return replace(
        use,
        classification=sources[0].classification if is_debt else use.classification,
        trackers=tuple(trackers.values()),
        inherited=tuple(f for source in sources for f in source.findings if is_over and is_due(f)),
    )


def _urgency(entry: LedgerRow) -> tuple[int, date]:
    status = entry.status
    return STATUSES.index(status), entry.since if entry.since and status != "gate" else date.max


def _platforms(
    guard: Condition, lanes: Sequence[Lane] | None, devices: Sequence[str], vocabulary: Vocabulary
) -> Iterator[str]:
    registered = {lane.platform for lane in lanes or ()}
    for axis, names in listed_platforms([guard], devices, vocabulary).items():
        possible = [name for name in names if evaluate(guard, on({axis: name})) is not False]
        if len(possible) < len(names):
            yield from [name for name in possible if name in registered] or possible
