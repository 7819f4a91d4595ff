"""Gather what shows whether a pull request's tests ran."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from bot.evidence.model import Kind, Origin, Reading, Source, SourceState
from bot.evidence.read import may_hold_results
from bot.github.client import Payload
from bot.github.errors import ForbiddenError
from bot.github.files import RemoteFiles
from bot.github.pulls import Pull, login_of
from bot.github.repository import can_write
from bot.jobs.review.ci_evidence import read_ci
from bot.sandbox.pool import Sandbox, WorkerError
from bot.sandbox.review_tasks import Wanted
from bot.sandbox.tasks import read_texts

_NEWEST_COMMENTS = 100
_PEOPLE_ASKED_ABOUT = 10
_ASSOCIATED = ("OWNER", "MEMBER", "COLLABORATOR")


async def gather_evidence(
    pull: Pull,
    wanted: Wanted,
    comments: Sequence[Payload] | None,
    template: str,
    sandbox: Sandbox,
    files: RemoteFiles,
) -> list[Reading]:
    """Every source of evidence joins here. `comments` are None where GitHub refused them."""
    # As the author of a trial we only repeat what CI showed, perhaps at an earlier commit.
    author = replace(pull, author=None, description="") if pull.is_trial else pull
    readings = await _read_authors_texts(author, comments or (), template, sandbox, files)
    if comments is None:
        why = "GitHub would not serve it"
        readings.append(
            Reading(Source("the conversation", Origin.COMMENT, pull.url, 0, SourceState.UNKNOWN, why))
        )
    if wanted.tests:
        readings += await _read_maintainers_logs(pull, comments or (), sandbox, files)
        readings += await read_ci(pull, wanted.tests, wanted.known_tests, files, sandbox)
    return readings


async def _read_authors_texts(
    pull: Pull, comments: Sequence[Payload], template: str, sandbox: Sandbox, files: RemoteFiles
) -> list[Reading]:
    """Read the description and the author's comments. The description has no date, and counts as oldest."""
    authors = [comment for comment in comments if pull.author and login_of(comment) == pull.author]
    texts = [
        (pull.description, Source("the description", Origin.DESCRIPTION, pull.url)),
        *(_text_of(comment, "a comment by the author") for comment in authors[-_NEWEST_COMMENTS:]),
    ]
    return await _read(texts, template, sandbox, files)


async def _read_maintainers_logs(
    pull: Pull, comments: Sequence[Payload], sandbox: Sandbox, files: RemoteFiles
) -> list[Reading]:
    """The person with the hardware is often not the author.

    Only its writer and others with write access can edit such a comment, so its history is not needed.
    Rights come first, so that a stranger's text is never even parsed.
    """
    pasted = [each for each in reversed(comments) if is_pasted_log(each) and login_of(each) != pull.author]
    # The association proves no right, but it keeps a crowd of strangers from using up the questions.
    pasted.sort(key=lambda comment: comment.get("author_association") not in _ASSOCIATED)
    people = list(dict.fromkeys(filter(None, map(login_of, pasted))))
    rights = {}
    with suppress(ForbiddenError):
        for login in people[:_PEOPLE_ASKED_ABOUT]:
            rights[login] = await can_write(files.github, pull.repository, login)
    theirs = [comment for comment in pasted if rights.get(login_of(comment) or "")][:_NEWEST_COMMENTS]
    texts = [_text_of(each, "a comment by a maintainer", is_maintainers=True) for each in reversed(theirs)]
    readings = await _read(texts, "", sandbox, files) if texts else []
    if len(rights) < len(people):
        # It may be the failure that turned the check red, so it must not vanish in silence.
        why = "its writer's rights could not be established"
        source = Source("another person's comment", Origin.COMMENT, pull.url, 0, SourceState.UNKNOWN, why)
        readings.append(Reading(replace(source, is_maintainers=True)))
    return [replace(each, links=()) for each in readings if each.kind in (Kind.RESULTS, Kind.UNKNOWN)]


def is_pasted_log(comment: Payload) -> bool:
    """Whether a person's comment may be one. Bots repeat what others have written."""
    return (comment.get("user") or {}).get("type") != "Bot" and may_hold_results(comment.get("body") or "")


def _text_of(comment: Payload, label: str, *, is_maintainers: bool = False) -> tuple[str, Source]:
    time = datetime.fromisoformat(comment["updated_at"]).timestamp()
    source = Source(label, Origin.COMMENT, comment["html_url"], time, is_maintainers=is_maintainers)
    return comment.get("body") or "", source


async def _read(
    texts: Sequence[tuple[str, Source]], template: str, sandbox: Sandbox, files: RemoteFiles
) -> list[Reading]:
    try:
        return await sandbox.run(partial(read_texts, texts, template), files)
    except WorkerError as error:
        return [Reading(replace(source, state=SourceState.UNKNOWN, why=str(error))) for _, source in texts]
