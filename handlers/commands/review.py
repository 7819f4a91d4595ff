from handlers.commands.base import Answer, Call, Command


async def _review(call: Call) -> Answer:
    if refusal := await call.access.refuse_unless_involved():
        return Answer("refused", refusal)
    await call.context.request_review()
    return Answer("done")


COMMAND = Command(
    name="/skipwarden review",
    summary="Reviews the pull request again",
    who="The author, or write access",
    run=_review,
)
