from collections.abc import Iterator

from bot.model import Finding
from bot.rules.base import Example, Facts, Rule
from bot.text import quote


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if site.lacks_reason:
            yield RULE.finding(
                site,
                f"This {quote(site.kind)} gives no reason.",
                "Say what stops the test from running, and link an issue if that should be fixed.",
            )


RULE = Rule(
    id="missing-reason",
    level="warning",
    summary="A form that takes a reason has none.",
    why="The reason is all that a test report shows. Without it nobody can tell when the skip may go.",
    details="`importorskip`, device decorators, helper calls and `xfail(raises=...)` explain themselves.",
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
)
