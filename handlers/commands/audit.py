"""Update the ledger issue. A job of its own does that, in turn with the repository's other updates."""

from bot.jobs.ledger.update import update_ledger_now
from bot.queue.context import Context
from bot.report.ledger.wording import totals
from bot.report.markdown import prose
from bot.text import quote
from handlers.commands import deferred
from handlers.commands.base import Answer, Command, Invocation

AUDIT = "audit"
"""Carry out the command, as `deferred` describes."""


async def _audit(call: Invocation) -> Answer:
    if not await call.access.can_write():
        actor = quote(call.access.actor)
        return Answer("refused", f"{actor} may not start an audit: that is for people with write access.")
    config = await deferred.default_branch_config(call)
    if config.problems:
        return deferred.refuse_broken(config, "Nothing was audited")
    if not config.ledger.issue:
        return deferred.suggest_setting(
            "This repository keeps no skip ledger. To start one", "ledger", "issue"
        )
    return await deferred.defer(call, AUDIT, "Auditing the default branch.")


async def carry_out(context: Context) -> None:
    ledger, issue = await update_ledger_now(context)
    await deferred.finish(
        context, f"The skip ledger, #{issue['number']}, is up to date. {totals(ledger)}.", "done"
    )


async def give_up(context: Context, cause: str) -> None:
    await deferred.finish(context, f"The audit could not be finished: {prose(cause, 400)}", "refused")


COMMAND = Command(
    name="/skipwarden audit",
    summary='Updates the "Skip ledger" issue, and reopens it if it is closed. Works on issues too',
    who="Write access",
    run=_audit,
    works_on_issues=True,
)
