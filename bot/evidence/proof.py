"""What the evidence proves of each affected test."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from bot.evidence.indexed import SETTLED, UNREAD, IndexedReading, unknown
from bot.evidence.model import (
    CONTRADICTED,
    UNFINISHED,
    Evidence,
    Origin,
    Outcome,
    Proof,
    Reading,
    Result,
    Run,
    Source,
    Status,
)
from bot.evidence.names import Siblings, by_file
from bot.evidence.tally import FAILURES
from bot.model import TestId

# Between CI jobs. A job not yet read may still pass a test that another skipped.
_ACROSS_JOBS = (Outcome.FAILED, Outcome.PASSED, *UNREAD.values(), Outcome.SKIPPED, Outcome.NOT_RUN)


def prove(
    tests: Iterable[TestId], evidence: Evidence | None, known: Iterable[TestId] = ()
) -> tuple[Proof, ...]:
    """Each test's outcome in the newest evidence that shows it. All CI jobs count as one piece.

    What CI shows failing or skipped stands, whatever the author says later.

    `known` lists every test of the same files. With it, any generated name finds its source test;
    without it, only those whose suffix is a number, a type or a device.
    """
    tests = tuple(dict.fromkeys(tests))
    if evidence is None or not evidence.readings:
        return tuple(Proof(test, Outcome.UNKNOWN) for test in tests)
    everywhere = _indexed(evidence.readings, Siblings(tests, known)) if tests else []
    outside = cache(lambda places: _outside(places, everywhere))

    def proof_of(test: TestId) -> Proof:
        readings = outside(evidence.elsewhere.get(test))
        proof = _newest(test, readings)
        return _on_a_device(proof, readings) if test in evidence.needs_device else proof

    return tuple(map(proof_of, tests))


def skipped_throughout_ci(
    tests: Iterable[TestId], evidence: Evidence | None, known: Sequence[TestId] = ()
) -> set[TestId]:
    """The tests that every CI job which reports them skipped, once no job is pending or unread.

    Not those that a pasted run shows passing elsewhere, which is what the finding asks for.
    """
    if evidence is None:
        return set()
    skipped = [
        proof.test for proof in prove(tests, evidence.from_ci, known) if proof.outcome is Outcome.SKIPPED
    ]
    return {p.test for p in prove(skipped, evidence.without_ci, known) if p.outcome is not Outcome.PASSED}


def passing_unexpectedly(
    tests: Sequence[TestId], evidence: Evidence, known: Sequence[TestId]
) -> dict[TestId, tuple[Source, set[str]]]:
    """The expected failures that pass, each with where, and with the reasons that its runner printed.

    Each source may be another platform, so one that fails the test, or is still unread, stands against it.
    """
    is_unread = any(
        r.cut or (r.source.state in UNREAD and not r.source.was_stopped) for r in evidence.readings
    )
    if is_unread or not any(Status.XPASSED in reading.statuses for reading in evidence.readings):
        return {}
    readings = _indexed(evidence.readings, Siblings(tests, known))
    passing = {}
    for test in tests:
        shown = [(each.source, *pair) for each in readings for pair in each.results_of(test)]
        passes = [(source, result) for source, _, result in shown if result.status is Status.XPASSED]
        if passes and not any(_may_still_fail(run, result) for _, run, result in shown):
            passing[test] = passes[-1][0], {result.reason for _, result in passes}
    return passing


def _may_still_fail(run: Run, result: Result) -> bool:
    if result.status in (*FAILURES, Status.XFAILED) or result.reason in (UNFINISHED, CONTRADICTED):
        return True
    # It is one case of several, and the run leaves out the others that matter.
    hides_xfails = run.xfailed and all(each.status is not Status.XFAILED for each in run.tests)
    return "[" in result.name and bool(run.stopped_early or hides_xfails)


def unreported_in_ci(
    tests: Sequence[TestId], evidence: Evidence, known: Sequence[TestId]
) -> dict[str, list[TestId]]:
    """The tests that no CI job reports, by a job that names other tests of their file.

    Not while a job is pending, unread or cut, stopped early, or counts passes that it does not name.
    """
    jobs = _indexed(evidence.from_ci.readings, Siblings(tests, known)) if tests else []
    unseen = (test for test in tests if not any(job.may_have_run(test) for job in jobs))
    neighbours = by_file(known) if jobs else {}
    by_job: dict[str, list[TestId]] = defaultdict(list)
    for file, missing in by_file(unseen).items():
        if witness := next((job for job in jobs if job.names_one_of(neighbours.get(file, ()))), None):
            by_job[witness.source.label] += missing
    return by_job


def _indexed(readings: Iterable[Reading], siblings: Siblings) -> list[IndexedReading]:
    """Oldest first."""
    return [IndexedReading(reading, siblings) for reading in sorted(readings, key=lambda r: r.source.time)]


def _outside(places: frozenset[str] | None, readings: list[IndexedReading]) -> list[IndexedReading]:
    if not places:
        return readings
    kept = (
        each for each in readings if each.source.origin is not Origin.CI or each.source.label not in places
    )
    return [each.outside(places) for each in kept]


def _newest(test: TestId, readings: Sequence[IndexedReading]) -> Proof:
    jobs = [reading for reading in readings if reading.source.origin is Origin.CI]
    ranked = [
        (order, proof)
        for order, reading in enumerate(readings)
        if reading.source.origin is not Origin.CI and (proof := reading.proof_of(test))
    ]
    if proof := _across_jobs(test, jobs):
        has_failed = any(each.outcome is Outcome.FAILED for _, each in ranked)
        if proof.outcome is Outcome.FAILED or (proof.outcome is Outcome.SKIPPED and not has_failed):
            return proof
        ranked.append(
            (max(order for order, each in enumerate(readings) if each.source == proof.source), proof)
        )
    proofs = [proof for _, proof in sorted(ranked, key=lambda pair: -pair[0])]
    for proof in proofs:
        # A run that never reached the test says nothing against an earlier one that did.
        if proof.outcome in SETTLED and proof.outcome is not Outcome.NOT_RUN:
            return _unless_superseded(proof, readings)
    return _unless_superseded(proofs[0], readings) if proofs else Proof(test, Outcome.NOT_SEEN)


def _on_a_device(proof: Proof, readings: Sequence[IndexedReading]) -> Proof:
    """A runner without the hardware skips the test, which says nothing against the author's run on it."""
    if proof.outcome is not Outcome.SKIPPED or not proof.source or proof.source.origin is not Origin.CI:
        return proof
    authors = [reading for reading in readings if reading.source.origin is not Origin.CI]
    shown = _newest(proof.test, authors)
    if shown.outcome is Outcome.PASSED:
        return shown
    unnamed = [reading for reading in authors if reading.may_have_passed(proof.test)]
    if unnamed and shown.outcome not in SETTLED:
        return unknown(proof.test, unnamed[-1].source, "the pasted run names no tests")
    return proof


def _unless_superseded(proof: Proof, readings: Sequence[IndexedReading]) -> Proof:
    """Do not hold an old failure or skip against an author whose newer, clean run names no tests."""
    if proof.outcome is Outcome.PASSED or proof.outcome not in SETTLED:
        return proof
    for reading in reversed(readings):
        if reading.source == proof.source:
            break
        if reading.source.origin is not Origin.CI and reading.may_have_passed(proof.test):
            return unknown(proof.test, reading.source, "a later run names no tests")
    return proof


def _across_jobs(test: TestId, jobs: Sequence[IndexedReading]) -> Proof | None:
    attempts: dict[tuple[str, bool], list[Proof]] = defaultdict(list)
    ran_without = set()
    for job in jobs:
        identity = job.source.identity
        ran_without.discard(identity)
        if proof := job.proof_of(test):
            attempts[identity].append(proof)
        elif identity in attempts and job.may_have_passed(test):
            # A quiet runner names a test when it fails, and not when the rerun passes it.
            attempts[identity].append(unknown(test, job.source, "a later run names no tests"))
        elif job.is_clean:
            ran_without.add(identity)
    latest = {identity: _latest_attempt(proofs) for identity, proofs in attempts.items()}
    passes = [p.source.time for p in latest.values() if p.source and p.outcome is Outcome.PASSED]
    # A rerun may deal the test to another shard.
    moved = {
        identity
        for identity, p in latest.items()
        if identity in ran_without and p.source and p.outcome is not Outcome.PASSED
        if any(time >= p.source.time for time in passes)
    }
    proofs = [proof for identity, proof in latest.items() if identity not in moved]
    proof = min(reversed(proofs), key=lambda p: _ACROSS_JOBS.index(p.outcome), default=None)
    source = proof.source if proof and proof.outcome is Outcome.NOT_RUN else None
    if source and any(job.may_have_passed(test) for job in jobs):
        return unknown(test, source, "another run names no tests")
    return proof


def _latest_attempt(proofs: Sequence[Proof]) -> Proof:
    """A pass or a failure at this commit stands until a later attempt shows otherwise."""
    shown = [proof for proof in proofs if proof.is_shown]
    last = proofs[-1]
    if not shown or shown[-1].outcome is Outcome.SKIPPED:
        return last
    has_run_again = last.is_read and last.outcome is not Outcome.NOT_RUN and last.detail != UNFINISHED
    return last if shown[-1].outcome is Outcome.FAILED and has_run_again else shown[-1]
