"""The versions of a comment, and who saved each."""

from typing import NamedTuple

from bot.github.client import GitHub, Payload
from bot.text import unify_line_ends

# GitHub lists the versions newest first, and `diff` holds the whole text of each.
_QUERY = """query($id: ID!, $count: Int!) { node(id: $id) { ... on IssueComment {
  userContentEdits(first: $count) { pageInfo { hasNextPage } nodes { diff editor { login } } } } } }"""
# The caller parses each, which can take a second for 65,536 characters.
_VERSIONS, _CHARACTERS = 20, 100_000


class Version(NamedTuple):
    editor: str | None
    body: str


async def versions_up_to(github: GitHub, comment: Payload, before: str, edit: Version) -> list[Version]:
    """Return the versions up to this edit, oldest first.

    Where earlier ones are deleted or out of reach, the first has no editor: anyone may have written it.
    """
    node = (await github.graphql(_QUERY, id=comment["node_id"], count=_VERSIONS))["node"]
    listed = (node or {}).get("userContentEdits") or {}
    is_whole = not listed.get("pageInfo", {}).get("hasNextPage")
    versions: list[Version] = []
    for each in reversed(listed.get("nodes") or ()):
        if not each or each["diff"] is None:
            versions, is_whole = [], False
            continue
        editor = (each["editor"] or {}).get("login") if versions or is_whole else None
        is_the_edit = editor == edit.editor and _is_same(each["diff"], edit.body)
        if is_the_edit and versions and _is_same(versions[-1].body, before):
            return [*_newest(versions), edit]
        versions.append(Version(editor, each["diff"]))
    return [Version(None, before), edit]


def _newest(versions: list[Version]) -> list[Version]:
    while len(versions) > 1 and sum(len(version.body) for version in versions) > _CHARACTERS:
        versions = [Version(None, versions[1].body), *versions[2:]]
    return versions


def _is_same(one: str, other: str) -> bool:
    return unify_line_ends(one).strip() == unify_line_ends(other).strip()
