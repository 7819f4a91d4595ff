"""Update the ledger issue. A job of its own does that, in turn with the repository's other updates."""

from dataclasses import replace

from bot.config.model import CONFIG_PATH
from bot.github.repository import load_config
from bot.jobs.ledger.update import update_ledger_now
from bot.queue.context import Context
from bot.report.ledger.wording import totals
from bot.report.markdown import prose
from bot.text import quote
from handlers.commands.base import Answer, Command, Invocation
from handlers.commands.replies import Receipt, Reply

AUDIT = "audit"
"""Carry out the command. Its data holds the `number` that it was given on, and the key of our `reply`."""


async def _audit(call: Invocation) -> Answer:
    context = call.context
    if not await call.access.can_write():
        actor = quote(call.access.actor)
        return Answer("refused", f"{actor} may not start an audit: that is for people with write access.")
    # A pull request's configuration is that of its target branch.
    config = await load_config(context.github, context.repository) if call.pull else call.config
    if config.problems:
        return Answer(
            "refused", f"Nothing was audited: `{CONFIG_PATH}` is broken: {prose(config.problems[0], 300)}"
        )
    if not config.ledger.issue:
        return Answer(
            "nothing",
            f"This repository keeps no skip ledger. To start one, add this to `{CONFIG_PATH}` on the default "
            "branch:\n\n```yaml\nledger:\n  issue: true\n```",
        )
    if call.reply.receipt is None:
        await call.reply.write("Auditing the default branch.", Receipt(is_final=False))
    data = {"number": call.number, "reply": call.reply.key}
    await context.enqueue(replace(context.job, kind=AUDIT, number=None, data=data, attempt=1))
    return Answer("done")


async def carry_out(context: Context) -> None:
    ledger, issue = await update_ledger_now(context)
    await _finish(context, f"The skip ledger, #{issue['number']}, is up to date. {totals(ledger)}.", "done")


async def give_up(context: Context, cause: str) -> None:
    await _finish(context, f"The audit could not be finished: {prose(cause, 400)}", "refused")


async def _finish(context: Context, text: str, verdict: str) -> None:
    number = context.job.data["number"]
    comments = await context.github.get_all(f"/repos/{context.repository}/issues/{number}/comments")
    reply = Reply(context, number, context.job.data["reply"], comments)
    if reply.receipt is None or not reply.receipt.is_final:
        await reply.finish(text, verdict)


COMMAND = Command(
    name="/skipwarden audit",
    summary='Updates the "Skip ledger" issue, and reopens it if it is closed. Works on issues too',
    who="Write access",
    run=_audit,
    works_on_issues=True,
)
