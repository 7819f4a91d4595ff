from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from bot.conditions import Condition, negate
from bot.evidence.proof import skipped_throughout_ci, unreported_in_ci
from bot.logic import evaluate, on
from bot.model import Finding, Site, TestId, skip_condition
from bot.rules.base import Example, Facts, Rule
from bot.rules.no_version_left import closed_gaps, outlived_by
from bot.table import Table
from bot.text import join_words, plural, quote
from bot.versions.quantities import name_of
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axes_in, usual_platforms

Namesakes = Mapping[tuple[str, str], list[TestId]]


def check(facts: Facts) -> Iterator[Finding]:
    reported: set[TestId] = set()
    suspects = _suspects(facts) if facts.sites else set()
    platforms = _Platforms(facts)
    outlived = defaultdict(list)
    for site in facts.sites:
        if minimums := outlived_by(site, facts):
            reported.update(site.tests)
            outlived[site.path, site.guard, site.reason, minimums].append(site)
    for (*_, minimums), (first, *others) in outlived.items():
        message = f"This guard fires on every supported version, since the minimum is {minimums}."
        advice = "Correct the guard, or delete what it skips."
        more = f" It stands at {plural(len(others), 'more place')} in this file." if others else ""
        yield RULE.finding(first, message + more, advice)
        yield from (RULE.finding(site, message, advice, level="note") for site in others)
    for site, tests, quantity in closed_gaps(facts):
        if reported.isdisjoint(tests):
            reported.update(tests)
            message = (
                f"Together with its other skips, this leaves {_name(tests)} no supported version "
                f"of {quote(name_of(quantity, facts.vocabulary))} to run on."
            )
            yield RULE.finding(site, message, "Loosen a guard, or delete the test.")
    # The innermost site comes last in its file, and is the one to point at.
    for site in reversed(facts.sites):
        if suspects.isdisjoint(site.tests) or site.effect != "skip" or site.lane or site.left_out_of:
            continue
        is_open = evaluate(site.guard) is None
        if is_open and (tests := [test for test in platforms.lost_by(site) if test not in reported]):
            reported.update(tests)
            advice = "Loosen a guard, or skip it outright and say why."
            yield RULE.finding(site, _explain(site, tests, facts), advice)
    yield from _skipped_in_ci(facts, reported)
    yield from _unreported_in_ci(facts)


def _suspects(facts: Facts) -> set[TestId]:
    """Return the tests whose sites, each taken alone, rule out every platform of an axis between them."""
    skips = [
        site for site in (*facts.table.sites, *facts.table.context) if not (site.lane or site.left_out_of)
    ]
    axes = axes_in(dict.fromkeys(site.guard for site in skips), facts.vocabulary)
    places = [(axis, platform) for axis in axes for platform in usual_platforms(axis, facts.vocabulary)]

    @cache
    def ruled_out(guard: Condition) -> frozenset[tuple[str, str]]:
        tested = axes_in([guard], facts.vocabulary)
        elsewhere = evaluate(guard)
        return frozenset(
            (axis, name)
            for axis, name in places
            if (evaluate(guard, on({axis: name})) if axis in tested else elsewhere)
        )

    by_site = {id(site): ruled_out(site.guard) for site in skips if site.effect == "skip"}
    wholes = [{place for place in places if place[0] == axis} for axis in axes]
    suspects = set()
    for test, sites in facts.table.skips.items():
        lost = {place for site in sites for place in by_site.get(id(site), ())}
        if (lost and any(whole <= lost for whole in wholes)) or _are_opposites(sites):
            suspects.add(test)
    return suspects


def _are_opposites(sites: Sequence[Site]) -> bool:
    """Only of decorators: between two statements, a name can come to mean something else."""
    guards = [site.guard for site in sites if site.source.lstrip().startswith("@")]
    return len(guards) > 1 and any(negate(guard) in guards for guard in guards)


def _by_file_and_name(tests: Iterable[TestId]) -> Namesakes:
    namesakes = defaultdict(list)
    for test in tests:
        if test.names:
            namesakes[_file_and_name(test)].append(test)
    return namesakes


def _file_and_name(test: TestId) -> tuple[str, str]:
    return test.path, test.last_name


class _Platforms:
    """Which tests have none left. Most tests of a class share their sites, and so their answer."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._answers: dict[Hashable, bool] = {}

    @cached_property
    def _namesakes(self) -> Namesakes:
        return _by_file_and_name(self._facts.known_tests)

    def lost_by(self, site: Site) -> Iterator[TestId]:
        # A subclass for one platform inherits tests for others; they count only if no class runs them.
        by_name = defaultdict(list)
        for test in site.tests:
            by_name[test.last_name].append(test)
        for tests in by_name.values():
            if all(self._is_last_straw(site, test) for test in tests) and all(
                self._runs_nowhere(other, self._facts.table.skips.get(other, ()))
                for other in self._namesakes.get(_file_and_name(tests[0]), ())
            ):
                yield from tests

    def _is_last_straw(self, site: Site, test: TestId) -> bool:
        skips = [other for other in self._facts.table.skips.get(test, ()) if other.effect == "skip"]
        others = [other for other in skips if other is not site]
        return self._runs_nowhere(test, skips) and not self._runs_nowhere(test, others)

    def _runs_nowhere(self, test: TestId, sites: Sequence[Site]) -> bool:
        key = tuple((id(site), site.reached_when.get(test)) for site in sites)
        if key not in self._answers:
            condition = skip_condition(test, sites)
            self._answers[key] = evaluate(condition) is True or any(
                all(evaluate(condition, on({axis: platform})) for platform in platforms)
                for axis, platforms in axes_in([condition], self._facts.vocabulary).items()
            )
        return self._answers[key]


def _explain(site: Site, tests: list[TestId], facts: Facts) -> str:
    others = [
        f"line {other.line}" if other.path == site.path else quote(f"{other.path}:{other.line}")
        for other in facts.table.skips[tests[0]]
        if other is not site and other.effect == "skip" and _bears_on(other, site, facts.vocabulary)
    ]
    together = f"Together with {join_words(others[:4])}, this" if others else "This"
    return f"{together} leaves {_name(tests)} no platform to run on."


def _bears_on(other: Site, site: Site, vocabulary: Vocabulary) -> bool:
    return bool(axes_in([other.guard], vocabulary)) or other.guard == negate(site.guard)


def _skipped_in_ci(facts: Facts, reported: set[TestId]) -> Iterator[Finding]:
    if facts.evidence is None or not facts.new_tests:
        return
    by_site: defaultdict[Site | None, list[TestId]] = defaultdict(list)
    touched = {id(site) for site in facts.sites}
    skipped = skipped_throughout_ci(facts.new_tests, facts.evidence, facts.known_tests)
    for test in facts.new_tests:
        sites = facts.table.skips.get(test, [])
        if test.file in facts.table.lane_sites or test in facts.table.exclusions:
            continue
        if (
            test in skipped
            and test not in reported
            and not any(evaluate(skip_condition(test, [s])) for s in sites)
        ):
            by_site[next((site for site in sites if id(site) in touched), None)].append(test)
    for site, tests in by_site.items():
        message = f"Every finished CI job that reports the new {_name(tests, 'test ')} skipped it."
        advice = "Add a job that meets the condition, or paste a run from one that does."
        yield RULE.finding(site, message, advice, tests=tests)


def _unreported_in_ci(facts: Facts) -> Iterator[Finding]:
    if facts.evidence is None:
        return
    expected = [test for test in facts.new_tests if _is_expected_in_ci(test, facts.table)]
    for job, tests in unreported_in_ci(expected, facts.evidence, facts.known_tests).items():
        message = (
            f"No CI job reports a result for the new {_name(tests, 'test ')}, "
            f"although {quote(job)} reports other tests of {quote(tests[0].path)}."
        )
        yield RULE.finding(None, message, "Check that CI's command selects it.", level="note")


def _is_expected_in_ci(test: TestId, table: Table) -> bool:
    """Not where the files already say why a pull request's jobs would leave it out."""
    lanes = table.lanes_of(test)
    if lanes is not None and all(lane.schedule != "pull-request" for lane in lanes):
        return False
    is_collected = test in table.by_id and table.by_id[test].is_collected
    is_left_out = test in table.exclusions or evaluate(skip_condition(test, table.skips.get(test, ())))
    return is_collected and not is_left_out


def _name(tests: list[TestId], noun: str = "") -> str:
    first = noun + quote(tests[0].short_name)
    return first if len(tests) == 1 else f"{first} (and {plural(len(tests) - 1, 'other')})"


RULE = Rule(
    id="never-runs",
    level="warning",
    summary="Conditional skips leave no platform or supported version, or CI does not run a new test.",
    why="Each guard looks harmless alone, so the test seems to be covered while it runs nowhere.",
    details=(
        "A test that is skipped outright is left to the other rules. It is a note where a finished CI job "
        "reports other tests of a new test's file, and no job reports the new one."
    ),
    examples=(
        Example(
            "Two guards that leave nothing",
            {
                "tests/test_links.py": """
                     import sys
                     import pytest

                     pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="uses junctions")

                    +@pytest.mark.skipif(sys.platform == "win32", reason="needs an administrator")
                     def test_junction(tmp_path):
                         assert tmp_path.exists()
                """
            },
        ),
        Example(
            "Two guards that leave Linux",
            {
                "tests/test_links.py": """
                     import sys
                     import pytest

                     pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses symbolic links")

                    +@pytest.mark.skipif(sys.platform == "darwin", reason="names ignore case")
                     def test_case(tmp_path):
                         assert tmp_path.exists()
                """
            },
            fires=False,
        ),
    ),
    check=check,
    follows_versions=True,
)
