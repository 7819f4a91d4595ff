"""The jobs that keep a pull request's comments and check run up to date."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

from bot.github.errors import UnavailableError
from bot.github.pulls import Pull, get_pull
from bot.github.repository import can_write
from bot.jobs.kinds import REVIEW
from bot.jobs.review.assess import assess, collect
from bot.jobs.review.checks import list_check_runs, pull_number
from bot.jobs.review.evidence import tests_to_look_for
from bot.jobs.review.finished_runs import remember_need
from bot.jobs.review.publish import Publisher, PullMovedError, Summary
from bot.model import Waiver
from bot.queue.context import Context
from bot.report.review.state import NO_STATE, SummaryState, edited_boxes, is_summary, read_state

# How often one job starts again because the pull request moved under it.
_FRESH_STARTS = 3

Amend = Callable[[SummaryState], SummaryState]


async def request_review(
    context: Context, *, waiver: Waiver | None = None, post_summary: bool = False
) -> None:
    """Review this job's pull request next.

    The review records `waiver` in the summary comment. With `post_summary` it posts that
    comment even where there is nothing to report.
    """
    data: dict[str, Any] = {"waiver": asdict(waiver)} if waiver else {}
    if post_summary:
        data["post_summary"] = True
    await context.enqueue(replace(context.job, kind=REVIEW, data=data, attempt=1))


async def review_pull_request(context: Context) -> None:
    def amend(state: SummaryState) -> SummaryState:
        if given := context.job.data.get("waiver"):
            return state.with_waiver(Waiver(given["rule"], given["why"], given["by"]))
        return state

    await _reconcile(context, amend)


async def record_ticks(context: Context) -> None:
    """Count a maintainer's ticks, and undo every other change to the summary.

    The ticks come from the event, not from the comment: a review that ran in between has
    already put the boxes back as the marker had them.
    """
    edit = context.job.data
    if not is_summary(edit["before"]):
        return
    boxes = edited_boxes(edit["before"], edit["after"])
    if boxes and not await can_write(context.github, context.repository, edit["sender"]):
        boxes = {}

    def amend(state: SummaryState) -> SummaryState:
        # The marker is ours alone, so a person's change to it is taken back.
        if state == read_state(edit["after"]):
            state = read_state(edit["before"])
        return state.with_edits(boxes, edit["sender"])

    await _reconcile(context, amend, summary_id=edit["comment"])


async def rerun_checks(context: Context) -> None:
    job = context.job
    runs = await list_check_runs(context.github, job.repository, job.data["head"], context.app.id)
    for number in dict.fromkeys(filter(None, map(pull_number, runs))):
        await context.enqueue(replace(job, kind=REVIEW, number=number, data={"rerun": True}, attempt=1))


async def report_failure(context: Context, cause: str) -> None:
    pull = await _pull(context)
    if pull.is_open:
        publisher = Publisher(context, pull)
        await publisher.publish_failure(cause, rerun=bool(context.job.data.get("rerun")))


async def _reconcile(context: Context, amend: Amend, summary_id: int | None = None) -> None:
    for _ in range(_FRESH_STARTS):
        pull = await _pull(context)
        if not pull.is_open:
            return None
        try:
            return await _reconcile_once(context, pull, amend, summary_id)
        except PullMovedError:
            continue
    raise UnavailableError("the pull request kept changing during its review")


async def _reconcile_once(context: Context, pull: Pull, amend: Amend, summary_id: int | None) -> None:
    def is_our_summary(comment: Mapping[str, Any]) -> bool:
        return context.is_ours(comment) and (comment["id"] == summary_id or is_summary(comment["body"]))

    collected = await collect(context.github, context.sandbox, pull)
    remember_need(context, pull, reads_ci=bool(tests_to_look_for(collected.comparison)))
    comments = await context.github.get_all(pull.comments_path)
    summaries = list(filter(is_our_summary, comments))
    state = amend(read_state(summaries[0]["body"]) if summaries else NO_STATE)
    review = await assess(collected, comments, state.waivers)
    asked = context.job.data
    summary = Summary(summaries, state, is_demanded=bool(asked.get("post_summary")))
    await Publisher(context, pull).publish(review, summary, rerun=bool(asked.get("rerun")))


async def _pull(context: Context) -> Pull:
    assert context.job.number is not None
    return await get_pull(context.github, context.repository, context.job.number)
