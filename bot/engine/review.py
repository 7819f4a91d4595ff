"""The light half of a review: judge a comparison by the rules and the evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from bot.engine.compare import Comparison
from bot.engine.verdict import Waived, fails, run_rules, settle
from bot.evidence.model import Evidence, Proof
from bot.evidence.proof import prove
from bot.model import Finding, IssueRef, IssueState, Waiver
from bot.rules.base import Facts


@dataclass(frozen=True)
class Review:
    comparison: Comparison
    findings: tuple[Finding, ...]
    waived: tuple[Waived, ...]
    waivers: tuple[Waiver, ...]
    """Those that maintainers gave by command, whether or not a finding needed them."""
    evidence: Evidence | None
    is_draft: bool

    @property
    def fails(self) -> bool:
        return fails(self.findings, self.comparison.config)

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
    waivers: Sequence[Waiver] = (),
) -> Review:
    facts = Facts(
        sites=comparison.touched,
        flaws=comparison.flaws,
        table=comparison.table,
        versions=comparison.versions,
        vocabulary=comparison.config.full_vocabulary,
        today=today,
        issues=issues or {},
        changes=comparison.changes,
        coverage=comparison.coverage.rows,
        enabled_tests=comparison.coverage.enabled,
        new_tests=comparison.new_tests,
        evidence=evidence,
        is_draft=is_draft,
    )
    findings, waived = settle([*run_rules(facts), *comparison.outdated], comparison.config, waivers)
    return Review(comparison, findings, waived, tuple(waivers), evidence, is_draft)
