"""For commands that a job of its own carries out, in turn with the repository's other such work.

That job's data holds the `number` that the command was given on, and the key of our `reply`.
"""

from dataclasses import replace

from bot.config.model import CONFIG_PATH, Config
from bot.github.repository import load_config
from bot.queue.context import Context
from bot.report.markdown import prose
from handlers.commands.base import Answer, Invocation
from handlers.commands.replies import Receipt, Reply


async def default_branch_config(call: Invocation) -> Config:
    # A pull request's configuration is that of its target branch.
    return await load_config(call.context.github, call.context.repository) if call.pull else call.config


def refuse_broken(config: Config, lead: str) -> Answer:
    return Answer("refused", f"{lead}: `{CONFIG_PATH}` is broken: {prose(config.problems[0], 300)}")


def suggest_setting(lead: str, section: str, key: str) -> Answer:
    setting = f"```yaml\n{section}:\n  {key}: true\n```"
    return Answer("nothing", f"{lead}, add this to `{CONFIG_PATH}` on the default branch:\n\n{setting}")


async def defer(call: Invocation, kind: str, meanwhile: str) -> Answer:
    if call.reply.receipt is None:
        await call.reply.write(meanwhile, Receipt(is_final=False))
    data = {"number": call.number, "reply": call.reply.key}
    await call.context.enqueue(replace(call.context.job, kind=kind, number=None, data=data, attempt=1))
    return Answer("done")


async def pending_reply(context: Context) -> Reply | None:
    """None once the command has had its last word."""
    number = context.job.data["number"]
    comments = await context.github.get_all(f"/repos/{context.repository}/issues/{number}/comments")
    reply = Reply(context, number, context.job.data["reply"], comments)
    return None if reply.receipt and reply.receipt.is_final else reply


async def finish(context: Context, text: str, verdict: str) -> None:
    if reply := await pending_reply(context):
        await reply.finish(text, verdict)
