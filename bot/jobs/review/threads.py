"""Keep the threads of settled findings from blocking a merge.

Resolving a thread takes `contents: write`, which is optional. Without it we remove our comment, where the
target branch requires resolution. Either way, a thread in which someone has replied is left to them.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from bot.engine.review import Review
from bot.github.client import Payload
from bot.github.errors import NotFoundError
from bot.github.pulls import Pull
from bot.github.review_threads import blocking_threads, list_threads, set_resolved
from bot.jobs.review.plan import Posted
from bot.queue.context import Context
from bot.report.review.inline import read_review

_REMOVED = (
    "Comments on findings that were since fixed or waived have been removed, so as not to block the merge."
)
_VOTE = re.compile(r"^<!-- skipwarden:voted-down v\d+ (\w+) -->", re.MULTILINE)


async def reopen_returned(
    context: Context, pull: Pull, before: Sequence[Posted], after: Sequence[Posted]
) -> set[int]:
    """Call this ahead of the edits. Once they are made, nothing tells a later attempt what came back.

    Return the comments whose threads were not found, and which must therefore stay as they are.
    """
    missing = set()
    returned = _settled(before).keys() - _settled(after).keys()
    if returned and (pusher := await context.pusher(pull_requests="write")):
        for thread in await list_threads(context.github, pull):
            # GitHub may name nobody where an App resolved it. A person's decision stands.
            if (
                thread.comment in returned
                and thread.is_resolved
                and thread.resolver in (context.app.slug, "")
                and not await set_resolved(pusher, thread, False)
            ):
                missing.add(thread.comment)
    return missing


async def close_settled(context: Context, pull: Pull, review: Review, posted: Sequence[Posted]) -> None:
    """`posted` are our inline comments, with those whose findings are fixed or waived already marked so."""
    if not (settled := _settled(posted)):
        return
    if pusher := await context.pusher(pull_requests="write"):
        for thread in await list_threads(context.github, pull):
            if thread.comment in settled and not (thread.is_resolved or thread.has_replies):
                await set_resolved(pusher, thread, True)
    else:
        await _remove_blocking(context, pull, review, posted)


def _settled(posted: Sequence[Posted]) -> dict[int, str]:
    return {comment.id: comment.marker.fingerprint for comment in posted if comment.marker.status != "open"}


async def _remove_blocking(context: Context, pull: Pull, review: Review, posted: Sequence[Posted]) -> None:
    settled = _settled(posted)
    threads = await blocking_threads(context.github, pull)
    going = {each.comment: each for each in threads if each.comment in settled and not each.has_replies}
    if not going:
        return
    kept = {finding.fingerprint for finding in review.findings}
    kept |= {comment.marker.fingerprint for comment in posted if comment.id not in going}
    votes = {settled[each.comment] for each in going.values() if each.is_voted_down}
    # First, since with the comment gone nothing would tell a later attempt that this is still to do.
    await _forget(context, pull, kept, votes)
    for comment in going:
        with suppress(NotFoundError):
            await context.github.delete(f"/repos/{pull.repository}/pulls/comments/{comment}")


async def _forget(context: Context, pull: Pull, kept: Collection[str], votes: set[str]) -> None:
    """A review lists its findings, so that none is posted twice. But one that we remove may return."""
    reviews = await our_reviews(context, pull)
    votes = votes - _votes_in(reviews)
    for each in reviews:
        body = each["body"]
        # By what is kept, because a comment that followed its finding no longer has the listed fingerprint.
        for fingerprint in read_review(body):
            if fingerprint not in kept:
                body = body.replace(f" {fingerprint} ", " ", 1)
        if body != each["body"] or (votes and each is reviews[-1]):
            notes = [_REMOVED] * (_REMOVED not in body)
            notes += [f"<!-- skipwarden:voted-down v1 {fingerprint} -->" for fingerprint in sorted(votes)]
            await context.github.put(
                f"{pull.api_path}/reviews/{each['id']}", {"body": "\n\n".join([body, *notes])}
            )
            votes = set()


async def our_reviews(context: Context, pull: Pull) -> list[Payload]:
    reviews = await context.github.get_all(f"{pull.api_path}/reviews")
    return [each for each in reviews if context.is_ours(each) and each["body"]]


async def removed_votes(context: Context, pull: Pull) -> set[str]:
    """Return the fingerprints whose comments had a thumb down when we removed them."""
    return _votes_in(await our_reviews(context, pull))


def _votes_in(reviews: Sequence[Payload]) -> set[str]:
    return {fingerprint for each in reviews for fingerprint in _VOTE.findall(each["body"])}
