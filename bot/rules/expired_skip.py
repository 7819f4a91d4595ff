from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bot.conditions import Unknown, atoms
from bot.evidence.model import Origin
from bot.evidence.proof import passing_unexpectedly
from bot.model import Finding, IssueRef, Site
from bot.reasons.deadlines import dates_in, versions_in
from bot.reasons.debt import classify, ends_with_an_upgrade
from bot.reasons.trackers import awaited_trackers, remarks
from bot.rules.base import Example, Facts, Rule
from bot.text import join_words, quote
from bot.versions.citation import cite
from bot.versions.floors import likely_value, silencing_checks
from bot.versions.model import Declared
from bot.versions.quantities import describe

_RESOLVED = {"completed": "is closed as completed", "merged": "is merged"}
ADVICE_TO_TRY = (
    "That is no proof of a fix, so try enabling this test. "
    "If it still fails, say in the reason what it waits for now."
)
_PASSES = "Remove the mark, or narrow it to where the test still fails."
_OLD_BUILD = "An older build may still be in use. If you no longer support one, remove the guard."


def check(facts: Facts) -> Iterator[Finding]:
    passing = list(_passing(facts))
    yield from passing
    told = {id(finding.subject) for finding in passing}
    for site in facts.sites:
        if site.is_indirect or id(site) in told:
            continue
        if builds := _old_builds(site, facts):
            yield RULE.finding(site, f"This skip may be over: {'; and '.join(builds)}.", _OLD_BUILD)
            continue
        # A guard that an upgrade ends is needed for as long as the old release is supported.
        if ends_with_an_upgrade(site.guard):
            continue
        deadlines = list(_deadlines(site, facts))
        # A deadline is the author's own word on when to look again, so it outranks the issue's state.
        events = deadlines or _resolutions(site, facts)
        if events and all(events):
            listed = join_words(list(dict.fromkeys(events)))
            yield RULE.finding(site, f"This skip may be over: {listed}.", ADVICE_TO_TRY)


def _passing(facts: Facts) -> Iterator[Finding]:
    """Report each expected failure whose tests all pass, touched or not."""
    if facts.evidence is None:
        return
    sites = [site for site in facts.table.sites if site.effect == "xfail" and site.tests]
    marks = Counter(test for site in sites for test in site.tests)
    passes = passing_unexpectedly(list(marks), facts.evidence, facts.known_tests) if marks else {}
    judged = {(site.path, site.line) for site in facts.sites} if passes else ()
    for site in sites:
        # Of several marks on one test, only the reason tells which was in force.
        shown = [
            passes[t][0] for t in site.tests if t in passes and (marks[t] == 1 or site.reason in passes[t][1])
        ]
        # A flaky test is expected to pass at times.
        if len(shown) < len(site.tests) or classify(site).cause == "flaky":
            continue
        tests = quote(site.tests[0].short_name) if len(shown) == 1 else f"all its {len(shown):,} tests"
        source = shown[0]
        where = quote(source.label) if source.origin in (Origin.CI, Origin.FILE) else source.label
        finding = RULE.finding(
            site, f"This expected failure may be over: {tests} passed in {where}.", _PASSES
        )
        yield finding if (site.path, site.line) in judged else replace(finding, cause="twin")


def _old_builds(site: Site, facts: Facts) -> list[str]:
    """Return a phrase for each build that the guard needs, if all are older than a minimum release's."""
    versions, phrases = facts.versions.at(site.path), []
    # What is proved dead is another rule's.
    if not versions.shipped or silencing_checks(site, versions):
        return []
    for atom, value in silencing_checks(site, versions, likely_value).items():
        if floor := versions.shipped.get(atom.quantity):
            needed = quote(describe(atom, facts.vocabulary, not value))
            verb = "dates from" if floor.origin == "tag" else "came with"
            phrases.append(
                f"it fires only with {needed}, and the minimum, {quote(floor.follows or '')}, "
                f"{verb} {quote(floor.version)} ({cite(floor)})"
            )
    return phrases


def _deadlines(site: Site, facts: Facts) -> Iterator[str]:
    """Yield a phrase for each deadline that is reached, and an empty one for each that is not."""
    text = " ".join(f"{site.reason or ''} . {remarks(site)}".split())
    for day in dates_in(text):
        yield f"its time ran out on {day}" if facts.today and facts.today >= day else ""
    for awaited, dependency, current in versions_in(text, facts.versions.at(site.path)):
        # A bare number that the guard also tests is that of a dependency.
        if not current or (not dependency and _is_tested(awaited, site)):
            yield ""
        elif dependency:
            yield f"it waits for {quote(f'{dependency} {awaited}')}, and the minimum is {_cite(current)}"
        else:
            state = "the release is" if current.origin == "release" else "the project is at"
            yield f"it waits for version {awaited}, and {state} {_cite(current)}"


def _is_tested(version: str, site: Site) -> bool:
    return any(isinstance(atom, Unknown) and f"'{version}'" in atom.text for atom in atoms(site.guard))


def _cite(declared: Declared) -> str:
    place = f" ({quote(f'{declared.path}:{declared.line}')})" if declared.path and declared.line else ""
    return f"{quote(declared.version)}{place}"


def _resolutions(site: Site, facts: Facts) -> list[str]:
    """Return a phrase for each tracker that is resolved, and an empty one for each that may not be."""
    if not facts.issues or not classify(site).is_debt:
        return []
    phrases = []
    for tracker in awaited_trackers(site):
        state = facts.issues.get(tracker.issue) if tracker.issue else None
        mends_nothing = state == "closed-unmerged" or (state == "merged" and tracker.is_cause)
        if not mends_nothing and tracker.issue not in facts.own_pulls:
            phrases.append(f"{quote(tracker.label)} {_RESOLVED[state]}" if state in _RESOLVED else "")
    return phrases


def _example(title: str, reason: str, *, fires: bool = True) -> Example:
    text = f"""
         import pytest

        +@pytest.mark.skip(reason="{reason}")
         def test_eviction():
             assert evict() == 1
    """
    return Example(
        title,
        {"tests/test_cache.py": text},
        fires,
        issues={IssueRef(None, 412): "completed", IssueRef(None, 398): "merged"},
    )


RULE = Rule(
    id="expired-skip",
    level="note",
    summary='Its issue is closed as completed, its pull request merged, its "until" date or version '
    "reached, the build that it waits for older than the minimum, or its expected failure passing.",
    why="What the skip waited for has happened, and until somebody tries the test again it protects nothing.",
    details="""\
The App looks up issues and pull requests, and so does the command line when `GITHUB_TOKEN` is set.
Otherwise their state is unknown and the rule is silent on them. Of several trackers, all must be resolved.

It leaves alone an issue closed as not planned, a pull request cited as the cause ("broken since #398"),
the pull request that added the skip, a permanent gate, and a guard that an upgrade can still end.

A deadline is written as "until 2026-03-01", "re-enable after March 2026", "until 2.4" (the project's
version) or "until numpy 2.1" (its declared minimum). A skip with a deadline is judged by that alone.

A guard on a build date, or on the version of a bundled library, is due once the minimum release came
with something newer. The vocabulary says which quantities follow a release.

An expected failure is due when the results show each of its tests passing, and none of them failing in
any run. A review also notes the untouched ones in the files that it reads. A flaky one is left alone.""",
    examples=(
        _example("Issue 412 has been closed as completed", "crashes, see #412"),
        _example("The date has passed", "the mirror is down until 2024-03-01"),
        _example("The merged pull request is what broke the test", "broken since #398", fires=False),
    ),
    check=check,
    follows_versions=True,
    is_due=lambda _finding: True,
)
