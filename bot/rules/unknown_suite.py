from bot.model import FlawKind
from bot.rules.base import Example, Rule

_RUNNER = """
    from sglang.test.ci.ci_register import HWBackend

    PER_COMMIT_SUITES = {HWBackend.CUDA: ["unit-1-gpu"], HWBackend.AMD: ["unit-amd"]}
    _SUITE_CHECKED_BACKENDS = {HWBackend.CUDA}
"""


def _registering(call: str) -> dict[str, str]:
    test = f'+{call}\n+\n+if __name__ == "__main__":\n+    unittest.main()'
    return {"test/run_suite.py": _RUNNER, "test/registered/test_rope.py": test}


RULE = Rule(
    id="unknown-suite",
    level="error",
    summary="A registration names a suite that the runner would reject.",
    why="A runner that validates suites fails before it runs anything, even if this call is disabled. "
    "At best, no job ever selects the test.",
    details="""\
Suites are read from the runner's tables as they will be after the merge, so a name that was renamed on the
target branch is caught. Only the backends that the runner checks are checked, and only where their names are
plain lists. A pull request that removes a name is also checked against the files that it does not touch.

The suggestion is the declared name nearest in spelling. Check that its hardware suits the test.""",
    examples=(
        Example("A misspelt suite", _registering('register_cuda_ci(est_time=9, suite="unit-one-gpu")')),
        Example(
            "A backend whose suites the runner does not check",
            _registering('register_amd_ci(est_time=9, suite="named-in-a-workflow")'),
            fires=False,
        ),
    ),
    reports=FlawKind.UNKNOWN_SUITE,
    topic="registrations",
)
