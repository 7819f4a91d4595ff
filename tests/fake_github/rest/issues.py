"""Issues, comments, reactions and labels. On a pull request, writing needs that permission instead."""

from collections.abc import Sequence
from typing import TypeVar

from tests.fake_github.base import ApiError, Json, found, invalid_request, iso, validation_failed
from tests.fake_github.issues import Comment, Issue, Remark
from tests.fake_github.routing import REPO, Call, Reply, route, take
from tests.fake_github.shapes.conversation import (
    REACTIONS,
    comment_json,
    full_label_json,
    issue_json,
    reaction_json,
)

ISSUE = REPO + "/issues/{issue_number}"
COMMENT = REPO + "/issues/comments/{comment_id}"
READ = "issues:read|pull_requests:read"
MAX_BODY = 65_536
_MAX_TITLE = 256
_Issue = TypeVar("_Issue", bound=Issue)


def checked_body(call: Call, resource: str) -> str:
    body: str = take(call.body, "body", str, required=True)
    if not body.strip():
        raise validation_failed(resource, "body", "Body cannot be blank")
    if len(body) > MAX_BODY:
        raise validation_failed(resource, "body", f"Body is too long (maximum is {MAX_BODY} characters)")
    return body


def sorted_by_query(call: Call, issues: Sequence[_Issue]) -> list[_Issue]:
    by_update, newest_first = call.query.get("sort") == "updated", call.query.get("direction") != "asc"
    return sorted(
        issues, key=lambda issue: issue.updated_at if by_update else issue.number, reverse=newest_first
    )


def _require(call: Call, issue: Issue, level: str) -> None:
    call.require(f"{issue.permission}:{level}")
    if level == "write" and call.repo.archived:
        raise ApiError(403, "Repository was archived so is read-only.")


def _issue(call: Call, level: str = "read") -> Issue:
    issue = found(call.repo.issues.get(call.number("issue_number")))
    _require(call, issue, level)
    return issue


def _comment(call: Call, level: str = "read") -> Comment:
    comment = found(call.repo.comments.get(call.number("comment_id")))
    _require(call, comment.issue, level)
    return comment


def _updated_since(call: Call, updated_at: float) -> bool:
    return (iso(updated_at) or "") >= call.query.get("since", "")


@route("GET", REPO + "/issues", "issues:read")
def list_issues(call: Call) -> Reply:
    """Pull requests are listed too."""
    state, creator = call.query.get("state", "open"), call.query.get("creator", "").lower()
    labels = set(filter(None, call.query.get("labels", "").split(",")))
    issues = [
        issue
        for issue in call.repo.issues.values()
        if state in ("all", issue.state)
        and creator in ("", issue.user.login.lower())
        and labels <= set(issue.labels)
        and _updated_since(call, issue.updated_at)
    ]
    return call.page(sorted_by_query(call, issues), issue_json)


def title_and_body(call: Call, *, is_new: bool) -> tuple[str | None, str | None]:
    title = take(call.body, "title", str, required=is_new)
    body = None if call.body.get("body") is None else take(call.body, "body", str)
    if title is not None and not 0 < len(title.strip()) <= _MAX_TITLE:
        raise validation_failed(
            "Issue", "title", f"title is blank or too long (maximum is {_MAX_TITLE} characters)"
        )
    if body and len(body) > MAX_BODY:
        raise validation_failed("Issue", "body", f"body is too long (maximum is {MAX_BODY} characters)")
    return title, body


def _label_names(labels: object) -> list[str]:
    names = (
        [each.get("name") if isinstance(each, dict) else each for each in labels]
        if isinstance(labels, list)
        else [None]
    )
    if not all(isinstance(name, str) and 0 < len(name) <= 50 for name in names):
        raise invalid_request("Labels are a list of names of at most 50 characters.")
    return [str(name) for name in names]


@route("POST", REPO + "/issues", "issues:write")
def create_issue(call: Call) -> Reply:
    if not call.repo.has_issues:
        raise ApiError(410, "Issues has been disabled in this repository.")
    if call.repo.archived:
        raise ApiError(403, "Repository was archived so is read-only.")
    title, body = title_and_body(call, is_new=True)
    labels = _label_names(call.body.get("labels", []))
    issue = call.repo.open_issue(title or "", body, author=call.user.login)
    for name in labels:
        issue.label(name, call.user.login)
    return Reply(issue_json(issue), 201)


@route("GET", ISSUE, READ)
def get_issue(call: Call) -> Json:
    issue = _issue(call)
    return issue_json(issue, issue.read_labels())


@route("PATCH", ISSUE, READ)
def edit_issue(call: Call) -> Json:
    issue, login = _issue(call, "write"), call.user.login
    title, body = title_and_body(call, is_new=False)
    state = take(call.body, "state", str, among=("open", "closed"))
    reasons = ("completed", "not_planned", "duplicate", "reopened")
    reason = call.body.get("state_reason") and take(call.body, "state_reason", str, among=reasons)
    issue.edit(title=title, body=body, by=login)
    if state == "closed" and issue.state == "open":
        issue.close(reason or "completed", login)
    elif state == "open" and issue.state == "closed":
        issue.reopen(login)
    return issue_json(issue)


@route("GET", ISSUE + "/comments", READ)
def list_comments(call: Call) -> Reply:
    return call.page(
        [each for each in _issue(call).comments if _updated_since(call, each.updated_at)], comment_json
    )


@route("GET", REPO + "/issues/comments", READ)
def list_repo_comments(call: Call) -> Reply:
    """Oldest first. `direction` counts only together with `sort`."""
    comments = [each for each in call.repo.comments.values() if _updated_since(call, each.updated_at)]
    if call.query.get("sort") == "updated":
        comments.sort(key=lambda comment: comment.updated_at)
    if "sort" in call.query and call.query.get("direction") == "desc":
        comments.reverse()
    return call.page(comments, comment_json)


@route("POST", ISSUE + "/comments", READ)
def create_comment(call: Call) -> Reply:
    issue = _issue(call, "write")
    if issue.is_locked:
        raise ApiError(403, "Unable to create comment because issue is locked.")
    comment = issue.comment(checked_body(call, "IssueComment"), call.user.login)
    return Reply(comment_json(comment), 201)


@route("GET", COMMENT, READ)
def get_comment(call: Call) -> Json:
    return comment_json(_comment(call))


@route("PATCH", COMMENT, READ)
def edit_comment(call: Call) -> Json:
    comment = _comment(call, "write")
    comment.edit(checked_body(call, "IssueComment"), call.user.login)
    return comment_json(comment)


@route("DELETE", COMMENT, READ)
def delete_comment(call: Call) -> Reply:
    _comment(call, "write").delete(call.user.login)
    return Reply(None, 204)


def list_reactions(call: Call, remark: Remark) -> Reply:
    content = call.query.get("content")
    return call.page([each for each in remark.reacted if content in (None, each.content)], reaction_json)


def add_reaction(call: Call, remark: Remark) -> Reply:
    before = len(remark.reacted)
    reaction = remark.react(take(call.body, "content", str, required=True, among=REACTIONS), call.user.login)
    return Reply(reaction_json(reaction), 201 if len(remark.reacted) > before else 200)


@route("GET", COMMENT + "/reactions", READ)
def list_comment_reactions(call: Call) -> Reply:
    return list_reactions(call, _comment(call))


@route("POST", COMMENT + "/reactions", "issues:write")
def react_to_comment(call: Call) -> Reply:
    return add_reaction(call, _comment(call, "write"))


@route("DELETE", COMMENT + "/reactions/{reaction_id}", "issues:write")
def delete_reaction(call: Call) -> Reply:
    comment = _comment(call, "write")
    own = {reaction.id: reaction for reaction in comment.reacted if reaction.user is call.user}
    comment.reacted.remove(found(own.get(call.number("reaction_id"))))
    return Reply(None, 204)


@route("GET", ISSUE + "/labels", READ)
def list_labels(call: Call) -> Reply:
    return call.page(_issue(call).read_labels(), lambda name: full_label_json(call.repo, name))


@route("POST", ISSUE + "/labels", READ)
def add_labels(call: Call) -> list[Json]:
    """A label that the repository lacks is created."""
    issue, body = _issue(call, "write"), call.exchange.body
    for name in _label_names(body.get("labels") if isinstance(body, dict) else body):
        issue.label(name, call.user.login)
    return [full_label_json(call.repo, name) for name in issue.labels]


@route("DELETE", ISSUE + "/labels/{name}", READ)
def remove_label(call: Call) -> list[Json]:
    issue = _issue(call, "write")
    if call.params["name"].lower() not in map(str.lower, issue.labels):
        raise ApiError(404, "Label does not exist")
    issue.unlabel(call.params["name"], call.user.login)
    return [full_label_json(call.repo, name) for name in issue.labels]
