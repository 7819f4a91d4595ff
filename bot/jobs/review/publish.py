"""Bring a pull request in line with a review: read what is there, plan, and write the difference.

No write is repeated here. After any failure the whole job runs again and reads first, which is
what makes a 5xx that took effect harmless.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial

from bot.engine.review import Review
from bot.github.diff import FileDiff
from bot.github.errors import GitHubError, NotFoundError, RateLimitError, UnavailableError, UnprocessableError
from bot.github.pulls import Pull, get_diffs, get_pull
from bot.jobs.review.assess import Collected
from bot.jobs.review.conversation import Conversation, write_summary
from bot.jobs.review.finding_counts import note_findings
from bot.jobs.review.plan import (
    Posted,
    after_edits,
    follow_changes,
    plan_edits,
    plan_review,
    room_left,
    unposted,
)
from bot.jobs.review.threads import close_settled, our_reviews, reopen_returned
from bot.jobs.review.verdicts import HeadCheck, insisting
from bot.queue.context import Context
from bot.report.markdown import prose
from bot.report.review.inline import read_review
from bot.report.review.state import SummaryState
from bot.report.review.summary import needs_summary, summary_comment
from bot.sandbox.review_tasks import Judged

logger = logging.getLogger(__name__)


class PullMovedError(Exception):
    """The pull request was pushed to, retargeted or closed while we read it. Nothing was written."""


@dataclass(frozen=True)
class Publisher:
    context: Context
    pull: Pull
    refusals: list[GitHubError] = field(default_factory=list)

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        """Trouble with the comments, as on a locked conversation, must not cost the verdict."""
        try:
            yield
        except RateLimitError:
            raise
        except GitHubError as error:
            may_try_again = self.context.job.attempt < self.context.settings.attempts
            if isinstance(error, UnavailableError) and may_try_again:
                raise
            logger.warning("The review of %s goes on without a comment: %s", self.pull.url, error)
            self.refusals.append(error)

    async def publish(
        self,
        collected: Collected,
        judged: Judged,
        check: HeadCheck,
        conversation: Conversation | None,
        state: SummaryState,
    ) -> None:
        """`state` is what the summary is to store, and `conversation` is None where it was refused."""
        try:
            visible = await self._publish_inline(judged.review)
            is_asked_for = self.context.job.data.get("post_summary")
            if conversation and (conversation.summaries or is_asked_for or needs_summary(judged.review)):
                task = partial(summary_comment, judged.review, state, visible, self.pull.source_url)
                body = await collected.sandbox.run(task, collected.files)
                with self.tolerating(), nullcontext() if state == conversation.state else insisting():
                    await write_summary(self.context, conversation, body)
        except UnavailableError:
            # The next attempt may be minutes away, and until then an older check would let this merge.
            if judged.check.conclusion == "failure" and check.run and check.run["conclusion"] != "failure":
                await check.write(judged.check)
            raise
        output = judged.check
        if self.refusals:
            cause = prose(str(self.refusals[0]), 300)
            output = output.with_remark(f"The comments could not be brought up to date: {cause}")
        # Last, so that a finished check means that the comments are there, or says why not.
        await check.write(output)

    async def _publish_inline(self, review: Review) -> set[str]:
        """Return the fingerprints whose comments are in view."""
        github, pull = self.context.github, self.pull
        posted: Sequence[Posted] = ()
        diffs: Mapping[str, FileDiff] = {}
        with self.tolerating():
            posted = follow_changes(review, await self._posted())
            paths = {finding.path for finding in unposted(review, posted) if finding.path}
            diffs = await get_diffs(github, pull, paths) if paths and room_left(review, posted) else {}
        with insisting():
            now = await get_pull(github, pull.repository, pull.number)
        if not now.is_open or not now.has_same_diff(pull):
            raise PullMovedError
        if not pull.is_trial:  # The counts are of what people make of a finding.
            await note_findings(self.context, review)

        visible = {comment.marker.fingerprint for comment in posted if comment.anchor}
        with self.tolerating():
            visible |= await self._post_review(review, posted, diffs)
        with self.tolerating():
            edits = plan_edits(review, posted, pull.head)
            missing = await reopen_returned(self.context, pull, posted, after_edits(posted, edits))
            made = []
            for edit in (each for each in edits if each.id not in missing):
                with suppress(NotFoundError):  # Someone has just deleted it.
                    path = f"/repos/{pull.repository}/pulls/comments/{edit.id}"
                    await github.patch(path, {"body": edit.body})
                    made.append(edit)
            left = [comment for comment in after_edits(posted, made) if comment.id not in missing]
            await close_settled(self.context, pull, review, left)
        return visible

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
        reviews = await our_reviews(self.context, self.pull)
        return {fingerprint for each in reviews for fingerprint in read_review(each["body"])}
