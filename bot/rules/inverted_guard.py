import re
from collections.abc import Hashable, Iterator

from bot.conditions import Condition, Not, OnPlatform, Unknown, VersionCheck, atoms
from bot.logic import evaluate, on
from bot.model import Finding, Site
from bot.reasons.boundaries import boundaries_of, firing_checks
from bot.reasons.failure_words import FAILS
from bot.reasons.mentions import NEEDS, prose, spelling_of
from bot.rules.base import Example, Facts, Rule
from bot.rules.names import words_in_names
from bot.text import join_words, quote
from bot.versions.quantities import describe, words_for
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axes_in, platforms_by_word, title_of

# The whole reason must be the claim: "requires Windows developer mode" may well be skipped on Windows.
_TEST = r"(?:(?:this|the|these) )?(?:tests? )?(?:is |are )?"
_NOUN = r"(?: (?:gpus?|backends?|devices?|platforms?|systems?|hardware))?"
_POINTER = re.compile(r" \(?(?:see )?…+\)?\.?$")
_ABSENCE = frozenset(
    {"before", "older", "legacy", "fallback", "without", "missing", "unsupported", "unavailable"}
)
_PRESENCE = (
    (re.compile(r"(?:[\w.]+\.)?_*(?:has|have)_(\w+)(?:\(\))?", re.I), True),
    (re.compile(r"(?:[\w.]+\.)?_*(?:is_)?(\w+)_(?:available|installed)(?:\(\))?", re.I), True),
    (re.compile(r"importlib\.util\.find_spec\('(\w+)'\)(?: is not None)?"), True),
    (re.compile(r"importlib\.util\.find_spec\('(\w+)'\) is None"), False),
    (re.compile(r"shutil\.which\('([\w-]+)'\)(?: is not None)?"), True),
    (re.compile(r"shutil\.which\('([\w-]+)'\) is None"), False),
    (re.compile(r"hasattr\([\w.]+, '(\w+)'\)"), True),
    (re.compile(r"(?:[\w.]+\.)?(\w+) is not None"), True),
    (re.compile(r"(?:[\w.]+\.)?(\w+) is None"), False),
)


def check(facts: Facts) -> Iterator[Finding]:
    # A project repeats its skips word for word.
    answers: dict[Hashable, str | None] = {}
    for site in facts.sites:
        if not site.reason or site.is_indirect or _tests_the_absence(site):
            continue
        if (key := (site.guard, site.reason)) not in answers:
            answers[key] = _where(site, site.reason, facts.vocabulary)
        if where := answers[key]:
            yield RULE.finding(
                site,
                f"The guard fires {where}, which is where its reason, {quote(site.reason)}, "
                "says that the test can run.",
                "Reverse the condition, or reword the reason if the condition is what you meant.",
            )


def _tests_the_absence(site: Site) -> bool:
    """A test of what happens without a feature is rightly skipped where the feature is."""
    return not _ABSENCE.isdisjoint(words_in_names(site.names[-1:]))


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


def inverted_platforms(guard: Condition, reason: str, vocabulary: Vocabulary) -> list[str]:
    """Return the platforms that the guard skips, if by the reason they are just those where it works."""
    for axis, platforms in axes_in([guard], vocabulary).items():
        values = {name: evaluate(guard, on({axis: name})) for name in platforms}
        skipped = [name for name, value in values.items() if value]
        if None in values.values() or len(skipped) in (0, len(platforms)):
            continue
        for named, works_there in _platform_claims(_sentence(reason), vocabulary):
            if set(skipped) == {name for name in platforms if (name in named) == works_there}:
                return skipped
            # People write "requires CUDA" beside a probe that is true on every GPU.
            if (
                works_there
                and named
                and named < set(skipped)
                and set(skipped) in platforms_by_word(vocabulary).values()
            ):
                return [name for name in skipped if name in named]
    return []


def inverted_dependency(guard: Condition, reason: str) -> str | None:
    """Return what the reason asks for, if the guard is nothing but a test that it is there."""
    atom = guard.operand if isinstance(guard, Not) else guard
    if not isinstance(atom, Unknown):
        return None
    for pattern, means_present in _PRESENCE:
        if (match := pattern.fullmatch(atom.text)) and means_present == (atom is guard):
            name = (
                rf"[`'\"]?(?:\w+\.)*{spelling_of(match[1])}(?:\(\))?[`'\"]?(?: (?:package|module|library))?"
            )
            wanted = rf"{_TEST}(?:requires?|needs?) (?:the )?{name}(?: to be installed| installed| to run)?"
            absent = rf"{name} (?:is )?(?:not (?:installed|available|found)|required|missing)"
            if re.fullmatch(f"{wanted}|{absent}", _sentence(reason)):
                return match[1].lower()
    return None


def _platform_claims(sentence: str, vocabulary: Vocabulary) -> Iterator[tuple[set[str], bool]]:
    """Yield the platforms that a reason names, and whether the test works there or fails there."""
    meanings = platforms_by_word(vocabulary)
    one = rf"(?:an? |the )?\b(?:{'|'.join(map(re.escape, meanings))})\b{_NOUN}"
    several = rf"({one}(?:(?:,? or |,? and |, |/){one}){{0,5}})"
    for pattern, works_there in (
        (rf"[^;:,.]*?{NEEDS} {several}(?: to run)?", True),
        (rf"{several} (?:is )?(?:required|needed|not (?:available|found))", True),
        (rf"no {several} (?:is )?(?:available|found)", True),
        (rf"{_TEST}only (?:on|for) {several}", True),
        (rf"{_TEST}{several}[- ](?:only|specific)(?: tests?)?", True),
        (rf"{_TEST}(?:(?:does|do) ?)?(?:{FAILS}|skip(?:ped|ping)?|disabled) on {several}", False),
        (rf"{several} (?:is |are )?(?:not |un)supported", False),
    ):
        if match := re.fullmatch(pattern, sentence):
            # In "NVIDIA GPU" the first word decides.
            items = re.split(r" or | and |,|/", match[1])
            firsts = [next((w for w in item.split() if w in meanings), "") for item in items]
            yield {name for word in firsts for name in meanings.get(word, ())}, works_there


def _sentence(reason: str) -> str:
    """Return the reason without the link or issue number at its end, which `prose` turns into dots."""
    return _POINTER.sub("", " ".join(prose(reason).split())).rstrip(".!,;: ")


RULE = Rule(
    id="inverted-guard",
    level="warning",
    summary="It skips exactly where its reason says that the test can run.",
    why="The test is lost where it would pass, and runs only where it was meant to be left out.",
    details=(
        "It reads versions, platforms and optional dependencies, and only where the reason plainly says "
        'what the test needs or where it fails. "Requires Windows developer mode" is no such claim. '
        "It leaves a test alone that is named for the feature's absence, such as `test_fallback`."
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
