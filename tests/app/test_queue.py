"""Nothing lost and nothing twice: bursts, redeliveries, GitHub's faults, and restarts."""

import pytest

from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    RESULTS,
    assert_reviewed_once,
    faulty_pull,
    review_again,
    start_faulty_pull,
)
from tests.fake_github.faults import DISCONNECT

GET_PULL = ("GET", r"/pulls/\d+$")


def test_a_burst_of_pushes_waits_its_turn_and_coalesces_while_others_go_on(app):
    repo = app.create_repo({PATH: ENABLED})
    held = app.github.faults.hold("POST", "/pulls/1/reviews$")
    pull = repo.open_pull({PATH: FAULTY}, body=RESULTS)
    held.wait()
    app.github.log.clear()
    for n in range(6):
        pull.push({"README.md": f"Push {n}\n"})
    other = repo.open_pull({"README.md": "Words\n"})
    app.github.wait_for(lambda: other.check)
    assert app.github.log.matching("*", "/pulls/1") == []

    held.release()
    app.settle()
    assert_reviewed_once(pull)
    assert len(app.github.log.matching("GET", "/pulls/1/comments$")) == 1


def test_a_redelivery_of_finished_work_does_nothing(app):
    faulty_pull(app)
    app.github.log.clear()

    again = app.github.webhooks.redeliver(app.github.webhooks.sent("pull_request")[-1])
    app.settle()

    assert (again.status, app.github.log.all) == (202, [])


@pytest.mark.parametrize(
    ("path", "status", "after"),
    [
        ("/reviews$", 502, True),
        ("/reviews$", 503, False),
        (r"/issues/\d+/comments$", DISCONNECT, True),
        ("/check-runs$", 502, True),
    ],
)
def test_a_failed_write_ends_up_done_once(app, path, status, after):
    fault = app.github.faults.fail("POST", path, status=status, after=after)
    pull = faulty_pull(app)

    assert fault.hits == 1
    assert_reviewed_once(pull)


def test_a_revoked_token_is_replaced_and_a_good_one_is_kept(app):
    pull = faulty_pull(app)
    review_again(app, pull)
    assert app.github.log.matching("POST", "/access_tokens$") == []

    app.github.expire_tokens()
    review_again(app, pull)
    refused, *accepted = [each.status for each in app.github.log.matching(*GET_PULL)]
    assert (refused, accepted[-1]) == (401, 304)
    assert len(app.github.log.matching("POST", "/access_tokens$")) == 1


@pytest.mark.parametrize("limit", [{"secondary": True}, {"resources": ("graphql",)}])
def test_a_rate_limit_delays_its_own_installation_only(app, limit):
    limited = app.create_repo({PATH: ENABLED})
    app.github.faults.rate_limit(limited.installation, 2, **limit)
    pull = limited.open_pull({PATH: FAULTY}, body=RESULTS)
    other = app.create_repo().open_pull({"README.md": "Words\n"})
    app.settle()

    assert_reviewed_once(pull)
    assert other.check.conclusion == "success"
    assert f"{limited.full_name}#1 (delivery" in "".join(
        line for line in app.log.splitlines() if "waits" in line
    )
    assert len([each for each in app.github.log.all if each.status in (403, 429)]) <= 2


def test_a_job_that_fails_for_good_says_why_and_a_redelivery_runs_it_again(app):
    app.github.faults.fail("GET", "/git/trees/", status=403, times=None)
    pull = faulty_pull(app)
    assert (pull.check.conclusion, pull.check.output["title"]) == ("neutral", "Not reviewed")
    assert "403" in pull.check.output["summary"]

    app.github.faults.clear()
    app.github.webhooks.redeliver(app.github.webhooks.sent("pull_request")[-1])
    app.settle()
    assert_reviewed_once(pull)


def test_a_failed_job_does_not_lift_a_failing_check(app):
    repo = app.create_repo({PATH: ENABLED, ".github/skipwarden.yml": "fail_on: warning\n"})
    pull = repo.open_pull({PATH: FAULTY}, body=RESULTS)
    app.settle()

    app.github.faults.fail("GET", "/compare/", status=403)
    review_again(app, pull)
    assert (pull.check.conclusion, pull.check.output["title"]) == ("failure", "Not reviewed")


def test_an_outage_is_reported_once_the_attempts_are_spent(start_app):
    app = start_app(SKIPWARDEN_ATTEMPTS="2")
    outage = app.github.faults.fail("POST", "/reviews$", times=None)
    app.github.faults.fail("POST", "/check-runs$")
    pull = faulty_pull(app)

    assert outage.hits == 2
    assert "502" in pull.check.output["summary"]


def test_a_killed_server_resumes_its_running_and_waiting_jobs(start_app):
    app = start_app()
    held = app.github.faults.hold("POST", "/reviews$", after=True)
    pull = app.create_repo({PATH: ENABLED}).open_pull({PATH: FAULTY}, body=RESULTS)
    held.wait()
    pull.push({"README.md": "Words\n"})
    app.github.webhooks.flush()
    app.kill()
    held.release()
    assert pull.bot_comments == []

    app.start()
    app.settle()
    assert_reviewed_once(pull)

    held = app.github.faults.hold("POST", "/check-runs$")
    pull.push({"README.md": "Other words\n"})
    held.wait()
    app.process.terminate()
    app.github.wait_for(lambda: "Stopping" in app.log)
    held.release()
    assert app.process.wait() == 0
    assert f"(delivery {app.github.webhooks.sent('pull_request')[-1].guid}): done" in app.log
    assert "Traceback" not in app.log


def test_a_job_that_outlasts_the_drain_runs_again_at_the_next_start(start_app):
    app = start_app(SKIPWARDEN_DRAIN="1")
    held = app.github.faults.hold("POST", "/reviews$", after=True)
    pull = start_faulty_pull(app)
    held.wait()
    assert app.stop() == 0
    assert ("Left 1 job unfinished" in app.log, pull.check) == (True, None)

    app.start()
    app.settle()
    assert_reviewed_once(pull)
    assert "Traceback" not in app.log


def test_late_news_of_a_failure_does_not_replace_a_later_review(app):
    app.github.faults.fail("GET", "/compare/", status=403)
    report = app.github.faults.hold("POST", "/check-runs$")
    app.github.faults.fail("POST", "/check-runs$")
    pull = start_faulty_pull(app)
    report.wait()
    pull.edit(body=f"{RESULTS}\nMore words.")
    app.github.webhooks.flush()
    report.release()
    app.settle()

    assert_reviewed_once(pull)
