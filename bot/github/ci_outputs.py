"""The job logs and artifacts of a pull request's Actions runs, listed but not yet downloaded."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum

from bot import limits
from bot.evidence.model import Origin, Source, SourceState
from bot.github.client import PAGE_SIZE, GitHub, Payload
from bot.github.errors import TRANSIENT, ForbiddenError, GitHubError, OverBudgetError
from bot.github.pulls import Pull
from bot.github.workflow_runs import comes_from, lineage, title_of
from bot.text import plural

MAX_RUNS = 40
MAX_LISTED = 1000
"""Jobs or artifacts of one run."""
# Under a budget: its two lists, and room to read two of its outputs.
_CALLS_FOR_A_RUN = 4
# Whatever its name, an artifact this small is cheap to look into.
_SMALL_BYTES = limits.MIB
_JUNIT = re.compile(r"[jx]unit|surefire|\.xml$", re.IGNORECASE)
_RESULTS = re.compile(r"(?<!la)test|result|report|(?<![a-z])logs?(?![a-z])", re.IGNORECASE)
_OTHER_CONTENT = re.compile(
    r"binar|bundle|cache|coverage|data|docker|image|package|screenshot|trace|video|wheel|\.whl$",
    re.IGNORECASE,
)
_CUT_SHORT = {"cancelled": "it was cancelled", "timed_out": "it timed out"}


class Need(IntEnum):
    """In the order in which outputs are read."""

    CURRENT = 0
    """If it cannot be read, what it might show is unknown."""
    EARLIER = 1
    """A later attempt has taken its place."""
    GUESS = 2
    """Nothing says that it holds results."""


@dataclass(frozen=True)
class Output:
    source: Source
    path: str | None = None
    """Built from GitHub's ids alone. None where there is nothing to download, and `source` says why."""
    need: Need = Need.CURRENT
    size: int = 0
    """As GitHub lists it, which it does not for a log."""
    is_run_finished: bool = True
    cut_short: str = ""
    """Why the job may have ended before it came to a test."""
    predates_rerun: bool = False
    """An artifact from before the failed jobs were run again."""


async def list_outputs(github: GitHub, pull: Pull) -> list[Output]:
    """List every attempt's outputs, oldest first. Each list that was not read gives one that is unknown."""
    actions = f"/repos/{pull.repository}/actions"
    try:
        runs = await github.get_all(f"{actions}/runs", key="workflow_runs", head_sha=pull.head)
    except TRANSIENT:
        raise
    except GitHubError as error:
        return [_unknown("GitHub Actions", None, _not_listed("runs", error))]
    runs = [
        run
        for run in sorted(runs, key=lambda run: (run["created_at"], run["id"]))
        if comes_from(run, pull.head_branch, pull.head_repository) and run["conclusion"] != "skipped"
    ]
    titles = _titles(runs)
    newest = {title: run_id for run_id, title in titles.items()}
    chosen, unknown = _within_limits(github, runs, set(newest.values()))
    outputs = []
    for run in chosen:
        title = titles[run["id"]]
        # A newer run of the workflow is what cancelled this one, or went ahead without its approval.
        is_replaced = newest[title] != run["id"] and run["conclusion"] in ("cancelled", "action_required")
        for output in await _of_run(github, actions, run, title, unknown):
            outputs.append(_as_earlier(output) if is_replaced else output)
    # No later run makes up for a list that was not read: it may have had other jobs.
    return [*unknown, *_mark_earlier(outputs)]


def _within_limits(
    github: GitHub, runs: Sequence[Payload], newest: Container[int]
) -> tuple[Sequence[Payload], list[Output]]:
    """Choose the runs to list, and say what is left out."""
    unknown = []
    if (extra := len(runs) - MAX_RUNS) > 0:
        unknown.append(_unknown(plural(extra, "older run"), None, f"past the limit of {MAX_RUNS} runs"))
        runs = runs[extra:]
    ranked = sorted(
        runs, key=lambda run: (run["id"] not in newest, run["conclusion"] != "failure", -run["id"])
    )
    for count in range(len(ranked)):
        try:
            github.account.afford((count + 1) * _CALLS_FOR_A_RUN)
        except OverBudgetError as error:
            unknown.append(_unknown(plural(len(ranked) - count, "more run"), None, str(error)))
            return [run for run in runs if run in ranked[:count]], unknown
    return runs, unknown


async def _of_run(
    github: GitHub, actions: str, run: Payload, title: str, unknown: list[Output]
) -> list[Output]:
    """What could not be listed is added to `unknown`."""
    waiting = Source(title, Origin.CI, run["html_url"], _time(run["updated_at"]), SourceState.PENDING)
    if "action_required" in (run["status"], run["conclusion"]):
        return [Output(replace(waiting, why="it awaits approval"))]
    path = f"{actions}/runs/{run['id']}"
    jobs, jobs_why = await _listed(github, path, "jobs", filter="all")
    artifacts, artifacts_why = await _listed(github, path, "artifacts")
    if why := jobs_why or artifacts_why:
        unknown.append(_unknown(title, run["html_url"], why))
    outputs = [*_logs(actions, run, title, jobs), *_artifacts(actions, run, title, artifacts, jobs)]
    # A job that waits for another is not listed until it is queued.
    if run["status"] != "completed" and all(job["status"] == "completed" for job in jobs):
        outputs.append(Output(waiting))
    return outputs


async def _listed(github: GitHub, run: str, key: str, **params: str) -> tuple[list[Payload], str]:
    """Return a run's jobs or artifacts, and why they are not all."""
    items: list[Payload] = []
    try:
        async with aclosing(github.pages(f"{run}/{key}", key=key, **params)) as pages:  # type: ignore[type-var]
            async for item in pages:
                items.append(item)
                if len(items) == MAX_LISTED:
                    return items, f"past the limit of {MAX_LISTED:,} jobs or artifacts in a run"
                if len(items) % PAGE_SIZE == 0:
                    github.account.afford()
    except TRANSIENT:
        raise
    except GitHubError as error:
        return items, _not_listed(key, error)
    return items, ""


def _not_listed(what: str, error: GitHubError) -> str:
    if isinstance(error, OverBudgetError):
        return str(error)
    if isinstance(error, ForbiddenError):
        return f"Skipwarden has no permission to list its {what}"
    return f"GitHub would not list its {what} (status {error.status})"


def _titles(runs: Iterable[Payload]) -> dict[int, str]:
    """Runs share a title only where one repeats another."""
    titles, taken = {}, Counter[str]()
    of_workflow: dict[tuple[int, str], str] = {}
    for run in runs:
        key = lineage(run)
        if key not in of_workflow:
            of_workflow[key] = _numbered(title_of(run), taken)
        titles[run["id"]] = of_workflow[key]
    return titles


def _numbered(name: str, taken: Counter[str]) -> str:
    taken[name] += 1
    return name if taken[name] == 1 else f"{name} ({taken[name]})"


def _logs(actions: str, run: Payload, title: str, jobs: Sequence[Payload]) -> Iterator[Output]:
    is_finished = run["status"] == "completed"
    taken: dict[int, Counter[str]] = {}
    executions = set()
    # A matrix that was cancelled before it was expanded has other names in the next attempt.
    current = {job["name"] for job in jobs if job.get("run_attempt") in (None, run.get("run_attempt"))}
    for job in sorted(jobs, key=lambda job: (job.get("run_attempt") or 1, job["id"])):
        # The jobs of a matrix can all have one name, and are no attempts at each other.
        name = _numbered(job["name"], taken.setdefault(job.get("run_attempt") or 1, Counter()))
        # A job that was not rerun is listed again in each later attempt, with a new id and its old times.
        execution = job["name"], job["started_at"], job["completed_at"]
        is_copy = execution in executions and _time(job["started_at"]) < _time(job.get("created_at"))
        executions.add(execution)
        if is_copy or job["conclusion"] == "skipped":
            continue
        time = _time(job["completed_at"] or run["updated_at"])
        source = Source(f"{title} / {name}", Origin.CI, job["html_url"], time)
        if job["status"] == "completed":
            path, cut_short = f"{actions}/jobs/{job['id']}/logs", _CUT_SHORT.get(job["conclusion"], "")
            need = Need.CURRENT if job["name"] in current else Need.EARLIER
            yield Output(source, path, need, is_run_finished=is_finished, cut_short=cut_short)
        elif is_finished:
            yield Output(replace(source, state=SourceState.UNKNOWN, why="its run ended without it"))
        else:
            yield Output(replace(source, state=SourceState.PENDING))


def _artifacts(
    actions: str, run: Payload, title: str, artifacts: Sequence[Payload], jobs: Sequence[Payload]
) -> Iterator[Output]:
    attempt = run.get("run_attempt") or 1
    began = _time(run.get("run_started_at"))
    # One job can be rerun alone, and the reports of another that failed then still stand.
    are_failures_rerun = attempt > 1 and not any(
        job.get("run_attempt") == attempt
        and job["conclusion"] == "failure"
        and _time(job["started_at"]) < began
        for job in jobs
    )
    # A rerun leaves artifacts of the same name, whose ids are in no order.
    newest = {each["name"]: each for each in sorted(artifacts, key=lambda each: _time(each["created_at"]))}
    for name, artifact in newest.items():
        is_report = _JUNIT.search(name) or (_RESULTS.search(name) and not _OTHER_CONTENT.search(name))
        if is_report or artifact["size_in_bytes"] <= _SMALL_BYTES:
            time, url = _time(artifact["created_at"]), f"{run['html_url']}/artifacts/{artifact['id']}"
            state = SourceState.EXPIRED if artifact["expired"] else SourceState.READ
            yield Output(
                Source(f"{title} / {name}", Origin.CI, url, time, state, is_artifact=True),
                f"{actions}/artifacts/{artifact['id']}/zip",
                Need.CURRENT if is_report else Need.GUESS,
                artifact["size_in_bytes"],
                predates_rerun=are_failures_rerun and time < began,
            )


def _mark_earlier(outputs: Sequence[Output]) -> list[Output]:
    last = {output.source.identity: output for output in outputs}
    return [output if output is last[output.source.identity] else _as_earlier(output) for output in outputs]


def _as_earlier(output: Output) -> Output:
    return replace(output, need=max(output.need, Need.EARLIER))


def _unknown(label: str, url: str | None, why: str) -> Output:
    return Output(Source(label, Origin.CI, url, state=SourceState.UNKNOWN, why=why))


def _time(text: str | None) -> float:
    return datetime.fromisoformat(text).timestamp() if text else 0
