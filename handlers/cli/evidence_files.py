"""The evidence that a user brings to `review`: a description and result files."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from bot import limits
from bot.description_template import template_in
from bot.engine.compare import Comparison
from bot.engine.wanted import evidence_for
from bot.errors import InputError
from bot.evidence.model import UNKNOWN_RUNNER, Evidence, Origin, Reading, Source
from bot.evidence.read import read_text
from bot.snapshot import TOO_LARGE, Tree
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
    wanted = (*comparison.coverage.tests, *comparison.new_tests)
    return [_noted(read_file(path, time=after + order, keep=wanted)) for order, path in enumerate(paths, 1)]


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
