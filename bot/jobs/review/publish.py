"""Bring a pull request in line with a review: read what is there, plan, and write the difference.

No write is repeated here. After any failure the whole job runs again and reads first, which is
what makes a 5xx that took effect harmless.
"""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bot.engine.review import Review
from bot.github.diff import FileDiff
from bot.github.errors import NotFoundError, UnprocessableError
from bot.github.pulls import Pull, get_diffs, get_pull
from bot.jobs.review.checks import current_check_run, plan_check, write_check
from bot.jobs.review.finding_counts import note_findings
from bot.jobs.review.plan import (
    Posted,
    follow_changes,
    plan_edits,
    plan_review,
    room_left,
    same_text,
    unposted,
)
from bot.queue.context import Context
from bot.report.review.check import check_output, failed_check_output
from bot.report.review.inline import read_review
from bot.report.review.state import SummaryState
from bot.report.review.summary import needs_summary, summary_comment

logger = logging.getLogger(__name__)


class PullMovedError(Exception):
    """The pull request was pushed to, retargeted or closed while we read it. Nothing was written."""


@dataclass(frozen=True)
class Summary:
    comments: Sequence[Mapping[str, Any]]
    """Our summary comments, oldest first. There should be at most one."""
    state: SummaryState
    is_demanded: bool = False
    """Post it even where there is nothing to report."""


@dataclass(frozen=True)
class Publisher:
    context: Context
    pull: Pull

    async def publish(self, review: Review, summary: Summary, *, rerun: bool = False) -> None:
        github, pull = self.context.github, self.pull
        posted = follow_changes(review, await self._posted())
        paths = {finding.path for finding in unposted(review, posted) if finding.path}
        diffs = await get_diffs(github, pull, paths) if paths and room_left(review, posted) else {}
        now = await get_pull(github, pull.repository, pull.number)
        if not now.is_open or not now.has_same_diff(pull):
            raise PullMovedError
        await note_findings(self.context, review)

        visible = {comment.marker.fingerprint for comment in posted if comment.anchor}
        visible |= await self._post_review(review, posted, diffs)
        for edit in plan_edits(review, posted, pull.head):
            with suppress(NotFoundError):  # Someone has just deleted it.
                await github.patch(f"/repos/{pull.repository}/pulls/comments/{edit.id}", {"body": edit.body})
        if summary.comments or summary.is_demanded or needs_summary(review):
            await self._write_summary(
                summary, summary_comment(review, summary.state, visible, pull.source_url)
            )
        # Last, so that a finished check means that the comments are there.
        run = await current_check_run(github, pull, self.context.app.id)
        output = check_output(review, pull.source_url)
        await write_check(github, pull.repository, plan_check(output, run, pull, rerun=rerun))

    async def publish_failure(self, cause: str, *, rerun: bool = False) -> None:
        run = await current_check_run(self.context.github, self.pull, self.context.app.id)
        output = failed_check_output(cause)
        if run and run["conclusion"] == "failure":
            # An outage must not lift a check that was blocking this very commit.
            output = replace(output, conclusion="failure")
        await write_check(
            self.context.github, self.pull.repository, plan_check(output, run, self.pull, rerun=rerun)
        )

    async def _posted(self) -> list[Posted]:
        comments = await self.context.github.get_all(f"{self.pull.api_path}/comments")
        ours = (Posted.read(comment) for comment in comments if self.context.is_ours(comment))
        return [comment for comment in ours if comment]

    async def _post_review(
        self, review: Review, posted: Sequence[Posted], diffs: Mapping[str, FileDiff]
    ) -> frozenset[str]:
        """Return the fingerprints that got a comment. What GitHub refuses is left to the summary."""
        refused = None
        # One bad anchor fails the whole review, and GitHub does not say which. Ranges are the likeliest.
        for ranges in (True, False):
            sent = await self._sent() if diffs else set()
            new = plan_review(review, posted, diffs, self.pull.head, ranges=ranges, sent=sent)
            if new is None or new == refused:
                break
            try:
                await self.context.github.post(f"{self.pull.api_path}/reviews", new.request)
            except UnprocessableError as error:
                logger.warning("GitHub refused our review of %s: %s", self.pull.url, error)
                refused = new
            else:
                return new.fingerprints
        return frozenset()

    async def _sent(self) -> set[str]:
        """A review cannot be deleted, so it recalls comments that were: or refused, or not yet listed."""
        reviews = await self.context.github.get_all(f"{self.pull.api_path}/reviews")
        ours = (each["body"] or "" for each in reviews if self.context.is_ours(each))
        return {fingerprint for body in ours for fingerprint in read_review(body)}

    async def _write_summary(self, summary: Summary, body: str) -> None:
        if not summary.comments:
            await self.context.github.post(self.pull.comments_path, {"body": body})
            return
        path = f"/repos/{self.pull.repository}/issues/comments"
        first, *copies = summary.comments
        if not same_text(first["body"], body):
            await self.context.github.patch(f"{path}/{first['id']}", {"body": body})
        for copy in copies:
            with suppress(NotFoundError):
                await self.context.github.delete(f"{path}/{copy['id']}")
