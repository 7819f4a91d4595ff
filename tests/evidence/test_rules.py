from io import BytesIO

import pytest

from bot.evidence.model import Evidence, Origin, Reading, Source, SourceState
from bot.evidence.read import read_stream, read_text
from bot.model import Change, Site, Versions
from bot.rules import enabled_but_skipped, failing_results, missing_test_results
from bot.rules.base import Facts
from bot.vocabulary import load_vocabulary
from tests.support import node

TEST = "tests/test_a.py::test_b"


def site(**fields):
    return Site(path="tests/test_a.py", line=1, end_line=1, kind="skipTest", tests=(node(TEST),), **fields)


CHANGES = {
    "enabled": Change("removed", site()),
    "condition": Change("modified", site(condition="a or b"), site(condition="a")),
    "added": Change("added", site()),
    "reworded": Change("modified", site(reason="new"), site(reason="old")),
    "deleted": Change("removed", site(), tests_deleted=True),
}
BODIES = {
    "none": "",
    "names": TEST,
    "claim": "The tests pass.",
    "link": "https://ci.example.org/job/a/4/",
    "results": "3 passed in 1s",
}


def findings(body, *ci, change="enabled", **facts):
    evidence = Evidence((read_text(body, Source("the description", Origin.DESCRIPTION)), *ci))
    facts = Facts(
        sites=(),
        versions=Versions(),
        vocabulary=load_vocabulary(),
        changes=(CHANGES[change],),
        enabled_tests=(node(TEST),) if change == "enabled" else (),
        **{"evidence": evidence, **facts},
    )
    modules = (missing_test_results, enabled_but_skipped, failing_results)
    return [finding for module in modules for finding in module.RULE.check(facts)]


def job(log, label="unit"):
    return read_stream(BytesIO(log.encode()), Source(label, Origin.CI, time=1))


@pytest.mark.parametrize(
    ("change", "levels"),
    [
        ("enabled", ["warning", "warning", "note", None, None]),
        ("condition", ["warning", "warning", "note", None, None]),
        ("added", ["note", "warning", "note", None, None]),
        ("reworded", ["note", "warning", "note", None, None]),
        ("deleted", [None] * 5),
    ],
)
def test_missing_results_by_change_and_evidence(change, levels):
    found = [[finding.level for finding in findings(body, change=change)] for body in BODIES.values()]
    assert found == [[level] if level else [] for level in levels]


def test_drafts_and_unknown_evidence_are_asked_for_nothing():
    assert findings("", is_draft=True) == []
    assert findings("", evidence=None) == []
    assert findings("", Reading(Source("big.log", state=SourceState.UNKNOWN))) == []


def test_ci_counts_only_for_the_tests_that_it_shows():
    (finding,) = findings(TEST, job("900 passed in 1s"))
    assert (finding.rule, finding.path) == ("missing-test-results", None)
    assert f"`pytest -v {TEST}`" in finding.advice
    assert [f.rule for f in findings(TEST, job(f"{TEST} SKIPPED"))] == ["enabled-but-skipped"]
    assert [f.rule for f in findings(TEST, job(f"{TEST} FAILED"))] == ["failing-results"]
    assert findings(TEST, job(f"{TEST} PASSED")) == []


def test_a_pending_job_is_mentioned_and_never_called_a_skip():
    (finding,) = findings(
        "", job(f"{TEST} SKIPPED"), Reading(Source("gpu", Origin.CI, state=SourceState.PENDING))
    )
    assert "CI is still running" in finding.advice


def test_only_enabled_tests_are_judged():
    assert findings(f"{TEST} SKIPPED", change="added") == []
    assert findings(f"{TEST} PASSED\ntests/test_a.py::test_other FAILED") == []


def test_a_run_that_stopped_early_proves_nothing():
    (finding,) = findings("!!! stopping after 1 failures !!!\n1 failed in 1s")
    assert finding.rule == "failing-results"
    assert "stopped early" in finding.message


def test_users_text_stays_in_code_spans():
    (finding,) = findings("", job(f"{TEST} SKIPPED (ask `@team`)", "@all <b>"))
    assert finding.message.endswith("in CI job `@all <b>` (`` ask `@team` ``).")
