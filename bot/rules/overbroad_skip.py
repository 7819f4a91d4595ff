import re
from collections.abc import Iterator

from bot.analysis.breadth import blamed_platforms, drops_rocm
from bot.analysis.logic import evaluate
from bot.analysis.platforms import title_of
from bot.analysis.uncalled import call_it, uncalled_name
from bot.conditions import ALWAYS
from bot.model import Finding
from bot.rules.base import Example, Facts, Rule
from bot.text import join_words, quote

_OR_A_STRING = re.compile(r"\bor '\w+'(?=$|\)| or )")
_A_CONDITION = re.compile(r"\{(?:not [\w.()]+|[\w.()]+ (?:[=!<>]=|[<>]) (?:[\w.']+|\([\d, ]+\)))\}")


def check(facts: Facts) -> Iterator[Finding]:
    yield from RULE.flaws_in(facts)
    for site in facts.sites:
        if site.is_borrowed or site.effect == "silent":
            continue
        if name := uncalled_name(site, widens=True):
            effect = (
                "this skips everywhere" if evaluate(site.guard) else "it narrows this skip on no platform"
            )
            message = f"{quote(name)} is a function and is never called. It is always true, so {effect}."
            yield RULE.finding(site, message, "Call it.", call_it(site, name))
        elif site.guard == ALWAYS and (bare := _OR_A_STRING.search(site.condition or "")):
            message = f"{quote(bare[0])} compares nothing. A string is always true, so this skips everywhere."
            yield RULE.finding(site, message, "Test `in (a, b)` instead.")
        elif (
            site.guard == ALWAYS and site.kind.endswith("skip") and _A_CONDITION.fullmatch(site.reason or "")
        ):
            message = f"{quote(site.kind)} takes a reason and no condition, so this skips everywhere."
            yield RULE.finding(site, message, "Use `skipif` or `skipIf`, with the condition and a reason.")
        elif blamed := blamed_platforms(site, facts.sites_by_test, facts.vocabulary):
            titles = join_words([title_of(platform, facts.vocabulary) for platform in blamed])
            message = f"The reason names only {titles}, but the skip has no guard and applies everywhere."
            yield RULE.finding(site, message, f"Skip only on {titles}, or say why the others are affected.")
        elif drops_rocm(site, facts.sites_by_test, facts.vocabulary):
            # No suggestion: "on CUDA and ..." would let the test run on CPU as well.
            yield RULE.finding(
                site,
                "The compute-capability check is false on every device that is not CUDA, "
                "so this also skips on ROCm.",
                "Exempt ROCm from the check or, if the test is for NVIDIA alone, restrict it to CUDA.",
            )


RULE = Rule(
    id="overbroad-skip",
    level="warning",
    summary="It skips more platforms or tests than meant.",
    why="Platforms that could run the test lose it, and nothing turns red to say so.",
    details=(
        "It finds a reason that blames one platform with no guard, a guard that is true by mistake, a CUDA "
        "capability gate that also drops ROCm, and a list in lit's `config.unsupported`. It is silent where "
        "another skip, or the name of the file or test, already confines the test to one platform or vendor."
    ),
    examples=(
        Example(
            "One platform's fault, skipped on all",
            {
                "tests/test_paths.py": """
                     import pytest

                    +@pytest.mark.skip(reason="hangs on macOS, see #21")
                     def test_watch(tmp_path):
                         assert tmp_path.exists()
                """
            },
        ),
        Example(
            "A guard that matches the reason",
            {
                "tests/test_paths.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.platform == "darwin", reason="hangs on macOS, see #21")
                     def test_watch(tmp_path):
                         assert tmp_path.exists()
                """
            },
            fires=False,
        ),
    ),
    check=check,
)
