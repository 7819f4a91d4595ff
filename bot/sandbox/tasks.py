"""Pure work for the worker process. It imports nothing of the server's, which keeps the worker small."""

from collections.abc import Sequence
from pathlib import Path

from bot.evidence.model import Origin, Reading, Source, SourceState
from bot.evidence.narrow import narrow
from bot.evidence.read import read_stream, read_text
from bot.evidence.tally import FAILURES, STRICT_XPASS
from bot.model import TestId


def read_texts(texts: Sequence[tuple[str, Source]], template: str) -> list[Reading]:
    return [read_text(text, source, template) for text, source in texts]


def read_ci_output(file: Path, *, tests: Sequence[TestId], known: Sequence[TestId]) -> Reading:
    """Read a log or an artifact for these tests. Its source holds only the state, and why."""
    return narrow(_read_file(file, tests), tests, known)


def read_failures(file: Path) -> tuple[list[str], bool]:
    """Name the tests that failed in a log, and say whether it was read to its end."""
    reading = _read_file(file, ())
    results = [*(test for run in reading.runs for test in run.tests), *reading.tests]
    failed = [test.name for test in results if test.status in FAILURES or test.reason == STRICT_XPASS]
    return failed, reading.source.state is SourceState.READ


def _read_file(file: Path, keep: Sequence[TestId]) -> Reading:
    with file.open("rb") as opened:
        return read_stream(opened, Source("", Origin.CI), keep=keep)
