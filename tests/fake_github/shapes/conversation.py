"""Issues, pull requests, reviews and comments as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast
from urllib.parse import quote

from tests.fake_github.base import Json, iso
from tests.fake_github.shapes.accounts import app_json, user_json
from tests.fake_github.shapes.code import repo_json

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.issues import Comment, Issue, Reaction, Remark
    from tests.fake_github.pulls import PullRequest, Review, ReviewComment
    from tests.fake_github.repo import Repo

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def _authorship(user: User) -> Json:
    # As for a private member of the organisation: the association proves nothing about access.
    return {"user": user_json(user), "author_association": "NONE" if user.type == "Bot" else "CONTRIBUTOR"}


def _links(**addresses: str) -> Json:
    return {name: {"href": address} for name, address in addresses.items()}


def _rollup(url: str, reactions: list[str]) -> Json:
    counts = {content: reactions.count(content) for content in REACTIONS}
    return {"url": f"{url}/reactions", "total_count": len(reactions), **counts}


def label_json(repo: Repo, name: str) -> Json:
    return {
        "id": repo.label_ids[name],
        "node_id": f"LA_{repo.label_ids[name]}",
        "url": f"{repo.url}/labels/{quote(name)}",
        "name": name,
        "color": "ededed",
        "default": False,
        "description": None,
    }


def full_label_json(repo: Repo, name: str) -> Json:
    """With the fields that webhooks lack."""
    return label_json(repo, name) | {"archived_at": None, "archived_by": None}


def reaction_json(reaction: Reaction) -> Json:
    return {
        "id": reaction.id,
        "node_id": f"REA_{reaction.id}",
        "user": user_json(reaction.user),
        "content": reaction.content,
        "created_at": iso(reaction.created_at),
    }


def _thread_json(issue: Issue, labels: list[str] | None) -> Json:
    return {
        "id": issue.id,
        "node_id": f"{'PR' if issue.is_pull else 'I'}_{issue.id}",
        "number": issue.number,
        "title": issue.title,
        "body": issue.body,
        "state": issue.state,
        "locked": False,
        "labels": [label_json(issue.repo, name) for name in (issue.labels if labels is None else labels)],
        "assignees": [],
        "html_url": issue.html_url,
        "comments_url": f"{issue.repo.url}/issues/{issue.number}/comments",
        "created_at": iso(issue.created_at),
        "updated_at": iso(issue.updated_at),
        "closed_at": iso(issue.closed_at),
        **_authorship(issue.user),
        **dict.fromkeys(("assignee", "milestone", "active_lock_reason")),
    }


def _pull_links(pull: PullRequest) -> Json:
    return {
        "url": f"{pull.repo.url}/pulls/{pull.number}",
        "html_url": pull.html_url,
        "diff_url": f"{pull.html_url}.diff",
        "patch_url": f"{pull.html_url}.patch",
        "merged_at": iso(pull.closed_at) if pull.merged_by else None,
    }


def issue_json(issue: Issue, labels: list[str] | None = None) -> Json:
    url = f"{issue.repo.url}/issues/{issue.number}"
    shape = _thread_json(issue, labels) | {
        "url": url,
        "repository_url": issue.repo.url,
        "labels_url": url + "/labels{/name}",
        "events_url": f"{url}/events",
        "comments": len(issue.comments),
        "state_reason": issue.state_reason,
        "reactions": _rollup(url, []),
    }
    if issue.is_pull:
        pull = cast("PullRequest", issue)
        shape |= {"draft": pull.draft, "pull_request": _pull_links(pull)}
    return shape


def _end_json(owner: User, repo: Repo | None, branch: str, sha: str) -> Json:
    return {
        "label": f"{owner.login}:{branch}",
        "ref": branch,
        "sha": sha,
        "user": user_json(owner),
        "repo": repo_json(repo) if repo else None,
    }


def listed_pull_json(pull: PullRequest) -> Json:
    """A list leaves out the counts and `merged`."""
    repo, shape = pull.repo, _thread_json(pull, None) | _pull_links(pull)
    related = {
        "issue": f"{repo.url}/issues/{pull.number}",
        "comments": shape["comments_url"],
        "commits": f"{shape['url']}/commits",
        "review_comments": f"{shape['url']}/comments",
        "review_comment": repo.url + "/pulls/comments{/number}",
        "statuses": f"{repo.url}/statuses/{pull.head_sha}",
    }
    return shape | {
        "draft": pull.draft,
        "head": _end_json(pull.head_owner, pull.head_repo, pull.branch, pull.shown_head),
        "base": _end_json(repo.owner, repo, pull.base, pull.base_sha),
        "merge_commit_sha": pull.merge_commit,
        "auto_merge": None,
        "requested_reviewers": [],
        "requested_teams": [],
        "_links": _links(self=shape["url"], html=pull.html_url, **related),
        **{f"{name}_url": address for name, address in related.items()},
    }


def pull_json(pull: PullRequest) -> Json:
    diffs = pull.diff()
    return listed_pull_json(pull) | {
        "merged": pull.merged_by is not None,
        "merged_by": user_json(pull.merged_by) if pull.merged_by else None,
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
        "comments": len(pull.comments),
        "review_comments": len(pull.review_comments),
        "commits": len(pull.repo.git.commits_between(pull.base_sha, pull.head_sha)),
        "additions": sum(diff.additions for diff in diffs),
        "deletions": sum(diff.deletions for diff in diffs),
        "changed_files": len(diffs),
    }


def _remark_json(remark: Remark, url: str) -> Json:
    return {
        "id": remark.id,
        "url": url,
        "body": remark.body,
        "created_at": iso(remark.created_at),
        "updated_at": iso(remark.updated_at),
        "reactions": _rollup(url, remark.reactions),
        **_authorship(remark.user),
    }


def comment_json(comment: Comment) -> Json:
    app = comment.hub.app
    return _remark_json(comment, f"{comment.repo.url}/issues/comments/{comment.id}") | {
        "node_id": f"IC_{comment.id}",
        "html_url": f"{comment.issue.html_url}#issuecomment-{comment.id}",
        "issue_url": f"{comment.repo.url}/issues/{comment.issue.number}",
        "performed_via_github_app": app_json(app) if comment.user is app.bot else None,
    }


def review_json(review: Review) -> Json:
    page, pull_url = f"{review.pull.html_url}#pullrequestreview-{review.id}", _pull_links(review.pull)["url"]
    return {
        "id": review.id,
        "node_id": f"PRR_{review.id}",
        "body": review.body,
        "state": review.state,
        "commit_id": review.commit_id,
        "html_url": page,
        "pull_request_url": pull_url,
        "_links": _links(html=page, pull_request=pull_url),
        **_authorship(review.user),
        **({"submitted_at": iso(review.submitted_at)} if review.submitted_at else {}),
    }


def review_comment_json(comment: ReviewComment) -> Json:
    pull, original, anchor = comment.review.pull, comment.original, comment.anchor
    url = f"{comment.repo.url}/pulls/comments/{comment.id}"
    page, pull_url = f"{pull.html_url}#discussion_r{comment.id}", _pull_links(pull)["url"]
    return _remark_json(comment, url) | {
        "node_id": f"PRRC_{comment.id}",
        "pull_request_review_id": comment.review.id,
        "path": comment.path,
        "diff_hunk": comment.diff_hunk,
        "subject_type": "line",
        "side": original.side,
        "start_side": original.side if original.start_line else None,
        "commit_id": (anchor or original).commit_id,
        "line": comment.line,
        "start_line": comment.start_line,
        "position": anchor.position if anchor else None,
        "original_commit_id": original.commit_id,
        "original_line": original.line,
        "original_start_line": original.start_line,
        "original_position": original.position,
        "html_url": page,
        "pull_request_url": pull_url,
        "_links": _links(self=url, html=page, pull_request=pull_url),
        **({"in_reply_to_id": comment.in_reply_to.id} if comment.in_reply_to else {}),
    }
