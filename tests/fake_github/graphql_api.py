"""GraphQL, executed by graphql-core. An object is a dict, and a field that takes work is a function."""

# Arguments keep their GraphQL names.
# ruff: noqa: N803

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphql import GraphQLError, GraphQLSchema, build_schema, execute_sync, parse, validate
from graphql.language import DocumentNode

from tests.fake_github.base import Json, iso
from tests.fake_github.issues import Comment, Edit, Issue, Remark
from tests.fake_github.pulls import PullRequest, ReviewComment
from tests.fake_github.routing import TOKEN, Call, route, take

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.gitstore import Entry
    from tests.fake_github.repo import Repo

_MAX_PAGE = 100


class TypedError(Exception):
    """An error in one field: it becomes null, and the rest of the answer stands."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@functools.cache
def schema() -> GraphQLSchema:
    return build_schema(Path(__file__).with_name("schema.graphql").read_text(encoding="utf-8"))


@functools.lru_cache(maxsize=256)
def _prepare(query: str) -> tuple[DocumentNode, list[GraphQLError]]:
    document = parse(query)
    return document, validate(schema(), document)


@route("POST", "/graphql", TOKEN, "graphql")
def run_query(call: Call) -> Json:
    try:
        document, errors = _prepare(take(call.body, "query", str, required=True))
    except GraphQLError as error:
        return {"errors": [error.formatted]}
    if errors:
        return {"errors": [error.formatted for error in errors]}
    variables, operation = call.body.get("variables"), call.body.get("operationName")
    result = execute_sync(
        schema(),
        document,
        _root(call),
        variable_values=variables,
        operation_name=operation,
        middleware=[_within_resources(call.hub.settings.max_graphql_lookups)],
    )
    reply: Json = {} if result.data is None else {"data": result.data}
    return reply | ({"errors": [_error_json(error) for error in result.errors]} if result.errors else {})


def _within_resources(allowed: int) -> Callable[..., Any]:
    """GitHub answers a costly query in part: each field past its limit is null, with an error."""
    lookups = itertools.count(1)

    def resolve(inner: Callable[..., Any], parent: Any, info: Any, **arguments: Any) -> Any:
        if info.field_name in ("object", "issueOrPullRequest") and next(lookups) > allowed:
            raise TypedError("RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.")
        return inner(parent, info, **arguments)

    return resolve


def _error_json(error: GraphQLError) -> Json:
    cause = error.original_error
    if isinstance(cause, TypedError):
        return {"type": cause.kind, **error.formatted}
    if cause and error.path and not isinstance(cause, GraphQLError):
        raise cause
    return dict(error.formatted)


def _require(call: Call, repo: Repo, permission: str, level: str = "read") -> None:
    if not call.caller.may(repo, f"{permission}:{level}"):
        raise TypedError("FORBIDDEN", "Resource not accessible by integration")


def _connection(items: Sequence[Any], shape: Callable[[Any], Json]) -> Callable[..., Json]:
    def page(
        _: object,
        first: int | None = None,
        last: int | None = None,
        after: str | None = None,
        before: str | None = None,
    ) -> Json:
        size = last if first is None else first
        if size is None:
            raise TypedError("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value.")
        if not 0 <= size <= _MAX_PAGE:
            raise TypedError(
                "EXCESSIVE_PAGINATION", f"Requesting {size} records exceeds the limit of {_MAX_PAGE}."
            )
        if any(cursor and not re.fullmatch(r"at:\d+", cursor) for cursor in (after, before)):
            raise TypedError("INVALID_CURSOR_ARGUMENTS", "That does not appear to be a valid cursor.")
        span = range(
            int(after[3:]) + 1 if after else 0, min(int(before[3:]), len(items)) if before else len(items)
        )
        span = span[max(0, len(span) - size) :] if first is None else span[:size]
        info = {
            "hasNextPage": span.stop < len(items),
            "hasPreviousPage": span.start > 0,
            "startCursor": f"at:{span[0]}" if span else None,
            "endCursor": f"at:{span[-1]}" if span else None,
        }
        return {"nodes": [shape(items[index]) for index in span], "totalCount": len(items), "pageInfo": info}

    return page


def _root(call: Call) -> Json:
    def repository(_: object, owner: str, name: str) -> Json:
        repo = call.hub.repos.get(f"{owner}/{name}".lower())
        if not repo or not call.caller.sees(repo):
            raise TypedError(
                "NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'."
            )
        return _repository(call, repo)

    def node(_: object, id: str) -> Json:
        kind, _, digits = id.partition("_")
        number = int(digits) if digits.isdecimal() else 0
        for repo in filter(call.caller.sees, call.hub.repos.values()):
            if kind == "IC" and number in repo.comments:
                _require(call, repo, repo.comments[number].issue.permission)
                return _remark(call, repo.comments[number])
            if kind == "PRRC" and number in repo.review_comments:
                _require(call, repo, "pull_requests")
                return _remark(call, repo.review_comments[number])
            if issue := next((each for each in repo.issues.values() if each.id == number), None):
                return _issue(call, issue)
        raise TypedError("NOT_FOUND", f"Could not resolve to a node with the global id of '{id}'")

    def set_resolver(user: User | None) -> Callable[..., Json]:
        def mutate(_: object, input: Json) -> Json:
            for repo in filter(call.caller.sees, call.hub.repos.values()):
                if first := repo.review_comments.get(int(input["threadId"].removeprefix("PRRT_"))):
                    _require(call, repo, "pull_requests", "write")
                    _require(call, repo, "contents", "write")
                    first.resolved_by = user
                    return {"thread": _thread(call, first)}
            raise TypedError("NOT_FOUND", "Could not resolve to a node with that global id")

        return mutate

    figures = call.hub.limits.figures(call.caller.budget, "graphql")
    return {
        "repository": repository,
        "node": node,
        "resolveReviewThread": set_resolver(call.caller.user),
        "unresolveReviewThread": set_resolver(None),
        "rateLimit": {**figures, "cost": 1, "resetAt": iso(figures["reset"])},
    }


def _repository(call: Call, repo: Repo) -> Json:
    def git_object(_: object, oid: str | None = None, expression: str | None = None) -> Json | None:
        _require(call, repo, "contents")
        if oid is not None and not re.fullmatch("[0-9a-f]{40}", oid):
            raise TypedError("INVALID", f"Could not coerce value {oid!r} to GitObjectID")
        name, colon, path = (oid or expression or "").partition(":")
        if not colon:
            return _object(repo, repo.find_object(name) or repo.find_commit(name))
        entry = repo.git.entry(commit, path) if (commit := repo.find_commit(name)) else None
        return _object(repo, entry.sha, path) if entry else None

    def ref(_: object, qualifiedName: str) -> Json | None:
        _require(call, repo, "contents")
        names = (prefix + qualifiedName for prefix in ("", "refs/heads/", "refs/tags/"))
        full = next((name for name in names if name in repo.refs), None)
        return _ref(repo, "/".join(full.split("/")[:2]) + "/", full.split("/", 2)[2]) if full else None

    def refs(
        info: object, refPrefix: str, orderBy: Json | None = None, query: str | None = None, **paging: Any
    ) -> Json:
        _require(call, repo, "contents")
        names = [name for name in repo.refs_under(refPrefix) if (query or "") in name]
        if orderBy and orderBy["field"] == "TAG_COMMIT_DATE":
            names.sort(key=lambda name: repo.git.commit(repo.resolve(refPrefix + name)).time)
        if orderBy and orderBy["direction"] == "DESC":
            names.reverse()
        return _connection(names, lambda name: _ref(repo, refPrefix, name))(info, **paging)

    def numbered(what: str, *pulls: bool) -> Callable[..., Json]:
        def find(_: object, number: int) -> Json:
            if number not in repo.issues or repo.issues[number].is_pull not in pulls:
                raise TypedError("NOT_FOUND", f"Could not resolve to {what} with the number of {number}.")
            return _issue(call, repo.issues[number])

        return find

    return {
        "name": repo.name,
        "nameWithOwner": repo.full_name,
        "isArchived": repo.archived,
        "isPrivate": repo.private,
        "hasIssuesEnabled": repo.has_issues,
        "defaultBranchRef": lambda info: ref(info, f"refs/heads/{repo.default_branch}"),
        "object": git_object,
        "ref": ref,
        "refs": refs,
        "issue": numbered("an Issue", False),
        "pullRequest": numbered("a PullRequest", True),
        "issueOrPullRequest": numbered("an issue or pull request", False, True),
    }


def _ref(repo: Repo, prefix: str, name: str) -> Json:
    # Only a classic protection shows here, and unlike `branchProtectionRule` it takes no right to administer.
    is_protected = repo.hub.settings.resolution_required.get(name) == "protection"
    return {
        "name": name,
        "prefix": prefix,
        "target": lambda _: _object(repo, repo.refs[prefix + name]),
        "refUpdateRule": {"requiresConversationResolution": True} if is_protected else None,
    }


def _object(repo: Repo, sha: str | None, path: str = "") -> Json | None:
    if not sha or not (stored := repo.git.read(sha)):
        return None
    _, kind, content = stored
    shape: Json = {"__typename": kind.title(), "oid": sha}
    if kind == "blob":
        limit, is_binary = repo.hub.settings.max_blob_text_bytes, b"\0" in content[:8000]
        # Bytes that are not UTF-8 do not survive: only the REST blob has them.
        text = None if is_binary else content[:limit].decode(errors="replace")
        is_cut = not is_binary and len(content) > limit
        return shape | {"byteSize": len(content), "isBinary": is_binary, "isTruncated": is_cut, "text": text}
    if kind == "tree":
        entries = repo.git.tree(sha).items()
        return shape | {
            "entries": lambda _: [_entry(repo, f"{path}/{name}".strip("/"), each) for name, each in entries]
        }
    if kind == "tag":
        header = dict(line.split(" ", 1) for line in content.decode(errors="replace").split("\n")[:3])
        return shape | {"name": header["tag"], "target": lambda _: _object(repo, header["object"])}
    commit = repo.git.commit(sha)

    def file(_: object, path: str) -> Json:
        if not (entry := repo.git.entry(commit.sha, path)):
            raise TypedError("NOT_FOUND", f"Could not resolve file for path '{path}'.")
        return _entry(repo, path, entry)

    details = {"message": commit.message, "committedDate": iso(commit.time), "file": file}
    return shape | details | {"tree": lambda _: _object(repo, commit.tree)}


def _entry(repo: Repo, path: str, entry: Entry) -> Json:
    return {
        "name": path.rpartition("/")[2],
        "path": path,
        "mode": int(entry.mode, 8),
        "type": entry.type,
        "oid": entry.sha,
        "size": lambda _: repo.git.size(entry),
        "object": lambda _: _object(repo, entry.sha, path),
    }


def _actor(user: User | None) -> Json | None:
    """Unlike REST, GraphQL gives a bot's login without "[bot]"."""
    return (
        {"__typename": "Bot" if user.type == "Bot" else "User", "login": user.login.removesuffix("[bot]")}
        if user
        else None
    )


def _issue(call: Call, issue: Issue) -> Json:
    _require(call, issue.repo, issue.permission)
    shape = {
        "number": issue.number,
        "title": issue.title,
        "body": issue.body or "",
        "url": issue.html_url,
        "author": _actor(issue.user),
        "state": issue.state.upper(),
        "closed": issue.state == "closed",
        "closedAt": iso(issue.closed_at),
        "userContentEdits": _history(issue),
        "comments": _connection(issue.comments, lambda comment: _remark(call, comment)),
    }
    if not isinstance(issue, PullRequest):

        def reason(_: object, enableDuplicate: bool) -> str | None:
            hidden = issue.state_reason == "duplicate" and not enableDuplicate
            return "NOT_PLANNED" if hidden else issue.state_reason and issue.state_reason.upper()

        return shape | {"__typename": "Issue", "id": f"I_{issue.id}", "stateReason": reason}
    threads = [
        each for each in issue.review_comments if not each.in_reply_to and each.review.state != "PENDING"
    ]
    return shape | {
        "__typename": "PullRequest",
        "id": f"PR_{issue.id}",
        "state": "MERGED" if issue.merged_by else issue.state.upper(),
        "merged": issue.merged_by is not None,
        "mergedAt": iso(issue.closed_at) if issue.merged_by else None,
        "isDraft": issue.draft,
        "baseRef": _ref(issue.repo, "refs/heads/", issue.base),
        "baseRefName": issue.base,
        "baseRefOid": issue.base_sha,
        "headRefName": issue.branch,
        "headRefOid": issue.head_sha,
        "reviewThreads": _connection(threads, lambda first: _thread(call, first)),
    }


def _thread(call: Call, first: ReviewComment) -> Json:
    comments = [each for each in first.review.pull.review_comments if first in (each, each.in_reply_to)]
    return {
        "id": f"PRRT_{first.id}",
        "path": first.path,
        "line": first.line,
        "isOutdated": first.anchor is None,
        "isResolved": first.resolved_by is not None,
        "resolvedBy": first.resolved_by and {"login": first.resolved_by.login},
        "comments": _connection(comments, lambda comment: _remark(call, comment)),
    }


def _remark(call: Call, remark: Remark) -> Json:
    last = remark.edits[-1] if remark.edits else None
    shape = {
        "fullDatabaseId": str(remark.id),
        "body": remark.body,
        "author": _actor(remark.user),
        "editor": _actor(last.editor) if last else None,
        "viewerDidAuthor": remark.user is call.caller.user,
        "createdAt": iso(remark.created_at),
        "updatedAt": iso(remark.updated_at),
        "lastEditedAt": iso(last.at) if last else None,
    }
    if not isinstance(remark, Comment):

        def reactions(_: object, content: str | None = None) -> Json:
            name = {"THUMBS_UP": "+1", "THUMBS_DOWN": "-1"}.get(content or "", (content or "").lower())
            return {"totalCount": sum(name in ("", each) for each in remark.reactions)}

        return shape | {
            "__typename": "PullRequestReviewComment",
            "id": f"PRRC_{remark.id}",
            "reactions": reactions,
        }
    return shape | {
        "__typename": "IssueComment",
        "id": f"IC_{remark.id}",
        "url": f"{remark.issue.html_url}#issuecomment-{remark.id}",
        "userContentEdits": _history(remark),
    }


def _history(text: Remark | Issue) -> Callable[..., Json]:
    """Newest first, down to the first version; `diff` is the whole text. An unedited one has none."""
    edits = [*reversed(text.edits), Edit(text.user, text.created_at, text.first_body)] if text.edits else []
    return _connection(
        edits, lambda edit: {"editedAt": iso(edit.at), "editor": _actor(edit.editor), "diff": edit.body}
    )
