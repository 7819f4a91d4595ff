"""Cut a reading down to what it says of some tests, so that many can be held and compared."""

from collections.abc import Sequence
from dataclasses import replace

from bot.evidence.model import Reading, Result
from bot.evidence.names import Index, Siblings
from bot.model import TestId


def narrow(reading: Reading, tests: Sequence[TestId], known: Sequence[TestId]) -> Reading:
    """Keep the counts, and the results that `prove` would find for these tests."""
    # `prove` may be asked about fewer tests, so none of them may claim a name from another here.
    siblings = Siblings((), known)

    def wanted(results: tuple[Result, ...]) -> tuple[Result, ...]:
        if not results:
            return ()
        index = Index(results)
        found = {result for test in tests for result in index.find(test, siblings)}
        return tuple(result for result in results if result in found)

    runs = tuple(
        # A run that lists files says by that alone that it ran no others, so one must stay.
        replace(run, tests=wanted(run.tests), files=wanted(run.files) or run.files[:1])
        for run in reading.runs
    )
    return replace(reading, runs=runs, tests=wanted(reading.tests))
