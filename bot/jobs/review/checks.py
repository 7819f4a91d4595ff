"""Our check runs. One is written once it is complete, so none is ever left in progress."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from bot.engine.standing import NOT_FAILING, Standing
from bot.github.client import GitHub
from bot.report.review.check import CheckOutput
from bot.report.review.standing import read_standing
from bot.text import same_text

NAME = "Skipwarden"
IN_QUEUE = "queue"
"""Starts the `external_id` of a run at a merge queue's commit, which is no pull request's head."""
# GitHub offers its own button only on a run that failed.
_RERUN = {"label": "Re-run", "identifier": "rerun", "description": "Review this pull request again"}

CheckRun = Mapping[str, Any]


class CheckTarget(NamedTuple):
    head: str
    number: int | None
    url: str
    """For its "details" link, which would otherwise lead to the App's own address."""
    scheme: str = "v1"


class CheckWrite(NamedTuple):
    id: int | None
    """The run to update; None creates one."""
    request: dict[str, Any]


def pull_number(run: CheckRun, scheme: str = "v1") -> int | None:
    """GitHub links no pull request to a fork's commit, so the run's `external_id` names it."""
    version, _, rest = (run.get("external_id") or "").partition(":")
    number = rest.partition(":")[0]
    return int(number) if version == scheme and number.isdecimal() else None


def is_in_queue(run: CheckRun) -> bool:
    return str(run.get("external_id")).startswith(f"{IN_QUEUE}:")


def standing_of(run: CheckRun | None) -> Standing:
    if run is None or run["conclusion"] != "failure":
        return NOT_FAILING
    return read_standing(run["output"]["summary"] or "")


async def list_check_runs(github: GitHub, repository: str, head: str, app_id: int) -> list[CheckRun]:
    """Return our runs at a commit, oldest first."""
    path = f"/repos/{repository}/commits/{head}/check-runs"
    runs = await github.get_all(path, key="check_runs", check_name=NAME, app_id=app_id, filter="all")
    return sorted(runs, key=lambda run: run["id"])


def by_pull(runs: Sequence[CheckRun]) -> dict[int, CheckRun]:
    """Two pull requests can share a head, and each has a current run of its own."""
    return {number: run for run in runs if (number := pull_number(run))}


def plan_check(
    output: CheckOutput, run: CheckRun | None, target: CheckTarget, *, rerun: bool = False
) -> CheckWrite | None:
    """Annotations can only be appended, so a run whose annotations are wrong gets a successor."""
    digest = sha256(json.dumps(output.annotations, sort_keys=True).encode()).hexdigest()[:16]
    text = {"title": output.title, "summary": output.summary}
    request = {
        "name": NAME,
        "external_id": f"{target.scheme}:{target.number or ''}:{digest}",
        "details_url": target.url,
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
    return CheckWrite(None, request | {"head_sha": target.head})


async def write_check(github: GitHub, repository: str, write: CheckWrite | None) -> None:
    if write is None:
        return
    request = write.request | {"completed_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
    if write.id is None:
        await github.post(f"/repos/{repository}/check-runs", request)
    else:
        await github.patch(f"/repos/{repository}/check-runs/{write.id}", request)
