from bot.model import FlawKind
from bot.rules.base import Example, Rule

_IMPORT = "from sglang.test.ci.ci_register import register_cuda_ci"

RULE = Rule(
    id="invalid-registration",
    level="error",
    summary="The collector would raise on a `register_*_ci` call or its file, or silently overlook the call.",
    why="Every CI lane collects every file before it picks its own, so one call that raises stops them all. "
    "A call that is overlooked stops nothing, and the test never runs on that backend.",
    details="""\
The functions, their arguments and the need for a `__main__` block are read from the repository's own
collector. Where it has none that can be read, an unknown keyword or backend is not reported.

The collector parses a file and does not run it, so arguments must be literals, and the call must be a
plain statement at the top level, under its own name.""",
    examples=(
        Example(
            "An estimate that has to be worked out",
            {
                "test/registered/test_rope.py": f"""
                +{_IMPORT}
                +
                +register_cuda_ci(est_time=5 * 60, suite="unit-1-gpu")
                """
            },
        ),
        Example(
            "The same estimate as a literal",
            {
                "test/registered/test_rope.py": f"""
                +{_IMPORT}
                +
                +register_cuda_ci(est_time=300, suite="unit-1-gpu")
                """
            },
            fires=False,
        ),
    ),
    reports=FlawKind.REJECTED,
    topic="registrations",
    settles_topic=True,
)
