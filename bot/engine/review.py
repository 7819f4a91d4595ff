"""The light half of a review: judge a comparison by the rules and the evidence."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from bot.config.model import Config
from bot.engine.compare import Comparison
from bot.engine.verdict import (
    UNREAD,
    Waived,
    fails,
    is_failing,
    left_to_a_maintainer,
    run_rules,
    settle,
    waiver_in,
)
from bot.evidence.model import Evidence, Outcome, Proof, SourceState
from bot.evidence.proof import prove
from bot.model import Finding, IssueRef, IssueState, TestId, Waiver
from bot.rules.base import Facts

_UNREAD = (SourceState.UNKNOWN, SourceState.EXPIRED)


@dataclass(frozen=True)
class Review:
    comparison: Comparison
    findings: tuple[Finding, ...]
    waived: tuple[Waived, ...]
    waivers: tuple[Waiver, ...]
    """Those that maintainers gave by command, whether or not a finding needed them."""
    evidence: Evidence | None
    is_draft: bool
    held: tuple[str, ...] = ()
    """Why an earlier failure on this commit still stands, a sentence each."""

    @property
    def fails(self) -> bool:
        return bool(fails(self.findings, self.comparison.config) or self.held or self.failing_unread)

    @cached_property
    def failing_unread(self) -> list[str]:
        """What `fail_on_unread` fails on, such as "2 files not analysed"."""
        comparison = self.comparison
        if not comparison.config.fail_on_unread or any(waiver.rule == UNREAD for waiver in self.waivers):
            return []
        tests = self._tests_with_unread_results()
        results = [f"{comparison.coverage.count(tests)} with unread results"] if tests else []
        return [*comparison.unread, *results]

    def _tests_with_unread_results(self) -> list[TestId]:
        """The enabled tests that CI has not settled, whatever the author says of them."""
        sources = (reading.source for reading in self.evidence.readings) if self.evidence else ()
        if not self.evidence or all(source.was_stopped or source.state not in _UNREAD for source in sources):
            return []
        proofs = prove(self.comparison.coverage.enabled, self.evidence.from_ci, self.comparison.known_tests)
        return [proof.test for proof in proofs if proof.outcome not in (Outcome.PASSED, Outcome.FAILED)]

    @cached_property
    def proofs(self) -> Sequence[Proof]:
        """What the evidence shows of each affected test."""
        if self.evidence is None:
            return ()
        return prove(self.comparison.coverage.tests, self.evidence, self.comparison.known_tests)


def judge(
    comparison: Comparison,
    *,
    today: date,
    evidence: Evidence | None = None,
    is_draft: bool = False,
    issues: Mapping[IssueRef, IssueState] | None = None,
    own_pulls: Collection[IssueRef] = (),
    waivers: Sequence[Waiver] = (),
    is_author_trusted: bool = True,
) -> Review:
    """The word of an author who is not trusted can quieten a finding, but not one that fails the review."""
    facts = Facts(
        sites=comparison.touched,
        flaws=comparison.flaws,
        table=comparison.table,
        versions=comparison.versions,
        vocabulary=comparison.config.full_vocabulary,
        today=today,
        issues=issues or {},
        own_pulls=own_pulls,
        changes=comparison.changes,
        coverage=comparison.coverage.rows,
        enabled_tests=comparison.coverage.enabled,
        new_tests=comparison.new_tests,
        evidence=evidence,
        is_draft=is_draft,
    )
    earlier = {(c.site.path, c.site.line): c.before.comments for c in comparison.changes if c.before}

    def is_vouched_for(finding: Finding) -> bool:
        was_there = waiver_in(earlier.get((finding.path or "", finding.line or 0), ()), finding.rule)
        return is_author_trusted or was_there is not None

    found = [*run_rules(facts), *comparison.outdated]
    if not is_author_trusted:
        found += list(_shown_by_ci_alone(facts, found, comparison.config))
    findings, waived = settle(found, comparison.config, waivers, is_vouched_for)
    return Review(comparison, findings, waived, tuple(waivers), evidence, is_draft)


def _shown_by_ci_alone(facts: Facts, found: Sequence[Finding], config: Config) -> Iterator[Finding]:
    """The failures that CI's results give, and that the author's pasted results took away."""
    if facts.evidence is None or not (ci := facts.evidence.from_ci).readings:
        return
    if not any(reading.runs or reading.tests for reading in facts.evidence.from_author.readings):
        return
    told = {(finding.rule, test) for finding in found for test in finding.tests}
    by_ci = vouched = run_rules(replace(facts, evidence=ci))
    if (others := facts.evidence.without_author) != ci:
        vouched = run_rules(replace(facts, evidence=others))
    # What a maintainer's own paste takes away is not the author's doing.
    gone = {(finding.rule, test) for finding in vouched for test in finding.tests} - told
    for finding in by_ci:
        is_gone = any((finding.rule, test) in gone for test in finding.tests)
        if is_gone and is_failing(config.rules.get(finding.rule, finding.level), config):
            yield left_to_a_maintainer(finding, "The pasted run")
