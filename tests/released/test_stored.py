"""The server of the release 67893c8 registers an App, works, and dies. Today's carries on from there.

Each test has pull requests of its own, in the one state that the release left.
"""

from types import SimpleNamespace

import pytest

from bot.report.review.state import read_state
from tests.app.commanding import AUTHOR, CONFIG, RERUN, WRITER, failed_pull, replies, say
from tests.app.forked import ForkedServer
from tests.app.harness import RunningApp
from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    RESULTS,
    assert_reviewed_once,
    call,
    registered,
    review_again,
    start_faulty_pull,
    statuses,
    summary,
)
from tests.fake_github import FakeGitHub
from tests.operations.postgres import Postgres
from tests.operations.stories import PACK, RUNS, SKIPS
from tests.released.source import released_server
from tests.setup.serving import NewServer, fetch
from tests.support import run_cli

pytestmark = pytest.mark.faults

RULE, ITEM = "disabled-but-timed", "is needed"
WAIVE = f"/skipwarden waive {RULE} measured next week"
AUDIT = "/skipwarden audit"
STRICT = {CONFIG: "fail_on: warning\n"}
FAILED = f"{PACK}::test_round_trip FAILED [100%]\n===== 1 failed in 0.02s ====="
FIXED = {PATH: ENABLED + "# Fixed.\n"}


def strict_pull(app, **options):
    return app.create_repo({PATH: ENABLED, **STRICT}).open_pull({PATH: FAULTY}, body=RESULTS, **options)


def finish_some_work(app, left):
    left.reviewed, left.ticked, left.counted, left.to_count = (start_faulty_pull(app) for _ in range(4))
    left.waived, left.failing, left.unread = (strict_pull(app, fork=True) for _ in range(3))
    must_pass = {CONFIG: "rules:\n  failing-results: error\n"}
    left.failed_in_ci = app.create_repo({PACK: SKIPS, **must_pass}).open_pull({PACK: RUNS}, fork=True)
    left.late_tick, left.late_close = start_faulty_pull(app), start_faulty_pull(app)
    place = app.create_repo({PACK: SKIPS, CONFIG: "ledger:\n  issue: true\n"}).open_issue()
    place.comment(AUDIT, by=WRITER)
    app.settle()
    left.ledger = place.repo.issues[2]
    summary(left.ticked).tick(ITEM)
    left.waived.comment(WAIVE, by=WRITER)
    left.failed_in_ci.run_ci("failure", logs={"test": FAILED})
    left.counted.close()
    left.to_count.push(FIXED)
    app.settle()
    left.rerun, left.run = failed_pull(app)
    left.late_rerun, left.late_run = failed_pull(app)
    say(app, left.rerun, RERUN, by=AUTHOR)


def leave_some_work(app, left):
    """Jobs that have written a part, that have written nothing, and that wait behind those."""
    github = app.github

    def stall(method, pattern, act, **when):
        held = github.faults.hold(method, pattern, **when)
        result = act()
        held.wait()
        return result

    left.half_posted = stall("POST", "/reviews$", lambda: start_faulty_pull(app), after=True)
    left.half_posted.comment(WAIVE, by=WRITER)
    left.unposted = stall("GET", "/files$", lambda: start_faulty_pull(app))
    stall("POST", "/rerun", lambda: left.late_rerun.comment(RERUN, by=AUTHOR), after=True)
    stall("GET", r"/pulls/\d+$", lambda: summary(left.late_tick).tick(ITEM))
    stall("GET", r"/pulls/\d+$", left.late_close.close)
    github.webhooks.flush()
    assert app.health()["unfinished_jobs"] >= 6


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def stored_in(request, tmp_path_factory):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path_factory.mktemp('database')}/jobs.sqlite"
    else:
        with Postgres() as server:
            yield server.new_database()


@pytest.fixture(scope="module")
def left(stored_in, tmp_path_factory):
    """What the release left, with today's server, `app`, running on it."""
    folder, left = tmp_path_factory.mktemp("home"), SimpleNamespace()
    spawn = released_server("67893c8", tmp_path_factory.mktemp("release"))
    with FakeGitHub(permissions={}, events=[]) as github:
        with NewServer(github, folder, spawn, DATABASE_URL=stored_in, SKIPWARDEN_LEASE="3") as old:
            assert fetch(old.register()).status == 200
            old.become_app()
            finish_some_work(old, left)
            leave_some_work(old, left)
        assert "Traceback" not in old.log
        github.faults.clear()
        left.late_run.finish("failure")
        # The release had no job for a run that starts.
        left.deliveries = [
            each for each in github.webhooks.deliveries if each.status == 202 and each.action != "requested"
        ]
        left.credentials = old.saved.read_bytes()

        held = github.faults.hold("POST", f"/{left.unposted.repo.full_name}/.*/reviews$")
        with RunningApp(github, folder, ForkedServer, **old.environment) as left.app:
            # A new job for a pull request must wait for the old one. A later review shows that it had time.
            held.wait()
            left.unposted.edit(body=f"{RESULTS}\nMore words.")
            later = start_faulty_pull(left.app)
            github.wait_for(lambda: later.check)
            held.release()
            left.app.settle()
            left.counts = left.app.metric("findings_total")
            yield left
            assert "Traceback" not in left.app.log
            assert old.saved.read_bytes() == left.credentials


def is_ticked(pull):
    (line,) = [line for line in summary(pull).body.splitlines() if ITEM in line]
    return line.startswith("- [x]") and list(read_state(summary(pull).body).ticks.values()) == [WRITER]


def test_the_app_that_it_registered_passes_the_doctor(left):
    doctor = run_cli("doctor", env=left.app.environment, cwd=left.app.folder)
    assert (doctor.returncode, "merge_queues" in doctor.stdout) == (0, True), doctor.stdout


def test_unfinished_jobs_are_done_once(left):
    assert_reviewed_once(left.unposted)
    pull = left.half_posted
    assert (len(pull.reviews), statuses(pull), len(replies(pull))) == (1, ["waived"], 1)
    assert "measured next week" in summary(pull).body
    assert is_ticked(left.late_tick)
    assert (left.late_run.reruns, len(replies(left.late_rerun))) == (["failed"], 1)


def test_its_deliveries_are_known_again(left):
    github = left.app.github
    github.log.clear()
    for delivery in left.deliveries:
        github.webhooks.redeliver(delivery)
    left.app.settle()
    assert [str(write) for write in github.log.writes] == []


def test_its_review_is_kept_up_to_date_and_not_posted_again(left):
    pull = left.reviewed
    review_again(left.app, pull)
    assert_reviewed_once(pull)
    assert review_again(left.app, pull) == []
    pull.push(FIXED)
    left.app.settle()
    assert (len(pull.reviews), statuses(pull), len(pull.bot_comments)) == (1, ["fixed"], 1)


def test_a_tick_lasts_until_its_skip_changes(left):
    left.ticked.push({PATH: FAULTY + "# A remark.\n"})
    left.app.settle()
    assert is_ticked(left.ticked)
    left.ticked.push({PATH: registered(call("hangs since the driver update"))})
    left.app.settle()
    assert not is_ticked(left.ticked)


def test_a_waiver_holds_on_its_commit_and_the_next(left):
    pull = left.waived
    for act in (pull.check.rerequest, lambda: pull.push({PATH: FAULTY + "# A remark.\n"})):
        act()
        left.app.settle()
        assert (statuses(pull), pull.check.conclusion, len(replies(pull))) == (["waived"], "success", 1)
        assert "measured next week" in summary(pull).body


def test_a_failing_check_can_be_run_again_and_waived(left):
    pull, github = left.failing, left.app.github
    github.log.clear()
    pull.check.press("rerun")
    left.app.settle()
    assert github.log.matching("PATCH", "/check-runs/") or github.log.matching("POST", "/check-runs")
    assert pull.check.conclusion == "failure"
    assert_reviewed_once(pull)
    say(left.app, pull, WAIVE)
    assert pull.check.conclusion == "success"


@pytest.mark.parametrize(("name", "refused"), [("unread", "/git/"), ("failed_in_ci", "/actions/")])
def test_what_cannot_be_read_does_not_lift_its_failure(left, name, refused):
    pull, faults = getattr(left, name), left.app.github.faults
    assert pull.check.conclusion == "failure"
    fault = faults.fail("GET", refused, status=403, times=None)
    pull.check.rerequest()
    left.app.settle()
    faults.clear()
    assert (fault.hits > 0, pull.check.conclusion) == (True, "failure")


def test_a_cooldown_runs_on(left):
    left.run.finish("failure")
    assert "Try again in" in say(left.app, left.rerun, RERUN, by=AUTHOR).reply
    assert left.run.reruns == ["failed"]


def test_the_ledger_issue_is_found_and_remembers_its_skips(left):
    issue = left.ledger
    issue.repo.commit({"tests/test_more.py": SKIPS.replace("loses the sign", "flaky")})
    say(left.app, issue, AUDIT)
    assert list(issue.repo.issues) == [1, 2]
    assert "debt went from 1 to 2 (1 new, 0 gone)" in issue.body


def test_findings_are_counted_once_whichever_release_showed_them(left):
    assert left.counts["ignored", RULE] == 2
    for act in (left.counted.reopen, left.counted.close, left.to_count.close):
        act()
        left.app.settle()
    counts = left.app.metric("findings_total")
    assert (counts["ignored", RULE], counts["fixed", RULE]) == (2, 1)
