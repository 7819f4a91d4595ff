"""A reading of test results, as JSON and as text for a person."""

from collections.abc import Iterator, Sequence
from typing import Any

from bot.evidence.model import UNKNOWN_RUNNER, Kind, Reading, Result, Run, Status
from bot.text import one_line, plural

MAX_LISTED = 20
_MEANINGS = {
    Kind.RESULTS: "Results",
    Kind.LINK: "No results, only a link",
    Kind.CLAIM: "No results, only a claim that tests pass",
    Kind.NAMES_ONLY: "No results, only the names of tests or a command",
    Kind.NONE: "No test results",
    Kind.UNKNOWN: "Output that was not read",
}
_LABELS = {
    Status.FAILED: "failed",
    Status.ERROR: "with errors",
    Status.PASSED: "passed",
    Status.SKIPPED: "skipped",
    Status.XFAILED: "failed as expected",
    Status.XPASSED: "passed unexpectedly",
    Status.NOT_RUN: "not run",
}


def to_json(reading: Reading) -> dict[str, Any]:
    return {
        "schema": 1,
        "evidence": reading.kind.value,
        "runs": [run_to_json(run) for run in reading.runs],
        "tests": [_result_to_json(result) for result in reading.tests],
        "links": list(reading.links),
        "tests_cut": reading.cut,
        "runners": list(reading.runners),
        "has_unread_output": reading.has_unread_output,
    }


def run_to_json(run: Run) -> dict[str, Any]:
    return {
        "runner": run.runner,
        **run.counts,
        "stopped_early": run.stopped_early,
        "before": run.before,
        "tests": [_result_to_json(result) for result in run.tests],
    }


def _result_to_json(result: Result) -> dict[str, str | None]:
    outcome = "error" if result.status is Status.ERROR else result.status.value
    return {"name": result.name, "outcome": outcome, "reason": result.reason or None}


def describe(run: Run) -> str:
    """A run in a phrase, failures first: "1 failed, 153 passed"."""
    parts = [f"{run.counts[status]:,} {label}" for status, label in _LABELS.items() if run.counts[status]]
    return ", ".join(parts) or "no tests ran"


def to_text(reading: Reading) -> str:
    return "".join(f"{line}\n" for line in _lines(reading))


def _lines(reading: Reading) -> Iterator[str]:
    several = f": {len(reading.runs):,} runs, each counted by itself" if len(reading.runs) > 1 else ""
    yield f"{_MEANINGS[reading.kind]} in {one_line(reading.source.label)}{several}"
    for number, run in enumerate(reading.runs, 1):
        yield ""
        title = f"Run {number}, {run.runner}" if several else run.runner
        yield f"{title}{' (before the change, or apart from it)' if run.before else ''}: {describe(run)}"
        if run.stopped_early:
            unrun = plural(run.not_run, "test") if run.not_run and run.runner != "pytest" else "the rest"
            yield f"  The run stopped early, leaving {unrun} unrun."
        elif run.skipped > run.passed + run.failed:
            yield f"  {'Most' if run.passed + run.failed else 'All'} of these tests were skipped."
        yield from _named(run.tests)
    if reading.tests:
        yield ""
        yield f"{plural(len(reading.tests), 'test')} with no summary of a run:"
        yield from _named(reading.tests)
    elif reading.kind is Kind.RESULTS and not reading.runs:
        yield "It shows no finished run."
    if reading.has_unread_output:
        yield f"It holds {UNKNOWN_RUNNER}. That runner's JUnit report can be read."
    if reading.cut:
        yield "\nIt names more tests than can be kept, so the lists are incomplete."
    for link in reading.links:
        yield f"Linked, not verified: {one_line(link, 300)}"


def _named(results: Sequence[Result]) -> Iterator[str]:
    """Failures always; the other outcomes while they are few enough to read."""
    for status, label in _LABELS.items():
        group = [result for result in results if result.status is status]
        if len(group) > MAX_LISTED and status not in (Status.FAILED, Status.ERROR):
            yield f"  {label}: too many to list here; see --format json"
            continue
        for result in group[:MAX_LISTED]:
            reason = f" ({one_line(result.reason)})" if result.reason else ""
            yield f"  {label}: {one_line(result.name, 300)}{reason}"
        if len(group) > MAX_LISTED:
            yield f"  {label}: {len(group) - MAX_LISTED:,} more; --format json lists them"
