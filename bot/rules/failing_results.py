from collections.abc import Iterator

from bot.evidence.model import Outcome
from bot.evidence.proof import prove
from bot.evidence.wording import how_to_overturn, how_to_show, name_tests, where_seen
from bot.model import Finding
from bot.rules.base import Example, Facts, Rule


def check(facts: Facts) -> Iterator[Finding]:
    proofs = prove(facts.enabled_tests, facts.evidence, facts.known_tests)
    if failed := [proof for proof in proofs if proof.outcome is Outcome.FAILED]:
        tests = [proof.test for proof in failed]
        how = how_to_overturn(failed, facts.table, facts.coverage, facts.vocabulary)
        yield RULE.finding(
            None,
            f"This pull request enables {name_tests(tests)}, which failed {where_seen(failed)}.",
            f"Fix the failure, or keep the skip and name an issue in its reason. {how.advice}",
            tests=tests,
            command=how.command,
        )
    if unreached := [proof for proof in proofs if proof.stopped_early]:
        tests = [proof.test for proof in unreached]
        how = how_to_show(tests, facts.table, facts.coverage, facts.vocabulary)
        yield RULE.finding(
            None,
            f"This pull request enables {name_tests(tests)}, but the run {where_seen(unreached)} stopped "
            f"early and does not show {'it' if len(tests) == 1 else 'them'}.",
            how.advice,
            tests=tests,
            command=how.command,
        )


_ENABLED = {
    "tests/test_pack.py": """
        -import pytest
        -
        -@pytest.mark.skip(reason="loses the sign, see #12")
         def test_round_trip():
             assert unpack(pack(-1)) == -1
    """
}
_FAILURE = "FAILED tests/test_pack.py::test_round_trip - assert 255 == -1\n1 failed in 0.02s"

RULE = Rule(
    id="failing-results",
    level="warning",
    summary="The newest evidence shows an enabled test failing, or a run that stopped before reaching it.",
    why="Enabling a test that fails breaks the build, and a run that stopped early proves nothing.",
    details=(
        "Failures of other tests do not count, nor does output that the description labels as from before "
        "the change. A later pass replaces a pasted failure. A failure in CI stands until a later attempt "
        "or run of that job shows otherwise."
    ),
    examples=(
        Example("The enabled test fails", _ENABLED, body=_FAILURE),
        Example(
            "It failed before the change, and passes after",
            _ENABLED,
            fires=False,
            body=f"Before:\n{_FAILURE}\n\nAfter:\ntests/test_pack.py::test_round_trip PASSED",
        ),
    ),
    check=check,
    topic="results",
)
