"""A pull request's comments, and the ticks and waivers that our summary among them stores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.github.client import Payload
from bot.github.edits import last_text_by
from bot.github.errors import NotFoundError
from bot.model import Waiver
from bot.queue.context import Context
from bot.report.review.state import SummaryState, is_summary, read_state, with_state
from bot.text import same_text


@dataclass(frozen=True)
class Conversation:
    comments: Sequence[Payload]
    summaries: Sequence[Payload]
    """Oldest first. There should be at most one."""
    text: str
    """The first of them as we last wrote it. A person's edit of the marker counts for nothing."""

    @property
    def state(self) -> SummaryState:
        return read_state(self.text)


async def read_conversation(context: Context, summary_id: int | None = None) -> Conversation:
    """`summary_id` names a summary that may have lost its marker to an edit."""
    comments = await context.github.get_all(_comments_path(context))
    summaries, texts = [], []
    for comment in comments:
        if context.is_ours(comment) and (comment["id"] == summary_id or is_summary(comment["body"])):
            text = await last_text_by(context.github, comment, context.bot_login)
            # Otherwise it is a reply of ours into which someone has pasted a marker.
            if text is None or is_summary(text):
                summaries.append(comment)
                texts.append(text or "")
    return Conversation(comments, summaries, texts[0] if texts else "")


async def write_summary(context: Context, conversation: Conversation, body: str) -> None:
    if not conversation.summaries:
        await context.github.post(_comments_path(context), {"body": body})
        return
    path = f"/repos/{context.repository}/issues/comments"
    first, *copies = conversation.summaries
    if not same_text(first["body"], body):
        await context.github.patch(f"{path}/{first['id']}", {"body": body})
    for copy in copies:
        with suppress(NotFoundError):
            await context.github.delete(f"{path}/{copy['id']}")


async def store_waiver(context: Context, waiver: Waiver) -> None:
    """Reviews read waivers from the summary alone, so one that is not stored has no effect."""
    conversation = await read_conversation(context)
    await write_summary(
        context, conversation, with_state(conversation.text, conversation.state.with_waiver(waiver))
    )


def _comments_path(context: Context) -> str:
    return f"/repos/{context.repository}/issues/{context.job.number}/comments"
