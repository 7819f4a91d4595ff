"""The logs and artifacts of Actions runs, as evidence that a test ran."""

import asyncio
import gzip

import pytest

from bot import limits
from bot.github.client import GitHub, Token, connect
from bot.github.pulls import get_pull
from bot.jobs.review.assess import assess, collect
from bot.jobs.review.ci_evidence import MAX_LOGS
from bot.sandbox.pool import Sandbox
from tests.app.commanding import quietly
from tests.app.failing import DISABLED, ENABLED, FAILED, PASSED, PATH, SKIPPED, TEST
from tests.app.samples import review_again, summary

RULES = ("missing-test-results", "enabled-but-skipped", "failing-results", "never-runs")
TICKED = "- [x] *Automatic:* Test results are shown"


def junit(inside=""):
    case = f'<testcase classname="tests.test_pack" name="test_round_trip">{inside}</testcase>'
    return f'<?xml version="1.0"?><testsuites><testsuite name="pytest">{case}</testsuite></testsuites>'


def enabling_pull(app, **options):
    pull = app.create_repo({PATH: DISABLED}).open_pull({PATH: ENABLED}, **{"body": f"`{TEST}`", **options})
    app.settle()
    return pull


def shown(app, pull):
    """Return the test's outcome in the summary, and the rules that fire there."""
    app.settle()
    body = summary(pull).body
    rows = [line for line in body.partition("| Outcome |")[2].splitlines() if line.endswith("` |")]
    (outcome,) = [row[2:].split(" | ")[0].partition(":")[0].strip("*") for row in rows] or [None]
    return outcome, [rule for rule in RULES if rule in body]


def downloads(app):
    return [call.path for call in app.github.log.matching("GET", r"/logs$|/zip$")]


@pytest.mark.parametrize("fork", [False, True])
def test_the_checklist_ticks_itself_once_ci_passes_the_test(app, fork):
    pull = enabling_pull(app, fork=fork)
    assert shown(app, pull) == (None, ["missing-test-results"])

    run = pull.run_ci(logs={"test": SKIPPED})
    assert shown(app, pull) == ("skipped", ["enabled-but-skipped"])
    assert "still skipped in CI job `CI / test` (`no codec`)" in summary(pull).body
    assert f"({pull.repo.html_url}/actions/runs/{run.id}/job/{run.jobs[0].id})" in summary(pull).body

    with app.github.lock:
        pull.push({"tests/conftest.py": "CODEC = 'zstd'\n"})
        run = pull.start_run()
    assert shown(app, pull) == ("pending", ["missing-test-results"])
    assert TICKED not in summary(pull).body

    run.finish(logs={"test": PASSED})
    assert shown(app, pull) == ("passed", [])
    assert TICKED in summary(pull).body
    assert len(pull.bot_comments) == 1
    assert review_again(app, pull) == []


def test_a_rerun_replaces_a_failure_and_only_its_own_log_is_downloaded(app):
    pull = enabling_pull(app)
    run = pull.run_ci({"lint": "success", "test": "failure"}, logs={"test": FAILED})
    assert shown(app, pull) == ("failed", ["failing-results"])

    app.github.log.clear()
    for job in run.jobs:  # The fake is quicker than a timestamp's one second.
        job.check.started_at = job.check.completed_at = "2020-01-01T00:00:00Z"
    run.rerun("maintainer", failed_only=True)
    review_again(app, pull)
    assert shown(app, pull) == ("failed", ["failing-results"])
    assert downloads(app) == []

    run.finish(logs={"test": PASSED})
    assert shown(app, pull) == ("passed", [])
    assert downloads(app) == [f"/repos/{pull.repo.full_name}/actions/jobs/{run.jobs[1].id}/logs"]


def test_a_failure_is_not_held_against_a_rerun_that_names_no_tests(app):
    pull = enabling_pull(app)
    run = pull.run_ci("failure", logs={"test": FAILED})
    run.rerun("maintainer", failed_only=True)
    run.finish(logs={"test": "===== 40 passed in 2.00s ====="})
    assert shown(app, pull) == ("unknown", ["missing-test-results"])


@pytest.mark.parametrize("fork", [False, True])
def test_a_run_that_is_listed_late_is_waited_for_and_further_ones_cost_no_review(app, fork):
    pull = enabling_pull(app, fork=fork)
    pull.start_run(status="queued")
    assert shown(app, pull) == ("pending", ["missing-test-results"])
    assert "CI is still running" in summary(pull).body

    app.github.log.clear()
    pull.start_run("Docs")
    app.settle()
    assert app.github.log.matching("GET", "/actions/") == []


def test_each_finishing_run_downloads_only_what_is_new(app):
    pull = enabling_pull(app)
    for workflow in ("Lint", "Docs", "CI"):
        pull.run_ci(workflow=workflow, artifacts={"junit": {"report.xml": junit()}})
        app.settle()
    assert len(downloads(app)) == len(set(downloads(app))) == 6


def test_a_skip_waits_for_the_other_jobs_and_a_pass_in_one_is_enough(app):
    pull = enabling_pull(app)
    slow = pull.start_run("GPU")
    pull.run_ci(logs={"test": SKIPPED})
    assert shown(app, pull) == ("pending", ["missing-test-results"])
    slow.finish(logs={"test": PASSED})
    assert shown(app, pull) == ("passed", [])


def test_jobs_of_one_name_are_not_attempts_at_each_other(app):
    pull = enabling_pull(app)
    with app.github.lock:
        run = pull.run_ci(logs={"gpu": PASSED, "cpu": SKIPPED})
        for job in run.jobs:
            job.check.name = "test"
    assert shown(app, pull) == ("passed", [])


@pytest.mark.parametrize(
    ("start", "outcome", "cause"),
    [
        (lambda pull: pull.start_run("GPU", status="action_required"), "pending", "it awaits approval"),
        (lambda pull: pull.run_ci("cancelled", workflow="GPU"), "unknown", "it was cancelled"),
    ],
)
def test_a_job_that_never_came_to_the_test_proves_no_skip(app, start, outcome, cause):
    pull = enabling_pull(app)
    start(pull)
    pull.run_ci(logs={"test": SKIPPED})
    assert shown(app, pull) == (outcome, ["missing-test-results"])
    assert cause in summary(pull).body


def test_runs_and_attempts_that_were_replaced_leave_no_doubt(app):
    pull = enabling_pull(app)
    unexpanded = "test (${{ matrix.os }})"
    pull.start_run(status="action_required")
    pull.run_ci({unexpanded: "cancelled"})
    run = pull.run_ci({unexpanded: "cancelled"})
    run.job_names = ["test (linux)"]
    run.rerun("maintainer")
    run.finish(logs={"test (linux)": SKIPPED})
    assert shown(app, pull) == ("skipped", ["enabled-but-skipped"])


@pytest.mark.parametrize(
    "artifacts",
    [
        {"test-results": {"unit/junit.xml": junit(), "logo.png": b"\x89PNG\0\0"}},
        {"junit.xml": junit().encode()},
        {"output": gzip.compress(junit().encode("utf-16"))},
    ],
    ids=["zip", "raw", "small"],
)
def test_a_report_is_read_however_it_was_uploaded(app, artifacts):
    pull = enabling_pull(app)
    run = pull.run_ci(artifacts=artifacts)
    assert shown(app, pull) == ("passed", [])
    assert f"/actions/runs/{run.id}/artifacts/{run.artifacts[0].id})" in summary(pull).body


def test_other_artifacts_are_neither_downloaded_nor_a_reason_for_doubt(app):
    pull = enabling_pull(app)
    large = bytes(2 * limits.MIB)
    run = pull.run_ci(
        artifacts={
            "wheels": large,
            "test-binaries": large,
            "test-runner": bytes(500),
            "misc": b"PK\x03\x04 cut short",
            "junit": {"a.xml": junit("<skipped/>")},
        }
    )
    assert shown(app, pull) == ("skipped", ["enabled-but-skipped"])
    assert "in CI artifact `CI / junit`" in summary(pull).body
    assert not [path for path in downloads(app) for each in run.artifacts[:2] if f"/{each.id}/" in path]


@pytest.mark.parametrize("second_name", ["junit", "junit-attempt-2"])
def test_the_report_of_a_rerun_replaces_the_first(app, second_name):
    pull = enabling_pull(app)
    run = pull.run_ci("failure", artifacts={"junit": {"a.xml": junit("<failure/>")}})
    assert shown(app, pull) == ("failed", ["failing-results"])
    if second_name != "junit":
        run.artifacts[0].created_at -= 60
    run.rerun("maintainer", failed_only=True)
    run.finish(artifacts={second_name: {"a.xml": junit()}})
    assert shown(app, pull) == ("passed", [])


def test_what_has_expired_is_not_said_to_be_skipped(app):
    pull = enabling_pull(app)
    with app.github.lock:
        pull.run_ci(workflow="GPU", logs={"test": PASSED}, artifacts={"junit": {"a.xml": junit()}}).expire()
        pull.run_ci(logs={"test": SKIPPED})
    assert shown(app, pull) == ("expired", ["missing-test-results"])
    assert not [path for path in downloads(app) if path.endswith("/zip")]


@pytest.mark.faults
@pytest.mark.parametrize("packed", [False, True])
def test_an_oversized_log_is_unknown_and_is_not_downloaded_twice(app, packed):
    pull = enabling_pull(app)
    mebibyte = b"x" * (limits.MIB - 1) + b"\n"
    log = (gzip.compress(mebibyte) if packed else mebibyte) * (limits.LOG_BYTES // limits.MIB + 1)
    run = pull.run_ci(logs={"cpu": SKIPPED, "gpu": log})
    assert shown(app, pull) == ("unknown", ["missing-test-results"])
    assert "larger than the limit of 256 MiB" in summary(pull).body
    run.jobs[1].log = b""
    app.github.downloads.clear()
    assert review_again(app, pull) == []
    assert downloads(app) == []


def test_only_so_many_logs_are_read(app):
    pull = enabling_pull(app)
    quietly(app, lambda: pull.run_ci(logs={f"shard {n}": SKIPPED for n in range(MAX_LOGS + 2)}))
    review_again(app, pull)
    assert shown(app, pull) == ("unknown", ["missing-test-results"])
    assert "`2 more outputs`" in summary(pull).body
    assert len(downloads(app)) == MAX_LOGS


def test_a_log_that_github_will_not_serve_costs_no_review_and_is_tried_again(app):
    pull = enabling_pull(app)
    app.github.faults.fail("GET", "^/storage/", status=503, times=None)
    pull.run_ci(logs={"test": PASSED})
    assert shown(app, pull) == ("unknown", ["missing-test-results"])
    app.github.faults.clear()
    app.github.faults.fail("GET", "^/storage/", status=503)
    review_again(app, pull)
    assert shown(app, pull) == ("passed", [])


def test_without_permission_to_read_actions_the_outcome_is_unknown(app):
    app.github.faults.fail("GET", "/actions/runs$", status=403, times=None)
    assert shown(app, enabling_pull(app)) == ("unknown", ["missing-test-results"])


@pytest.mark.parametrize(("outcome", "fires"), [("SKIPPED (no GPU)", True), ("PASSED", False)])
def test_a_new_test_that_every_job_skips_never_runs(app, outcome, fires):
    added = f"{ENABLED}\n\ndef test_on_device(gpu):\n    assert gpu.pack(1)\n"
    pull = app.create_repo({PATH: ENABLED}).open_pull({PATH: added})
    line = f"{PATH}::test_on_device"
    pull.run_ci(logs={"linux": f"{line} SKIPPED (no GPU)", "gpu": f"{line} {outcome}"})
    app.settle()
    assert ["never-runs" in comment.body for comment in pull.bot_comments] == ([True] if fires else [])


@pytest.mark.parametrize(
    ("guard", "body", "log", "expected"),
    [
        ("is_device_rocm()", PASSED, SKIPPED, ("passed", [])),
        ("is_device_rocm()", "```\n1 passed in 0.02s\n```", SKIPPED, ("unknown", [])),
        ("is_device_rocm()", PASSED, FAILED, ("failed", ["failing-results"])),
        ("is_device_rocm()", "", SKIPPED, ("skipped", ["enabled-but-skipped"])),
        ("test_device_matches(['cpu', 'rocm'])", PASSED, SKIPPED, ("skipped", ["enabled-but-skipped"])),
    ],
    ids=["passed", "unnamed", "failed-in-ci", "nothing-shown", "on-cpu-too"],
)
def test_a_runner_without_the_device_does_not_overrule_the_author(app, guard, body, log, expected):
    after = ENABLED.replace("import pytest", "import pytest\nfrom jax._src import test_util as jtu")
    before = after.replace("    assert", f'    if jtu.{guard}:\n        pytest.skip("crashes")\n    assert')
    pull = app.create_repo({PATH: before}).open_pull({PATH: after}, body=body)
    pull.run_ci(logs={"test": log})
    assert shown(app, pull) == expected


def test_a_job_on_another_platform_proves_nothing(app):
    after = ENABLED.replace("import pytest", "import pytest\nfrom jax._src import test_util as jtu")
    before = after.replace("def ", '@jtu.skip_on_devices("rocm")\ndef ')
    pull = app.create_repo({PATH: before}).open_pull({PATH: after})
    pull.run_ci({"cpu": "success"}, logs={"cpu": PASSED})
    assert shown(app, pull) == (None, ["missing-test-results"])
    assert "Run the command below on ROCm, and paste" in summary(pull).body
    pull.run_ci(workflow="AMD", logs={"test": PASSED})
    assert shown(app, pull) == ("passed", [])


@pytest.mark.parametrize(("fork", "reads"), [(False, 0), (True, 1)])
def test_a_pull_request_that_needs_no_evidence_costs_next_to_nothing(app, fork, reads):
    repo = app.create_repo({PATH: ENABLED})
    pull = repo.open_pull({PATH: ENABLED.replace("-1", "-2")}, fork=fork)
    run = pull.start_run()
    app.settle()
    assert app.github.log.matching("GET", "/actions/") == []
    app.github.log.clear()
    run.finish(logs={"test": SKIPPED}, artifacts={"junit": {"a.xml": junit()}})
    app.settle()
    assert len(app.github.log.all) == reads


def test_a_run_of_an_earlier_commit_changes_nothing(app):
    pull = enabling_pull(app, fork=True)
    run = pull.start_run()
    pull.push({"README.md": "more\n"})
    app.settle()
    run.finish(logs={"test": PASSED})
    assert shown(app, pull) == (None, ["missing-test-results"])
    assert downloads(app) == []


def test_a_run_counts_after_its_fork_is_deleted(app):
    pull = enabling_pull(app, fork=True)
    run = pull.start_run()
    pull.delete_fork()
    run.finish(logs={"test": PASSED})
    assert shown(app, pull) == ("passed", [])


def test_what_users_wrote_is_never_fetched_and_stays_text(app):
    other = enabling_pull(app).run_ci(logs={"test": PASSED})
    app.settle()
    app.github.log.clear()
    address = f"{other.repo.url}/actions/jobs/{other.jobs[0].id}/logs"
    pull = enabling_pull(app, body=f"CI run: {other.repo.html_url}/actions/runs/{other.id}\nLog: {address}")
    pull.run_ci(logs={"@all [x](y)": f"{TEST} SKIPPED (ask @all at {address}) [100%]"})
    assert shown(app, pull) == ("skipped", ["enabled-but-skipped"])
    assert "[`CI / @all [x](y)`](" in summary(pull).body
    assert "linked, not verified" in summary(pull).body
    assert app.github.log.matching("*", f"/{other.repo.full_name}/") == []


def read_with_a_token(github, pull):
    """Return the source of the one CI reading, as the command line gets it."""

    async def review():
        async with connect(github.api_url, write_interval=0) as connection, Sandbox(workers=1) as sandbox:
            client = GitHub(connection, Token(github.personal_token("maintainer")))
            collected = await collect(
                client, sandbox, await get_pull(client, pull.repo.full_name, pull.number)
            )
            return await assess(collected, [])

    _description, reading = asyncio.run(review()).evidence.readings
    return reading.source


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("bot.jobs.review.ci_evidence._DOWNLOAD_SECONDS", 0, "took longer than the limit"),
        ("bot.jobs.review.ci_evidence._START_SECONDS", -1, "for downloads in a review"),
        ("bot.jobs.review.ci_evidence._SPARE_CALLS", 10**6, "too few API calls"),
        ("bot.jobs.review.ci_evidence.MAX_RESULTS", 1, "results in a review"),
        ("tempfile.tempdir", __file__, "could not save it"),
    ],
)
def test_a_log_past_a_limit_is_unknown_with_the_cause(github, monkeypatch, setting, value, cause):
    pull = github.create_repo("acme/widgets", {PATH: DISABLED}).open_pull({PATH: ENABLED})
    pull.run_ci(logs={"test": PASSED})
    with monkeypatch.context() as patched:
        patched.setattr(setting, value)
        source = read_with_a_token(github, pull)
    assert source.state == "unknown"
    assert cause in source.why


def test_no_download_is_left_on_disk(github, monkeypatch, tmp_path):
    pull = github.create_repo("acme/widgets", {PATH: DISABLED}).open_pull({PATH: ENABLED})
    pull.run_ci(logs={"test": PASSED})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert read_with_a_token(github, pull).state == "read"
    assert list(tmp_path.glob("skipwarden-*")) == []
