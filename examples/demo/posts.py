"""Find what the App posted, and read it as GitHub would."""

import re
from typing import TypeVar

from bot.report.review.inline import read_inline
from bot.report.review.state import is_summary
from tests.fake_github import Comment, PullRequest, ReviewComment

_Post = TypeVar("_Post")
SUGGESTION = re.compile(r"^```suggestion\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class MissingPostError(Exception):
    """The server finished its work without posting what it should have."""


def expect(post: _Post | None, what: str) -> _Post:
    if not post:
        raise MissingPostError(f"Skipwarden did not post {what}.")
    return post


def inline_comment(pull: PullRequest, rule: str, status: str = "open") -> ReviewComment:
    def is_wanted(comment: ReviewComment) -> bool:
        marker = read_inline(comment.body)
        return marker is not None and (marker.rule, marker.status) == (rule, status)

    found = next(filter(is_wanted, pull.review_comments), None)
    return expect(found, f"the {status} {rule} comment on #{pull.number}")


def summary(pull: PullRequest, saying: str) -> Comment:
    matches = (each for each in pull.bot_comments if is_summary(each.body) and saying in each.body)
    return expect(next(matches, None), f'a summary on #{pull.number} that says "{saying}"')


def reply(pull: PullRequest, saying: str) -> Comment:
    matches = (each for each in pull.bot_comments if not is_summary(each.body) and saying in each.body)
    return expect(next(matches, None), f'a reply on #{pull.number} that says "{saying}"')


def commented_lines(comment: ReviewComment) -> range:
    anchor = comment.original
    return range(anchor.start_line or anchor.line, anchor.line + 1)


def commit_suggestion(pull: PullRequest, comment: ReviewComment) -> None:
    """Do what GitHub's "Commit suggestion" button does."""
    suggestion = expect(SUGGESTION.search(comment.body), f"a suggestion on #{pull.number}")
    lines = (pull.repo.read(comment.path, at=pull.head_sha) or b"").decode().splitlines(keepends=True)
    commented = commented_lines(comment)
    lines[commented.start - 1 : commented.stop - 1] = [suggestion[1]]
    pull.push({comment.path: "".join(lines)}, message="Apply the suggestion")
