"""Collect a pull request through the API and judge it. This only reads, and any token will do.

pull = await get_pull(github, repository, number)
collected = await collect(github, sandbox, pull)
review = await assess(collected, await github.get_all(pull.comments_path))
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from bot.description_template import template_in, template_paths
from bot.engine.compare import Comparison, compare
from bot.engine.review import Review, judge
from bot.evidence.model import Evidence
from bot.github.client import GitHub
from bot.github.errors import TRANSIENT, GitHubError
from bot.github.files import RemoteFiles
from bot.github.issue_states import cited_issues, issue_states
from bot.github.pulls import Pull, get_ancestry
from bot.github.repository import config_of_tree
from bot.jobs.review.evidence import gather_evidence
from bot.model import IssueRef, IssueState, Waiver
from bot.sandbox.pool import Sandbox
from bot.snapshot import Snapshot


@dataclass(frozen=True)
class Collected:
    pull: Pull
    snapshot: Snapshot
    comparison: Comparison
    files: RemoteFiles
    sandbox: Sandbox


async def collect(github: GitHub, sandbox: Sandbox, pull: Pull) -> Collected:
    files = RemoteFiles(github, pull.repository)
    ancestry = await get_ancestry(github, pull)
    base, head, tip = [await files.tree(sha) for sha in (ancestry.merge_base, pull.head, ancestry.tip)]
    # They ride along with the first batch of blobs.
    files.blobs.wanted.update(tip.entries[path].oid for path in template_paths(tip))
    snapshot = Snapshot(base, head, tip, await config_of_tree(tip, files), pull.target_branch, files.tags)
    return Collected(pull, snapshot, await sandbox.run(partial(compare, snapshot), files), files, sandbox)


async def assess(
    collected: Collected, comments: Sequence[Mapping[str, Any]], waivers: Sequence[Waiver] = ()
) -> Review:
    """Judge the files by the evidence. `comments` are all those of the pull request's conversation."""
    return await asyncio.to_thread(
        judge,
        collected.comparison,
        today=datetime.now(UTC).date(),
        evidence=await _evidence(collected, comments) if collected.comparison.needs_evidence else None,
        is_draft=collected.pull.is_draft,
        issues=await _cited_issues(collected),
        waivers=waivers,
    )


async def _evidence(collected: Collected, comments: Sequence[Mapping[str, Any]]) -> Evidence:
    template = template_in(collected.snapshot.tip)
    return await gather_evidence(
        collected.pull, collected.comparison, comments, template, collected.sandbox, collected.files
    )


async def _cited_issues(collected: Collected) -> Mapping[IssueRef, IssueState]:
    github = collected.files.github
    cited = cited_issues(collected.comparison.touched, github.connection.api_url)
    return await issue_states(github, collected.pull.repository, cited, on_failure=raise_if_passing)


def raise_if_passing(error: GitHubError) -> None:
    """Going on without the states would mark a finding about a closed issue as fixed."""
    if isinstance(error, TRANSIENT):
        raise error
