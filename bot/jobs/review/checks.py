"""Our check run. It is written once it is complete, so none is ever left in progress."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from bot.github.client import GitHub
from bot.github.pulls import Pull
from bot.jobs.review.plan import same_text
from bot.report.review.check import CheckOutput

NAME = "Skipwarden"
# GitHub offers its own button only on a run that failed.
_RERUN = {"label": "Re-run", "identifier": "rerun", "description": "Review this pull request again"}

CheckRun = Mapping[str, Any]


class CheckWrite(NamedTuple):
    id: int | None
    """The run to update; None creates one."""
    request: dict[str, Any]


def pull_number(run: CheckRun) -> int | None:
    """GitHub links no pull request to a fork's commit, so the run's `external_id` names it."""
    version, _, rest = (run.get("external_id") or "").partition(":")
    number = rest.partition(":")[0]
    return int(number) if version == "v1" and number.isdecimal() else None


async def list_check_runs(github: GitHub, repository: str, head: str, app_id: int) -> list[CheckRun]:
    """Return our runs at a commit, oldest first."""
    path = f"/repos/{repository}/commits/{head}/check-runs"
    runs = await github.get_all(path, key="check_runs", check_name=NAME, app_id=app_id, filter="all")
    return sorted(runs, key=lambda run: run["id"])


async def current_check_run(github: GitHub, pull: Pull, app_id: int) -> CheckRun | None:
    """Two pull requests can share a head, and each has a run of its own."""
    runs = await list_check_runs(github, pull.repository, pull.head, app_id)
    return next((run for run in reversed(runs) if pull_number(run) == pull.number), None)


def plan_check(
    output: CheckOutput, run: CheckRun | None, pull: Pull, *, rerun: bool = False
) -> CheckWrite | None:
    """Annotations can only be appended, so a run whose annotations are wrong gets a successor."""
    digest = sha256(json.dumps(output.annotations, sort_keys=True).encode()).hexdigest()[:16]
    text = {"title": output.title, "summary": output.summary}
    request = {
        "name": NAME,
        "external_id": f"v1:{pull.number}:{digest}",
        "status": "completed",
        "conclusion": output.conclusion,
        "output": {**text, "annotations": list(output.annotations)},
        "actions": [_RERUN],
    }
    if run and run["external_id"] == request["external_id"]:
        is_current = run["conclusion"] == output.conclusion and all(
            same_text(run["output"][key], value) for key, value in text.items()
        )
        # A re-run resets the suite, which waits until the run is completed again.
        return None if is_current and not rerun else CheckWrite(run["id"], request | {"output": text})
    if run and not run["output"]["annotations_count"]:
        return CheckWrite(run["id"], request)
    return CheckWrite(None, request | {"head_sha": pull.head})


async def write_check(github: GitHub, repository: str, write: CheckWrite | None) -> None:
    if write is None:
        return
    request = write.request | {"completed_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
    if write.id is None:
        await github.post(f"/repos/{repository}/check-runs", request)
    else:
        await github.patch(f"/repos/{repository}/check-runs/{write.id}", request)
