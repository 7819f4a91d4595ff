"""From a line of a comment to the commands that it asks for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handlers.commands import help, rerun_failed_ci, tag_and_rerun_ci, tag_run_ci_label
from handlers.commands.base import Command
from handlers.commands.catalogue import COMMANDS

MAX_COMMANDS = 10


class Request(NamedTuple):
    command: Command
    arguments: str


def requests_on(line: str) -> Iterator[Request]:
    """A command may have another after it, unless its arguments are free text."""
    words = line.split(" ")
    for _ in range(MAX_COMMANDS):
        if not (command := _match(words)):
            return
        words = words[len(command.name.split()) :]
        if not command.arguments and command is not help.FALLBACK:
            end = 0
        elif command.is_ci:
            end = next((at for at in range(len(words)) if _match(words[at : at + 2])), len(words))
        else:
            end = len(words)
        yield Request(command, " ".join(words[:end]))
        words = words[end:]


def _match(words: Sequence[str]) -> Command | None:
    if words and words[0].startswith("/"):
        for command in (*COMMANDS, help.FALLBACK):
            typed = (word.lower().rstrip(".,;:!") for word in words[: len(command.name.split())])
            if " ".join(typed).replace("_", "-") == command.name:
                return command
    return None


def once_each(requests: Sequence[Request]) -> list[Request]:
    """The CI commands of one comment become one, with all their words."""
    both, halves = tag_and_rerun_ci.COMMAND, {tag_run_ci_label.COMMAND, rerun_failed_ci.COMMAND}
    ci = [request for request in requests if request.command.is_ci]
    given = {request.command for request in ci}
    words = " ".join(request.arguments for request in ci if request.arguments)
    # One after the other, the label and the rerun could each start the same workflow.
    are_joined = both in given or halves <= given
    joined = (
        Request(both if are_joined else request.command, words) if request.command.is_ci else request
        for request in requests
    )
    return list(dict.fromkeys(joined))[:MAX_COMMANDS]
