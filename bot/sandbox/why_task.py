"""The work of `/skipwarden why` for the worker process."""

from collections.abc import Callable
from datetime import date

from bot.engine.audit import Survey
from bot.engine.why import why
from bot.errors import InputError
from bot.report.markdown import prose
from bot.report.why.comment import why_comment
from bot.snapshot import Tree


def answer_why(
    typed: str, tree: Tree, survey: Callable[[Tree], Survey], today: date, commit: str, source_url: str
) -> tuple[bool, str]:
    """Return whether there is such a test, and the reply."""
    try:
        return True, why_comment(why(typed, tree, survey(tree), today), commit, source_url)
    except InputError as error:
        # Raised, it would end the first pass, in which no file is fetched yet.
        message = prose(str(error))
        return False, f"{message[0].upper()}{message[1:]}{'' if message.endswith('?') else '.'}"
