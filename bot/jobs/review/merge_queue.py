"""Report at a merge queue's commit what our check says of its pull request.

A fresh review there would lack the pull request's waivers, description and CI results.
"""

import re
from dataclasses import replace

from bot.github.errors import UnavailableError
from bot.github.pulls import get_pull
from bot.jobs.review.checks import (
    IN_QUEUE,
    CheckTarget,
    is_in_queue,
    list_check_runs,
    plan_check,
    write_check,
)
from bot.jobs.review.reconcile import review_pull_request
from bot.jobs.review.verdicts import HeadCheck, insisting, standing_of_unread
from bot.queue.context import Context
from bot.report.review.check import CheckOutput, failed_check_output

# GitHub promises only the prefix, and its event names the pull request nowhere else.
_REF = re.compile(r"(?:refs/heads/)?gh-readonly-queue/.+/pr-(?P<number>\d{1,10})-\w+")


def queued_pull(ref: str) -> int | None:
    match = _REF.fullmatch(ref)
    return int(match["number"]) if match else None


async def report_in_queue(context: Context) -> None:
    number = context.job.number
    if number is None:
        await report_failure_in_queue(context, "the merge queue's branch names no pull request")
        return
    with insisting():
        pull = await get_pull(context.github, context.repository, number)
    run = (await HeadCheck.read(context, pull)).run
    if run is None:  # As when the App was installed after the last push.
        await review_pull_request(replace(context, job=replace(context.job, data={})))
        run = (await HeadCheck.read(context, pull)).run
    if run is None:
        await report_failure_in_queue(context, f"#{number} has no check")
        return
    summary = f"This repeats [the check of #{number}]({run['html_url']}), which has the review."
    await _write(context, CheckOutput(run["output"]["title"], summary, run["conclusion"]))


async def report_failure_in_queue(context: Context, cause: str) -> None:
    """A queue that hears nothing waits until it times out."""
    standing = await standing_of_unread(context, context.job.data.get("branch"))
    await _write(context, failed_check_output(cause, standing))


async def _write(context: Context, output: CheckOutput) -> None:
    job, github = context.job, context.github
    head, page = job.data["head"], job.data["repository_url"]
    target = CheckTarget(head, job.number, f"{page}/pull/{job.number}" if job.number else page, IN_QUEUE)
    try:
        with insisting():
            runs = await list_check_runs(github, job.repository, head, context.app.id)
    except UnavailableError:
        if job.failure is None:
            raise
        runs, output = [], replace(output, conclusion="failure")
    run = next(filter(is_in_queue, reversed(runs)), None)
    if run and run["conclusion"] == "failure" and job.failure is not None:
        output = replace(output, conclusion="failure")
    with insisting():
        await write_check(github, job.repository, plan_check(output, run, target, rerun="rerun" in job.data))
