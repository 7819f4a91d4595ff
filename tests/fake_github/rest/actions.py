"""Actions runs, jobs, reruns, and the storage that logs and artifacts are downloaded from."""

import secrets
import time

from tests.fake_github.base import ApiError, Json, found
from tests.fake_github.routing import OPEN, REPO, Call, Reply, route
from tests.fake_github.shapes.ci import artifact_json, job_json, run_json, workflow_json
from tests.fake_github.workflows import Artifact, Attempt, Job, WorkflowRun

RUN = REPO + "/actions/runs/{run_id}"
READ, WRITE = "actions:read", "actions:write"
_MAX_FILTERED_RUNS = 1000


def _run(call: Call) -> WorkflowRun:
    return found({run.id: run for run in call.repo.runs}.get(call.number("run_id")))


def _attempt(call: Call) -> Attempt:
    return found(
        {attempt.number: attempt for attempt in _run(call).attempts}.get(call.number("attempt_number"))
    )


def _all_jobs(run: WorkflowRun) -> list[Job]:
    return [job for attempt in run.attempts for job in attempt.jobs]


def _job(call: Call) -> Job:
    return found({job.id: job for run in call.repo.runs for job in _all_jobs(run)}.get(call.number("job_id")))


def _artifact(call: Call) -> Artifact:
    artifacts = {artifact.id: artifact for run in call.repo.runs for artifact in run.artifacts}
    return found(artifacts.get(call.number("artifact_id")))


@route("GET", REPO + "/actions/workflows", READ)
def list_workflows(call: Call) -> Reply:
    """Those that have run."""
    return call.page(list({run.name: run for run in call.repo.runs}.values()), workflow_json, "workflows")


@route("GET", REPO + "/actions/runs", READ)
def list_runs(call: Call) -> Reply:
    query = call.query
    runs = [
        run
        for run in sorted(call.repo.runs, key=lambda run: (run.created_at, run.id), reverse=True)
        if query.get("head_sha") in (None, run.head_sha)
        and query.get("branch") in (None, run.head_branch)
        and query.get("event") in (None, run.event)
        and query.get("status", run.status) in (run.status, run.conclusion)
    ]
    return call.page(runs[:_MAX_FILTERED_RUNS], run_json, "workflow_runs")


@route("GET", RUN, READ)
def get_run(call: Call) -> Json:
    return run_json(_run(call))


@route("GET", RUN + "/attempts/{attempt_number}", READ)
def get_attempt(call: Call) -> Json:
    return run_json(_run(call), _attempt(call))


@route("GET", RUN + "/attempts/{attempt_number}/jobs", READ)
def list_attempt_jobs(call: Call) -> Reply:
    return call.page(_attempt(call).jobs, job_json, "jobs")


@route("GET", RUN + "/jobs", READ)
def list_jobs(call: Call) -> Reply:
    run = _run(call)
    return call.page(_all_jobs(run) if call.query.get("filter") == "all" else run.jobs, job_json, "jobs")


@route("GET", REPO + "/actions/jobs/{job_id}", READ)
def get_job(call: Call) -> Json:
    return job_json(_job(call))


@route("POST", RUN + "/rerun", WRITE)
def rerun(call: Call) -> Reply:
    _run(call).rerun(call.user.login)
    return Reply({}, 201)


@route("POST", RUN + "/rerun-failed-jobs", WRITE)
def rerun_failed_jobs(call: Call) -> Reply:
    _run(call).rerun(call.user.login, failed_only=True)
    return Reply({}, 201)


@route("GET", RUN + "/artifacts", READ)
def list_artifacts(call: Call) -> Reply:
    artifacts = [each for each in _run(call).artifacts if call.query.get("name") in (None, each.name)]
    return call.page(sorted(artifacts, key=lambda artifact: -artifact.id), artifact_json, "artifacts")


@route("GET", REPO + "/actions/artifacts/{artifact_id}", READ)
def get_artifact(call: Call) -> Json:
    return artifact_json(_artifact(call))


def _redirect(call: Call, media_type: str, content: bytes) -> Reply:
    key = secrets.token_hex(12)
    call.hub.downloads[key] = time.time() + call.hub.settings.download_link_seconds, media_type, content
    return Reply(None, 302, {"Location": f"{call.hub.server.storage_url}/storage/{key}?sig=a%2Bb%3D"})


@route("GET", REPO + "/actions/jobs/{job_id}/logs", READ)
def download_log(call: Call) -> Reply:
    job = _job(call)
    if job.run.logs_expired:
        raise ApiError(410, "Server Error")
    return _redirect(call, "text/plain", found(job.log))


@route("GET", REPO + "/actions/artifacts/{artifact_id}/{archive_format}", READ)
def download_artifact(call: Call) -> Reply:
    artifact = found(_artifact(call) if call.params["archive_format"] == "zip" else None)
    if artifact.expired:
        raise ApiError(410, "Artifact has expired")
    is_zip = artifact.content.startswith(b"PK")
    return _redirect(call, "application/zip" if is_zip else "application/octet-stream", artifact.content)


def _storage_error(status: int, code: str) -> Reply:
    return Reply(f"<Error><Code>{code}</Code></Error>".encode(), status, {"Content-Type": "application/xml"})


@route("GET", "/storage/{key}", OPEN, "storage")
def serve_download(call: Call) -> Reply:
    if "authorization" in call.exchange.headers:
        return _storage_error(401, "InvalidAuthenticationInfo")
    expires, media_type, content = call.hub.downloads.get(call.params["key"], (0, "", b""))
    if expires <= time.time() or call.query.get("sig") != "a+b=":
        return _storage_error(403, "AuthenticationFailed")
    return Reply(content, headers={"Content-Type": media_type})
