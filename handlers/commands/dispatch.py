"""From an `issue_comment` event to the commands in it, their replies and one reaction."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256

from bot.config.model import CONFIG_PATH, Config
from bot.github.client import Payload
from bot.github.reactions import has_reacted, react
from bot.github.repository import load_config
from bot.queue.context import Context
from bot.report.markdown import prose
from bot.text import quote
from handlers.commands import help
from handlers.commands.access import Access
from handlers.commands.authorship import CommentVersion, last_edit, versions_up_to
from handlers.commands.base import Command, Invocation
from handlers.commands.catalogue import COMMANDS
from handlers.commands.matching import Request, once_each, requests_on
from handlers.commands.parser import command_lines
from handlers.commands.replies import Reply

# The first verdict here that any of a comment's commands reached gives its reaction.
_REACTIONS = {"refused": "confused", "done": "+1", "nothing": "eyes"}
_CI_NAMES = tuple(command.name for command in COMMANDS if command.is_ci)


async def handle_comment(context: Context, event: Payload) -> None:
    requests = await asyncio.to_thread(requests_in, event)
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
    if requests and event["action"] == "edited":
        written = await _written_by_editor(context, event)
        if not written.issuperset(requests):
            verdicts.add(await _refuse_edit(context, event))
        requests = [request for request in requests if request in written]
    requests = once_each(requests)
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
    await _react(context, event, verdicts)


async def give_up(context: Context, cause: str) -> None:
    """Say why the commands of a job that failed for good were not answered."""
    event = dict(context.job.data)
    requests = once_each(await asyncio.to_thread(requests_in, event))
    verdicts = set()
    for request, reply in zip(requests, await _replies(context, event, requests), strict=True):
        if reply.receipt is None or not reply.receipt.is_final:
            partly = " Some runs may have been started." if reply.receipt and request.command.is_ci else ""
            # Its name is left out: a repository's own handler would wake at it.
            subject = "The CI command" if request.command.is_ci else f"`{request.command.name}`"
            await reply.finish(f"{subject} could not be finished: {prose(cause, 400)}{partly}", "refused")
        verdicts.add(reply.receipt.verdict if reply.receipt else "refused")
    await _react(context, event, verdicts)


async def _react(context: Context, event: Payload, verdicts: set[str]) -> None:
    if reaction := next((name for verdict, name in _REACTIONS.items() if verdict in verdicts), None):
        await react(context.github, context.repository, event["comment"]["id"], reaction)


def requests_in(event: Payload) -> list[Request]:
    """Return the commands of ours that an event gives. Of an edit, those that it does not merely expose."""
    issue, comment = event["issue"], event["comment"]
    is_bot = any((user or {}).get("type") == "Bot" for user in (event["sender"], comment.get("user")))
    # A closed issue still listens: a command there is how the ledger comes back.
    is_closed_pull = issue.get("pull_request") and issue.get("state") == "closed"
    if is_bot or is_closed_pull or event["action"] not in ("created", "edited"):
        return []
    if event["action"] == "edited":
        before, edit = _edit(event)
        written, reworded = last_edit([CommentVersion(None, before), edit])
        requests = [*written, *reworded]
    else:
        requests = [each for line in command_lines(comment.get("body") or "") for each in requests_on(line)]
    return [request for request in requests if issue.get("pull_request") or request.command.works_on_issues]


def _edit(event: Payload) -> tuple[str, CommentVersion]:
    """Return the text before an edit, and the version that it made."""
    body = event["comment"].get("body") or ""
    before = ((event.get("changes") or {}).get("body") or {}).get("from", body)
    return before or "", CommentVersion(event["sender"]["login"], body)


async def _written_by_editor(context: Context, event: Payload) -> set[Request]:
    versions = await versions_up_to(context.github, event["comment"]["node_id"], *_edit(event))
    return set((await asyncio.to_thread(last_edit, versions)).written)


async def _refuse_edit(context: Context, event: Payload) -> str:
    # One reply for the whole edit, under a key that no command has: a line holds no line break.
    (reply,) = await _replies(context, event, [Request(help.FALLBACK, "\n")])
    if reply.receipt is None:
        await reply.finish(
            f"{quote(event['sender']['login'])} may not give a command by this edit, since it reuses text "
            "that was already in the comment. To give the command, post it in a new comment.",
            "refused",
        )
    return "refused"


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
        words = "" if command.is_ci else arguments
        use = f"{comment['id']} {comment['updated_at']} {command.name} {words} {comment['body']}"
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
