from difflib import get_close_matches

from bot.text import quote
from handlers.commands.base import Answer, Command, Invocation
from templates.environment import render

PREFIX = "/skipwarden"


async def _help(call: Invocation) -> Answer:
    return Answer("done", render("comments/help.md.j2", commands=call.available, problem=None))


async def _unknown(call: Invocation) -> Answer:
    if not call.arguments:
        return await _help(call)
    typed = call.arguments.split()[0]
    names = {command.name.removeprefix(f"{PREFIX} "): command.name for command in call.available}
    problem = f"{quote(f'{PREFIX} {typed}', 60)} is not a command."
    if nearest := get_close_matches(typed.lower(), names, n=1):
        return Answer("refused", f"{problem} Did you mean `{names[nearest[0]]}`?")
    return Answer("refused", render("comments/help.md.j2", commands=call.available, problem=problem))


COMMAND = Command(name=f"{PREFIX} help", summary="Lists the commands", who="Anyone", run=_help)
FALLBACK = Command(
    name=PREFIX, summary="Answers our name with no known command after it", who="Anyone", run=_unknown
)
