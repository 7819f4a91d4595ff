"""One table: the kind of a stored job -> the code that runs it. Stored jobs hold these names."""

from bot.jobs.context import Context, JobKind
from bot.jobs.job import COMMENT, RERUN_CHECKS, REVIEW, TICK
from bot.jobs.review import record_ticks, report_failure, rerun_checks, review_pull_request
from handlers.commands import dispatch


async def _answer_comment(context: Context) -> None:
    await dispatch.handle_comment(context, dict(context.job.data))


JOBS = {
    REVIEW: JobKind(review_pull_request, report_failure),
    TICK: JobKind(record_ticks, report_failure),
    RERUN_CHECKS: JobKind(rerun_checks),
    COMMENT: JobKind(_answer_comment, dispatch.give_up),
}
