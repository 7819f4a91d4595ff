"""The evidence that a user brings to `review`: a description and result files."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from bot import limits
from bot.description_template import template_in
from bot.engine.compare import Comparison
from bot.engine.wanted import evidence_for, expected_to_fail
from bot.errors import InputError
from bot.evidence.model import UNKNOWN_RUNNER, Evidence, Origin, Reading, Source, SourceState, Status
from bot.evidence.read import read_text
from bot.snapshot import TOO_LARGE, Tree
from bot.table import Table
from bot.text import decode
from handlers.cli import output
from handlers.cli.results import read_file


def read_evidence(body: str | None, results: Sequence[str], target: Tree, comparison: Comparison) -> Evidence:
    readings = []
    if body is not None:
        source = Source("the description", Origin.DESCRIPTION)
        readings.append(_noted(read_text(read_description(body), source, template_in(target))))
    return evidence_for(comparison, [*readings, *read_results(results, comparison)])


def read_results(paths: Sequence[str], comparison: Comparison, after: float = 0) -> list[Reading]:
    """Each file counts as newer than the one before it, and than the time `after`."""
    wanted = (*comparison.coverage.tests, *comparison.new_tests, *expected_to_fail(comparison.table))
    return [_noted(read_file(path, time=after + order, keep=wanted)) for order, path in enumerate(paths, 1)]


def read_expected_failures(paths: Sequence[str], table: Table) -> Evidence:
    """For an audit, where a file that shows nothing must not read as "nothing is due"."""
    if paths.count("-") > 1:
        raise InputError("standard input (-) can stand for one file only")
    readings = [read_file(path, keep=expected_to_fail(table)) for path in paths]
    for reading in readings:
        label = reading.source.label
        if reading.source.state is not SourceState.READ:
            raise InputError(f"cannot read {label}: {reading.source.why}")
        if not (reading.runs or reading.tests or reading.runners):
            raise InputError(f"{label} holds no test results that Skipwarden can read")
        if any(
            run.xpassed and all(t.status is not Status.XPASSED for t in run.tests) for run in reading.runs
        ):
            output.warn(
                f"{label} counts unexpected passes, and names none of these tests: run pytest with -v"
            )
    return Evidence(tuple(map(_noted, readings)))


def read_description(path: str) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            data = file.read(limits.SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limits.SOURCE_BYTES:
        raise InputError(f"{path} is {TOO_LARGE} for --body: give a log with --results")
    return decode(data)


def _noted(reading: Reading) -> Reading:
    if reading.source.why:
        output.warn(f"{reading.source.label} was not read in full: {reading.source.why}")
    elif reading.has_unread_output:
        output.warn(f"{reading.source.label} was not read in full: it holds {UNKNOWN_RUNNER}")
    return reading
