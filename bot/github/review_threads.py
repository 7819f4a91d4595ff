"""The review threads of a pull request, and resolving them."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from bot.github.client import GitHub, Payload
from bot.github.errors import ForbiddenError, NotFoundError
from bot.github.pulls import Pull

_QUERY = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    baseRef { refUpdateRule { requiresConversationResolution } }
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved resolvedBy { login } comments(first: 1) {
        totalCount nodes { fullDatabaseId reactions(content: THUMBS_DOWN) { totalCount } } } } } } } }"""
_MUTATION = "mutation($id: ID!) { %sReviewThread(input: {threadId: $id}) { thread { id } } }"


class ReviewThread(NamedTuple):
    id: str
    comment: int
    """The id of its first."""
    has_replies: bool
    is_voted_down: bool
    is_resolved: bool
    resolver: str
    """A login, less any `[bot]`."""


async def list_threads(github: GitHub, pull: Pull) -> list[ReviewThread]:
    return await _threads_from(github, pull, await _page(github, pull, None))


async def blocking_threads(github: GitHub, pull: Pull) -> list[ReviewThread]:
    """Return the unresolved threads, or none if the target branch does not require their resolution."""
    page = await _page(github, pull, None)
    # Reading a branch's protection whole takes the right to administer. These two ways do not.
    protection = (page.get("baseRef") or {}).get("refUpdateRule") or {}
    if not page or not (
        protection.get("requiresConversationResolution") or await _ruleset_requires(github, pull)
    ):
        return []
    return [thread for thread in await _threads_from(github, pull, page) if not thread.is_resolved]


async def set_resolved(github: GitHub, thread: ReviewThread, is_resolved: bool) -> bool:
    """Say whether it was there. The token must be able to write contents as well as pull requests."""
    with suppress(NotFoundError):  # Someone has just deleted it.
        await github.mutate(_MUTATION % ("resolve" if is_resolved else "unresolve"), id=thread.id)
        return True
    return False


async def _threads_from(github: GitHub, pull: Pull, page: Payload) -> list[ReviewThread]:
    threads: list[ReviewThread] = []
    while page:
        listed = page["reviewThreads"]
        threads += (
            ReviewThread(
                thread["id"],
                int(first["fullDatabaseId"]),
                has_replies=thread["comments"]["totalCount"] > 1,
                is_voted_down=first["reactions"]["totalCount"] > 0,
                is_resolved=thread["isResolved"],
                resolver=(thread["resolvedBy"] or {}).get("login", "").removesuffix("[bot]"),
            )
            for thread in filter(None, listed["nodes"])
            for first in filter(None, thread["comments"]["nodes"])
        )
        more = listed["pageInfo"]
        page = await _page(github, pull, more["endCursor"]) if more["hasNextPage"] else {}
    return threads


async def _page(github: GitHub, pull: Pull, after: str | None) -> Payload:
    owner, _, name = pull.repository.partition("/")
    data = await github.graphql(_QUERY, owner=owner, name=name, number=pull.number, after=after)
    return (data["repository"] or {}).get("pullRequest") or {}


async def _ruleset_requires(github: GitHub, pull: Pull) -> bool:
    try:
        rules = await github.get_all(f"/repos/{pull.repository}/rules/branches/{quote(pull.target_branch)}")
    except (ForbiddenError, NotFoundError):  # A plan or an Enterprise Server that has no rulesets.
        return False
    return any((rule.get("parameters") or {}).get("required_review_thread_resolution") for rule in rules)
