import re
from collections.abc import Iterator

from bot.model import Finding
from bot.rules.base import Example, Facts, Rule
from bot.text import quote

_EXPLAINED = re.compile(r"#(?! *(?:noqa|type:|pragma|pylint|skipwarden)) *\S++ +\S++ +\S", re.IGNORECASE)


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if site.lacks_reason and _EXPLAINED.search(site.source):
            message = f"This {quote(site.kind)} has its reason only in a comment, which no test report shows."
            yield RULE.finding(site, message, "Pass that text as the reason.", level="note")
        elif site.lacks_reason:
            beside = " A comment beside it reaches no test report." if site.comments else ""
            yield RULE.finding(
                site,
                f"This {quote(site.kind)} gives no reason.{beside}",
                "Say what stops the test from running, and link an issue if that should be fixed.",
            )


RULE = Rule(
    id="missing-reason",
    level="warning",
    summary="A form that takes a reason has none.",
    why="The reason is all that a test report shows. Without it nobody can tell when the skip may go.",
    details=(
        "`importorskip`, device decorators, helper calls and `xfail(raises=...)` explain themselves. "
        "It is a note where a comment on the same line gives the reason."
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
