"""What one source proves of a test, across the runs in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from bot.evidence.addresses import SHARED_NAME
from bot.evidence.model import (
    CONTRADICTED,
    SUBTESTS_SKIPPED,
    UNFINISHED,
    Origin,
    Outcome,
    Proof,
    Reading,
    Result,
    Run,
    Source,
    SourceState,
    Status,
)
from bot.evidence.names import Index, Siblings
from bot.evidence.runners import RUNNERS, SCRIPTS
from bot.evidence.tally import FAILURES
from bot.model import TestId

UNREAD = {
    SourceState.PENDING: Outcome.PENDING,
    SourceState.UNKNOWN: Outcome.UNKNOWN,
    SourceState.EXPIRED: Outcome.EXPIRED,
}
SETTLED = (Outcome.FAILED, Outcome.PASSED, Outcome.SKIPPED, Outcome.NOT_RUN)
_ANY_TEST = ("junit", "bazel", "table", "text")
_LABELS = {Status.ERROR: "with errors", Status.NOT_RUN: "not run", Status.XFAILED: "failed as expected"}


class _Shown(NamedTuple):
    """One test in one run."""

    run: Run
    tests: Index
    results: Sequence[Result]
    files: Sequence[Result]
    """Those of its file or class as a whole."""
    files_decide: bool = True


def _places(run: Run) -> Iterator[Result]:
    """A package that ran is a rival for a test, even if it names none. A pass there proves nothing."""
    return (
        file for file in run.files if file.status is Status.PASSED and file.address and not file.address.names
    )


class IndexedReading:
    def __init__(self, reading: Reading, siblings: Siblings) -> None:
        self.source = reading.source
        self._is_cut = reading.cut
        self.is_clean = bool(reading.runs) and not (
            any(run.stopped_early for run in reading.runs) or reading.statuses.intersection(FAILURES)
        )
        self._siblings = siblings
        self._runs = [(run, Index(run.tests), Index(run.files)) for run in reading.runs if not run.before]
        for place in dict.fromkeys(test.place for test in reading.tests):
            loose = Index(test for test in reading.tests if test.place == place)
            self._runs.append((Run("", place=place), loose, Index(())))
        self._whole: tuple[Index, Index] | None = None

    def outside(self, places: frozenset[str]) -> "IndexedReading":
        other = copy(self)
        other._runs = [entry for entry in self._runs if entry[0].place not in places]
        other._whole = None
        return other

    def _shown(self, test: TestId) -> tuple[list[_Shown], bool]:
        """What each run has of the test, and whether that may be another test's."""
        runs, siblings = self._runs, self._siblings
        if not RUNNERS[test.runner].naming:
            return [_Shown(r, t, t.find(test, siblings), f.find(test, siblings)) for r, t, f in runs], False
        # Each package may be a run, and which of them is the test's shows only when all are compared.
        self._whole = self._whole or (
            Index(result for run, tests, _ in runs for result in (*tests.results, *_places(run))),
            Index(result for run, *_ in runs for result in run.files),
        )
        named, around = self._whole[0].match(test, siblings), self._whole[1].holding(test, siblings)
        own, outer = set(map(id, named.results)), set(map(id, around.results))
        is_plain = not (own or around.is_doubtful) and len({each.status for each in around.results}) == 1
        return [
            _Shown(
                run,
                tests,
                [each for each in tests.results if id(each) in own] if own else [],
                [each for each in run.files if id(each) in outer] if outer else [],
                is_plain,
            )
            for run, tests, _ in runs
        ], named.is_doubtful

    def proof_of(self, test: TestId) -> Proof | None:
        proof = self._from_runs(test)
        if proof and proof.outcome in (Outcome.PASSED, Outcome.FAILED):
            return proof
        if self.source.state is not SourceState.READ:
            return Proof(test, UNREAD[self.source.state], self.source, self.source.why)
        if self._is_cut:
            return unknown(test, self.source, "it names more tests than can be kept")
        return proof

    def results_of(self, test: TestId) -> list[tuple[Run, Result]]:
        shown, is_doubtful = self._shown(test)
        return [] if is_doubtful else [(each.run, result) for each in shown for result in each.results]

    def may_have_passed(self, test: TestId) -> bool:
        return any(self._hides(test, each) for each in self._shown(test)[0])

    def may_have_run(self, test: TestId) -> bool:
        # Outcomes outside any run belong to one that never came to its summary.
        return bool(self.proof_of(test) or self.may_have_passed(test)) or any(
            not run.runner or tests.in_a_variant(test, self._siblings) for run, tests, _ in self._runs
        )

    def names_one_of(self, tests: Sequence[TestId]) -> bool:
        return any(index.names_one_of(tests, self._siblings) for _, index, _ in self._runs)

    def _hides(self, test: TestId, shown: _Shown) -> bool:
        """Whether the test could be among the passes that a finished run counts but does not name."""
        run = shown.run
        if (
            not run.unnamed_passes
            or run.stopped_early
            or run.runner not in (*RUNNERS[test.runner].logs, *_ANY_TEST)
        ):
            return False
        return not run.files or any(file.status is Status.PASSED for file in shown.files)

    def _from_runs(self, test: TestId) -> Proof | None:
        proof = None
        parameters: dict[str, Result] = {}
        runs, is_doubtful = self._shown(test)
        if is_doubtful:
            return unknown(test, self.source, SHARED_NAME)
        for shown in runs:
            run, tests, results, *_ = shown
            if run.runner == SCRIPTS and test.names:
                # A script can end well without having run this test.
                results = [result for result in results if result.status is not Status.PASSED]
            if results and run.runner == "gtest":
                # CTest starts a process for each parameter, so the last run is not the last word.
                parameters |= {result.name: result for result in results}
                results = list(parameters.values())
            found = self._judge(test, run, results) if results else self._unnamed(test, shown)
            if found and found.outcome is Outcome.PASSED and tests.disputed(test, self._siblings):
                found = unknown(test, self.source, "a failure under a longer name may be one of its cases")
            if found and not (proof and self._outlives(proof, found)):
                proof = found
            elif not found and proof and self._supersedes(proof, run) and self._hides(test, shown):
                proof = unknown(test, self.source, "a later run names no tests")
        return proof

    def _outlives(self, earlier: Proof, later: Proof) -> bool:
        """One job or one paste may run a test on several platforms, so a skip there undoes no pass."""
        if later.outcome is Outcome.NOT_RUN or later.detail == UNFINISHED:
            return earlier.outcome in SETTLED
        ran = earlier.outcome in (Outcome.PASSED, Outcome.FAILED)
        if self.source.origin is Origin.CI:
            return ran and later.outcome is Outcome.SKIPPED
        pasted = self.source.origin is not Origin.FILE
        return pasted and earlier.outcome is Outcome.PASSED and later.outcome is Outcome.SKIPPED

    def _supersedes(self, proof: Proof, run: Run) -> bool:
        clean = not (run.failed or run.errors)
        return clean and proof.outcome is not Outcome.PASSED and self.source.origin is not Origin.CI

    def _unnamed(self, test: TestId, shown: _Shown) -> Proof | None:
        run, runner, statuses = shown.run, RUNNERS[test.runner], {file.status for file in shown.files}
        if shown.files_decide and statuses in ({Status.PASSED}, {Status.SKIPPED}):
            outcome = Outcome(statuses.pop().value)
            return Proof(test, outcome, self.source, "like all that was run with it", is_remark=True)
        is_elsewhere = runner.naming and run.files and not shown.files
        if run.stopped_early and run.runner in runner.logs and not is_elsewhere:
            return Proof(test, Outcome.NOT_RUN, self.source, "the run stopped early", stopped_early=True)
        return None

    def _judge(self, test: TestId, run: Run, results: Sequence[Result]) -> Proof:
        counts = Counter(result.status for result in results)
        if counts[Status.FAILED] or counts[Status.ERROR]:
            outcome = Outcome.FAILED
        elif doubt := next((r.reason for r in results if r.reason in (UNFINISHED, CONTRADICTED)), ""):
            return unknown(test, self.source, doubt)
        elif counts[Status.PASSED] or counts[Status.XPASSED]:
            outcome = Outcome.PASSED
        elif counts[Status.XFAILED]:
            return unknown(test, self.source, "it ran, and failed as expected")
        elif run.stopped_early and not counts[Status.SKIPPED]:
            return Proof(test, Outcome.NOT_RUN, self.source, "the run stopped early", stopped_early=True)
        else:
            outcome = Outcome.SKIPPED
        has_skips = outcome is Outcome.PASSED and any(
            result.status is Status.SKIPPED or result.reason == SUBTESTS_SKIPPED for result in results
        )
        reason = results[0].reason
        is_remark = reason == SUBTESTS_SKIPPED
        if len(counts) == 1 and reason and (is_remark or outcome is not Outcome.PASSED):
            return Proof(test, outcome, self.source, reason, is_remark=is_remark, has_skips=has_skips)
        parts = (f"{counts[status]:,} {_LABELS.get(status, status)}" for status in Status if counts[status])
        return Proof(test, outcome, self.source, ", ".join(parts) if results[1:] else "", has_skips=has_skips)


def unknown(test: TestId, source: Source, remark: str) -> Proof:
    return Proof(test, Outcome.UNKNOWN, source, remark, is_remark=True)
