"""One table: a GitHub event and its action -> the jobs to store. Nothing here calls GitHub."""

import re
from collections.abc import Callable, Iterator

from bot.github.client import Payload
from bot.github.pulls import TRIAL_BRANCH
from bot.jobs.kinds import (
    COMMENT,
    COUNT_FINDINGS,
    MERGE_GROUP,
    PUSHED,
    RERUN_CHECKS,
    REVIEW,
    TICK,
    TRIAL_RUN_ENDED,
)
from bot.jobs.ledger.update import LEDGER
from bot.jobs.review.checks import is_in_queue, pull_number
from bot.jobs.review.ci_runs import RUN_CHANGED
from bot.jobs.review.evidence import is_pasted_log
from bot.jobs.review.merge_queue import queued_pull
from bot.queue.job import Job
from bot.report.review.state import is_summary

_MARKED = re.compile(r"^<!-- skipwarden:", re.MULTILINE)


def _job(event: Payload, kind: str, number: int | None, data: Payload | None = None) -> Job:
    return Job(
        kind=kind,
        installation=int(event["installation"]["id"]),
        repository=str(event["repository"]["full_name"]),
        repository_id=int(event["repository"]["id"]),
        number=None if number is None else int(number),
        data=data or {},
    )


def _pull_request_changed(event: Payload) -> Iterator[Job]:
    yield _job(event, REVIEW, event["pull_request"]["number"])


def _pull_request_pushed(event: Payload) -> Iterator[Job]:
    yield _job(event, PUSHED, event["pull_request"]["number"], {"before": event.get("before")})


def _pull_request_edited(event: Payload) -> Iterator[Job]:
    # The title says nothing about skips.
    if (event.get("changes") or {}).keys() != {"title"}:
        yield from _pull_request_changed(event)


def _pull_request_closed(event: Payload) -> Iterator[Job]:
    pull = event["pull_request"]
    yield _job(event, COUNT_FINDINGS, pull["number"])
    if not pull.get("merged"):
        # Its verdict may be what another pull request of the same commit shows.
        yield _job(event, RERUN_CHECKS, None, {**_at(event, pull["head"]["sha"]), "closed": pull["number"]})


def _comment_changed(event: Payload) -> Iterator[Job]:
    issue, comment = event["issue"], event["comment"]
    writer = comment.get("user") or {}
    is_pull = bool(issue.get("pull_request"))
    before = ((event.get("changes") or {}).get("body") or {}).get("from")
    if writer.get("type") == "Bot":
        if is_pull and before is not None and event["sender"].get("type") != "Bot":
            edit = {"comment": comment["id"], "before": before, "after": comment["body"] or ""}
            yield _job(event, TICK, issue["number"], {**edit, "sender": event["sender"]["login"]})
        elif is_pull and event["action"] == "deleted" and is_summary(comment["body"] or ""):
            # Its waivers went with it.
            yield _job(event, REVIEW, issue["number"])
    elif event["action"] != "deleted" and event["sender"].get("type") != "Bot":
        yield _job(event, COMMENT, issue["number"], event)
    if writer.get("type") == "Bot" and _MARKED.search(comment.get("body") or ""):
        return  # We are the author of a trial, where each review's own summary would start another.
    # The author's comments are evidence, and so is a maintainer's log. The review asks who is one.
    is_authors = writer and writer.get("login") == (issue.get("user") or {}).get("login")
    if is_pull and (is_authors or is_pasted_log(comment) or is_pasted_log({**comment, "body": before})):
        yield _job(event, REVIEW, issue["number"])


def _at(event: Payload, head: str) -> Payload:
    return {"head": head, "repository_url": event["repository"]["html_url"]}


def _check_run_rerequested(event: Payload) -> Iterator[Job]:
    run = event["check_run"]
    if number := pull_number(run):
        yield _job(event, REVIEW, number, {"rerun": True})
    elif is_in_queue(run):
        yield _job(event, RERUN_CHECKS, None, _at(event, run["head_sha"]))


def _check_suite_rerequested(event: Payload) -> Iterator[Job]:
    yield _job(event, RERUN_CHECKS, None, _at(event, event["check_suite"]["head_sha"]))


def _queued_for_merge(event: Payload) -> Iterator[Job]:
    group = event["merge_group"]
    data = {**_at(event, group["head_sha"]), "branch": group["base_ref"].removeprefix("refs/heads/")}
    yield _job(event, MERGE_GROUP, queued_pull(group["head_ref"]), data)


def _run_changed(event: Payload) -> Iterator[Job]:
    run, home = event["workflow_run"], event["repository"]["id"]
    origin = run.get("head_repository") or {}
    data = {"head": run["head_sha"], **({"is_new": True} if event["action"] == "requested" else {})}
    if origin.get("id") != home:
        # GitHub links no pull request of ours to a fork's run.
        owner, branch = (origin.get("owner") or {}).get("login"), run.get("head_branch")
        yield _job(
            event, RUN_CHANGED, None, data | {"branch": f"{owner}:{branch}" if owner and branch else None}
        )
        return
    if event["action"] == "completed" and (run.get("head_branch") or "").startswith(TRIAL_BRANCH):
        yield _job(event, TRIAL_RUN_ENDED, None, {"branch": run["head_branch"]})
    # The list also holds pull requests that forks have opened from our branch, and those since pushed to.
    pulls = [
        {"number": pull["number"], "base": pull["base"]["ref"]}
        for pull in run.get("pull_requests") or ()
        if pull and pull["base"]["repo"]["id"] == home and pull["head"]["sha"] == run["head_sha"]
    ]
    if pulls:
        yield _job(event, RUN_CHANGED, None, data | {"pulls": pulls})


def _ref_created(event: Payload) -> Iterator[Job]:
    if event["ref_type"] == "branch" and not event["ref"].startswith(TRIAL_BRANCH):
        yield _job(event, LEDGER, None, {"branch": event["ref"]})


EVENTS: dict[tuple[str, str | None], Callable[[Payload], Iterator[Job]]] = {
    ("pull_request", "opened"): _pull_request_changed,
    ("pull_request", "reopened"): _pull_request_changed,
    ("pull_request", "synchronize"): _pull_request_pushed,
    ("pull_request", "ready_for_review"): _pull_request_changed,
    ("pull_request", "converted_to_draft"): _pull_request_changed,
    ("pull_request", "edited"): _pull_request_edited,
    ("pull_request", "closed"): _pull_request_closed,
    ("issue_comment", "created"): _comment_changed,
    ("issue_comment", "edited"): _comment_changed,
    ("issue_comment", "deleted"): _comment_changed,
    ("check_run", "rerequested"): _check_run_rerequested,
    ("check_run", "requested_action"): _check_run_rerequested,
    ("check_suite", "rerequested"): _check_suite_rerequested,
    ("merge_group", "checks_requested"): _queued_for_merge,
    ("workflow_run", "requested"): _run_changed,
    ("workflow_run", "completed"): _run_changed,
    ("create", None): _ref_created,
}


def jobs_for(name: str, event: Payload) -> list[Job]:
    make_jobs = EVENTS.get((name, event.get("action")))
    return list(make_jobs(event)) if make_jobs else []
