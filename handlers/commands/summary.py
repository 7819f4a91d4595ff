from handlers.commands.base import Answer, Call, Command


async def _summary(call: Call) -> Answer:
    if refusal := await call.access.refuse_unless_involved():
        return Answer("refused", refusal)
    await call.context.request_review(post_summary=True)
    return Answer("done")


COMMAND = Command(
    name="/skipwarden summary",
    summary="Posts or refreshes the summary, even with nothing to report",
    who="The author, or write access",
    run=_summary,
)
