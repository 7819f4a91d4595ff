from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot.evidence.model import UNFINISHED, UNKNOWN_RUNNER, Evidence, Kind, Outcome, Proof, SourceState, Status
from bot.evidence.proof import prove
from bot.evidence.wording import how_to_show, name_tests
from bot.model import Change, CoverageRow, Finding, Site, TestId
from bot.reasons.debt import classify
from bot.reasons.trackers import trackers_of
from bot.rules.base import Example, Facts, Rule

_RAN_WELL = {Status.PASSED, Status.XPASSED, Status.XFAILED}
_LACKS = {
    Kind.NONE: "no test results are shown",
    Kind.NAMES_ONLY: "the description names tests and shows no results",
    Kind.CLAIM: "the description reports testing and shows no output to check",
}


def check(facts: Facts) -> Iterator[Finding]:
    if facts.evidence is None or facts.is_draft:
        return
    # CI and maintainers count only for the tests that they show: a green build alone proves nothing.
    said = facts.evidence.from_author
    changes = _Changes(facts)
    tests = facts.enabled_tests or changes.reguarded
    if not tests:
        yield from _ask_for_the_failure(changes, said, facts) if said.kind in _LACKS else ()
    elif said.kind in _LACKS:
        yield from _ask_for_a_run(
            _unshown(tests, facts), _LACKS[said.kind], facts, is_mild=said.kind is Kind.CLAIM
        )
    elif said.links or any(reading.source.state is not SourceState.READ for reading in said.readings):
        return
    elif said.kind is Kind.RESULTS:
        yield from _ask_despite_results(tests, said, facts)
    elif any(reading.has_unread_output for reading in said.readings):
        yield from _ask_for_a_run(
            _unshown(tests, facts), f"what it shows was not read: it is {UNKNOWN_RUNNER}", facts, is_mild=True
        )


def _ask_despite_results(tests: Sequence[TestId], said: Evidence, facts: Facts) -> Iterator[Finding]:
    """Results are taken on trust, even if they name no tests, unless they cannot hold a pass of these."""
    places = {place for reading in said.readings for place in reading.places}
    statuses = {status for reading in said.readings for status in reading.statuses}
    # A guard that was only changed may be meant to skip.
    enough = _RAN_WELL if facts.enabled_tests else {*_RAN_WELL, Status.SKIPPED}
    is_mild = any(reading.has_unread_output for reading in said.readings)
    # `failing-results` asks for those that a run stopped short of.
    unshown = [proof for proof in _unshown(tests, facts) if not proof.stopped_early]
    if not places:
        if not (said.runs or any(reading.has_failure_aside for reading in said.readings)):
            return  # Such as pytest's dots, without their summary.
        lack = "the only results shown are from before the change"
        is_mild |= any(reading.claims_a_pass for reading in said.readings)
    elif not statuses & enough:
        lack = "no test passed in the output shown"
    elif elsewhere := [proof for proof in unshown if places <= said.elsewhere.get(proof.test, frozenset())]:
        lack, unshown, is_mild = "the results shown are from another platform", elsewhere, False
    else:
        lack = "the output shown breaks off in the middle of a test"
        unshown = [proof for proof in unshown if proof.detail == UNFINISHED]
    yield from _ask_for_a_run(unshown, lack, facts, is_mild=is_mild)


class _Changes:
    """The changed skips, by what could be shown of them. A test that is new has lost nothing."""

    def __init__(self, facts: Facts) -> None:
        self._new = set(facts.new_tests)
        self._rows: dict[TestId, list[CoverageRow]] = defaultdict(list)
        for row in facts.coverage:
            self._rows[row.test].append(row)
        self.added: list[Change] = []
        self.widened: list[Change] = []
        self.reworded: list[Change] = []
        self.reguarded: list[TestId] = []
        """Tests that may now run where they did not, though that cannot be proved from the guards."""
        for change in facts.changes:
            if change.needs_judging and not (change.is_moot or change.tests_deleted):
                self._sort(change)

    def _sort(self, change: Change) -> None:
        tests = [test for test in change.site.listed_as if not self._is_new(test)]
        if change.site.listed_as and not tests:
            return
        if change.before is None:
            self.added.append(change)
        elif change.before.guard == change.site.guard:
            self.reworded.append(change)
        elif unsure := [test for test in tests if any(map(_may_gain, self._rows[test]))]:
            self.reguarded += unsure
        elif any(row.trend < 0 for test in tests for row in self._rows[test]):
            self.widened.append(change)

    def _is_new(self, test: TestId) -> bool:
        rows = self._rows[test]
        return test in self._new or (bool(rows) and all(row.before == "absent" for row in rows))


def _may_gain(row: CoverageRow) -> bool:
    return row.trend >= 0 and row.off_before != row.off_after and row.after != "skipped"


def _unshown(tests: Sequence[TestId], facts: Facts) -> list[Proof]:
    return [proof for proof in prove(tests, facts.evidence, facts.known_tests) if not proof.is_shown]


def _ask_for_a_run(
    proofs: Sequence[Proof], lack: str, facts: Facts, *, is_mild: bool = False
) -> Iterator[Finding]:
    if not proofs:
        return
    tests = [proof.test for proof in proofs]
    named = name_tests(tests)
    what = f"enables {named}" if facts.enabled_tests else f"changes the conditions for skipping {named}"
    advice, command = how_to_show(tests, facts.table, facts.coverage, facts.vocabulary)
    if pending := [proof for proof in proofs if proof.outcome is Outcome.PENDING]:
        # A pending job has a detail only where it has not begun.
        state = "has yet to start" if all(proof.detail for proof in pending) else "is still running"
        advice += f" CI {state}, and its results count if they show these tests."
    message = f"This pull request {what}, but {lack}."
    yield RULE.finding(None, message, advice, level="note" if is_mild else None, command=command)


def _ask_for_the_failure(changes: _Changes, said: Evidence, facts: Facts) -> Iterator[Finding]:
    """A run of a skipped test shows only that it is skipped."""
    if any(reading.cites_a_failure for reading in said.readings):
        return
    # Names with nothing beside them look like results that were forgotten.
    is_forgotten = said.kind is Kind.NAMES_ONLY
    widened, added = (
        [change for change in some if _owes_a_failure(change.site, is_forgotten)]
        for some in (changes.widened, changes.added)
    )
    reworded = [change for change in changes.reworded if is_forgotten or _owes_a_failure(change.site)]
    owing = [*widened, *added]
    listed = [test for change in owing or reworded for test in change.site.listed_as]
    tests = [proof.test for proof in _unshown(listed, facts)]
    if not (owing or reworded) or (listed and not tests):
        return
    named = name_tests(tests) or "tests"
    if owing:
        what = f"switches off {named}{' in more cases' if owing == widened else ''}"
        message = f"This pull request {what}, but does not show the failure."
        advice = "Paste the failing output, or link to a run or an issue that has it."
    else:
        message = f"This pull request changes the reason for skipping {named}, but {_LACKS[said.kind]}."
        advice = "Paste the output that the new reason rests on, or link to a run or an issue that has it."
    is_warning = is_forgotten or (bool(widened) and said.kind is Kind.NONE)
    yield RULE.finding(None, message, advice, level=None if is_warning else "note")


def _owes_a_failure(site: Site, is_forgotten: bool = False) -> bool:
    """A gate has no failure to show, and a skip's issue holds it already."""
    return classify(site).is_debt and (is_forgotten or not trackers_of(site))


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
        "A test that is enabled, or may be, is asked for a run, with the command. A new skip, or a guard "
        "that only widens, is asked for the failure that justifies it, unless it is a gate, its test is new, "
        "or the description cites an issue. An issue on the skip itself will do, unless the description "
        "names tests and shows nothing.\n\n"
        "A warning where tests are enabled or a condition changes and there is no evidence, and wherever "
        "the description only names tests, or its results hold no pass, break off in the test, or are from "
        "another platform or from before the change. A note where it claims "
        "a pass with no output or shows that of an unknown runner, "
        "and for new skips or reworded reasons with no evidence.\n\n"
        "Silent on drafts, where only guards that could never fire are removed, where the author gives "
        "other results or a link to a run, where CI or a maintainer shows every affected test, and on the "
        "command line without `--body` or `--results`."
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
        Example(
            "A new skip cites the issue that holds its failure",
            {path: text.replace("-@", "+@") for path, text in _ENABLED.items()},
            fires=False,
            body="Off for now, until the packing is rewritten.",
        ),
    ),
    check=check,
    topic="results",
    settles_topic=True,
)
