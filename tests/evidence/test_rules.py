from io import BytesIO

import pytest

from bot.evidence.model import Evidence, Origin, Reading, Source, SourceState
from bot.evidence.read import read_stream, read_text
from bot.model import Change, Site
from bot.rules import enabled_but_skipped, failing_results, missing_test_results
from bot.rules.base import Facts
from bot.versions.model import Versions
from bot.vocabulary import load_vocabulary
from tests.support import node, review_diff

TEST = "tests/test_a.py::test_b"


def site(**fields):
    return Site(path="tests/test_a.py", line=1, end_line=1, kind="skipTest", tests=(node(TEST),), **fields)


CHANGES = {
    "enabled": Change("removed", site()),
    "added": Change("added", site()),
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


def asked(lines, body, test=" def test_b():\n     assert 1"):
    """Return what the rule finds where these lines of a diff stand above a test."""
    files = {"tests/test_a.py": f" import os, sys, pytest\n{lines}\n{test}\n"}
    evidence = Evidence((read_text(body, Source("the description", Origin.DESCRIPTION)),))
    return [f for f in review_diff(files, evidence=evidence).findings if f.rule == "missing-test-results"]


def skip(reason):
    return f'@pytest.mark.skip(reason="{reason}")'


def skip_if(guard, reason="crashes"):
    return f'@pytest.mark.skipif({guard}, reason="{reason}")'


WINDOWS, WIDER = 'sys.platform == "win32"', 'sys.platform in ("win32", "darwin")'


@pytest.mark.parametrize(
    ("lines", "levels", "asks_for_a_run"),
    [
        (f"-{skip('crashes')}", "warning warning note", True),
        (f"-{skip_if(WIDER)}\n+{skip_if(WINDOWS)}", "warning warning note", True),
        (f"-{skip_if('os.getenv(A)')}\n+{skip_if('os.getenv(B)')}", "warning warning note", True),
        (f"-{skip_if(WINDOWS)}\n+{skip_if(WIDER)}", "warning warning note", False),
        (f"+{skip('crashes')}", "note warning note", False),
        (f"-{skip('crashes')}\n+{skip('hangs')}", "note warning note", False),
        (f"-{skip('crashes, #3')}\n+{skip('hangs, #3')}", "- warning -", False),
        (f"+{skip('crashes, see #3')}", "- warning -", False),
        (f"+{skip_if(WINDOWS, 'needs fork')}", "- - -", False),
        (f"-{skip_if(WINDOWS, 'needs epoll')}\n+{skip_if(WIDER, 'needs epoll')}", "- - -", False),
        (f" {skip('crashes')}\n-{skip_if(WINDOWS)}", "- - -", False),
    ],
)
def test_only_what_can_be_given_is_asked_for(lines, levels, asks_for_a_run):
    found = [asked(lines, body) for body in BODIES.values()]
    assert " ".join(each[0].level if each else "-" for each in found) == f"{levels} - -"
    for finding in (finding for each in found for finding in each):
        assert finding.command == ("pytest -v tests/test_a.py" if asks_for_a_run else "")
        assert finding.advice.startswith("Run" if asks_for_a_run else "Paste")


def test_a_new_test_with_a_skip_has_lost_nothing():
    assert asked(f"+{skip('crashes')}", TEST, "+def test_b():\n+    assert 1") == []


@pytest.mark.parametrize("body", [f"Skips {TEST}, see #31.", f"{TEST}\n```\nRuntimeError: out of range\n```"])
def test_an_issue_or_an_error_justifies_a_new_skip_and_proves_no_pass(body):
    assert asked(f"+{skip('crashes')}", body) == []
    assert asked(f"-{skip('crashes')}", body)


def test_drafts_and_unknown_evidence_are_asked_for_nothing():
    assert findings("", is_draft=True) == []
    assert findings("", evidence=None) == []
    assert findings("", Reading(Source("big.log", state=SourceState.UNKNOWN))) == []


def test_ci_counts_only_for_the_tests_that_it_shows():
    (finding,) = findings(TEST, job("900 passed in 1s"))
    assert (finding.rule, finding.path) == ("missing-test-results", None)
    assert finding.command == f"pytest -v {TEST}"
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


@pytest.mark.parametrize(
    ("body", "levels"),
    [
        ("=== 1 deselected in 0.02s ===", ["warning"]),
        ("collected 0 items / 1 skipped\n=== 1 skipped in 0.02s ===", ["warning"]),
        ("Ran 0 tests in 0.000s\nOK", ["warning"]),
        (f"{TEST}[0] PASSED\n{TEST}[1]", ["warning"]),
        ("Before:\n```\n1 failed in 1s\n```", ["warning"]),
        ("Before:\n```\n1 failed in 1s\n```\nThe tests pass now.", ["note"]),
        ("1 passed, 1 deselected in 0.02s", []),
        ("1 xfailed in 0.02s", []),
        ("tests/test_a.py ... [100%]", []),
    ],
)
def test_output_that_holds_no_pass_does_not_answer_the_request(body, levels):
    assert [finding.level for finding in asked(f"-{skip('broken')}", body)] == levels


def test_only_the_runner_s_words_are_given_as_a_skip_s_reason():
    [ours] = findings("$ pytest tests/test_a.py\n1 skipped in 1s")
    [theirs] = findings(f"{TEST} SKIPPED (no GPU)")
    assert ours.message.endswith("skipped in the description.")
    assert theirs.message.endswith("skipped in the description (`no GPU`).")
