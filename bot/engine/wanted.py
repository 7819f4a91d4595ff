"""Which results a comparison asks for, and what they may count for."""

from collections.abc import Sequence

from bot.engine.compare import Comparison
from bot.evidence.job_platforms import jobs_elsewhere
from bot.evidence.model import Evidence, Origin, Reading
from bot.model import TestId
from bot.table import Table
from bot.vocabulary.platforms import axis_of


def tests_to_look_for(comparison: Comparison) -> tuple[TestId, ...]:
    """The tests whose outcome a rule or the summary may ask for. With none, CI is left unread."""
    changed = (test for c in comparison.changes if not c.tests_deleted for test in c.site.listed_as)
    tests = {*comparison.coverage.tests, *comparison.new_tests, *changed}
    # The expected failures beside them are no reason to read CI, but it may show them passing.
    return tuple(sorted(tests.union(expected_to_fail(comparison.table)))) if tests else ()


def expected_to_fail(table: Table) -> list[TestId]:
    return [test for site in table.sites if site.effect == "xfail" for test in site.tests]


def evidence_for(comparison: Comparison, readings: Sequence[Reading]) -> Evidence:
    coverage, vocabulary = comparison.coverage, comparison.config.full_vocabulary
    anywhere = (test for test, on in coverage.gains if on == "cpu" or axis_of(on, vocabulary) != "device")
    jobs = (reading.source.label for reading in readings if reading.source.origin is Origin.CI)
    places = (place for reading in readings for place in reading.places)
    return Evidence(
        tuple(readings),
        needs_device=frozenset(coverage.enabled).difference(anywhere),
        elsewhere=jobs_elsewhere(coverage.gains, {*jobs, *places}, vocabulary),
    )
