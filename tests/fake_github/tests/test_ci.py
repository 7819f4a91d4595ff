import io
import zipfile

import pytest

from tests.fake_github.tests.client import fetch

NOTE = {"path": "tests/a.py", "start_line": 1, "end_line": 1, "annotation_level": "warning", "message": "Hm"}
BUTTON = {"label": "Again", "identifier": "again", "description": "Review again"}


def output(**fields):
    return {"output": {"title": "Title", "summary": "Summary"} | fields}


def test_updates_append_annotations(pull, api):
    created = api.post(
        "check-runs", {"name": "Skips", "head_sha": pull.head_sha} | output(annotations=[NOTE])
    )
    path = created.json["url"]
    api.patch(path, {"conclusion": "neutral"} | output(annotations=[NOTE] * 50))

    assert (created.status, created.json["status"], api.get(path).json["status"]) == (
        201,
        "queued",
        "completed",
    )
    assert len(api.get(f"{path}/annotations?per_page=100").json) == len(pull.check.annotations) == 51


@pytest.mark.parametrize(
    "bad",
    [
        {"status": "completed"},
        {"conclusion": None},
        {"head_sha": "1" * 40},
        {"output": {"summary": "No title"}},
        output(summary="é" * 33_000),
        output(annotations=[NOTE] * 51),
        output(annotations=[NOTE | {"end_line": 2, "start_column": 1}]),
        output(annotations=[NOTE | {"annotation_level": "error"}]),
        output(annotations=[NOTE | {"title": "x" * 256}]),
        {"actions": [BUTTON] * 4},
        {"actions": [BUTTON | {"label": "x" * 21}]},
    ],
)
def test_a_bad_check_run_is_refused(pull, api, bad):
    assert api.post("check-runs", {"name": "Skips", "head_sha": pull.head_sha} | bad).status == 422
    assert pull.check is None


def test_check_runs_of_a_commit_include_jobs_which_are_not_ours(github, pull, api):
    job = pull.run_ci("failure").jobs[0]
    for _ in range(2):
        api.post("check-runs", {"name": "Skips", "head_sha": pull.head_sha})

    def count(query):
        return api.get(f"commits/{pull.head_sha}/check-runs?{query}").json["total_count"]

    assert [count(query) for query in ("", "filter=all", f"app_id={github.app.id}", "check_name=test")] == [
        2,
        3,
        1,
        1,
    ]
    assert api.post(f"check-runs/{job.id}/rerequest").status == 403
    assert api.post(f"check-runs/{pull.check.id}/rerequest").status == 201


@pytest.mark.parametrize(("fork", "linked"), [(False, [1]), (True, [])])
def test_events_of_a_fork_name_no_pull_request(github, repo, api, fork, linked):
    pull = repo.open_pull({"b.py": "1"}, fork=fork)
    api.post(
        "check-runs",
        {"name": "Skips", "head_sha": pull.head_sha, "conclusion": "success", "actions": [BUTTON]},
    )
    pull.check.rerequest()
    pull.check.rerequest_suite()
    pull.check.press("again")
    pull.run_ci()

    for event, action in [
        ("check_run", "rerequested"),
        ("check_run", "requested_action"),
        ("check_suite", "rerequested"),
        ("workflow_run", "completed"),
    ]:
        [delivery] = github.webhooks.sent(event, action)
        assert [each["number"] for each in delivery.payload[event]["pull_requests"]] == linked


def test_the_combined_status_keeps_the_newest_of_each_context(github, repo, pull, api):
    github.app.events.append("status")
    path = f"commits/{pull.head_sha}/status"
    assert api.get(path).json["state"] == "pending"
    repo.set_status(pull.head_sha, "jenkins", "error")
    assert api.get(path).json["state"] == "failure"
    repo.set_status(pull.head_sha, "jenkins", "success", target_url="https://ci.example/2")

    assert (api.get(path).json["state"], api.get(path).json["total_count"]) == ("success", 1)
    assert [each["state"] for each in api.get(f"{path}es").json] == ["success", "error"]


def test_runs_are_listed_by_commit_newest_first(pull, api):
    pull.run_ci()
    pull.push({"b.py": "1"})
    runs = [pull.run_ci("failure"), pull.start_run("Lint")]

    listed = api.get(f"actions/runs?head_sha={pull.head_sha}").json["workflow_runs"]
    assert [(each["id"], each["conclusion"]) for each in listed] == [
        (runs[1].id, None),
        (runs[0].id, "failure"),
    ]
    assert api.get("actions/workflows").json["total_count"] == 2


def test_rerunning_failed_jobs_takes_their_dependents_and_keeps_artifacts(pull, api):
    run = pull.start_run(jobs=["lint", "test", "ship"], needs={"ship": ["test"]})
    run.finish({"test": "failure", "ship": "skipped"}, artifacts={"junit": {"a.xml": "old"}})
    path = f"actions/runs/{run.id}"

    assert api.post(f"{path}/rerun-failed-jobs").status == 201
    assert [each["conclusion"] for each in api.get(f"{path}/jobs").json["jobs"]] == ["success", None, None]
    assert api.get(f"{path}/jobs?filter=all").json["total_count"] == 6
    assert api.get(f"{path}/attempts/1").json["conclusion"] == "failure"
    assert api.get(f"{path}/attempts/1/jobs").json["jobs"][1]["conclusion"] == "failure"
    assert api.get(path).json["triggering_actor"]["login"] == "skipwarden[bot]"
    run.finish(artifacts={"junit": {"a.xml": "new"}})
    old, new = sorted(api.get(f"{path}/artifacts").json["artifacts"], key=lambda each: each["created_at"])
    assert new["id"] < old["id"]
    api.post(f"{path}/rerun")
    assert (run.reruns, run.attempt, run.artifacts) == (["failed", "all"], 3, [])


def test_reruns_are_refused_in_githubs_words(pull, api):
    run = pull.start_run()

    def refusal():
        reply = api.post(f"actions/runs/{run.id}/rerun-failed-jobs")
        assert reply.status == 403
        return reply.json["message"]

    assert "already running" in refusal()
    run.finish()
    assert "cannot be retried" in refusal()
    run.age(days=31)
    assert "created over a month ago" in refusal()


def test_a_rerun_releases_a_run_that_awaits_approval(pull, api):
    run = pull.start_run(status="action_required")
    assert (run.status, run.conclusion, run.jobs) == ("completed", "action_required", [])

    api.post(f"actions/runs/{run.id}/rerun")
    assert (run.status, len(run.jobs)) == ("queued", 1)


def test_logs_come_from_storage_which_refuses_tokens(github, pull, api):
    run = pull.start_run()
    path = f"actions/jobs/{run.jobs[0].id}"
    assert api.get(f"{path}/logs").status == 404
    run.finish(logs={"test": "one\ntwo\n"})
    assert api.get(path).json["conclusion"] == "success"

    link = api.get(f"{path}/logs").headers["Location"]
    assert not link.startswith(github.api_url + "/")
    assert api.get(link).status == 401
    log = fetch("GET", link).content.decode()
    assert (log[0], [line.split("Z ")[1] for line in log.splitlines()]) == ("\ufeff", ["one", "two"])
    github.settings.download_link_seconds = 0
    assert fetch("GET", api.get(f"{path}/logs").headers["Location"]).status == 403
    run.expire()
    assert api.get(f"{path}/logs").status == 410


def test_artifacts_are_zips_or_raw_files_and_expire(pull, api):
    run = pull.run_ci(artifacts={"junit": {"out/a.xml": "<a/>"}, "raw.xml": b"<b/>"})
    zipped, raw = (f"actions/artifacts/{artifact.id}" for artifact in run.artifacts)

    def download(path):
        return fetch("GET", api.get(f"{path}/zip").headers["Location"]).content

    assert zipfile.ZipFile(io.BytesIO(download(zipped))).read("out/a.xml") == b"<a/>"
    assert download(raw) == b"<b/>"
    run.expire()
    assert (api.get(raw).json["expired"], api.get(f"{raw}/zip").status) == (True, 410)
