"""One table: the kind of a stored job -> the code that runs it. Stored jobs hold these names."""

from bot.jobs.ledger.update import LEDGER, LEDGER_SWEEP, sweep_ledgers, update_ledger
from bot.jobs.review.fates import count_fates
from bot.jobs.review.finished_runs import RUN_FINISHED, review_after_run
from bot.jobs.review.reconcile import record_ticks, report_failure, rerun_checks, review_pull_request
from bot.queue.context import Context, JobKind
from bot.queue.job import COMMENT, COUNT_FATES, RERUN_CHECKS, REVIEW, TICK
from handlers.commands import audit, dispatch


async def _answer_comment(context: Context) -> None:
    await dispatch.handle_comment(context, dict(context.job.data))


JOBS = {
    REVIEW: JobKind(review_pull_request, report_failure),
    TICK: JobKind(record_ticks, report_failure),
    RERUN_CHECKS: JobKind(rerun_checks),
    COMMENT: JobKind(_answer_comment, dispatch.give_up),
    COUNT_FATES: JobKind(count_fates),
    RUN_FINISHED: JobKind(review_after_run),
    LEDGER: JobKind(update_ledger),
    LEDGER_SWEEP: JobKind(sweep_ledgers),
    audit.AUDIT: JobKind(audit.carry_out, audit.give_up),
}
