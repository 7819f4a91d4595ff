from collections.abc import Iterator

from bot.conditions import ALWAYS, InCI, OnPlatform, signed_atoms
from bot.model import Finding, Site
from bot.reasons.debt import classify, has_remark, is_unconditional
from bot.rules.base import Example, Facts, Rule
from bot.rules.effective import effective_sites
from bot.text import quote

_ADVICE = "Say what stops the test from running, and link an issue if that should be fixed."


def check(facts: Facts) -> Iterator[Finding]:
    for site in effective_sites(facts):
        if not site.lacks_reason or _guard_is_the_reason(site):
            continue
        if has_remark(site):
            message = f"This {quote(site.kind)} has its reason only in a comment, which no test report shows."
            yield RULE.finding(site, message, "Pass that text as the reason.", level="note")
        else:
            message = f"This {quote(site.kind)} gives no reason."
            yield RULE.finding(site, message, _ADVICE, level="note" if _is_narrow(site) else None)


def _may_explain_itself(site: Site) -> bool:
    """No guard says why a test fails."""
    return site.effect == "skip" and not site.form.requires_reason


def _guard_is_the_reason(site: Site) -> bool:
    """That it fires for some parameters, or where a package is missing, is all that there is to say."""
    if not _may_explain_itself(site) or not (site.condition or site.still_runs == "its callers"):
        return False
    classification = classify(site)
    return classification.cause == "dependency" or bool(site.still_runs and not classification.is_debt)


def _is_narrow(site: Site) -> bool:
    """The code shows where it skips, if not why."""
    if not _may_explain_itself(site):
        return False
    # "Only on Linux" names a need. "Not on Windows" leaves open what goes wrong there.
    if any(positive and isinstance(atom, OnPlatform | InCI) for atom, positive in signed_atoms(site.guard)):
        return False
    is_marked_parameter = site.form.is_mark and not site.condition and site.guard != ALWAYS
    return not (is_unconditional(site) or is_marked_parameter)


RULE = Rule(
    id="missing-reason",
    level="warning",
    summary="A form that takes a reason has none.",
    why="The reason is all that a test report shows. Without it nobody can tell when the skip may go.",
    details=(
        "`importorskip`, device decorators, helper calls and `xfail(raises=...)` explain themselves. "
        "So does a guard on the test's parameters, on its class or on a missing package. "
        "It is a note where a comment beside it gives the reason, or any other guard narrows a skip. "
        "No guard explains an expected failure, or why CI or one platform is left out."
    ),
    examples=(
        Example(
            "A bare mark",
            {
                "tests/test_sum.py": """
                     import pytest

                    +@pytest.mark.skip
                     def test_sum():
                         assert sum([1, 2]) == 3
                """
            },
        ),
        Example(
            "A missing library is its own reason",
            {
                "tests/test_load.py": """
                     import pytest

                     def test_load():
                    +    yaml = pytest.importorskip("yaml")
                         assert yaml.safe_load("1") == 1
                """
            },
            fires=False,
        ),
    ),
    check=check,
    topic="reasons",
    settles_topic=True,
)
