"""The Actions runs of a pull request's head commit, and starting them again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.github.client import GitHub
from bot.github.errors import TRANSIENT, GitHubError, NotFoundError
from bot.reruns import RunState, WorkflowRun

FAILED_CONCLUSIONS = ("failure", "cancelled", "timed_out")
# GitHub accepts one more rerun than its limit of 50, and fails it.
_LAST_ATTEMPT = 51
_UNSETTLED = (RunState.FAILED, RunState.RUNNING)


async def newest_runs(github: GitHub, repository: str, pull: dict[str, Any]) -> list[WorkflowRun]:
    """Return the newest run of each lineage: an older one, started again, would cancel or repeat it."""
    head = pull["head"]
    runs = await github.get_all(
        f"/repos/{repository}/actions/runs", key="workflow_runs", head_sha=head["sha"]
    )
    runs.sort(key=lambda run: (run["created_at"], run["id"]))
    origin = head["ref"], (head["repo"] or {}).get("id")
    newest: dict[tuple[int, str], WorkflowRun] = {}
    for run in (_read_run(run) for run in runs if comes_from(run, *origin)):
        earlier = newest.get(run.lineage)
        # A run that is skipped, as for a label that the workflow ignores, settles nothing.
        if not (earlier and run.state is RunState.SKIPPED and earlier.state in _UNSETTLED):
            newest[run.lineage] = run
    return sorted(newest.values(), key=lambda run: (run.name, run.id))


def lineage(run: Mapping[str, Any]) -> tuple[int, str]:
    """One run repeats another only if it is of the same workflow, for the same event."""
    return run["workflow_id"], run["event"]


def title_of(run: Mapping[str, Any]) -> str:
    name: str = run.get("name") or run["path"]
    return name if run["event"] == "pull_request" else f"{name} ({run['event']})"


async def get_run(github: GitHub, repository: str, run_id: int) -> WorkflowRun | None:
    try:
        return _read_run(await github.get(f"/repos/{repository}/actions/runs/{run_id}"))
    except NotFoundError:
        return None


async def start_again(github: GitHub, repository: str, run: WorkflowRun) -> WorkflowRun:
    """Rerun the failed jobs, or all where GitHub sees none. Returns the run in its new state."""
    endpoints = ("rerun",) if run.state is RunState.SKIPPED else ("rerun-failed-jobs", "rerun")
    refusal = ""
    for endpoint in endpoints:
        try:
            await github.post(f"/repos/{repository}/actions/runs/{run.id}/{endpoint}")
        except TRANSIENT:
            raise
        except GitHubError as error:
            refusal = error.message
        else:
            return replace(run, state=RunState.STARTED)
        # The refusals share one status, and differ only in their text.
        if "already running" in refusal.lower():
            return replace(run, state=RunState.RUNNING)
        if "month ago" in refusal.lower():
            return replace(run, state=RunState.TOO_OLD)
    return replace(run, state=RunState.REFUSED, refusal=refusal)


def comes_from(run: Mapping[str, Any], branch: str, repository_id: int | None) -> bool:
    """One commit can be the head of other branches and pull requests, whose runs are not ours."""
    theirs = (run.get("head_repository") or {}).get("id")
    is_same_repository = repository_id == theirs or None in (repository_id, theirs)
    return run.get("head_branch") in (None, branch) and is_same_repository


def _read_run(run: dict[str, Any]) -> WorkflowRun:
    attempt = run.get("run_attempt") or 1
    state = _state(run["status"], run["conclusion"])
    if state in (RunState.FAILED, RunState.SKIPPED) and attempt >= _LAST_ATTEMPT:
        state = RunState.NO_RERUNS_LEFT
    return WorkflowRun(
        id=run["id"],
        lineage=lineage(run),
        name=title_of(run),
        url=run["html_url"],
        attempt=attempt,
        state=state,
        is_for_pull=run["event"].startswith("pull_request"),
    )


def _state(status: str, conclusion: str | None) -> RunState:
    # Rerunning a run that awaits approval would release it.
    if "action_required" in (status, conclusion) or status == "waiting":
        return RunState.AWAITS_APPROVAL
    if status != "completed":
        return RunState.RUNNING
    if conclusion in (*FAILED_CONCLUSIONS, "startup_failure"):
        return RunState.FAILED
    return RunState.SKIPPED if conclusion == "skipped" else RunState.FINISHED
