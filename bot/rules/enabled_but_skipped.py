from collections.abc import Iterator

from bot.evidence.model import Outcome
from bot.evidence.proof import prove
from bot.evidence.wording import how_to_overturn, how_to_show, name_tests, where_seen
from bot.model import Finding
from bot.rules.base import Example, Facts, Rule


def check(facts: Facts) -> Iterator[Finding]:
    proofs = prove(facts.enabled_tests, facts.evidence, facts.known_tests)
    if skipped := [proof for proof in proofs if proof.outcome is Outcome.SKIPPED]:
        tests = [proof.test for proof in skipped]
        # A runner without the device says nothing against a run on one.
        needs_device = facts.evidence and facts.evidence.needs_device.issuperset(tests)
        how = (
            how_to_show(tests, facts.table, facts.coverage, facts.vocabulary)
            if needs_device
            else how_to_overturn(skipped, facts.table, facts.coverage, facts.vocabulary)
        )
        verb = "it was" if len(tests) == 1 else "they were"
        yield RULE.finding(
            None,
            f"This pull request enables {name_tests(tests)}, but {verb} still skipped {where_seen(skipped)}.",
            f"Look for another skip that applies, or try other hardware. {how.advice}",
            tests=tests,
            command=how.command,
        )


_ENABLED = {
    "tests/test_pack.py": """
        -import pytest
        -
        -@pytest.mark.skip(reason="loses the sign, see #12")
         def test_round_trip(gpu):
             assert gpu.unpack(gpu.pack(-1)) == -1
    """
}

RULE = Rule(
    id="enabled-but-skipped",
    level="warning",
    summary="The newest evidence for an enabled test shows only skips.",
    why="The test looks switched on and the run looks green, yet the test has not run.",
    details=(
        "One passing parameter is enough, and a pass in any CI job beats a skip in another. A pasted pass "
        "beats a skip in CI only for a test that is enabled on devices alone. The rule waits "
        "while a job is pending, and is silent if a job's log is expired or could not be read."
    ),
    examples=(
        Example(
            "A fixture still skips the enabled test",
            _ENABLED,
            body="tests/test_pack.py::test_round_trip SKIPPED (no GPU)\n1 skipped in 0.02s",
        ),
        Example(
            "One parameter passes",
            _ENABLED,
            fires=False,
            body="test_pack.py::test_round_trip[0] PASSED\ntest_pack.py::test_round_trip[1] SKIPPED",
        ),
    ),
    check=check,
    topic="results",
)
