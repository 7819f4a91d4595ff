"""The jobs that keep a repository's "Skip ledger" issue up to date.

Whatever writes the issue has no `number`, so a repository's updates run one at a time.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from bot.config.model import Config
from bot.engine.audit import survey
from bot.engine.ledger import Checkout, Ledger
from bot.errors import InputError
from bot.github.branches import tip_of
from bot.github.client import GitHub
from bot.github.errors import TRANSIENT, GitHubError
from bot.github.files import RemoteFiles
from bot.github.issue_states import cited_issues, issue_states
from bot.github.own_pulls import with_own_pulls
from bot.github.repository import load_config
from bot.jobs.kinds import TRIAL
from bot.jobs.ledger.issue import Issue, find_ledger_issues, write_ledger_issue
from bot.jobs.ledger.tasks import ledger_of
from bot.jobs.review.assess import raise_if_passing
from bot.queue.context import Context, Enqueue
from bot.queue.job import Job
from bot.queue.store import Store
from bot.report.ledger.issue import issue_body
from bot.versions.refs import version_of_refs

logger = logging.getLogger(__name__)

LEDGER = "ledger"
"""Update the issue. Its data may hold `branch`, which was just created."""
LEDGER_SWEEP = "ledger-sweep"
"""Start the weekly update and trial of each repository that opts in. Its data may hold `page`.

Its `repository` is not read. Each sweep needs a `delivery` of its own, which its jobs inherit.
"""

# One job's share of a sweep, so that a rate limit or a time-out repeats little.
_REPOSITORIES_A_JOB = 50
# Audits start this many write intervals apart, which leaves the workers free for reviews.
_SPACING = 30
_WEEK_SWEPT = "week-swept"


async def sweep_weekly(github: GitHub, store: Store, enqueue: Enqueue) -> None:
    """Start this week's ledger sweep, unless that is done. A week begins on Monday, by UTC."""
    week = datetime.now(UTC).strftime("%G-W%V")
    if (await store.recall(_WEEK_SWEPT) or "") >= week:
        return
    async for installation in github.pages("/app/installations"):
        if not installation.get("suspended_at"):
            # The same job from any replica, so the queue keeps only the first.
            number = installation["id"]
            await enqueue(
                Job(
                    kind=LEDGER_SWEEP,
                    installation=number,
                    repository=f"installation-{number}",
                    delivery=f"weekly-{week}",
                )
            )
    await store.remember(_WEEK_SWEPT, week)


async def sweep_ledgers(context: Context) -> None:
    job, github = context.job, context.github
    page = job.data.get("page", 1)
    reply = await github.get("/installation/repositories", per_page=_REPOSITORIES_A_JOB, page=page)
    delay = 0.0
    for repository in filter(_is_writable, reply["repositories"]):
        for kind in await _weekly_jobs(context, repository):
            update = replace(
                job,
                kind=kind,
                repository=repository["full_name"],
                repository_id=repository["id"],
                number=None,
                data={},
                attempt=1,
            )
            await context.enqueue(update, delay=delay)
            delay += _SPACING * context.settings.write_interval
    if page * _REPOSITORIES_A_JOB < reply["total_count"]:
        await context.enqueue(replace(job, data={"page": page + 1}, attempt=1), delay=delay)


async def update_ledger(context: Context) -> None:
    """Nobody asked for this update, so it leaves alone an issue that a maintainer has closed."""
    config = await load_config(context.github, context.repository)
    branch = context.job.data.get("branch")
    is_wanted = not branch or any(fnmatchcase(branch, name) for name in config.ledger.release_branches)
    if not (config.ledger.issue and is_wanted):
        return
    repository = await context.github.get(f"/repos/{context.repository}")
    if not _takes_issues(repository):
        return
    found = await find_ledger_issues(context.github, context.repository, context.bot_login)
    if found and found[0]["state"] != "open":
        return
    if commit := await tip_of(context.github, context.repository, branch or repository["default_branch"]):
        await _publish(context, await read_ledger(context, repository, config, commit, branch), reopen=False)


async def update_ledger_now(context: Context) -> tuple[Ledger, Issue]:
    """Audit the default branch for a maintainer who asked, and reopen the issue if it is closed."""
    repository = await context.github.get(f"/repos/{context.repository}")
    if not _takes_issues(repository):
        raise InputError("issues are switched off in this repository")
    commit = await tip_of(context.github, context.repository, repository["default_branch"])
    if commit is None:
        raise InputError("the repository has no default branch")
    config = await load_config(context.github, context.repository)
    ledger = await read_ledger(context, repository, config, commit, None)
    return ledger, await _publish(context, ledger, reopen=True)


def _takes_issues(repository: Mapping[str, Any]) -> bool:
    return bool(repository.get("has_issues", True)) and _is_writable(repository)


def _is_writable(repository: Mapping[str, Any]) -> bool:
    return not (repository.get("archived") or repository.get("disabled"))


async def _weekly_jobs(context: Context, repository: Mapping[str, Any]) -> list[str]:
    try:
        config = await load_config(context.github, repository["full_name"])
    except TRANSIENT:
        raise
    except GitHubError as error:
        logger.warning("The ledger sweep passes over %s: %s", repository["full_name"], error)
        return []
    return [LEDGER] * (config.ledger.issue and _takes_issues(repository)) + [TRIAL] * config.trial.enabled


async def read_ledger(
    context: Context, repository: Mapping[str, Any], config: Config, commit: str, release_branch: str | None
) -> Ledger:
    github = context.github
    files = RemoteFiles(github, context.repository)
    branch = release_branch or repository["default_branch"]
    task = partial(survey, await files.tree(commit), config, branch=branch, tags=files.tags)
    surveyed = await context.sandbox.run(task, files)
    sites = (*surveyed.found.sites, *surveyed.found.definitions)
    cited = cited_issues(sites, github.connection.api_url)
    states = await issue_states(github, context.repository, cited, on_failure=raise_if_passing)
    issues, own_pulls = await with_own_pulls(github, context.repository, states, sites, raise_if_passing)
    release = _release_in(release_branch, surveyed.versions.names) if release_branch else None
    today = datetime.now(UTC).date()
    origin = Checkout(context.repository, commit, repository["html_url"], branch=release_branch)
    judge = partial(ledger_of, surveyed, today, issues, release, origin, own_pulls)
    return await context.sandbox.run(judge, files)


def _release_in(branch: str, project_names: tuple[str, ...]) -> str | None:
    # The configuration calls it a release branch, so its folder may have any name, as in `ship/2.0`.
    declared = version_of_refs(project_names, branch.rpartition("/")[2], ())
    declared = declared or version_of_refs(project_names, branch, ())
    return declared.version if declared else None


async def _publish(context: Context, ledger: Ledger, *, reopen: bool) -> Issue:
    # Looked for only now: an audit can take a minute, in which someone may close the issue.
    found = await find_ledger_issues(context.github, context.repository, context.bot_login)
    if found and found[0]["state"] != "open" and not reopen:
        return found[0]
    render = partial(issue_body, ledger, found[0].get("body") if found else None)
    body = await context.sandbox.run(render, RemoteFiles(context.github, context.repository))
    return await write_ledger_issue(context.github, context.repository, found, body)
