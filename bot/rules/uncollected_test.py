from bot.model import FlawKind
from bot.rules.base import Example, Rule

RULE = Rule(
    id="uncollected-test",
    level="warning",
    summary="A test is written, and its runner will not run it.",
    why="The run is green and no report lists the test, not even as skipped, so nobody misses it.",
    details="""\
It fires on a test that a later definition replaces, that is misnamed, that is nested in a function or is a
generator, that stands in a class which pytest passes over, or that a file run as a script never starts.
A function or class that anything uses is a helper, and is left alone.
In a lit test it fires on `CHECK` lines that FileCheck never reads. In Go it fires on a name such as
`testSum`, and in JUnit 5 on a test that is private or static, returns a value, or lacks `@Nested`.

It is a note where it may be meant: pytest's settings leave the test out, or a hand-kept list names the other
test files of the folder and not this one.""",
    examples=(
        Example(
            "A copied test keeps its name",
            {
                "tests/test_sum.py": """
                     def test_sum():
                         assert sum([]) == 0
                    +
                    +def test_sum():
                    +    assert sum([1, 2]) == 3
                """
            },
        ),
        Example(
            "A helper that a test calls",
            {
                "tests/test_sum.py": """
                    +def sum_of_nothing():
                    +    assert sum([]) == 0
                    +
                     def test_sum():
                    +    sum_of_nothing()
                         assert sum([1, 2]) == 3
                """
            },
            fires=False,
        ),
    ),
    reports=FlawKind.UNCOLLECTED,
)
