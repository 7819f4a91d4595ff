from collections.abc import Iterator

from bot.evidence.model import Kind, Outcome
from bot.evidence.proof import prove
from bot.evidence.wording import how_to_show, name_tests
from bot.model import Finding
from bot.rules.base import Example, Facts, Rule

_SHOWN = (Outcome.PASSED, Outcome.FAILED, Outcome.SKIPPED)
_LACKS = {
    Kind.NONE: "no test results are shown",
    Kind.NAMES_ONLY: "the description names tests and shows no results",
    Kind.CLAIM: "the description reports testing and shows no output to check",
}


def check(facts: Facts) -> Iterator[Finding]:
    changes = [change for change in facts.changes if not (change.tests_deleted or change.is_moot)]
    if facts.evidence is None or facts.is_draft or not (changes or facts.enabled_tests):
        return
    # CI's results count only for the tests that they show: a green build alone proves nothing.
    kind = facts.evidence.from_author.kind
    if kind not in _LACKS:
        return
    altered = [change for change in changes if change.alters_condition]
    tests = facts.enabled_tests or [test for change in altered or changes for test in change.site.listed_as]
    proofs = prove(tests, facts.evidence, facts.known_tests)
    unshown = [proof.test for proof in proofs if proof.outcome not in _SHOWN]
    if proofs and not unshown:
        return

    needs_proof = bool(facts.enabled_tests or altered)
    if kind is Kind.NONE and not needs_proof and all(change.change == "removed" for change in changes):
        return
    if facts.enabled_tests:
        what = f"enables {name_tests(unshown)}"
    else:
        what = f"changes {'when' if altered else 'how'} tests are skipped"
    advice = how_to_show(unshown, facts.coverage, facts.vocabulary)
    if pending := [proof for proof in proofs if proof.outcome is Outcome.PENDING]:
        # A pending job has a detail only where it has not begun.
        state = "has yet to start" if all(proof.detail for proof in pending) else "is still running"
        advice += f" CI {state}, and its results count if they show these tests."
    is_warning = kind is Kind.NAMES_ONLY or (kind is Kind.NONE and needs_proof)
    message = f"This pull request {what}, but {_LACKS[kind]}."
    yield RULE.finding(None, message, advice, level=None if is_warning else "note")


_ENABLED = {
    "tests/test_pack.py": """
         import pytest

        -@pytest.mark.skip(reason="loses the sign, see #12")
         def test_round_trip():
             assert unpack(pack(-1)) == -1
    """
}

RULE = Rule(
    id="missing-test-results",
    level="warning",
    summary="Skips change, and nothing shows what the affected tests now do.",
    why="A green build does not show that a re-enabled test ran: another guard may still skip it.",
    details=(
        "A warning where tests are enabled or a condition changes and there is no evidence, and where any "
        "skip changes and the description only names tests. A note where it claims a pass with no output, "
        "and for new skips or reworded reasons with no evidence.\n\n"
        "Silent on drafts, where only guards that could never fire are removed, where the author gives "
        "results or a link to a run, where CI shows every affected test, and on the command line without "
        "`--body` or `--results`."
    ),
    examples=(
        Example(
            "A test is enabled, and the description only names it",
            _ENABLED,
            body="Test plan: `pytest tests/test_pack.py::test_round_trip`",
        ),
        Example(
            "The description shows the run",
            _ENABLED,
            fires=False,
            body="tests/test_pack.py::test_round_trip PASSED\n1 passed in 0.02s",
        ),
    ),
    check=check,
    topic="results",
    settles_topic=True,
)
