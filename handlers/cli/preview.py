"""Review a pull request on GitHub as the App would, with the user's token. Nothing is posted."""

import argparse
import asyncio
import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bot.engine.review import Review
from bot.errors import InputError
from bot.evidence.model import Reading, SourceState
from bot.github import errors
from bot.github.client import GitHub, Token, connect
from bot.github.issue_states import web_hosts
from bot.github.pulls import Pull, get_pull, login_of
from bot.jobs.review.assess import assess, collect
from bot.model import Waiver
from bot.report.review.state import is_summary, read_state
from bot.sandbox.pool import Sandbox, WorkerError
from bot.text import plural, quote
from handlers.addresses import api_url, web_url
from handlers.cli import output
from handlers.cli.evidence_files import read_description, read_results

_REPOSITORY = r"(?P<repository>\w[\w.-]*/(?!\.\.?[/#])[\w.-]+)"
_NUMBER = r"0*(?P<number>[1-9]\d{0,9})"
_SHORT = re.compile(f"{_REPOSITORY}#{_NUMBER}", re.ASCII)
_LINK = re.compile(
    rf"(?:https?://)?(?:www\.)?(?P<host>[\w.:\[\]-]+)/{_REPOSITORY}/pull/{_NUMBER}(?:[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)
_TOKEN = re.compile(r"[!-~]+")
# In Actions, all the workflows of a repository share 1,000 calls an hour.
API_CALLS = 50


def preview_pull(options: argparse.Namespace) -> tuple[Pull, Review]:
    api = api_url(os.environ)
    repository, number = parse_reference(options.pull_request, api)
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        raise InputError(
            "set GITHUB_TOKEN to review a pull request, even a public one: a token that can read is enough"
        )
    if not _TOKEN.fullmatch(token):
        raise InputError("GITHUB_TOKEN holds a space or a character that no token has")
    name = f"{repository}#{number}"
    try:
        return asyncio.run(_review(api, Token(token), repository, number, options))
    except errors.GitHubError as error:
        raise InputError(f"cannot review {name}: {_cause(error, api)}") from None
    except (WorkerError, ChildProcessError) as error:
        raise InputError(f"cannot review {name}: {error}") from None


def parse_reference(text: str, api: str) -> tuple[str, int]:
    """A link only names the pull request. It never chooses where the token goes."""
    match = _SHORT.fullmatch(text.strip()) or _LINK.fullmatch(text.strip())
    if not match:
        raise InputError(
            "a pull request is written OWNER/REPO#NUMBER, or as its URL; for a folder or a branch,"
            " use --repo or --head"
        )
    host = match.groupdict().get("host", "").lower()
    if host and host not in web_hosts(api):
        raise InputError(
            f"that pull request is on {host}, but GITHUB_TOKEN is sent only to {api}: set GITHUB_API_URL"
        )
    return match["repository"], int(match["number"])


async def _review(
    api: str, token: Token, repository: str, number: int, options: argparse.Namespace
) -> tuple[Pull, Review]:
    description = None if options.body is None else read_description(options.body)
    budget = _budget(os.environ.get("SKIPWARDEN_API_CALLS", "").strip())
    async with connect(api) as connection, Sandbox(workers=1) as sandbox:
        github = GitHub(connection, token)
        github.account.budget = budget
        pull = await _get_pull(github, repository, number)
        pull = replace(
            pull,
            description=pull.description if description is None else description,
            is_draft=pull.is_draft or options.draft,
        )
        collected = await collect(github, sandbox, pull)
        config = output.with_fail_on(collected.comparison.config, options)
        collected = replace(collected, comparison=replace(collected.comparison, config=config))
        comments = await github.get_all(pull.comments_path)
        files = read_results(options.results, collected.comparison, after=time.time())
        review = await assess(
            collected, comments, _waivers(comments), lambda read: (*_without_our_job(read), *files)
        )
    if github.account.is_over_budget:
        output.warn(_left_unread(budget))
    return pull, review


def _budget(text: str) -> int:
    if text and not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise InputError(f"SKIPWARDEN_API_CALLS must be a whole number above 0, not {quote(text, 40)}")
    return int(text or API_CALLS)


def _left_unread(budget: int) -> str:
    return (
        f"some logs, artifacts or files were left unread, to keep to {plural(budget, 'API call')};"
        " the review names them. To read more, raise SKIPWARDEN_API_CALLS, or the Action's `api-calls`"
    )


async def _get_pull(github: GitHub, repository: str, number: int) -> Pull:
    api = github.connection.api_url
    hint = f" (an Enterprise Server's GITHUB_API_URL is {api}/api/v3)" if web_url(api) == api else ""
    try:
        return await get_pull(github, repository, number)
    except errors.NotFoundError:
        raise InputError(
            f"{api} has no pull request {repository}#{number} that GITHUB_TOKEN may see{hint}"
        ) from None
    except (KeyError, TypeError):
        raise InputError(f"{api} does not answer as GitHub's API does{hint}") from None


def _waivers(comments: Sequence[Mapping[str, Any]]) -> Sequence[Waiver]:
    """Take those in the App's summary. A token cannot ask who the App is, so any App may be it.

    Not Actions, which posts what a pull request's own code tells it to, and no App that
    only quotes a marker: ours opens the comment.
    """
    for comment in comments:
        author, body = login_of(comment) or "", comment.get("body") or ""
        is_app = author.endswith("[bot]") and author != "github-actions[bot]"
        if is_app and is_summary(body.partition("\n")[0]):
            return read_state(body).waivers
    return ()


def _without_our_job(readings: Sequence[Reading]) -> Sequence[Reading]:
    """In the Action, our own job would always be one whose results are still to come.

    If it is not the only unfinished job of its run, we cannot tell which it is, and CI is pending anyway.
    """
    run = os.environ.get("GITHUB_RUN_ID", "")
    pending = [
        reading
        for reading in readings
        if reading.source.state is SourceState.PENDING and f"/actions/runs/{run}/" in f"{reading.source.url}/"
    ]
    return [reading for reading in readings if [reading] != pending]


def _cause(error: errors.GitHubError, api: str) -> str:
    if isinstance(error, errors.UnauthorizedError):
        return f"{api} does not accept GITHUB_TOKEN ({error.message}); it may have expired"
    if isinstance(error, errors.RateLimitError):
        return (
            f"GITHUB_TOKEN is over its rate limit; try again in {plural(int(error.wait // 60) + 1, 'minute')}"
        )
    if isinstance(error, errors.ForbiddenError):
        return f"GITHUB_TOKEN must be able to read contents and pull requests ({error})"
    return str(error)
