from bot.jobs.review.reconcile import request_review
from handlers.commands.base import Answer, Command, Invocation


async def _summary(call: Invocation) -> Answer:
    if refusal := await call.access.refuse_unless_involved():
        return Answer("refused", refusal)
    await request_review(call.context, post_summary=True)
    return Answer("done")


COMMAND = Command(
    name="/skipwarden summary",
    summary="Posts or refreshes the summary, even with nothing to report",
    who="The author, or write access",
    run=_summary,
)
