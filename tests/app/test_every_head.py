"""Every head gets a check, in a merge queue too."""

from tests.app import failing
from tests.app.commanding import quietly, say
from tests.app.failing import PATH, UNEXPLAINED, verdict


def checks_at(app, pull, sha):
    app.settle()
    return [run for run in pull.repo.check_runs if run.head_sha == sha]


def test_the_details_link_leads_to_the_pull_request(app):
    pull = failing.unexplained(app)
    app.settle()
    assert pull.check.details_url == pull.html_url


def test_a_head_that_the_api_shows_late_gets_its_check(app):
    pull = failing.unexplained(app, text=failing.ENABLED + "# A remark.\n")
    app.settle()
    pull.head_lag = 1
    pull.push({"README.md": "Words\n"})
    pull.push({PATH: UNEXPLAINED})

    assert verdict(app, pull) == "failure"


def test_a_merge_queue_gets_the_verdict_of_the_pull_request_with_its_waivers(app):
    pull = failing.unexplained(app)
    app.settle()
    queued = pull.join_merge_queue()
    (check,) = checks_at(app, pull, queued)
    assert (check.name, check.conclusion, check.details_url) == ("Skipwarden", "failure", pull.html_url)

    say(app, pull, "/skipwarden waive missing-reason it is obvious")
    for press in (check.rerequest, check.rerequest_suite):
        press()
        assert checks_at(app, pull, queued) == [check]
        assert (check.conclusion, check.suite.status) == ("success", "completed")


def test_a_queued_pull_request_that_was_never_reviewed_is_reviewed_first(app):
    pull = quietly(app, lambda: failing.unexplained(app))
    (check,) = checks_at(app, pull, pull.join_merge_queue())
    assert (check.conclusion, pull.check.conclusion) == ("failure", "failure")


def test_a_queue_whose_branch_names_no_pull_request_is_not_kept_waiting(app):
    pull = failing.unexplained(app)
    (check,) = checks_at(app, pull, pull.join_merge_queue(ref="refs/heads/gh-readonly-queue/main/batch"))
    assert (check.conclusion, check.output["title"]) == ("neutral", "Not reviewed")


def test_an_installation_without_the_permission_is_reviewed_as_before(app):
    with app.github.lock:
        pull = failing.unexplained(app)
        del pull.repo.installation.permissions["merge_queues"]

    assert verdict(app, pull) == "failure"
    assert checks_at(app, pull, pull.join_merge_queue()) == []
