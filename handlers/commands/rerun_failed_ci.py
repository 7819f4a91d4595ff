"""Rerun what failed at the head commit.

GitHub cannot be asked to rerun "at most once". So the reply is posted first, with each run's
attempt in its receipt, and a run is started only while it is still at that attempt.
"""

from collections.abc import Sequence
from dataclasses import replace

from bot.github.ci_failures import outside_failures
from bot.github.workflow_runs import get_run, newest_runs, start_again
from bot.jobs.failed_tests import failed_tests
from bot.report.reruns import rerun_reply, starting_reply
from bot.reruns import RunState, WorkflowRun
from handlers.commands.base import Answer, Command, Invocation
from handlers.commands.replies import Receipt

# Logs are large, and the reply is meant to be read at a glance.
_RUNS_WITH_TESTS = 4


async def rerun(call: Invocation, lead: str = "") -> Answer:
    """`lead` is what the reply says first."""
    receipt = call.reply.receipt
    if receipt is None and (refusal := await call.access.refuse_rerun()):
        return Answer("refused", f"{lead}\n\n{refusal}")
    runs = await newest_runs(call.context.github, call.context.repository, call.pull)
    if not await call.access.can_write():
        runs = [run.without_write_access() for run in runs]
    if receipt is None:
        due = [run for run in runs if run.is_due]
        receipt = Receipt(
            is_final=False,
            head=call.pull["head"]["sha"],
            planned={str(run.id): run.attempt for run in due},
            lead=lead,
            charged_to=call.access.actor.lower(),
            charged_at=call.time.timestamp(),
        )
        if due:
            if refusal := await call.access.refuse_in_cooldown(
                call.time, call.config.commands.cooldown_minutes
            ):
                return Answer("refused", f"{lead}\n\n{refusal}")
            await call.reply.write(f"{lead}\n\n{starting_reply(due)}", receipt)
    return await _carry_out(call, receipt, runs)


async def _carry_out(call: Invocation, receipt: Receipt, newest: Sequence[WorkflowRun]) -> Answer:
    github, repository = call.context.github, call.context.repository
    runs = {run.lineage: run for run in newest}
    for run_id, attempt in receipt.planned.items():
        if run := await get_run(github, repository, int(run_id)):
            runs[run.lineage] = await _start_once(call, run, attempt, runs.get(run.lineage))

    started = [run for run in runs.values() if run.state is RunState.STARTED]
    for run in started[:_RUNS_WITH_TESTS]:
        failed = await failed_tests(call.context, run.id, receipt.planned[str(run.id)])
        runs[run.lineage] = replace(run, failed=failed)
    outside = await outside_failures(github, repository, receipt.head, call.context.app.id)
    text = f"{receipt.lead}\n\n{rerun_reply(list(runs.values()), outside)}"
    return (
        Answer("done", text, receipt) if started else Answer("nothing", text, replace(receipt, charged_to=""))
    )


async def _start_once(
    call: Invocation, run: WorkflowRun, attempt: int, newest: WorkflowRun | None
) -> WorkflowRun:
    if run.attempt > attempt:
        return replace(run, state=RunState.STARTED)
    if newest is None or newest.id != run.id:
        # A push or a label came between two attempts at this command. The old run could cancel the new.
        return replace(run, state=RunState.SUPERSEDED)
    return await start_again(call.context.github, call.context.repository, run) if run.is_due else run


COMMAND = Command(
    name="/rerun-failed-ci",
    summary="Reruns the failed, cancelled, timed-out and skipped Actions runs of the head commit",
    who="The author, or `can_rerun_failed_ci`; with no permissions file, write access",
    run=rerun,
    is_ci=True,
)
