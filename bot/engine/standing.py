"""What failed a commit's check, and whether a later review of that commit has seen enough to lift it.

A finding also vanishes when its log has expired or its file is refused. So the check remembers the
grounds of its failure, and each of them holds until what it rests on has been read again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from bot.engine.review import Review
from bot.engine.verdict import UNREAD, is_failing
from bot.evidence.model import Evidence, Origin, Outcome, Proof, Reading, Source, SourceState
from bot.evidence.proof import prove
from bot.model import TestId
from bot.rules.catalogue import RULES_BY_ID
from bot.text import quote

# They must fit in the check's summary. A ground with this many tests stands for all of them.
_TESTS, _GROUNDS, _GAPS = 20, 50, 500
_CONFIG, _NO_CONFIG = "the configuration", "the organisation's configuration"


class Ground(NamedTuple):
    """Checks store these. All but `rule` are digests."""

    rule: str
    tests: tuple[str, ...] = ()
    workflow: str = ""
    job: str = ""
    """The CI job or artifact that showed the tests; empty for what the author pasted."""


@dataclass(frozen=True)
class Standing:
    grounds: tuple[Ground, ...] = ()
    """Empty where the check does not fail."""
    gaps: frozenset[str] = frozenset()
    """Digests of what was already unread then, and so cannot be what hides a finding now."""

    @property
    def asks_for_results(self) -> bool:
        """Turning into a draft must not silence that."""
        rules = (RULES_BY_ID.get(ground.rule) for ground in self.grounds)
        return any(rule and rule.topic == "results" and rule.settles_topic for rule in rules)


NOT_FAILING = Standing()


def unreviewed(*, is_config_known: bool) -> Standing:
    """For a review that could not be finished. Any that can will lift it."""
    return Standing(
        (Ground(UNREAD),), frozenset(() if is_config_known else map(_digest, (_CONFIG, _NO_CONFIG)))
    )


def uphold(review: Review, earlier: Standing, unread: Iterable[str] = ()) -> tuple[Review, Standing]:
    """Keep the earlier grounds that this review could not look at. `unread` names what else it lacked."""
    gaps = {_digest(name): name for name in (*_gaps(review), *unread)}
    new_gaps = [name for digest, name in gaps.items() if digest not in earlier.gaps]
    now = list(_grounds(review))
    doubts = {
        ground: doubt
        for ground in earlier.grounds
        if ground not in now and (doubt := _doubt(ground, review, new_gaps))
    }
    held = (f"`{ground.rule}` failed this commit, and {doubt}." for ground, doubt in doubts.items())
    grounds = (*doubts, *now)[:_GROUNDS]
    # A repository's own file that is gone was deleted, but GitHub also hides what we may no longer read.
    has_own_config = review.comparison.config.path.lower().startswith(".github/")
    lacking = {*sorted(gaps)[:_GAPS], *[_digest(_NO_CONFIG)] * has_own_config}
    known = earlier.gaps if doubts else frozenset(lacking if grounds else ())
    return replace(review, held=tuple(dict.fromkeys(held))), Standing(grounds, known)


def _gaps(review: Review) -> Iterator[str]:
    config = review.comparison.config
    if config.is_unread or config.problems:
        yield _CONFIG if config.problems else _NO_CONFIG
    yield from (quote(item.path) for item in review.comparison.not_analysed)
    for reading in review.evidence.without_ci.readings if review.evidence else ():
        if reading.source.state is not SourceState.READ:
            yield reading.source.label


def _grounds(review: Review) -> Iterator[Ground]:
    if review.failing_unread:
        yield Ground(UNREAD)
    evidence, known = review.evidence or Evidence(), review.comparison.known_tests
    tests: dict[Ground, list[str]] = defaultdict(list)
    for finding in review.findings:
        if not is_failing(finding.level, review.comparison.config):
            continue
        if not finding.tests:
            tests[Ground(finding.rule)] = []
        shown_by = evidence.from_ci if finding.awaits_maintainer else evidence
        for proof in prove(finding.tests, shown_by, known):
            tests[Ground(finding.rule, (), *_job_of(proof.source))].append(_digest(str(proof.test)))
    yield from (ground._replace(tests=tuple(named[:_TESTS])) for ground, named in tests.items())


def _doubt(ground: Ground, review: Review, new_gaps: Sequence[str]) -> str | None:
    config, rule = review.comparison.config, RULES_BY_ID.get(ground.rule)
    if any(waiver.rule == ground.rule for waiver in review.waivers):
        return None
    if new_gaps and new_gaps[0] in (_CONFIG, _NO_CONFIG):
        return f"{new_gaps[0]} cannot be read now"
    if rule is None or not is_failing(config.rules.get(rule.id, rule.level), config):
        return None
    if new_gaps:
        return f"{new_gaps[0]} cannot be read now"
    if ground.tests or (rule.topic == "results" and not rule.settles_topic):
        return _unseen(ground, review)
    return None


def _unseen(ground: Ground, review: Review) -> str | None:
    comparison, evidence = review.comparison, review.evidence or Evidence()
    concerned: Sequence[TestId] = (*comparison.coverage.enabled, *comparison.new_tests)
    named = [test for test in concerned if _digest(str(test)) in ground.tests]
    if not ground.tests:  # The first release stored no tests.
        concerned = named = list(comparison.coverage.enabled)
    elif len(ground.tests) < _TESTS:
        concerned = named
    if ground.job:
        evidence = evidence.from_ci
    if doubt := _unread(prove(concerned, evidence, comparison.known_tests)):
        return doubt
    if ground.job:
        evidence = Evidence(_readings_of(ground, evidence.readings))
    proofs = prove(named, evidence, comparison.known_tests)
    is_gone = not all(proof.source for proof in proofs)
    return _unread(proofs) or ("the results that it rests on are gone" if is_gone else None)


def _readings_of(ground: Ground, readings: Sequence[Reading]) -> tuple[Reading, ...]:
    """A rerun may give its report another name, so the job's workflow stands in for it."""
    in_workflow = tuple(each for each in readings if _job_of(each.source)[0] == ground.workflow)
    return tuple(each for each in in_workflow if _job_of(each.source)[1] == ground.job) or in_workflow


def _unread(proofs: Iterable[Proof]) -> str | None:
    for proof in proofs:
        if proof.source and not proof.is_read and proof.outcome is not Outcome.PASSED:
            state = "has not finished" if proof.outcome is Outcome.PENDING else "cannot be read now"
            return f"{quote(proof.source.label)} {state}"
    return None


def _job_of(source: Source | None) -> tuple[str, str]:
    if source is None or source.origin is not Origin.CI:
        return "", ""
    return _digest(source.label.partition(" / ")[0]), _digest(source.label)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:10]
