"""Checks, statuses and Actions as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

from tests.fake_github.base import Json, iso
from tests.fake_github.shapes.accounts import app_json, user_json
from tests.fake_github.shapes.code import commit_json, head_commit_json, minimal_repo_json

if TYPE_CHECKING:
    from tests.fake_github.checks import CheckRun, CheckSuite, Status
    from tests.fake_github.repo import Repo
    from tests.fake_github.workflows import Artifact, Attempt, Job, WorkflowRun

_RETENTION = 90 * 24 * 3600


def _linked_pulls(repo: Repo, sha: str) -> list[Json]:
    home = {"id": repo.id, "url": repo.url, "name": repo.name}
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "url": f"{repo.url}/pulls/{pull.number}",
            "head": {"ref": pull.branch, "sha": pull.head_sha, "repo": home},
            "base": {"ref": pull.base, "sha": pull.base_sha, "repo": home},
        }
        for pull in repo.own_pulls_at(sha)
    ]


def _simple_suite_json(suite: CheckSuite) -> Json:
    repo, pulls = suite.repo, _linked_pulls(suite.repo, suite.head_sha)
    return {
        "id": suite.id,
        "node_id": f"CS_{suite.id}",
        "head_sha": suite.head_sha,
        "head_branch": pulls[0]["head"]["ref"] if pulls else None,
        "before": None,
        "after": None,
        "status": suite.status,
        "conclusion": suite.conclusion,
        "pull_requests": pulls,
        "app": app_json(suite.app),
        "url": f"{repo.url}/check-suites/{suite.id}",
        "created_at": iso(suite.created_at),
        "updated_at": iso(suite.created_at),
    }


def check_suite_json(suite: CheckSuite) -> Json:
    return _simple_suite_json(suite) | {
        "head_commit": head_commit_json(suite.repo, suite.head_sha),
        "latest_check_runs_count": len(suite.latest),
        "check_runs_url": f"{suite.repo.url}/check-suites/{suite.id}/check-runs",
    }


def check_run_json(run: CheckRun) -> Json:
    """As in a webhook. A reply has only the id of the suite."""
    url, suite = f"{run.repo.url}/check-runs/{run.id}", _simple_suite_json(run.suite)
    return {
        "id": run.id,
        "node_id": f"CR_{run.id}",
        "name": run.name,
        "head_sha": run.head_sha,
        "external_id": run.external_id,
        "status": run.status,
        "conclusion": run.conclusion,
        "started_at": run.started_at,
        "completed_at": run.completed_at,
        "url": url,
        "html_url": f"{run.repo.html_url}/runs/{run.id}",
        "details_url": run.details_url or suite["app"]["external_url"],
        "output": {
            **{key: run.output.get(key) for key in ("title", "summary", "text")},
            "annotations_count": len(run.annotations),
            "annotations_url": f"{url}/annotations",
        },
        "check_suite": suite,
        "app": suite["app"],
        "pull_requests": suite["pull_requests"],
    }


def annotation_json(run: CheckRun, annotation: Json) -> Json:
    optional = dict.fromkeys(("start_column", "end_column", "title", "raw_details"))
    return (
        optional
        | annotation
        | {"blob_href": f"{run.repo.html_url}/blob/{run.head_sha}/{quote(annotation['path'])}"}
    )


def status_json(status: Status) -> Json:
    return {
        "id": status.id,
        "node_id": f"SC_{status.id}",
        "context": status.context,
        "state": status.state,
        "description": status.description,
        "target_url": status.target_url,
        "avatar_url": None,
        "url": f"{status.repo.url}/statuses/{status.sha}",
        "created_at": iso(status.created_at),
        "updated_at": iso(status.created_at),
    }


def status_event_json(status: Status) -> Json:
    shape = {name: value for name, value in status_json(status).items() if name not in ("node_id", "url")}
    commit = commit_json(status.repo, status.sha)
    return shape | {"sha": status.sha, "name": status.repo.full_name, "commit": commit, "branches": []}


def workflow_json(run: WorkflowRun) -> Json:
    return {
        "id": run.workflow_id,
        "node_id": f"W_{run.workflow_id}",
        "name": run.name,
        "path": run.path,
        "state": "active",
        "url": f"{run.repo.url}/actions/workflows/{run.workflow_id}",
        "html_url": f"{run.repo.html_url}/blob/HEAD/{run.path}",
        "badge_url": f"{run.repo.html_url}/workflows/{run.workflow_id}/badge.svg",
        "created_at": iso(run.repo.created_at),
        "updated_at": iso(run.repo.created_at),
    }


def run_json(run: WorkflowRun, attempt: Attempt | None = None) -> Json:
    repo, attempt, url = run.repo, attempt or run.attempts[-1], f"{run.repo.url}/actions/runs/{run.id}"
    return {
        "id": run.id,
        "node_id": f"WFR_{run.id}",
        "name": run.name,
        "display_title": run.pull.title,
        "path": run.path,
        "event": run.event,
        "workflow_id": run.workflow_id,
        "run_number": run.number,
        "run_attempt": attempt.number,
        "status": attempt.status,
        "conclusion": attempt.conclusion,
        "head_sha": run.head_sha,
        "head_branch": run.head_branch,
        "head_commit": head_commit_json(repo, run.head_sha),
        "repository": minimal_repo_json(repo),
        "head_repository": minimal_repo_json(run.pull.head_repo) if run.pull.head_repo else None,
        "pull_requests": _linked_pulls(repo, run.head_sha),
        "actor": user_json(run.attempts[0].actor),
        "triggering_actor": user_json(attempt.actor),
        "check_suite_id": run.suite.id,
        "check_suite_node_id": f"CS_{run.suite.id}",
        "check_suite_url": f"{repo.url}/check-suites/{run.suite.id}",
        "created_at": iso(run.created_at),
        "run_started_at": iso(attempt.started_at),
        "updated_at": iso(attempt.updated_at),
        "url": url,
        "html_url": f"{repo.html_url}/actions/runs/{run.id}",
        "workflow_url": f"{repo.url}/actions/workflows/{run.workflow_id}",
        "previous_attempt_url": f"{url}/attempts/{attempt.number - 1}" if attempt.number > 1 else None,
        **{f"{link}_url": f"{url}/{link}" for link in ("jobs", "logs", "artifacts", "cancel", "rerun")},
    }


def job_json(job: Job) -> Json:
    run, check = job.run, job.check
    return {
        "id": job.id,
        "node_id": f"CR_{job.id}",
        "name": job.name,
        "run_id": run.id,
        "run_attempt": job.attempt,
        "workflow_name": run.name,
        "head_sha": run.head_sha,
        "head_branch": run.head_branch,
        "status": check.status,
        "conclusion": check.conclusion,
        "created_at": iso(run.attempts[job.attempt - 1].started_at),
        "started_at": check.started_at,
        "completed_at": check.completed_at,
        "steps": [],
        "labels": ["ubuntu-latest"],
        "url": f"{run.repo.url}/actions/jobs/{job.id}",
        "run_url": f"{run.repo.url}/actions/runs/{run.id}",
        "check_run_url": f"{run.repo.url}/check-runs/{job.id}",
        "html_url": f"{run.repo.html_url}/actions/runs/{run.id}/job/{job.id}",
        **dict.fromkeys(("runner_id", "runner_name", "runner_group_id", "runner_group_name")),
    }


def artifact_json(artifact: Artifact) -> Json:
    run, url = artifact.run, f"{artifact.run.repo.url}/actions/artifacts/{artifact.id}"
    return {
        "id": artifact.id,
        "node_id": f"AR_{artifact.id}",
        "name": artifact.name,
        "size_in_bytes": len(artifact.content),
        "expired": artifact.expired,
        "url": url,
        "archive_download_url": f"{url}/zip",
        "created_at": iso(artifact.created_at),
        "updated_at": iso(artifact.created_at),
        "expires_at": iso(artifact.created_at + (0 if artifact.expired else _RETENTION)),
        "workflow_run": {"id": run.id, "head_sha": run.head_sha, "head_branch": run.head_branch},
    }
