"""Work out the writes that bring a pull request's comments in line with a review. Pure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bot.engine.fingerprints import successors
from bot.engine.review import Review
from bot.github.diff import Anchor, FileDiff, anchor_for, suggested_lines
from bot.model import Finding, gravest_first
from bot.report.review.inline import (
    InlineMarker,
    inline_comment,
    mark_fixed,
    mark_waived,
    read_inline,
    review_body,
)
from bot.text import same_text

# More at once trips GitHub's abuse limits, and nobody reads them. The rest stand in the summary.
INLINE_COMMENTS = 30


@dataclass(frozen=True)
class Posted:
    """One of our inline comments, as it stands."""

    id: int
    marker: InlineMarker
    body: str
    path: str
    anchor: Anchor | None
    """None once it is outdated, which hides it in the diff."""
    commit: str
    """The commit whose lines `anchor` counts."""

    @classmethod
    def read(cls, comment: Mapping[str, Any]) -> "Posted | None":
        marker = read_inline(comment["body"])
        if marker is None or comment.get("in_reply_to_id"):
            return None
        line = comment.get("line")
        return cls(
            comment["id"],
            marker,
            comment["body"],
            comment["path"],
            Anchor(comment.get("start_line") or line, line) if line else None,
            comment["commit_id"],
        )


class Edit(NamedTuple):
    id: int
    body: str


class NewReview(NamedTuple):
    request: dict[str, Any]
    fingerprints: frozenset[str]


def follow_changes(review: Review, posted: Sequence[Posted]) -> list[Posted]:
    """Hand an open comment on to its finding, where that was only moved or reworded and not fixed."""
    current = {
        finding.fingerprint for finding in (*review.findings, *(each.finding for each in review.waived))
    }
    unread = {item.path for item in review.comparison.not_analysed}
    gone = {c.marker.fingerprint for c in posted if c.marker.status == "open" and c.path not in unread}
    heirs = successors(gone - current, current.difference(c.marker.fingerprint for c in posted))
    return [
        replace(comment, marker=comment.marker._replace(fingerprint=heirs[comment.marker.fingerprint]))
        if comment.marker.fingerprint in heirs
        else comment
        for comment in posted
    ]


def plan_edits(review: Review, posted: Sequence[Posted], head: str) -> list[Edit]:
    """Close the comments whose findings are gone, and restore those whose findings are back."""
    remaining = {finding.fingerprint: finding for finding in review.findings}
    waived = {each.finding.fingerprint: each.waiver for each in review.waived}
    unread = {item.path for item in review.comparison.not_analysed}
    edits = []
    for comment in posted:
        fingerprint, rule, status = comment.marker
        if finding := remaining.get(fingerprint):
            anchor = comment.anchor if comment.commit == head else None
            if status == "open" and anchor is None and read_inline(comment.body) == comment.marker:
                continue
            body = inline_comment(finding, with_suggestion=anchor == suggested_lines(finding))
        elif fingerprint in waived:
            body = mark_waived(comment.body, waived[fingerprint])
        elif comment.path in unread or review.comparison.config.rules.get(rule) == "off":
            continue  # We did not look, so we cannot call it fixed.
        else:
            body = mark_fixed(comment.body)
        if not same_text(comment.body, body):
            edits.append(Edit(comment.id, body))
    return edits


def after_edits(posted: Sequence[Posted], edits: Sequence[Edit]) -> list[Posted]:
    bodies = dict(edits)
    return [
        replace(comment, body=body, marker=read_inline(body) or comment.marker)
        if (body := bodies.get(comment.id))
        else comment
        for comment in posted
    ]


def unposted(review: Review, posted: Sequence[Posted]) -> list[Finding]:
    """The findings that have never had a comment, the gravest first."""
    known = {comment.marker.fingerprint for comment in posted}
    new = [finding for finding in review.findings if finding.is_inline and finding.fingerprint not in known]
    return gravest_first(new)


def room_left(review: Review, posted: Sequence[Posted]) -> int:
    """Count the open comments too, or each repeat of a review would post thirty more."""
    known = {comment.marker.fingerprint for comment in posted}
    return max(INLINE_COMMENTS - sum(finding.fingerprint in known for finding in review.findings), 0)


def plan_review(
    review: Review,
    posted: Sequence[Posted],
    diffs: Mapping[str, FileDiff],
    head: str,
    *,
    ranges: bool = True,
    sent: Collection[str] = (),
) -> NewReview | None:
    """`sent` are the findings that earlier reviews had, whether or not their comments still stand."""
    placed = [
        (finding, anchor)
        for finding in unposted(review, posted)
        if finding.fingerprint not in sent and (anchor := anchor_for(finding, diffs, ranges=ranges))
    ][: room_left(review, posted)]
    if not placed:
        return None
    request = {
        "commit_id": head,
        "event": "COMMENT",
        "body": review_body(finding for finding, _ in placed),
        "comments": [_comment(finding, anchor) for finding, anchor in placed],
    }
    return NewReview(request, frozenset(finding.fingerprint for finding, _ in placed))


def _comment(finding: Finding, anchor: Anchor) -> dict[str, Any]:
    body = inline_comment(finding, with_suggestion=anchor == suggested_lines(finding))
    span = {"start_line": anchor.first, "start_side": "RIGHT"} if anchor.first < anchor.last else {}
    return {"path": finding.path, "body": body, "line": anchor.last, "side": "RIGHT", **span}
