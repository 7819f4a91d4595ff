"""Judge a trial once its CI has ended, and then put skips back or close it.

    trying -> restoring -> proved        trying -> proved, where all passed
    trying -> closing -> closed          trying or restoring -> left, to a person

A verdict is stored before it is acted on. So a job that runs twice, and the CI that our second commit
starts, find a trial that is judged already.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.errors import InputError
from bot.evidence.model import Kind, Reading, SourceState
from bot.github.branches import advance_branch, tip_of, write_commit, write_tree
from bot.github.errors import ForbiddenError, UnavailableError, UnprocessableError
from bot.github.pulls import get_pull
from bot.github.workflow_runs import newest_runs
from bot.jobs.review.ci_evidence import read_ci
from bot.jobs.trial.history import TrialPull, store
from bot.jobs.trial.record import TrialRecord
from bot.jobs.trial.start import TrialBase, drop_branch, read_base
from bot.jobs.trial.tasks import Judgement, judge_batch, label_of
from bot.queue.context import Context
from bot.report.trial.pull_request import WAIT_DAYS, restore_message
from bot.reruns import RunState
from bot.sandbox.pool import WorkerError
from bot.text import plural, quote

_PUSHED_TO = "someone else has pushed to its branch"
_MAY_NOT_PUSH = "it no longer has the permission `contents: write`"
_ON_OUR_COMMIT = ("pull_request", "push", "workflow_dispatch")
_NO_RESULTS = f"GitHub Actions showed no test results within {plural(WAIT_DAYS, 'day')}"


async def conclude(context: Context, trial: TrialPull) -> TrialPull:
    """Take a trial as far as it can go now, and return it as it then stands."""
    if trial.record and trial.record.stage == "trying" and trial.is_open:
        trial = await _decide(context, trial, trial.record)
    if trial.record and trial.record.stage == "restoring" and trial.is_open:
        trial = await store(context, trial, await _restore(context, trial.record))
    if trial.record and trial.record.stage == "closing":
        if not trial.is_open and (pusher := await context.pusher()):
            await drop_branch(context, pusher, trial.record)
        # From here on, a branch that someone restores is theirs.
        trial = await store(context, trial, replace(trial.record, stage="closed"))
    return trial


async def _decide(context: Context, trial: TrialPull, record: TrialRecord) -> TrialPull:
    is_overdue = trial.age > timedelta(WAIT_DAYS)
    decided: TrialRecord | None = record
    if await _is_untouched(context, record):
        try:
            decided = await _judged(context, trial.number, record, is_overdue)
        except (InputError, WorkerError) as error:
            # Every later attempt would end alike, and meanwhile no other trial could start.
            decided = replace(record, stage="closing", cause=str(error))
    if decided is None:
        return trial
    # Reading the logs can take minutes.
    if not (await get_pull(context.github, context.repository, trial.number)).is_open:
        return replace(trial, is_open=False)
    if decided is record or not await _is_untouched(context, record):
        decided = replace(decided, stage="left", cause=_PUSHED_TO)
    return await store(context, trial, decided, close=decided.stage == "closing")


async def _is_untouched(context: Context, record: TrialRecord) -> bool:
    """By the branch, since a pull request can show its old head for some seconds after a push."""
    return await tip_of(context.github, context.repository, record.branch) == record.commit


async def _judged(context: Context, number: int, record: TrialRecord, is_overdue: bool) -> TrialRecord | None:
    """Return the record with its next stage, or None while CI may yet show more."""
    github, name = context.github, context.repository
    payload = await github.get(f"/repos/{name}/pulls/{number}")
    runs = await newest_runs(github, name, payload)
    states = {run.state for run in runs}
    if not is_overdue and (not states or states & {RunState.RUNNING, RunState.AWAITS_APPROVAL}):
        return None
    base = await read_base(context, payload["base"]["repo"], record.base)
    surveyed = base.ledger.audit.survey
    rows = [row for row in base.ledger.entries if label_of(row.site) in record.sites]
    tests = sorted({test for row in rows for test in row.site.listed_as})
    pull = replace(await get_pull(github, name, number), head=record.commit)
    readings = await read_ci(pull, tests, tuple(surveyed.found.by_id), base.files, context.sandbox)
    _insist_on(context, readings)
    # With no results, the tests may still wait for a label, or for a workflow that another one starts.
    has_results = any(reading.kind is Kind.RESULTS for reading in readings)
    running = [each.source.label for each in readings if each.source.state is SourceState.PENDING]
    if not is_overdue and (running or not has_results):
        return None
    if not has_results:
        return replace(record, stage="closing", cause=_NO_RESULTS)
    if running:
        # It may be the one job with the hardware on which the tests fail.
        cause = f"{quote(running[0], 100)} had not ended after {plural(WAIT_DAYS, 'day')}"
        return replace(record, stage="closing", cause=cause)
    sure_runs = [run.url for run in runs if run.lineage[1] in _ON_OUR_COMMIT]
    task = partial(judge_batch, base.tree, surveyed, rows, readings, sure_runs, base.source_url)
    return await _acting_on(context, record, base, await context.sandbox.run(task, base.files))


def _insist_on(context: Context, readings: Sequence[Reading]) -> None:
    """A review reads a log again at its next event. A trial is judged once, so it uses up its attempts."""
    unread = [
        each.source
        for each in readings
        if each.source.state is SourceState.UNKNOWN and not each.source.was_stopped
    ]
    if unread and context.job.attempt < context.settings.attempts:
        raise UnavailableError(f"an output of CI was not read: {unread[0].why}")


async def _acting_on(
    context: Context, record: TrialRecord, base: TrialBase, judgement: Judgement
) -> TrialRecord:
    """Any commit that this makes is on no branch yet."""
    record = replace(record, verdicts=judgement.verdicts, table=judgement.table)
    unproved = len(set(record.sites).difference(record.passed))
    if not record.passed or not unproved:
        return replace(record, stage="proved" if record.passed else "closing")
    pusher, name = await context.pusher(), context.repository
    if pusher is None:
        return replace(record, stage="left", cause=_MAY_NOT_PUSH)
    tree = await write_tree(
        pusher, name, record.base, judgement.files, await base.files.executables(record.base)
    )
    restored = await write_commit(pusher, name, tree, record.commit, restore_message(unproved))
    return replace(record, stage="restoring", restored=restored)


async def _restore(context: Context, record: TrialRecord) -> TrialRecord:
    tip = await tip_of(context.github, context.repository, record.branch)
    if tip == record.commit:
        if not (pusher := await context.pusher()):
            return replace(record, stage="left", cause=_MAY_NOT_PUSH)
        try:
            await advance_branch(pusher, context.repository, record.branch, record.restored)
        except (ForbiddenError, UnprocessableError) as error:
            return replace(record, stage="left", cause=f"GitHub refused its commit: {error.message}")
    elif tip != record.restored:
        return replace(record, stage="left", cause=_PUSHED_TO)
    return replace(record, stage="proved")
