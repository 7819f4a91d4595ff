from bot.jobs.review.reconcile import request_review
from handlers.commands.base import Answer, Command, Invocation


async def _review(call: Invocation) -> Answer:
    if refusal := await call.access.refuse_unless_involved():
        return Answer("refused", refusal)
    await request_review(call.context)
    return Answer("done")


COMMAND = Command(
    name="/skipwarden review",
    summary="Reviews the pull request again",
    who="The author, or write access",
    run=_review,
)
