"""Ask GitHub about the issues that skips cite, where the user has set GITHUB_TOKEN."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot.errors import InputError
from bot.model import IssueRef, Site
from bot.reasons.trackers import Cited
from handlers.cli.output import warn

if TYPE_CHECKING:
    from bot.git import Repository

_DEADLINE_SECONDS = 60


def look_up_issues(sites: Sequence[Site], repository: "Repository | None") -> Cited:
    """`#12` is read in the `origin` remote. With no token or nothing cited, there is no request."""
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        return Cited()
    from bot.git.remote import origin_of
    from bot.github.issue_states import cited_issues, web_hosts
    from handlers import addresses

    try:
        api_url = addresses.api_url(os.environ)
        refs = cited_issues(sites, api_url)
        remote = origin_of(repository) if refs and repository else None
        home = remote.name if remote and remote.host in web_hosts(api_url) else None
        return (
            _ask(api_url, token, home, refs, sites)
            if home or any(ref.repository for ref in refs)
            else Cited()
        )
    except TimeoutError:
        _warn_unknown(f"no answer in {_DEADLINE_SECONDS} seconds")
    except (InputError, ValueError) as error:
        _warn_unknown(error)
    return Cited()


def _ask(api_url: str, token: str, home: str | None, refs: list[IssueRef], sites: Sequence[Site]) -> Cited:
    import asyncio

    from bot.github.client import GitHub, Token, connect
    from bot.github.issue_states import issue_states
    from bot.github.own_pulls import with_own_pulls

    failures: list[Exception] = []

    async def ask() -> Cited:
        async with asyncio.timeout(_DEADLINE_SECONDS), connect(api_url) as connection:
            github = GitHub(connection, Token(token))
            states = await issue_states(
                github, home, refs, is_reader_trusted=True, on_failure=failures.append
            )
            return (
                await with_own_pulls(github, home, states, sites, failures.append) if home else Cited(states)
            )

    cited = asyncio.run(ask())
    if failures:
        _warn_unknown(failures[0])
    return cited


def _warn_unknown(cause: object) -> None:
    warn(f"the state of cited issues is unknown: {cause}")
