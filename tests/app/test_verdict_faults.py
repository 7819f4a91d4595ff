"""The promises of docs/security.md, with a fault at every call in turn."""

import random

import pytest

from bot.report.review.state import NO_STATE, is_summary, read_state
from tests.app import failing
from tests.app.commanding import AUTHOR, TAG, WRITER, open_pull, replies
from tests.app.failing import PASSED, verdict
from tests.app.faulting import FAULTS, with_each_call_failing
from tests.app.samples import review_again

SLOW = pytest.mark.faults
GROUNDS = [
    failing.failed_in_ci,
    pytest.param(failing.skipped_in_ci, marks=SLOW),
    pytest.param(failing.failed_as_pasted, marks=SLOW),
    pytest.param(failing.enabling, marks=SLOW),
    pytest.param(failing.strict_by_organisation, marks=SLOW),
    pytest.param(failing.waived_by_its_author, marks=SLOW),
    pytest.param(failing.citing_a_closed_issue, marks=SLOW),
]


def stored(pull):
    return next((read_state(each.body) for each in pull.bot_comments if is_summary(each.body)), NO_STATE)


def conclusions_written(app):
    return {write.body["conclusion"] for write in app.github.log.writes if "/check-runs" in write.path}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("start", GROUNDS)
def test_nothing_that_cannot_be_read_or_posted_lifts_a_failure_even_for_a_moment(app, start, fault):
    pull = start(app)
    assert verdict(app, pull) == "failure"

    for _, call in with_each_call_failing(app, fault, lambda: pull, lambda _: pull.check.rerequest()):
        assert conclusions_written(app) <= {"failure"}, call


@SLOW
@pytest.mark.parametrize("fault", FAULTS)
def test_every_head_gets_a_check_and_a_fault_never_makes_it_pass(app, fault):
    def prepare():
        return failing.unexplained(app, "fail_on: warning\nfail_on_unread: true", failing.ENABLED + "#\n")

    def push(pull):
        pull.push({failing.PATH: failing.UNEXPLAINED})

    for pull, call in with_each_call_failing(app, fault, prepare, push):
        # With these two down for good, we can learn of no commit or write no check.
        is_hopeless = "times" in fault and ("{repo}/check-runs" in call or "{pull_number} after" in call)
        assert (pull.check and pull.check.conclusion) in ("failure", *[None] * is_hopeless), call


@SLOW
@pytest.mark.parametrize("fault", FAULTS)
def test_a_waiver_is_confirmed_and_lifts_the_check_only_once_it_is_stored(app, fault):
    def waive(pull):
        pull.comment("/skipwarden waive missing-reason it is obvious", by=WRITER)

    for pull, call in with_each_call_failing(app, fault, lambda: failing.unexplained(app), waive):
        (command,) = [each for each in pull.comments if each.user.login == WRITER]
        is_confirmed = "+1" in command.reactions or any("is waived" in each.body for each in replies(pull))
        is_lifted = pull.check.conclusion != "failure"
        review_again(app, pull)
        is_stored = bool(stored(pull).waivers)
        assert is_stored or not (is_confirmed or is_lifted), call
        assert (pull.check.conclusion == "success") == is_stored, call


@SLOW
@pytest.mark.parametrize("fault", FAULTS)
def test_a_tick_is_stored_or_else_never_confirmed(app, fault):
    def tick(pull):
        pull.bot_comments[0].tick("is needed")

    for pull, call in with_each_call_failing(app, fault, lambda: failing.unexplained(app), tick):
        is_stored = bool(stored(pull).ticks)
        assert ("ticked by" in pull.bot_comments[0].body) == is_stored, call
        # A 404 on a person's rights is how GitHub says that they have none.
        assert is_stored or "times" in fault or "/permission" in call, call


@SLOW
@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_gives_the_authors_command_in_the_name_of_whoever_mends_it(app, fault):
    def prepare():
        pull = open_pull(app)
        pull.comment("/tag-run-ci-lable")
        return pull

    def mend(pull):
        pull.comments[0].edit(TAG, by=WRITER)

    for pull, call in with_each_call_failing(app, fault, prepare, mend):
        assert (pull.labels, "+1" in pull.comments[0].reactions) == ([], False), call


@SLOW
@pytest.mark.parametrize("fault", FAULTS)
def test_a_merge_queue_hears_of_a_failure_whatever_goes_wrong(app, fault):
    def join(pull):
        pull.queued = pull.join_merge_queue()

    def prepare():
        return failing.unexplained(app, "fail_on: warning\nfail_on_unread: true")

    for pull, call in with_each_call_failing(app, fault, prepare, join):
        said = [run.conclusion for run in pull.repo.check_runs if run.head_sha == pull.queued]
        assert said == ["failure"] or (not said and "times" in fault and "{repo}/check-runs" in call), call


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=SLOW) for seed in range(1, 6))])
def test_nothing_that_the_author_does_without_a_push_lifts_a_failure_in_ci(app, seed):
    dice = random.Random(seed)
    pull = failing.failed_in_ci(app, dice.choice([failing.FAILED, failing.SKIPPED]))
    run = pull.runs[-1]
    words = [
        PASSED,
        "All tests pass.",
        "```\n9 passed in 1s\n```",
        "",
        f"{pull.repo.html_url}/actions/runs/1",
    ]

    def rerun_or_cancel():
        if run.status == "completed":
            run.rerun(AUTHOR, failed_only=True)
        else:
            run.finish("cancelled")

    deeds = [
        lambda: pull.comment(dice.choice(words) or "/skipwarden waive failing-results please"),
        lambda: pull.edit(body=dice.choice(words)),
        lambda: pull.ready() if pull.draft else pull.convert_to_draft(),
        lambda: (pull.close(by=AUTHOR), pull.reopen(by=AUTHOR)),
        lambda: pull.repo.open_pull(None, head=pull.head_sha, body=PASSED),
        lambda: pull.start_run(f"Extra {dice.random()}"),
        rerun_or_cancel,
    ]
    assert verdict(app, pull) == "failure"
    app.github.log.clear()
    for deed in dice.sample(deeds * 2, 10):
        deed()
        app.settle()
    assert conclusions_written(app) == {"failure"}
