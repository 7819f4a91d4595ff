"""What `/rerun-failed-ci` starts, what it leaves, and what it says."""

import pytest

from tests.app.commanding import AUTHOR, RERUN, failed_pull, open_pull, say

LOG = """\
FAILED tests/test_io.py::test_read[@team] - OSError
ERROR tests/test_io.py::test_write - fixture 'disk' not found
========= 1 failed, 7 passed, 1 error in 2.10s =========
"""


def test_it_reruns_the_failed_jobs_and_names_the_tests(app):
    pull = open_pull(app)
    run = pull.run_ci({"unit": "failure", "lint": "success"}, logs={"unit": LOG})
    green = pull.run_ci("success", workflow="Docs")

    said = say(app, pull, RERUN, by=AUTHOR)

    assert (run.reruns, green.reruns, said.reactions) == (["failed"], [], ["+1"])
    assert f"[`CI`]({pull.repo.html_url}/actions/runs/{run.id}): `unit` did not pass." in said.reply
    assert "`tests/test_io.py::test_read[@team]` and `tests/test_io.py::test_write`" in said.reply
    assert "Docs" not in said.reply


def test_it_names_the_failed_tests_of_other_languages(app):
    pull = open_pull(app)
    logs = {
        "go": "--- FAIL: TestOpens (0.00s)\nFAIL\nFAIL\texample.com/shop\t0.011s\n",
        "web": "FAIL web/cart.test.js\n  ● cart › tells @team\n\nTests:       1 failed, 1 total\n",
    }
    pull.run_ci(dict.fromkeys(logs, "failure"), logs=logs)
    reply = say(app, pull, RERUN).reply
    assert "`example.com/shop.TestOpens` and `web/cart.test.js › cart › tells @team`" in reply


def test_each_state_of_a_run_gets_its_own_treatment(app):
    pull = open_pull(app)
    runs = {end: pull.run_ci(end, workflow=end) for end in ("cancelled", "timed_out", "skipped")}
    runs["no jobs"] = pull.start_run("no jobs", jobs=())
    runs["no jobs"].finish(conclusion="cancelled")
    runs["busy"] = pull.start_run("busy")
    runs["unapproved"] = pull.start_run("unapproved", status="action_required")
    runs["old"] = pull.run_ci("failure", workflow="old")
    runs["old"].age(31)

    said = say(app, pull, RERUN)

    started = {name: run.reruns for name, run in runs.items() if run.reruns}
    assert started == {
        "cancelled": ["failed"],
        "timed_out": ["failed"],
        "skipped": ["all"],
        "no jobs": ["all"],
    }
    assert not app.github.log.matching("POST", f"/runs/{runs['unapproved'].id}/")
    for words in (
        "Rerunning 4 workflows",
        "is still running",
        "awaits a maintainer's approval",
        "is too old",
    ):
        assert words in said.reply


def test_only_the_newest_run_of_a_workflow_at_the_head_counts(app):
    pull, at_old_head = failed_pull(app)
    pull.push({"README.md": "three\n"})
    older, newer = pull.run_ci("failure"), pull.run_ci("failure")
    of_another_branch = pull.run_ci("failure", workflow="Release")
    of_another_branch.head_branch = "release"

    say(app, pull, RERUN)

    assert [run.reruns for run in (at_old_head, older, newer, of_another_branch)] == [[], [], ["failed"], []]


@pytest.mark.parametrize("events", [("push", "pull_request"), ("pull_request", "push")])
def test_a_failed_run_is_found_whichever_event_started_it(app, events):
    pull = open_pull(app, fork=False)
    older, newer = (pull.start_run(event=event) for event in events)
    older.finish("failure")
    newer.finish("success")
    assert say(app, pull, RERUN).reactions == ["+1"]
    assert (older.reruns, newer.reruns) == (["failed"], [])

    older.finish("failure")
    pull.start_run(event=events[1]).finish("failure")
    reply = say(app, pull, RERUN).reply
    assert all(words in reply for words in ("Rerunning 2 workflows", "[`CI`]", "[`CI (push)`]"))


def test_a_run_that_was_skipped_does_not_hide_the_failure_before_it(app):
    pull, failed = failed_pull(app)
    for_another_label = pull.run_ci("skipped")
    say(app, pull, RERUN)
    assert (failed.reruns, for_another_label.reruns) == (["failed"], [])
    assert "is still running" in say(app, pull, RERUN).reply
    assert for_another_label.reruns == []


@pytest.mark.parametrize(
    ("prepare", "why"),
    [
        (lambda pull: None, "no Actions run exists"),
        (lambda pull: pull.run_ci("success"), "nothing failed"),
        (lambda pull: pull.start_run(), "is still running"),
        (lambda pull: pull.run_ci("failure").age(40), "is too old"),
    ],
)
def test_it_says_why_nothing_happened(app, prepare, why):
    pull = open_pull(app)
    prepare(pull)
    said = say(app, pull, RERUN)
    assert said.reactions == ["eyes"]
    assert said.reply.startswith("Nothing was rerun")
    assert why in said.reply


def test_a_jenkins_status_is_named_with_its_link(app):
    pull = open_pull(app)
    pull.repo.set_status(pull.head_sha, "jenkins/gpu", "failure", target_url="https://ci.example/job/7 (a)")
    pull.repo.set_status(pull.head_sha, "jenkins/cpu", "success")
    reply = say(app, pull, RERUN).reply
    assert "[`jenkins/gpu`](https://ci.example/job/7%20%28a%29) failed outside Actions" in reply
    assert "jenkins/cpu" not in reply


def test_a_run_with_no_reruns_left_is_not_spoilt_by_one_more(app):
    pull, run = failed_pull(app)
    app.settle()
    run.attempts[-1].number = 51
    assert "all of GitHub's 50 reruns" in say(app, pull, RERUN).reply
    assert run.reruns == []


def test_an_author_cannot_rerun_what_a_push_started(app):
    pull = open_pull(app, fork=False)
    run = pull.start_run("Deploy", event="push")
    run.finish("failure")
    assert "takes write access" in say(app, pull, RERUN, by=AUTHOR).reply
    assert run.reruns == []
    say(app, pull, RERUN)
    assert run.reruns == ["failed"]


def test_a_log_that_cannot_be_read_does_not_cost_the_rerun(app):
    pull, run = failed_pull(app)
    run.expire()
    assert "1 log not read" in say(app, pull, RERUN).reply
    assert run.reruns == ["failed"]


def test_a_refusal_by_github_is_passed_on(app):
    pull, _ = failed_pull(app)
    app.github.faults.fail("POST", "/rerun", status=403, times=None)
    said = say(app, pull, RERUN)
    assert said.reactions == ["eyes"]
    assert "was refused by GitHub: `" in said.reply
