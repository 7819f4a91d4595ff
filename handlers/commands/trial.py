"""Open a pull request that tries skipped tests again."""

from bot.jobs.trial.requests import NOT_GRANTED, start_trial
from bot.queue.context import Context
from bot.report.markdown import prose
from bot.text import quote
from handlers.commands import deferred
from handlers.commands.base import Answer, Command, Invocation

TRIAL_COMMAND = "trial-command"
"""Carry out the command, as `deferred` describes."""


async def _trial(call: Invocation) -> Answer:
    if not await call.access.can_write():
        actor = quote(call.access.actor)
        return Answer("refused", f"{actor} may not start a trial: that is for people with write access.")
    config = await deferred.default_branch_config(call)
    if config.problems:
        return deferred.refuse_broken(config, "Nothing was started")
    if not config.trial.enabled:
        return deferred.suggest_setting(
            "Trials are off in this repository. To allow them", "trial", "enabled"
        )
    if not await call.context.pusher():
        return Answer("refused", f"Nothing was started: {NOT_GRANTED}.")
    return await deferred.defer(call, TRIAL_COMMAND, "Looking for skips to try.")


async def carry_out(context: Context) -> None:
    # A request that was turned away must not start a trial when it is delivered again.
    if reply := await deferred.pending_reply(context):
        is_started, text = await start_trial(context, reply.key)
        await reply.finish(text, "done" if is_started else "nothing")


async def give_up(context: Context, cause: str) -> None:
    await deferred.finish(context, f"The trial could not be started: {prose(cause, 400)}", "refused")


COMMAND = Command(
    name="/skipwarden trial",
    summary="Opens a pull request that tries some skipped tests again in CI. Works on issues too",
    who="Write access",
    run=_trial,
    works_on_issues=True,
)
