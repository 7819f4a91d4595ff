"""On one commit, a failing check is lifted only by a maintainer, or by evidence as good as what failed it."""

import pytest

from bot import limits
from tests.app import failing
from tests.app.commanding import AUTHOR, CONFIG, WRITER, say
from tests.app.failing import ENABLED, FAILED, PASSED, PATH, SKIPPED, STRICT, UNEXPLAINED, verdict
from tests.app.samples import review_again, summary

PADDED = UNEXPLAINED + "#" * limits.SOURCE_BYTES


@pytest.mark.parametrize("log", [FAILED, SKIPPED], ids=["failed", "skipped"])
def test_a_pasted_pass_does_not_outrank_ci_and_a_rerun_that_passes_does(app, log):
    pull = failing.failed_in_ci(app, log)
    app.github.advance(5)
    pull.comment(PASSED)
    assert verdict(app, pull) == "failure"
    assert "until CI shows a pass" in summary(pull).body

    pull.runs[-1].rerun(AUTHOR, failed_only=True)
    review_again(app, pull)
    assert verdict(app, pull) == "failure"

    pull.runs[-1].finish(logs={"test": PASSED})
    assert verdict(app, pull) == "success"


@pytest.mark.parametrize(("author", "expected"), [(AUTHOR, "failure"), (WRITER, "success")])
def test_only_a_writers_run_on_the_device_lifts_a_failure_for_a_skip_in_ci(app, author, expected):
    pull = failing.enabling_on_rocm(app, author=author)
    assert verdict(app, pull) == "failure"

    pull.comment(PASSED, by=author)
    assert verdict(app, pull) == expected
    assert ("/skipwarden waive enabled-but-skipped" in summary(pull).body) == (expected == "failure")


def test_a_failure_outlives_its_log_until_a_maintainer_waives_it(app):
    pull = failing.failed_in_ci(app)
    assert verdict(app, pull) == "failure"

    app.github.faults.fail("GET", "/actions/runs$", status=403, times=None)
    pull.check.rerequest()
    assert verdict(app, pull) == "failure"
    assert "`failing-results` failed this commit, and `GitHub Actions` cannot be read" in summary(pull).body
    assert review_again(app, pull) == []

    say(app, pull, "/skipwarden waive failing-results the runner is broken")
    assert verdict(app, pull) == "success"


def test_a_pasted_failure_is_lifted_by_a_pasted_pass_and_not_by_deleting_it(app):
    pull = failing.failed_as_pasted(app)
    assert verdict(app, pull) == "failure"

    assert "into a new comment" in summary(pull).body
    pull.comments[0].delete(by=AUTHOR)
    pull.edit(body="All tests pass locally.")
    assert verdict(app, pull) == "failure"

    pull.comment(PASSED)
    assert verdict(app, pull) == "success"


def test_turning_into_a_draft_lifts_nothing(app):
    pull = failing.enabling(app)
    assert verdict(app, pull) == "failure"
    pull.convert_to_draft()
    assert verdict(app, pull) == "failure"
    pull.comment(PASSED)
    assert verdict(app, pull) == "success"


def test_a_change_of_the_configuration_lifts_it_unless_it_breaks_the_file(app):
    pull = failing.unexplained(app)
    assert verdict(app, pull) == "failure"
    for config, expected in (
        ("fail_on: warnings", "failure"),
        ("fail_on: error", "neutral"),
        (STRICT, "failure"),
        (None, "neutral"),
    ):
        pull.repo.commit({CONFIG: config})
        review_again(app, pull)
        assert verdict(app, pull) == expected


def test_a_file_that_was_unread_all_along_does_not_keep_a_failure(app):
    pull = failing.enabling(app)
    pull.push({"tests/test_big.py": PADDED})
    assert verdict(app, pull) == "failure"
    pull.comment(PASSED)
    assert verdict(app, pull) == "neutral"


def test_a_second_pull_request_of_the_same_commit_does_not_turn_it_green(app):
    first = failing.enabling(app)
    app.settle()
    second = first.repo.open_pull(None, head=first.head_sha, draft=True)
    assert (verdict(app, second), second.check.output["title"]) == ("failure", "Fails with #1")

    first.comment(PASSED)
    app.settle()
    assert verdict(app, first) == verdict(app, second) == "success"


def test_a_closed_pull_request_no_longer_decides_the_commit(app):
    first = failing.unexplained(app)
    first.repo.create_branch("lax")
    first.repo.commit({CONFIG: None}, branch="lax")
    app.settle()
    first.close(by=AUTHOR)
    second = first.repo.open_pull(None, head=first.head_sha, base="lax")
    assert verdict(app, second) == "neutral"

    second.close(by=AUTHOR)
    first.reopen(by=AUTHOR)
    assert verdict(app, first) == "failure"


def test_closing_a_strangers_failing_copy_clears_the_commit(app):
    first = failing.enabling(app, body=PASSED)
    app.settle()
    copy = first.repo.open_pull(None, head=first.head_sha, author="passer-by", body=FAILED)
    assert verdict(app, first) == "failure"

    copy.close()
    assert verdict(app, first) == "success"


@pytest.mark.parametrize("is_closed_first", [True, False])
def test_a_new_pull_request_of_the_commit_takes_over_a_failure_in_ci(app, is_closed_first):
    first = failing.failed_in_ci(app)
    app.settle()
    if is_closed_first:
        first.close(by=AUTHOR)
    second = first.repo.open_pull(None, head=first.head_sha, body=PASSED)
    app.settle()
    if not is_closed_first:
        first.close(by=AUTHOR)
    assert verdict(app, second) == "failure"

    second.run_ci(logs={"test": PASSED})
    assert verdict(app, second) == "success"


def test_a_rerun_may_pass_the_test_in_another_shard(app):
    pull, other = failing.enabling(app), "tests/test_b.py::test_b PASSED\n1 passed in 0.02s"
    run = pull.run_ci({"one": "failure", "two": "success"}, logs={"one": FAILED, "two": other})
    for logs, expected in (
        ({"one": "No runner.", "two": PASSED}, "failure"),
        ({"one": other, "two": PASSED}, "success"),
    ):
        app.settle()
        run.rerun(WRITER)
        run.finish(logs=logs)
        assert verdict(app, pull) == expected


def test_a_commit_whose_checks_cannot_be_listed_fails_and_keeps_its_grounds(app):
    pull = failing.failed_as_pasted(app)
    app.settle()
    app.github.faults.fail("GET", "/check-runs$", times=None)
    pull.comments[0].delete(by=AUTHOR)
    assert (verdict(app, pull), pull.check.output["title"]) == ("failure", "Not reviewed")

    app.github.faults.clear()
    pull.check.rerequest()
    assert verdict(app, pull) == "failure"
    assert "the results that it rests on are gone" in pull.check.output["summary"]


def test_a_waiver_that_a_stranger_adds_lifts_a_failure_once_a_maintainer_accepts_it(app):
    pull = failing.waived_by_its_author(app)
    assert verdict(app, pull) == "failure"
    assert "/skipwarden waive missing-reason" in pull.review_comments[0].body
    assert "in a source comment" not in pull.review_comments[0].body

    say(app, pull, "/skipwarden waive missing-reason so it is")
    assert verdict(app, pull) == "success"


@pytest.mark.parametrize("options", [{"author": WRITER}, {"config": "fail_on: error"}])
def test_a_waiver_in_the_code_counts_from_a_writer_and_where_nothing_would_fail(app, options):
    pull = failing.waived_by_its_author(app, **options)
    assert (verdict(app, pull), pull.review_comments) == ("success", [])


def test_a_waiver_that_was_already_there_counts_for_anyone(app):
    skip = (
        '# skipwarden: ignore[missing-reason] obvious\n@pytest.mark.skipif(sys.platform == "{}", reason="")\n'
    )
    before, after = (
        f"import sys\n{ENABLED}".replace("def ", skip.format(s) + "def ") for s in ("aix", "win32")
    )
    pull = app.create_repo({PATH: before, CONFIG: "rules: {missing-reason: error}"}).open_pull({PATH: after})
    assert verdict(app, pull) != "failure"
    assert "in the code: `obvious`" in summary(pull).body


def test_fail_on_unread_fails_on_a_padded_file_until_a_maintainer_accepts_it(app):
    pull = failing.unexplained(app, "fail_on_unread: true", PADDED)
    assert (verdict(app, pull), pull.check.output["title"].split(".")[0]) == (
        "failure",
        "1 file not analysed",
    )
    assert "/skipwarden waive unread" in pull.check.output["summary"]

    say(app, pull, "/skipwarden waive unread it is generated")
    assert verdict(app, pull) == "neutral"


@pytest.mark.parametrize(("config", "expected"), [("fail_on_unread: true", "failure"), ("", "neutral")])
def test_fail_on_unread_fails_a_review_that_cannot_be_finished(app, config, expected):
    app.github.faults.fail("GET", "/git/trees/", status=403, times=None)
    pull = failing.unexplained(app, config, ENABLED + "# A remark.\n")
    assert (verdict(app, pull), pull.check.output["title"]) == (expected, "Not reviewed")

    app.github.faults.clear()
    pull.check.rerequest()
    assert verdict(app, pull) == "success"


def test_a_review_that_cannot_even_read_the_configuration_fails_until_one_can(app):
    app.github.faults.fail("GET", "/git/trees/|/contents/", status=403, times=None)
    pull = app.create_repo().open_pull({"README.md": "Better words\n"})
    assert (verdict(app, pull), pull.check.output["title"]) == ("failure", "Not reviewed")

    app.github.faults.clear()
    pull.check.rerequest()
    assert verdict(app, pull) == "success"


def test_fail_on_unread_fails_on_a_log_that_may_show_the_test(app):
    app.github.faults.fail("GET", "/logs$", status=403, times=None)
    pull = failing.enabling(app, "fail_on_unread: true", body=PASSED)
    pull.run_ci("cancelled", workflow="Docs")
    assert verdict(app, pull) == "success"
    pull.run_ci(logs={"test": FAILED})
    assert verdict(app, pull) == "failure"
    assert "1 test with unread results" in pull.check.output["title"]


def test_fail_on_unread_fails_the_change_that_would_break_it(app):
    pull = app.create_repo({CONFIG: "fail_on_unread: true"}).open_pull(
        {CONFIG: "fail_on_unread: true\nrulez: 1"}
    )
    assert (verdict(app, pull), pull.check.output["title"].split(".")[0]) == (
        "failure",
        "1 problem in the configuration",
    )


def test_a_locked_conversation_gets_the_real_verdict_in_the_check(app):
    with app.github.lock:
        pull = failing.unexplained(app)
        pull.is_locked = True

    assert (verdict(app, pull), pull.bot_comments) == ("failure", [])
    assert "issue is locked" in pull.check.output["summary"]
    assert "missing-reason" in pull.check.output["summary"]


@pytest.mark.parametrize(
    ("method", "pattern", "status"),
    [("GET", "/files$", 422), ("*", "/comments", 403), ("*", "/reviews$", 403), ("POST", "/comments$", 502)],
)
def test_comments_that_cannot_be_read_or_posted_leave_the_verdict_as_it_is(app, method, pattern, status):
    app.github.faults.fail(method, pattern, status=status, times=None)
    pull = failing.unexplained(app)

    assert verdict(app, pull) == "failure"
    assert pull.check.output["title"].startswith("1 warning")
    assert "missing-reason" in [each["title"] for each in pull.check.annotations]
