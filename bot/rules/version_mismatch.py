from collections.abc import Iterator

from bot.model import Finding
from bot.reasons.boundaries import Boundary, boundaries_of, points_the_other_way, skips_any_of
from bot.reasons.mentions import Claim
from bot.rules.base import Example, Facts, Rule
from bot.text import join_words, quote
from bot.versions.quantities import describe, spell


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        for boundary in boundaries_of(site, facts.vocabulary):
            if boundary.is_confirmed or boundary.inversion:
                continue
            if claim := next((claim for claim in boundary.claims if _contradicts(claim, boundary)), None):
                tested = join_words([quote(describe(atom, facts.vocabulary)) for atom in boundary.checks])
                said = quote(spell(claim.mention.numbers, boundary.checks[0].scale))
                yield RULE.finding(
                    site,
                    f"The guard fires on {tested}, but the reason says {said}.",
                    "Correct whichever of the two is out of date.",
                )
                break


def _contradicts(claim: Claim, boundary: Boundary) -> bool:
    checks = boundary.checks
    if claim.direction in (None, "==") and claim.stance != "needs":
        # One failing version is only an example of those skipped, unless it is not among them.
        is_skipped = any(skips_any_of(atom, claim.mention.numbers) for atom in checks)
        return claim.stance == "fails" and boundary.stands_alone and not is_skipped
    # Excluding one version says nothing about where a range starts.
    if claim.direction not in (None, "==") and all(atom.operator == "==" for atom in checks):
        return False
    # An enclosing `if` may test the same quantity for another purpose.
    return boundary.stands_alone or not all(points_the_other_way(atom, claim) for atom in checks)


RULE = Rule(
    id="version-mismatch",
    level="warning",
    summary="The guard and the reason give different boundaries for one quantity.",
    why="Readers trust the reason and the runner obeys the guard, so one of the two is being misled.",
    details=(
        "It compares releases, counters, hardware generations and dates, each only with its own kind. "
        'One boundary in two wordings agrees (`< 3.14` and "3.13 and older", `9.0` and "sm90"), '
        "as do dates within one day."
    ),
    examples=(
        Example(
            "The guard moves and the reason stays behind",
            {
                "tests/test_io.py": """
                     import sys
                     import pytest

                    -@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs Python 3.12")
                    +@pytest.mark.skipif(sys.version_info < (3, 13), reason="needs Python 3.12")
                     def test_load():
                         assert load("cube.obj")
                """,
            },
        ),
        Example(
            "One boundary in two wordings",
            {
                "tests/test_io.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.version_info < (3, 13), reason="hangs on Python 3.12 and older")
                     def test_load():
                         assert load("cube.obj")
                """,
            },
            fires=False,
        ),
    ),
    check=check,
    topic="versions",
)
