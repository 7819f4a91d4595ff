"""The jobs that keep a pull request's comments and check run up to date."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace

from bot.github.errors import UnavailableError
from bot.github.pulls import Pull, get_pull
from bot.github.repository import can_write
from bot.jobs.kinds import MERGE_GROUP, REVIEW
from bot.jobs.review.assess import collect, decide
from bot.jobs.review.checks import IN_QUEUE, by_pull, is_in_queue, list_check_runs, pull_number
from bot.jobs.review.ci_runs import remember_interest
from bot.jobs.review.conversation import read_conversation, store_waiver
from bot.jobs.review.publish import Publisher, PullMovedError
from bot.jobs.review.verdicts import HeadCheck, insisting, report_unreviewed
from bot.model import Waiver
from bot.queue.context import Context
from bot.report.review.state import NO_STATE, edited_boxes, is_summary

# How often one job starts again because the pull request moved under it.
_FRESH_STARTS = 3
# A push that is undone at once looks the same as an API that lags, so the wait must end.
_LONGEST_LAG_SECONDS = 64


async def request_review(context: Context, *, post_summary: bool = False) -> None:
    """Review this job's pull request next. With `post_summary`, even where there is nothing to report."""
    data = {"post_summary": True} if post_summary else {}
    await context.enqueue(replace(context.job, kind=REVIEW, data=data, attempt=1))


async def review_after_push(context: Context) -> None:
    """For some seconds after a push the API may give the old head, and the new one would get no check."""
    job = replace(context.job, attempt=1)
    waited = job.data.get("waited", 0)
    with insisting():
        pull = await _pull(context)
    if pull.is_open and pull.head == job.data["before"] and waited < _LONGEST_LAG_SECONDS:
        pause = max(waited, 1)
        await context.enqueue(replace(job, data={**job.data, "waited": waited + pause}), delay=pause)
        return
    await request_review(context)
    if waited:
        # A later push may be hidden in the same way, and its own job cannot tell.
        await context.enqueue(replace(job, kind=REVIEW, data={"waited": waited}), delay=waited)


async def review_pull_request(context: Context) -> None:
    if given := context.job.data.get("waiver"):
        with insisting():
            await store_waiver(context, Waiver(given["rule"], given["why"], given["by"]))
    await _reconcile(context)


async def record_ticks(context: Context) -> None:
    """Count a maintainer's ticks, and undo every other change to the summary.

    The ticks come from the event, not from the comment: a review that ran in between has
    already put the boxes back as the marker had them.
    """
    edit = context.job.data
    if not is_summary(edit["before"]):
        return
    boxes = edited_boxes(edit["before"], edit["after"])
    with insisting():
        if boxes and not await can_write(context.github, context.repository, edit["sender"]):
            boxes = {}
        await _reconcile(context, boxes)


async def rerun_checks(context: Context) -> None:
    job = replace(context.job, attempt=1)
    runs = await list_check_runs(context.github, job.repository, job.data["head"], context.app.id)
    for number in by_pull(runs).keys() - {job.data.get("closed")}:
        await context.enqueue(replace(job, kind=REVIEW, number=number, data={"rerun": True}))
    for run in filter(is_in_queue, runs):
        data = {**job.data, "rerun": True}
        await context.enqueue(replace(job, kind=MERGE_GROUP, number=pull_number(run, IN_QUEUE), data=data))


async def report_failure(context: Context, cause: str) -> None:
    pull = await _pull(context)
    if pull.is_open:
        await report_unreviewed(context, pull, cause)


async def _reconcile(context: Context, boxes: Mapping[str, bool] | None = None) -> None:
    for _ in range(_FRESH_STARTS):
        pull = await _pull(context)
        if not pull.is_open:
            return None
        try:
            return await _reconcile_once(context, pull, boxes)
        except PullMovedError:
            continue
    raise UnavailableError("the pull request kept changing during its review")


async def _reconcile_once(context: Context, pull: Pull, boxes: Mapping[str, bool] | None) -> None:
    collected = await collect(context.github, context.sandbox, pull)
    check = await HeadCheck.read(context, pull)
    publisher, edit = Publisher(context, pull), context.job.data
    conversation = None
    with publisher.tolerating(), insisting() if boxes else nullcontext():
        conversation = await read_conversation(context, edit.get("comment"))
    comments, state = (conversation.comments, conversation.state) if conversation else (None, NO_STATE)
    if boxes:
        state = state.with_edits(boxes, edit["sender"])
    judged = await decide(collected, comments, state.waivers, check.standing)
    remember_interest(context, pull, judged.review, reads_ci=bool(collected.wanted.tests))
    await publisher.publish(collected, judged, check, conversation, state)


async def _pull(context: Context) -> Pull:
    assert context.job.number is not None
    return await get_pull(context.github, context.repository, context.job.number)
