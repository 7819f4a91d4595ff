"""The versions of a comment or a description, which anyone with write access can edit."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.github.client import GitHub, Payload
from bot.github.errors import ForbiddenError

# `diff` holds the whole text of a version. A comment that was never edited lists none.
_QUERY = """query($id: ID!, $count: Int!) { node(id: $id) { ... on Comment {
  body author { __typename login } userContentEdits(first: $count) {
    pageInfo { hasNextPage } nodes { diff editor { __typename login } } } } } }"""
MOST_VERSIONS = 100


class Revision(NamedTuple):
    editor: str | None
    """The login as the REST API spells it; None for a deleted account."""
    text: str | None
    """None once someone has deleted it from the history."""


class EditHistory(NamedTuple):
    revisions: Sequence[Revision]
    """Newest first, and never empty."""
    is_cut: bool


async def edit_history(github: GitHub, node_id: str, count: int = MOST_VERSIONS) -> EditHistory:
    node = (await github.graphql(_QUERY, id=node_id, count=count))["node"]
    if not node:
        raise ForbiddenError("the comment's history cannot be read", call="GraphQL")
    edits = node["userContentEdits"] or {}
    nodes = [each or {} for each in edits.get("nodes") or [{"editor": node["author"]}]]
    newest, *older = (Revision(_login(each.get("editor")), each.get("diff")) for each in nodes)
    is_cut = bool(edits and edits["pageInfo"]["hasNextPage"])
    return EditHistory((newest._replace(text=node["body"]), *older), is_cut)


async def last_text_by(github: GitHub, comment: Payload, login: str) -> str | None:
    """None means that all of that writer's versions are deleted, or lie too far back."""
    # The history can run to megabytes, and is seldom needed.
    for count in (1, MOST_VERSIONS):
        for revision in (await edit_history(github, comment["node_id"], count)).revisions:
            if revision.editor == login and revision.text:
                return revision.text
    return None


def _login(actor: Payload | None) -> str | None:
    return f"{actor['login']}{'[bot]' if actor['__typename'] == 'Bot' else ''}" if actor else None
