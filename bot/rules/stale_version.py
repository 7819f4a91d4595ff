import re
from collections.abc import Iterator

from bot.model import Finding, Site, Suggestion
from bot.reasons.boundaries import firing_checks
from bot.reasons.failure_words import TROUBLE
from bot.reasons.mentions import Claim, Mention, claim_about, mentions_in, prose
from bot.rules.base import Example, Facts, Rule
from bot.text import quote
from bot.versions.citation import cite
from bot.versions.order import Release, may_follow, parse_release, point
from bot.versions.quantities import spell, words_for

_THIS_RELEASE = ("this", "current")
_PLACES_IT = re.compile(r"(?:^|\b(?:in|for|on|with|under|by|at|because|as|but|and|the)(?: [a-z]+)?)$")
_IS_THE_SUBJECT = re.compile(r"\)| (?:lacks|has no|does not|doesn't|cannot|can't)\b")
_SHORTCOMING = re.compile(rf"n't\b|\b(?:not?|cannot|lack\w*|missing|{TROUBLE})\b")
# "Broken as of 0.8" may mean "since"; "not yet implemented as of 0.8" can only mean "today".
_AS_OF = re.compile(r"\bas of(?: \S+){1,3} ?$", re.IGNORECASE)
_STILL_LACKING = re.compile(r"\b(?:yet|still|currently|(?:not |un)implemented)\b")
_HISTORY = re.compile(
    r"\b(?:was|were|had|ha(?:s|ve) been|did|used to|no longer|any ?more|since|until|fix|fixe[sd]|added|"
    r"introduced|removed|dropped|deprecated|changed?|renamed|regress(?:ed|ion)|broke|started|began|worked|"
    r"passed|written|saved|created|generated|produced|seriali[sz]ed|pickled|exported|recorded|trained|built|"
    r"(?:in)?compat\w*|legacy|older|old|previous|upgrad\w+|migrat\w+|against|baseline|installed)\b(?!-)"
)


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        declared = facts.versions.at(site.path).project
        if site.is_indirect or not (
            site.reason and declared and (current := parse_release(declared.version))
        ):
            continue
        if not (stale := _stale_mentions(site, current, facts)):
            continue
        yield RULE.finding(
            site,
            f"The reason names release {quote(spell(stale[0].numbers))}, "
            f"but the project is at {quote(declared.version)} ({cite(declared)}).",
            "Does the test still fail? If so, update the reason; if not, remove the skip.",
            _update(site, stale, current),
        )


def _stale_mentions(site: Site, current: Release, facts: Facts) -> list[Mention]:
    names = facts.versions.at(site.path).names
    mentions = list(mentions_in(site.reason or ""))
    claims = [claim for m in mentions if (claim := claim_about(m, (*names, *_THIS_RELEASE)))]
    if not claims or any(words_for(c.quantity, facts.vocabulary) & set(names) for c in firing_checks(site)):
        return []
    # "Fails in 0.8.0 and 0.9.0" has been kept up to date.
    if any(point(m.numbers) == point(current.numbers[: len(m.numbers)]) for m in mentions if m.numbers[1:]):
        return []
    older = [claim for claim in claims if _is_older(claim.mention, current)]
    return [claim.mention for claim in older if _is_present(claim, site.reason or "")]


def _is_older(mention: Mention, current: Release) -> bool:
    if mention.is_date or len(mention.numbers) < 2:
        return False
    # While 0.9.0.dev0 is being written, 0.8.0 is still the current release.
    if current.stage < 0 and may_follow(mention.numbers, current.numbers):
        return False
    shared = min(len(mention.numbers), len(current.numbers))
    return mention.numbers[:shared] < current.numbers[:shared]


def _is_present(claim: Claim, reason: str) -> bool:
    """Tell "no lowering in 0.8.0" from a bound, a requirement or a piece of history."""
    said_before = reason[: claim.mention.start]
    clause = f"{claim.lead} {claim.mention.rest}"
    if claim.direction == ">=" and _STILL_LACKING.search(clause) and _AS_OF.search(said_before):
        return not _HISTORY.search(clause)
    if claim.direction or claim.stance == "needs" or _HISTORY.search(clause):
        return False
    if not clause.strip() and reason[claim.mention.end :].startswith(":"):
        # The release is a heading, as in "meshlib 0.8.0: no lowering".
        said = prose(reason)[claim.mention.end :]
        return bool(_SHORTCOMING.search(said)) and not _HISTORY.search(said)
    is_placed = _PLACES_IT.search(claim.lead) or _IS_THE_SUBJECT.match(claim.mention.rest)
    return bool(is_placed and _SHORTCOMING.search(clause))


def _update(site: Site, stale: list[Mention], current: Release) -> Suggestion | None:
    text = site.source
    for written in {(site.reason or "")[mention.start : mention.end] for mention in stale}:
        parts = written.count(".") + 1
        pattern = rf"(?<![\d.]){re.escape(written)}(?![\w+]|\.\w)"
        # Any other occurrence is in the guard, a link or a comment, and must stay.
        if len(re.findall(pattern, text)) != sum(spell(m.numbers) == written for m in stale):
            return None
        text = re.sub(pattern, spell(current.numbers[:parts]), text)
    return Suggestion(site.line, site.end_line, text) if text != site.source else None


_PROJECT = """
    [project]
    name = "meshlib"
    version = "1.4.0"
"""

RULE = Rule(
    id="stale-version",
    level="warning",
    summary="The reason presents an older release of this project as the current one.",
    why="A reason carried over from an earlier release suggests that nobody has tried the test since.",
    details=(
        'It leaves alone bounds ("requires", "since", "until", `<`), history ("fixed in", "written by"), '
        "other products' numbers, and a release named under a guard on the project's version. "
        "Its suggestion is never applied by `audit --fix`: only running the test shows whether the "
        "new number is true."
    ),
    examples=(
        Example(
            "A reason copied from an earlier release",
            {
                "pyproject.toml": _PROJECT,
                "tests/test_io.py": """
                     import pytest

                    +@pytest.mark.skip(reason="no STL export in meshlib 1.2.0, see #31")
                     def test_export():
                         assert export("stl")
                """,
            },
        ),
        Example(
            "A release named as history",
            {
                "pyproject.toml": _PROJECT,
                "tests/test_io.py": """
                     import pytest

                    +@pytest.mark.skip(reason="broken since meshlib 1.2.0, see #31")
                     def test_export():
                         assert export("stl")
                """,
            },
            fires=False,
        ),
    ),
    check=check,
    follows_versions=True,
    topic="versions",
    settles_topic=True,
    is_due=lambda _finding: True,
)
