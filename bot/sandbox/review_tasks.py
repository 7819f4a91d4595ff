"""The steps of a review that take time in step with its tests, which the server's own loop must not."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from bot.engine.compare import Comparison, compare
from bot.engine.review import Review, judge
from bot.engine.standing import Standing, uphold
from bot.engine.wanted import evidence_for, tests_to_look_for
from bot.evidence.model import Reading
from bot.model import IssueRef, IssueState, TestId, Waiver
from bot.reasons.trackers import issues_on
from bot.report.review.check import CheckOutput, check_output
from bot.snapshot import Snapshot


class Wanted(NamedTuple):
    """What must be asked of GitHub before a comparison can be judged."""

    tests: Sequence[TestId]
    known_tests: Sequence[TestId]
    issues: Sequence[IssueRef]
    needs_evidence: bool


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    today: date
    readings: Sequence[Reading] | None
    issues: Mapping[IssueRef, IssueState]
    unread_issues: Sequence[IssueRef]
    waivers: Sequence[Waiver]
    earlier: Standing
    is_draft: bool
    is_author_trusted: bool = False
    own_pulls: Collection[IssueRef] = ()
    source_url: str


class Judged(NamedTuple):
    review: Review
    check: CheckOutput


def compare_pull(snapshot: Snapshot, hosts: Collection[str]) -> tuple[Comparison, Wanted]:
    comparison = compare(snapshot)
    tests, cited = tests_to_look_for(comparison), issues_on(hosts, comparison.touched)
    return comparison, Wanted(tests, comparison.known_tests, cited, comparison.needs_evidence)


def judge_pull(comparison: Comparison, given: Circumstances) -> Judged:
    review = judge(
        comparison,
        today=given.today,
        evidence=None if given.readings is None else evidence_for(comparison, given.readings),
        is_draft=given.is_draft and not given.earlier.asks_for_results,
        issues=given.issues,
        own_pulls=given.own_pulls,
        waivers=given.waivers,
        is_author_trusted=given.is_author_trusted,
    )
    unread = (f"the state of issue {ref.number}" for ref in given.unread_issues)
    review, standing = uphold(review, given.earlier, unread)
    return Judged(review, check_output(review, given.source_url, standing))
