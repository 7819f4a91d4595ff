"""One table: the kind of a stored job -> the code that runs it. Stored jobs hold these names."""

from bot.jobs.kinds import (
    COMMENT,
    COUNT_FINDINGS,
    MERGE_GROUP,
    PUSHED,
    RERUN_CHECKS,
    REVIEW,
    TICK,
    TRIAL,
    TRIAL_RUN_ENDED,
)
from bot.jobs.ledger.update import LEDGER, LEDGER_SWEEP, sweep_ledgers, update_ledger
from bot.jobs.review.ci_runs import RUN_CHANGED, review_after_run
from bot.jobs.review.finding_counts import count_findings
from bot.jobs.review.merge_queue import report_failure_in_queue, report_in_queue
from bot.jobs.review.reconcile import (
    record_ticks,
    report_failure,
    rerun_checks,
    review_after_push,
    review_pull_request,
)
from bot.jobs.trial.requests import conclude_after_run, weekly_trial
from bot.queue.context import Context, JobKind
from bot.queue.metrics import REVIEW_SECONDS
from handlers.commands import audit, dispatch, trial


async def _answer_comment(context: Context) -> None:
    await dispatch.handle_comment(context, dict(context.job.data))


JOBS = {
    REVIEW: JobKind(review_pull_request, report_failure, reads_afresh=True, on_done=REVIEW_SECONDS.observe),
    PUSHED: JobKind(review_after_push, report_failure),
    MERGE_GROUP: JobKind(report_in_queue, report_failure_in_queue),
    TICK: JobKind(record_ticks, report_failure),
    RERUN_CHECKS: JobKind(rerun_checks),
    COMMENT: JobKind(_answer_comment, dispatch.give_up),
    COUNT_FINDINGS: JobKind(count_findings),
    RUN_CHANGED: JobKind(review_after_run),
    LEDGER: JobKind(update_ledger),
    LEDGER_SWEEP: JobKind(sweep_ledgers),
    audit.AUDIT: JobKind(audit.carry_out, audit.give_up),
    TRIAL: JobKind(weekly_trial),
    TRIAL_RUN_ENDED: JobKind(conclude_after_run),
    trial.TRIAL_COMMAND: JobKind(trial.carry_out, trial.give_up),
}
