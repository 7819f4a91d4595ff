"""Gather what shows whether a pull request's tests ran."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from bot.evidence.model import Origin, Reading, Source, State
from bot.github.files import RemoteFiles
from bot.github.pulls import Pull, login_of
from bot.jobs.analyst import Analyst, WorkerError
from bot.jobs.tasks import read_texts
from bot.snapshot import Tree

_TEMPLATE = re.compile(r"(?:\.github/|docs/)?pull_request_template(?:/[^/]+)?(?:\.md|\.txt)?", re.IGNORECASE)
_TEMPLATES = 10
_NEWEST_COMMENTS = 100


def template_paths(tree: Tree) -> list[str]:
    """The pull-request templates, in all the places where GitHub looks."""
    return sorted(filter(_TEMPLATE.fullmatch, tree.entries))[:_TEMPLATES]


async def read_brought(
    pull: Pull, comments: Sequence[Mapping[str, Any]], template: str, analyst: Analyst, files: RemoteFiles
) -> list[Reading]:
    """Read the description and the author's comments. The description has no date, and counts as oldest."""
    texts = [(pull.description, Source("the description", Origin.DESCRIPTION, pull.url))]
    authors = [comment for comment in comments if pull.author and login_of(comment) == pull.author]
    for comment in authors[-_NEWEST_COMMENTS:]:
        time = datetime.fromisoformat(comment["updated_at"]).timestamp()
        source = Source("a comment by the author", Origin.COMMENT, comment["html_url"], time)
        texts.append((comment.get("body") or "", source))
    try:
        return await analyst.run(partial(read_texts, texts, template), files)
    except WorkerError as error:
        return [Reading(replace(source, state=State.UNKNOWN, why=str(error))) for _, source in texts]
