from collections.abc import Iterator

from bot.model import Finding, Site
from bot.reasons.debt import classify, is_unconditional
from bot.reasons.trackers import trackers_of
from bot.rules.base import Example, Facts, Rule
from bot.rules.effective import effective_sites
from bot.text import quote


def check(facts: Facts) -> Iterator[Finding]:
    asked: set[tuple[str, str | None]] = set()
    for site in effective_sites(facts):
        if site.is_indirect or site.effect == "silent":
            continue
        # Another rule asks for such a site to go, so asking for an issue too would contradict it.
        if any(not flaw.is_mild for flaw in site.flaws):
            continue
        # Another project's tests are not ours to mend, and one issue serves all the entries under a comment.
        if site.left_out_of and (site.form.gate or not site.tests or (site.path, site.reason) in asked):
            continue
        classification = classify(site)
        trackers = trackers_of(site) if classification.is_debt else ()
        if trackers and all(tracker.issue in facts.own_pulls for tracker in trackers):
            message = (
                f"This {site.form.noun or 'skip'} cites only {quote(trackers[0].label)}, the pull request "
                "that adds it. Merging that mends nothing, so it will never make the skip due."
            )
            yield RULE.finding(site, message, _advice(site))
        elif classification.needs_tracker and not trackers:
            asked.add((site.path, site.reason))
            yield RULE.finding(site, f"{_subject(site, classification.cause)} names no issue.", _advice(site))


def _subject(site: Site, cause: str) -> str:
    if site.form.noun:
        return f"This {site.form.noun}"
    if site.effect == "xfail":
        return "This expected failure"
    if cause in ("broken", "flaky"):
        return f"This skip of a {cause} test"
    return "This unconditional skip" if is_unconditional(site) else "This skip in CI"


def _advice(site: Site) -> str:
    place = "on the next line" if site.form.takes_no_remark else "in the reason or in a comment beside it"
    return f"Open an issue for switching the test back on, and link it {place}."


RULE = Rule(
    id="untracked-skip",
    level="note",
    summary="An unconditional skip, or one for breakage or flakiness, names no issue.",
    why="Nothing in the code will ever switch this test back on. With an issue, somebody owns that, "
    "and Skipwarden can say when the issue is closed.",
    details="""\
A tracker stands in the reason or in a comment beside the skip: a link to an issue, a pull request or
a bug, `#123`, `owner/name#123`, `GH123`, `b/123`, `cl/123`, or a key such as `PROJ-123`. `TODO(name)`
and a link to a CI log are none, nor is the pull request that adds the skip, where its number is known.

It leaves permanent gates alone: hardware, a platform, an optional dependency, a parameter, a guard
that an upgrade ends, and what is off by design, such as a helper module or a manual tool. Nor does it
ask about an inherited test that a subclass opts out of, or a placeholder with no body. A marker is
judged where it is defined, not at each use. Breakage is recognised by English words.""",
    examples=(
        Example(
            "A flaky test is switched off, and only a person is named",
            {
                "tests/test_cache.py": """
                     import pytest

                    +# TODO(sam): look into this
                    +@pytest.mark.skip(reason="flaky")
                     def test_eviction():
                         assert evict() == 1
                """
            },
        ),
        Example(
            "The reason names an issue",
            {
                "tests/test_cache.py": """
                     import pytest

                    +@pytest.mark.skip(reason="flaky, see #412")
                     def test_eviction():
                         assert evict() == 1
                """
            },
            fires=False,
        ),
        Example(
            "A permanent gate needs no issue",
            {
                "tests/test_cache.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.platform == "win32", reason="needs fork()")
                     def test_eviction():
                         assert evict() == 1
                """
            },
            fires=False,
        ),
    ),
    check=check,
    asks_for_tracker=True,
)
