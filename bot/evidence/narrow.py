"""Cut a reading down to what it says of some tests, so that many can be held and compared."""

from collections.abc import Sequence
from dataclasses import replace

from bot.evidence.model import Reading, Result
from bot.evidence.names import Index, Siblings, by_file
from bot.model import TestId


def narrow(reading: Reading, tests: Sequence[TestId], known: Sequence[TestId]) -> Reading:
    """Keep the counts, and the results that `prove` would find for these tests.

    One more result stays for each of their files, to show that the job named its tests.
    """
    # `prove` may be asked about fewer tests, so none of them may claim a name from another here.
    siblings = Siblings((), known)
    neighbours = by_file(known)

    def wanted(results: tuple[Result, ...], *, are_files: bool = False) -> tuple[Result, ...]:
        if not results:
            return ()
        index = Index(results)
        found: set[Result | None] = set()
        unseen = []
        for test in tests:
            own = (index.holding if are_files else index.match)(test, siblings).results
            found.update(own or [index.in_a_variant(test, siblings)], index.disputed(test, siblings))
            unseen += [] if own else [test]
        found.update(index.names_one_of(neighbours.get(file, ()), siblings) for file in by_file(unseen))
        return tuple(result for result in results if result in found)

    runs = tuple(
        # A run that lists files says by that alone that it ran no others, so one must stay.
        replace(run, tests=wanted(run.tests), files=wanted(run.files, are_files=True) or run.files[:1])
        for run in reading.runs
    )
    return replace(reading, runs=runs, tests=wanted(reading.tests))
