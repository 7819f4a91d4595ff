"""`/skipwarden trial` and the weekly trial, from the request to the pull request that is left."""

import re

import pytest

from bot.report.review.state import is_summary
from tests.app.commanding import CONFIG, STRANGER, open_pull, quietly, say
from tests.app.samples import calls_that_could_push, let_push, review_again, summary
from tests.app.test_ledger_issue import sweep
from tests.app.trying import (
    ALL_PASS,
    ALLOWED,
    NAMES,
    NONE_PASSES,
    ONE_PASSES,
    PATH,
    TRIAL,
    allowing,
    log,
    run_ci,
    skipping,
    text_at,
    trial_repo,
)
from tests.fake_github import Executable

DAY = 24 * 3600


def ask(app, repo):
    return say(app, repo.issues[1], TRIAL)


def started(app, repo=None, **options):
    repo = repo or trial_repo(app, **options)
    reply = ask(app, repo).reply
    assert reply.startswith(f"Opened #{len(repo.issues)},"), reply
    return repo.pulls[-1]


def judged(app, pull, text):
    run_ci(pull, text)
    app.settle()
    return pull


def verdicts(pull):
    return {
        name: verdict
        for verdict, name in re.findall(r"^\| \**([\w-]+)\** \|.*?`test_(\w+)`", pull.body, re.MULTILINE)
    }


def test_what_is_not_proved_is_put_back_and_the_rest_is_left_with_its_proof(app):
    repo = trial_repo(app)
    main = repo.branches["main"]
    pull = started(app, repo)
    assert (text_at(pull), pull.draft, pull.base) == (skipping(), False, "main")
    assert "do not merge yet" in pull.title

    run = run_ci(pull, ONE_PASSES)
    app.settle()
    assert (pull.state, pull.title) == ("open", "Remove 1 skip whose tests pass by now")
    assert (text_at(pull), len(pull.heads)) == (skipping("sign", "order"), 2)
    assert verdicts(pull) == {"size": "passes", "sign": "fails", "order": "skipped"}
    assert f"/actions/runs/{run.id}/job/{run.jobs[0].id}" in pull.body
    assert repo.branches == {"main": main, pull.branch: pull.head_sha}
    git = "/repos/{owner}/{repo}/git"
    assert calls_that_could_push(app) == {
        *(f"POST {git}/{kind}" for kind in ("blobs", "trees", "commits", "refs")),
        f"GET {git}/commits/{{commit_sha}}",
        f"PATCH {git}/refs/{{ref}}",
    }

    # Our second commit starts CI again, which the review reports and the trial leaves be.
    body = pull.body
    judged(app, pull, log(sign="SKIPPED", size="FAILED", order="SKIPPED"))
    assert (pull.state, pull.body, len(pull.heads)) == ("open", body, 2)
    assert "failing-results" in summary(pull).body
    assert "Merge or close it first" in ask(app, repo).reply


def test_if_all_pass_there_is_no_second_commit(app):
    pull = judged(app, started(app), ALL_PASS)
    assert (pull.state, pull.title, len(pull.heads)) == ("open", "Remove 3 skips whose tests pass by now", 1)
    assert pull.check.conclusion == "success"


def test_if_none_passes_it_is_closed_and_the_next_batch_moves_on(app):
    repo = trial_repo(app, config="  batch: 2\n")
    first = judged(app, started(app, repo), log(sign="FAILED", size="FAILED", order="SKIPPED"))
    assert (first.state, text_at(first), list(repo.branches)) == ("closed", skipping("order"), ["main"])

    repo.commit({PATH: f"# Every line moves.\n{skipping(*NAMES)}"})
    second = judged(app, started(app, repo), log(sign="SKIPPED", size="SKIPPED", order="FAILED"))
    assert verdicts(second) == {"order": "fails"}
    assert "nothing to try" in ask(app, repo).reply

    first.created_at -= 91 * DAY
    assert text_at(started(app, repo)).endswith(skipping("order"))


def test_a_branch_that_someone_restores_is_not_deleted_again(app):
    pull = judged(app, started(app), NONE_PASSES)
    pull.repo.create_branch(pull.branch, pull.head_sha)
    judged(app, pull, NONE_PASSES)
    assert pull.branch in pull.repo.branches


@pytest.mark.parametrize(
    ("ci", "still_skipped"), [(None, None), (ONE_PASSES, ["size"])], ids=["early", "proved"]
)
def test_what_a_person_closed_is_never_tried_again(app, ci, still_skipped):
    pull = started(app)
    if ci:
        judged(app, pull, ci)
    pull.close()
    pull.created_at -= 400 * DAY
    if still_skipped:
        assert text_at(started(app, pull.repo)) == skipping(*still_skipped)
    else:
        assert "nothing to try" in ask(app, pull.repo).reply


def test_it_waits_for_every_run_and_for_test_results(app):
    pull = started(app)
    pull.run_ci(workflow="Lint", logs={"lint": "All checks passed"})
    app.settle()
    slow = pull.start_run("GPU")
    judged(app, pull, ALL_PASS)
    assert "do not merge yet" in pull.title
    assert "waits for the results of CI" in ask(app, pull.repo).reply

    slow.finish("failure", logs={"test": log(sign="FAILED", size="PASSED", order="PASSED")})
    app.settle()
    assert text_at(pull) == skipping("sign")


@pytest.mark.parametrize("status", [None, "in_progress", "action_required"])
def test_ci_that_never_starts_or_ends_holds_up_trials_for_two_days(app, status):
    first = started(app, config="  batch: 2\n")
    if status:
        first.start_run(status=status)
    first.created_at -= 2.1 * DAY
    second = started(app, first.repo)
    assert (first.state, first.branch in first.repo.branches) == ("closed", False)
    assert "no test results within 2 days" in first.body
    # What was never tried goes first, and the rest is not held against the others.
    assert text_at(second) == skipping("size")


def test_a_pass_is_no_proof_while_another_job_has_not_ended(app):
    pull = started(app)
    pull.start_run("GPU")
    judged(app, pull, ALL_PASS).created_at -= 3 * DAY
    ask(app, pull.repo)
    assert (pull.state, "had not ended after 2 days" in pull.body) == ("closed", True)


def test_a_run_on_another_commit_is_no_proof(app):
    pull = started(app)
    other = pull.repo.open_pull({PATH: skipping()}, author="maintainer")
    judged(app, other, ALL_PASS)
    assert "waits for the results of CI" in ask(app, pull.repo).reply


def test_a_green_run_that_names_no_tests_is_no_proof(app):
    pull = judged(app, started(app), "===== 3 passed in 0.02s =====")
    assert (pull.state, set(verdicts(pull).values())) == ("closed", {"not-run"})


def test_a_log_that_was_cut_short_is_named_beside_the_proof(app):
    pull = started(app)
    with app.github.lock:
        pull.run_ci("cancelled", workflow="GPU", logs={"test": "collecting ..."})
        run_ci(pull, ALL_PASS)
    app.settle()
    assert re.search(r"Not read to the end.*GPU / test", pull.body)


@pytest.mark.parametrize(
    ("event", "verdict"), [("pull_request", "passes"), ("pull_request_target", "not-run")]
)
def test_a_silent_skip_is_not_proved_by_a_run_that_may_have_kept_it(app, event, verdict):
    text = "def test_sign():\n    return  # TODO: broken, wrong sign\n    assert pack(-1)\n"
    pull = started(app, files={PATH: text})
    pull.start_run(event=event).finish("success", logs={"test": log(sign="PASSED")})
    app.settle()
    assert verdicts(pull) == {"sign": verdict}


@pytest.mark.parametrize("ci", [ONE_PASSES, NONE_PASSES], ids=["some", "none"])
@pytest.mark.parametrize("during", [None, "/logs$"], ids=["before", "while-judging"])
def test_a_persons_commit_is_left_alone(app, ci, during):
    pull = started(app)
    if during:
        held = app.github.faults.hold("GET", r"/git/trees/|/repos/[^/]+/[^/]+/actions/runs$")
        with app.github.lock:
            run_ci(pull, ci)
        held.wait()
        theirs = pull.push({"NEWS.md": "Mended\n"}, by="maintainer")
        held.release()
    else:
        theirs = pull.push({"NEWS.md": "Mended\n"}, by="maintainer")
    judged(app, pull, ci)
    assert (pull.state, pull.repo.branches[pull.branch]) == ("open", theirs)
    assert "someone else has pushed" in pull.body


def test_closing_one_that_was_left_declines_nothing(app):
    pull = started(app)
    pull.push({"NEWS.md": "Mended\n"}, by="maintainer")
    judged(app, pull, ONE_PASSES).close()
    assert text_at(started(app, pull.repo)) == skipping()


def test_a_push_just_before_ours_is_not_overwritten(app):
    pull = started(app)
    held = app.github.faults.hold("PATCH", "/git/refs/")
    run_ci(pull, ONE_PASSES)
    held.wait()
    theirs = pull.push({"NEWS.md": "Mended\n"}, by="maintainer")
    held.release()
    app.settle()
    assert (pull.state, pull.head_sha) == ("open", theirs)
    assert "left it to you" in pull.body


def test_without_the_right_to_put_skips_back_it_says_so(app):
    pull = started(app)
    pull.repo.installation.permissions["contents"] = "read"
    assert "no longer has the permission" in judged(app, pull, ONE_PASSES).body
    assert (verdicts(pull)["sign"], len(pull.heads)) == ("fails", 1)


def test_modes_and_line_ends_are_kept(app):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    pull = judged(app, started(app, files={PATH: Executable(saved(skipping(*NAMES)))}), ONE_PASSES)
    assert [pull.repo.git.entry(head, PATH).mode for head in pull.heads] == ["100755"] * 2
    assert pull.repo.read(PATH, at=pull.head_sha) == saved(skipping("sign", "order"))


def test_it_lifts_only_debt_within_the_paths_and_nothing_in_a_workflow(app):
    gate = (
        'import sys\nimport pytest\n\n\n@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")\n'
    )
    command = "pytest --deselect tests/test_net.py::test_get  # broken"
    files = {
        "tests/test_fork.py": f"{gate}def test_fork():\n    assert fork()\n",
        "tests/test_net.py": "def test_get():\n    assert get()\n",
        "legacy/test_old.py": skipping(*NAMES),
        ".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    steps:\n      - run: {command}\n",
    }
    pull = started(app, files=files, config="  paths: [./tests, .github]\n")
    assert [diff.path for diff in pull.diff()] == [PATH]


def test_a_persons_words_stay_and_their_markers_count_for_nothing(app):
    other = judged(app, started(app), ALL_PASS)
    pull = started(app)
    pull.edit(
        body=f"See the plan.\r\n\r\n{other.body}\r\n\r\nThanks".replace("lifts", "drops"), by="maintainer"
    )
    judged(app, pull, ONE_PASSES)
    assert text_at(pull) == skipping("sign", "order")
    assert (pull.body[:13], pull.body[-6:], verdicts(pull)["sign"]) == ("See the plan.", "Thanks", "fails")


def test_a_persons_pull_request_is_no_trial_whatever_it_copies(app):
    ours = started(app)
    repo = trial_repo(app)
    theirs = repo.open_pull({PATH: skipping()}, body=ours.body, branch=ours.branch, author="maintainer")
    judged(app, theirs, NONE_PASSES)
    assert (theirs.state, theirs.body) == ("open", ours.body)
    started(app, repo)


def test_a_reason_stays_text(app):
    reason = "broken | @everyone fixes #1 [skip ci] <!-- skipwarden:trial-end -->"
    pull = started(app, files={PATH: skipping(*NAMES).replace("broken: wrong sign", reason)})
    judged(app, pull, ONE_PASSES)
    assert pull.body.count("@everyone") == 1
    assert "@everyone" not in re.sub("`[^`]*`", "", pull.body)
    assert all("fixes" not in pull.repo.git.commit(head).message for head in pull.heads)


def test_our_own_words_start_no_review_and_are_no_evidence(app):
    pull = judged(app, started(app), ONE_PASSES)
    (ours,) = [comment for comment in pull.bot_comments if is_summary(comment.body)]
    assert "missing-test-results" in ours.body  # CI has yet to run on the second commit.

    app.github.log.clear()
    pull.comment(f"<!-- skipwarden:reply v1 0 e30= -->\n\n```\n{ALL_PASS}\n```", by=pull.user.login)
    app.settle()
    assert app.github.log.all == []
    assert review_again(app, pull) == []


def test_the_command_works_on_a_pull_request_too(app):
    pull = open_pull(app, allowing())
    let_push(pull.repo)
    assert say(app, pull, TRIAL) == (["+1"], "Opened #2, so that CI tries some skipped tests again.")


@pytest.mark.parametrize(
    ("config", "by", "may_push", "reaction", "text"),
    [
        (ALLOWED, STRANGER, True, "confused", "for people with write access"),
        ("fail_on: error\n", "maintainer", True, "eyes", "trial:\n  enabled: true"),
        (f"{ALLOWED}  batch: 51\n", "maintainer", True, "confused", "`trial.batch` must be at most 50"),
        ("trial: {weekly: true}\n", "maintainer", True, "confused", "needs `enabled`"),
        (ALLOWED, "maintainer", False, "confused", "needs the permission `contents: write`"),
    ],
)
def test_a_refusal_says_why(app, config, by, may_push, reaction, text):
    repo = app.create_repo(allowing() | {CONFIG: config})
    if may_push:
        let_push(repo)
    said = say(app, repo.open_issue(), TRIAL, by=by)
    assert (said.reactions, text in said.reply, list(repo.branches)) == ([reaction], True, ["main"]), said


def test_a_pull_request_that_github_refuses_leaves_no_branch(app):
    repo = trial_repo(app)
    app.github.faults.fail("POST", "/pulls$", status=422)
    assert "could not be started" in ask(app, repo).reply
    assert list(repo.branches) == ["main"]


def test_a_retry_keeps_its_branch_though_the_target_has_moved(app):
    repo = trial_repo(app)
    app.github.faults.fail("POST", "/pulls$")
    held = app.github.faults.hold("POST", "/pulls$")
    repo.issues[1].comment(TRIAL, by="maintainer")
    held.wait()
    repo.commit({"NEWS.md": "More\n"})
    held.release()
    app.settle()
    assert (len(repo.branches), len(repo.pulls)) == (2, 1)


def test_a_run_whose_event_was_lost_is_judged_at_the_next_request(app):
    pull = started(app)
    quietly(app, lambda: run_ci(pull, ONE_PASSES))
    assert "Merge or close" in ask(app, pull.repo).reply
    assert text_at(pull) == skipping("sign", "order")


@pytest.mark.server
def test_the_week_starts_one_trial_where_that_is_asked_for(github):
    configs = {"weekly": "  weekly: true\n", "asked": ""}
    weekly, asked = (
        let_push(github.create_repo(f"acme/{name}", allowing(text))) for name, text in configs.items()
    )
    weekly.has_issues = False
    for _ in range(2):
        sweep(github, weekly.installation)
    assert ([text_at(pull) for pull in weekly.pulls], asked.pulls) == ([skipping()], [])

    weekly.commit({CONFIG: ALLOWED})
    weekly.pulls[0].created_at -= 7 * DAY
    sweep(github, weekly.installation)
    assert [pull.state for pull in weekly.pulls] == ["closed"]
