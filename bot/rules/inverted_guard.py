import re
from collections.abc import Iterator

from bot.analysis.boundaries import boundaries_of, firing_checks
from bot.analysis.inversions import inverted_dependency, inverted_platforms
from bot.analysis.mentions import NEEDS, prose, spelling_of
from bot.analysis.platforms import title_of
from bot.analysis.quantities import describe, words_for
from bot.conditions import OnPlatform, VersionCheck, atoms
from bot.model import Finding, Site
from bot.rules.base import Example, Facts, Rule
from bot.text import join_words, quote
from bot.vocabulary import Vocabulary


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if site.reason and not site.is_borrowed and (where := _where(site, site.reason, facts.vocabulary)):
            yield RULE.finding(
                site,
                f"The guard fires {where}, which is where its reason, {quote(site.reason)}, "
                "says that the test can run.",
                "Reverse the condition, or reword the reason if the condition is what you meant.",
            )


def _where(site: Site, reason: str, vocabulary: Vocabulary) -> str | None:
    inverted = next((b.checks[0] for b in boundaries_of(site, vocabulary) if b.inversion), None)
    if version := inverted or _skips_the_newer(site, reason, vocabulary):
        return f"on {quote(describe(version, vocabulary))}"
    if platforms := inverted_platforms(site.guard, reason, vocabulary):
        return f"on {join_words([quote(title_of(name, vocabulary)) for name in platforms])}"
    if dependency := inverted_dependency(site.guard, reason):
        return f"when {quote(dependency)} is present"
    return None


def _skips_the_newer(site: Site, reason: str, vocabulary: Vocabulary) -> VersionCheck | None:
    """Catch "needs a newer X", which gives no number, under a guard on nothing but new versions of X."""
    checks = firing_checks(site)
    others = [atom for atom in atoms(site.guard) if not isinstance(atom, OnPlatform | VersionCheck)]
    if len(checks) != 1 or others or checks[0].operator not in (">=", ">"):
        return None
    names = "|".join(map(spelling_of, words_for(checks[0].quantity, vocabulary)))
    pattern = rf"{NEEDS} (?:an? )?(?:newer|more recent) (?:version of )?(?:{names})(?: version)?\.?$"
    return checks[0] if re.search(pattern, prose(reason)) else None


RULE = Rule(
    id="inverted-guard",
    level="warning",
    summary="It skips exactly where its reason says that the test can run.",
    why="The test is lost where it would pass, and runs only where it was meant to be left out.",
    details=(
        "It reads versions, platforms and optional dependencies, and only where the reason plainly says "
        'what the test needs or where it fails. "Requires Windows developer mode" is no such claim.'
    ),
    examples=(
        Example(
            "A missing `not`",
            {
                "tests/test_io.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.version_info >= (3, 13), reason="requires Python 3.13 or newer")
                     def test_load():
                         assert load("cube.obj")
                """,
            },
        ),
        Example(
            "A test for older versions",
            {
                "tests/test_io.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.version_info >= (3, 13), reason="requires Python 3.12 or older")
                     def test_load():
                         assert load("cube.obj")
                """,
            },
            fires=False,
        ),
    ),
    check=check,
)
