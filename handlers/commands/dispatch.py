"""From an `issue_comment` event to the commands in it, their replies and one reaction."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from bot.config.model import CONFIG_PATH, Config
from bot.github.client import Payload
from bot.github.reactions import has_reacted, react
from bot.github.repository import load_config
from bot.queue.context import Context
from bot.report.markdown import prose
from handlers.commands import help, rerun_failed_ci, tag_and_rerun_ci, tag_run_ci_label
from handlers.commands.access import Access
from handlers.commands.base import Command, Invocation
from handlers.commands.catalogue import COMMANDS
from handlers.commands.parser import command_lines
from handlers.commands.replies import Reply

MAX_COMMANDS = 10
# The first verdict here that any of a comment's commands reached gives its reaction.
_REACTIONS = {"refused": "confused", "done": "+1", "nothing": "eyes"}
_CI_NAMES = tuple(command.name for command in COMMANDS if command.is_ci)


class Request(NamedTuple):
    command: Command
    arguments: str


async def handle_comment(context: Context, event: Payload) -> None:
    requests = requests_in(event)
    if not requests:
        return
    github, repository = context.github, context.repository
    issue, comment = event["issue"], event["comment"]
    # The reaction comes last, so it outlives a deleted reply as proof that all was done.
    if event["action"] == "created" and await has_reacted(
        github, repository, comment["id"], context.bot_login
    ):
        return
    pull = (
        await github.get(f"/repos/{repository}/pulls/{issue['number']}") if issue.get("pull_request") else {}
    )
    if pull.get("state") == "closed":
        return

    config = await load_config(github, repository, pull["base"]["ref"] if pull else None)
    access = Access(context, event["sender"]["login"], (issue.get("user") or {}).get("login", ""))
    available = await _available(config, access)
    requests = [request for request in requests if request.command in (*available, help.FALLBACK)]
    verdicts = set()
    for request, reply in zip(requests, await _replies(context, event, requests), strict=True):
        call = Invocation(
            context=context,
            arguments=request.arguments,
            time=datetime.fromisoformat(comment["updated_at"]),
            number=issue["number"],
            pull=pull,
            config=config,
            access=access,
            reply=reply,
            available=available,
        )
        verdicts.add(await _answer(request.command, call))
    if reaction := next((name for verdict, name in _REACTIONS.items() if verdict in verdicts), None):
        await react(github, repository, comment["id"], reaction)


async def give_up(context: Context, cause: str) -> None:
    """Say why the commands of a job that failed for good were not answered."""
    event = dict(context.job.data)
    requests = requests_in(event)
    for request, reply in zip(requests, await _replies(context, event, requests), strict=True):
        if reply.receipt is None or not reply.receipt.is_final:
            partly = " Some runs may have been started." if reply.receipt and request.command.is_ci else ""
            # Its name is left out: a repository's own handler would wake at it.
            subject = "The CI command" if request.command.is_ci else f"`{request.command.name}`"
            await reply.finish(f"{subject} could not be finished: {prose(cause, 400)}{partly}", "refused")
    if requests:
        await react(context.github, context.repository, event["comment"]["id"], _REACTIONS["refused"])


def requests_in(event: Payload) -> list[Request]:
    """Return the commands of ours that an event gives. Of an edit, only those on new or changed lines."""
    issue, comment = event["issue"], event["comment"]
    is_bot = any((user or {}).get("type") == "Bot" for user in (event["sender"], comment.get("user")))
    # A closed issue still listens: a command there is how the ledger comes back.
    is_closed_pull = issue.get("pull_request") and issue.get("state") == "closed"
    if is_bot or is_closed_pull or event["action"] not in ("created", "edited"):
        return []
    body = comment.get("body") or ""
    lines = command_lines(body)
    if event["action"] == "edited":
        before = ((event.get("changes") or {}).get("body") or {}).get("from", body)
        old_lines = set(command_lines(before or ""))
        lines = [line for line in lines if line not in old_lines]
    requests = [
        request
        for line in lines
        for request in _on_line(line)
        if issue.get("pull_request") or request.command.works_on_issues
    ]
    return _once_each(requests)[:MAX_COMMANDS]


def _on_line(line: str) -> Iterator[Request]:
    """A command that takes no arguments may have another right after it."""
    words = line.split(" ")
    for _ in range(MAX_COMMANDS):
        if not (command := _match(words)):
            return
        words = words[len(command.name.split()) :]
        if command.arguments or command is help.FALLBACK:
            yield Request(command, " ".join(words))
            return
        yield Request(command, "")


def _match(words: Sequence[str]) -> Command | None:
    for command in (*COMMANDS, help.FALLBACK):
        typed = (word.lower().rstrip(".,;:!") for word in words[: len(command.name.split())])
        if " ".join(typed).replace("_", "-") == command.name:
            return command
    return None


def _once_each(requests: Sequence[Request]) -> list[Request]:
    both, halves = tag_and_rerun_ci.COMMAND, {tag_run_ci_label.COMMAND, rerun_failed_ci.COMMAND}
    given = {request.command for request in requests}
    # One after the other, the label and the rerun could each start the same workflow.
    if both in given or halves <= given:
        requests = [Request(both, "") if request.command in halves else request for request in requests]
    return list(dict.fromkeys(requests))


async def _available(config: Config, access: Access) -> list[Command]:
    mode = config.commands.ci
    has_ci = mode == "on" or (mode == "auto" and not (await access.ci_setup()).handles(_CI_NAMES))
    return [command for command in COMMANDS if has_ci or not command.is_ci]


async def _replies(context: Context, event: Payload, requests: Sequence[Request]) -> list[Reply]:
    if not requests:
        return []
    number, comment = event["issue"]["number"], event["comment"]
    comments = await context.github.get_all(f"/repos/{context.repository}/issues/{number}/comments")
    replies = []
    for command, arguments in requests:
        # Replies store this key, so keep it stable. It is the same for a redelivery, and new for each edit.
        use = f"{comment['id']} {comment['updated_at']} {command.name} {arguments} {comment['body']}"
        replies.append(
            Reply(context, number, sha256(use.encode(errors="replace")).hexdigest()[:16], comments)
        )
    return replies


async def _answer(command: Command, call: Invocation) -> str:
    if call.reply.receipt and call.reply.receipt.is_final:
        return call.reply.receipt.verdict
    answer = await command.run(call)
    if text := answer.text:
        if command.is_ci and call.config.problems:
            problem = prose(call.config.problems[0], 300)
            text += f"\n\n`{CONFIG_PATH}` is broken, so the defaults apply: {problem}"
        await call.reply.finish(text, answer.verdict, answer.receipt)
    return answer.verdict
