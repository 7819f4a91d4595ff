from collections.abc import Iterator
from functools import cache

from bot.conditions import NEVER, Condition
from bot.logic import evaluate, on
from bot.model import Finding, FlawKind
from bot.rules.base import Example, Facts, Rule
from bot.rules.uncalled import call_it, uncalled_name
from bot.text import quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axes_in

# Whoever writes the constant itself keeps a switch at hand, and misleads no reader.
_SWITCHED_OFF = ("False", "0", "not True", "not 1", "false", "!true")


def check(facts: Facts) -> Iterator[Finding]:
    fits_no_platform = cache(lambda guard: _fits_no_platform(guard, facts.vocabulary))
    for site in facts.sites:
        # The scanner explains better why a registration is not switched off.
        if site.is_indirect or site.lane or site.condition is None:
            continue
        if any(flaw.kind is FlawKind.SKIPS_NOTHING for flaw in site.flaws):
            continue
        if site.condition in _SWITCHED_OFF and site.guard_line is None:
            continue
        if (name := uncalled_name(site, widens=False)) and evaluate(site.guard) is False:
            message = f"{quote(name)} is a function and is never called, so this skip never fires."
            yield RULE.finding(site, message, "Call it.", call_it(site, name))
        elif site.guard == NEVER or fits_no_platform(site.guard):
            message = f"The condition {quote(site.condition)} can never hold, so this skips nothing."
            yield RULE.finding(site, message, "Correct the condition, or remove the skip.")


def _fits_no_platform(guard: Condition, vocabulary: Vocabulary) -> bool:
    return any(
        all(evaluate(guard, on({axis: name})) is False for name in (*platforms, "any other"))
        for axis, platforms in axes_in([guard], vocabulary).items()
    )


RULE = Rule(
    id="ineffective-skip",
    level="warning",
    summary="It looks like a skip and skips nothing, or hides the test from collection.",
    why="Readers believe that the test is skipped, while it either still runs or has vanished from reports.",
    details="`raise self.skipTest(...)` and a bare `@unittest.skip` look wrong, but they do skip. "
    "A literal `skipIf(False, ...)` is a switch, and is left alone.",
    examples=(
        Example(
            "An exception that is never raised",
            {
                "tests/test_sum.py": """
                     import unittest

                     class SumTest(unittest.TestCase):
                         def test_sum(self):
                    +        unittest.SkipTest("overflows, see #7")
                             self.assertEqual(sum([1, 2]), 3)
                """
            },
        ),
        Example(
            "A needless `raise` still skips",
            {
                "tests/test_sum.py": """
                     import unittest

                     class SumTest(unittest.TestCase):
                         def test_sum(self):
                    +        raise self.skipTest("overflows, see #7")
                             self.assertEqual(sum([1, 2]), 3)
                """
            },
            fires=False,
        ),
    ),
    check=check,
    reports=FlawKind.SKIPS_NOTHING,
)
