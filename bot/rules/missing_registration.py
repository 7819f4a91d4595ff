from bot.model import FlawKind
from bot.rules.base import Example, Rule

_RUNNER = """
    import glob
    from sglang.test.ci.ci_register import collect_tests

    tests = collect_tests(glob.glob("registered/**/*.py", recursive=True))
"""
_TEST = """
    +def test_norm():
    +    assert norm([3, 4]) == 5
"""

RULE = Rule(
    id="missing-registration",
    level="error",
    summary="A file in a folder that must be registered has no `register_*_ci` call.",
    why="The collector raises on such a file, which stops every CI lane for everyone once it is merged.",
    details="""\
The folders are read from the `glob` calls of the repository's runner and collector, as they will be after
the merge. The files that these filter out, and folders whose files register themselves, are left alone.

A helper module in such a folder needs a call too: give it `est_time=0` and a `disabled=` reason.""",
    examples=(
        Example(
            "A new file in the scanned folder",
            {"test/run_suite.py": _RUNNER, "test/registered/test_norm.py": _TEST},
        ),
        Example(
            "The same file outside it",
            {"test/run_suite.py": _RUNNER, "test/manual/test_norm.py": _TEST},
            fires=False,
        ),
    ),
    reports=FlawKind.UNREGISTERED,
    topic="registrations",
)
