import asyncio

from bot.github.errors import TRANSIENT, GitHubError
from bot.github.labels import add_label, has_label
from bot.text import quote
from handlers.commands.base import Answer, Command, Invocation
from handlers.commands.replies import Receipt

_READ_BACK_ATTEMPTS = 4


async def add_ci_label(call: Invocation) -> Answer:
    """Add the label, and wait until it can be read back: a workflow that is started sooner would miss it."""
    context, label = call.context, call.config.commands.label
    target = context.github, context.repository, call.number, label
    if await has_label(*target):
        return Answer("nothing", f"The label {quote(label)} is on this pull request.")
    try:
        await add_label(*target)
    except TRANSIENT:
        raise
    except GitHubError as error:
        return Answer("refused", f"GitHub refused to add the label {quote(label)}: {quote(error.message)}.")
    for attempt in range(_READ_BACK_ATTEMPTS):
        await asyncio.sleep(attempt * context.settings.write_interval)
        if await has_label(*target):
            return Answer("done", f"Added the label {quote(label)}.")
    return Answer("refused", f"The label {quote(label)} was added, but GitHub does not show it. Try again.")


async def _tag(call: Invocation) -> Answer:
    if refusal := await call.access.refuse_label():
        return Answer("refused", refusal)
    context, label = call.context, call.config.commands.label
    if call.reply.receipt is None and not await has_label(
        context.github, context.repository, call.number, label
    ):
        # The receipt tells a later attempt that the label is our doing.
        await call.reply.write(f"Adding the label {quote(label)}.", Receipt(is_final=False))
    answer = await add_ci_label(call)
    if answer.verdict == "nothing" and call.reply.receipt:
        return Answer("done", f"Added the label {quote(label)}.")
    return answer


COMMAND = Command(
    name="/tag-run-ci-label",
    summary="Adds the label that lets CI run",
    who="`can_tag_run_ci_label`; with no permissions file, write access",
    run=_tag,
    is_ci=True,
)
