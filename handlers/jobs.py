"""One table: the kind of a stored job -> the code that runs it. Stored jobs hold these names."""

from bot.jobs.context import Context, JobKind
from bot.jobs.job import COMMENT


async def _answer_comment(context: Context) -> None:
    from handlers.commands.dispatch import handle_comment

    await handle_comment(context, dict(context.job.data))


JOBS = {
    COMMENT: JobKind(_answer_comment),
}
