"""Gather what shows whether a pull request's tests ran."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from bot.evidence.model import Origin, Reading, Source, SourceState
from bot.github.files import RemoteFiles
from bot.github.pulls import Pull, login_of
from bot.jobs.review.ci_evidence import read_ci
from bot.sandbox.pool import Sandbox, WorkerError
from bot.sandbox.review_tasks import Wanted
from bot.sandbox.tasks import read_texts

_NEWEST_COMMENTS = 100


async def gather_evidence(
    pull: Pull,
    wanted: Wanted,
    comments: Sequence[Mapping[str, Any]] | None,
    template: str,
    sandbox: Sandbox,
    files: RemoteFiles,
) -> list[Reading]:
    """Every source of evidence joins here. `comments` are None where GitHub refused them."""
    readings = await _read_authors_texts(pull, comments or (), template, sandbox, files)
    if comments is None:
        why = "GitHub would not serve it"
        readings.append(
            Reading(Source("the conversation", Origin.COMMENT, pull.url, 0, SourceState.UNKNOWN, why))
        )
    if wanted.tests:
        readings += await read_ci(pull, wanted.tests, wanted.known_tests, files, sandbox)
    return readings


async def _read_authors_texts(
    pull: Pull, comments: Sequence[Mapping[str, Any]], template: str, sandbox: Sandbox, files: RemoteFiles
) -> list[Reading]:
    """Read the description and the author's comments. The description has no date, and counts as oldest."""
    texts = [(pull.description, Source("the description", Origin.DESCRIPTION, pull.url))]
    authors = [comment for comment in comments if pull.author and login_of(comment) == pull.author]
    for comment in authors[-_NEWEST_COMMENTS:]:
        time = datetime.fromisoformat(comment["updated_at"]).timestamp()
        source = Source("a comment by the author", Origin.COMMENT, comment["html_url"], time)
        texts.append((comment.get("body") or "", source))
    try:
        return await sandbox.run(partial(read_texts, texts, template), files)
    except WorkerError as error:
        return [Reading(replace(source, state=SourceState.UNKNOWN, why=str(error))) for _, source in texts]
