"""Collect a pull request through the API and judge it. This only reads, and any token will do.

pull = await get_pull(github, repository, number)
collected = await collect(github, sandbox, pull)
review = await assess(collected, await github.get_all(pull.comments_path))
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from bot.description_template import template_in, template_paths
from bot.engine.compare import Comparison
from bot.engine.review import Review
from bot.engine.standing import NOT_FAILING, Standing
from bot.evidence.model import Reading
from bot.github.client import GitHub
from bot.github.errors import TRANSIENT, ForbiddenError, GitHubError
from bot.github.files import RemoteFiles
from bot.github.issue_states import issue_states, web_hosts
from bot.github.own_pulls import is_in, with_own_pulls
from bot.github.pulls import Pull, get_ancestry
from bot.github.repository import can_write, config_of_tree
from bot.jobs.review.evidence import gather_evidence
from bot.model import Waiver
from bot.sandbox.pool import Sandbox
from bot.sandbox.review_tasks import Circumstances, Judged, Wanted, compare_pull, judge_pull
from bot.snapshot import Snapshot

Amend = Callable[[Sequence[Reading]], Sequence[Reading]]


@dataclass(frozen=True)
class Collected:
    pull: Pull
    snapshot: Snapshot
    comparison: Comparison
    wanted: Wanted
    files: RemoteFiles
    sandbox: Sandbox


async def collect(github: GitHub, sandbox: Sandbox, pull: Pull) -> Collected:
    files = RemoteFiles(github, pull.repository)
    ancestry = await get_ancestry(github, pull)
    base, head, tip = [await files.tree(sha) for sha in (ancestry.merge_base, pull.head, ancestry.tip)]
    # They ride along with the first batch of blobs.
    files.blobs.wanted.update(tip.entries[path].oid for path in template_paths(tip))
    snapshot = Snapshot(base, head, tip, await config_of_tree(tip, files), pull.target_branch, files.tags)
    task = partial(compare_pull, snapshot, web_hosts(github.connection.api_url))
    comparison, wanted = await sandbox.run(task, files)
    return Collected(pull, snapshot, comparison, wanted, files, sandbox)


async def assess(
    collected: Collected,
    comments: Sequence[Mapping[str, Any]],
    waivers: Sequence[Waiver] = (),
    amend: Amend = list,
) -> Review:
    """Judge the files by the evidence. `comments` are all those of the pull request's conversation.

    `amend` may add to what was read from GitHub, or take from it.
    """
    return (await decide(collected, comments, waivers, amend=amend)).review


async def decide(
    collected: Collected,
    comments: Sequence[Mapping[str, Any]] | None,
    waivers: Sequence[Waiver],
    earlier: Standing = NOT_FAILING,
    amend: Amend = list,
) -> Judged:
    """As `assess`, for a check: `earlier` is what the one at this commit says."""
    pull, wanted, files, sandbox = collected.pull, collected.wanted, collected.files, collected.sandbox
    readings: Sequence[Reading] = ()
    if wanted.needs_evidence:
        template = template_in(collected.snapshot.tip)
        readings = await gather_evidence(pull, wanted, comments, template, sandbox, files)
    states = await issue_states(files.github, pull.repository, wanted.issues, on_failure=raise_if_passing)
    touched = collected.comparison.touched
    issues, own_pulls = await with_own_pulls(files.github, pull.repository, states, touched, raise_if_passing)
    this = (ref for ref in wanted.issues if ref.number == pull.number and is_in(ref, pull.repository))
    given = Circumstances(
        today=datetime.now(UTC).date(),
        readings=amend(readings) or None,
        issues=issues,
        own_pulls=own_pulls.union(this),
        unread_issues=[ref for ref in wanted.issues if ref not in issues],
        waivers=waivers,
        earlier=earlier,
        is_draft=pull.is_draft,
        source_url=pull.source_url,
    )
    judged = await sandbox.run(partial(judge_pull, collected.comparison, given), files)
    # Few reviews turn on the author's rights, so only those ask.
    if any(each.awaits_maintainer for each in judged.review.findings) and await _is_by_a_writer(collected):
        trusted = replace(given, is_author_trusted=True)
        return await sandbox.run(partial(judge_pull, collected.comparison, trusted), files)
    return judged


async def _is_by_a_writer(collected: Collected) -> bool:
    pull = collected.pull
    with suppress(ForbiddenError):
        return pull.author is not None and await can_write(
            collected.files.github, pull.repository, pull.author
        )
    return False


def raise_if_passing(error: GitHubError) -> None:
    """Going on without the states would mark a finding about a closed issue as fixed."""
    if isinstance(error, TRANSIENT):
        raise error
