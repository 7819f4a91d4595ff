"""Say where a test runs at the head of a pull request, and which lines stop it."""

from datetime import UTC, datetime
from functools import partial

from bot.engine.audit import survey
from bot.github.files import RemoteFiles
from bot.github.pulls import get_pull
from bot.sandbox.why_task import answer_why
from handlers.commands.base import Answer, Command, Invocation


async def _why(call: Invocation) -> Answer:
    # It reads every test file of the repository, which a stranger may not set off.
    if refusal := await call.access.refuse_unless_involved():
        return Answer("refused", refusal)
    if not call.arguments:
        return Answer("refused", "Name a test, a class or a file, as in `/skipwarden why test_sum`.")
    context = call.context
    pull = await get_pull(context.github, context.repository, call.number)
    files = RemoteFiles(context.github, context.repository)
    tree = await files.tree(pull.head)
    read = partial(survey, config=call.config, branch=pull.target_branch, tags=files.tags)
    task = partial(
        answer_why, call.arguments, tree, read, datetime.now(UTC).date(), pull.head, pull.source_url
    )
    is_found, text = await context.sandbox.run(task, files)
    return Answer("done" if is_found else "refused", text)


COMMAND = Command(
    name="/skipwarden why",
    arguments="TEST",
    summary="Says where a test runs after this pull request, and which lines stop it",
    who="The author, or write access",
    run=_why,
)
