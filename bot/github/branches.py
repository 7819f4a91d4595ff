"""Read a branch, and write one. All but `tip_of` and `get_commit` take a token that may write contents."""

from base64 import b64encode
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import quote

from bot.github.client import GitHub
from bot.github.errors import NotFoundError


class GitCommit(NamedTuple):
    tree: str
    parents: tuple[str, ...]


async def tip_of(github: GitHub, repository: str, branch: str) -> str | None:
    try:
        reply = await github.get(f"/repos/{repository}/git/ref/heads/{quote(branch)}")
    except NotFoundError:
        return None
    return str(reply["object"]["sha"])


async def get_commit(github: GitHub, repository: str, sha: str) -> GitCommit:
    reply = await github.get(f"/repos/{repository}/git/commits/{sha}")
    return GitCommit(reply["tree"]["sha"], tuple(parent["sha"] for parent in reply["parents"]))


async def write_tree(
    github: GitHub, repository: str, base: str, files: Mapping[str, bytes], executables: Collection[str]
) -> str:
    """Return the tree of the commit `base` with these files replaced. GraphQL would lose their modes."""
    git, entries = f"/repos/{repository}/git", []
    for path, data in files.items():
        # A tree can carry text itself, but only UTF-8.
        blob = await github.post(f"{git}/blobs", {"content": b64encode(data).decode(), "encoding": "base64"})
        mode = "100755" if path in executables else "100644"
        entries.append({"path": path, "mode": mode, "type": "blob", "sha": blob["sha"]})
    base_tree = (await get_commit(github, repository, base)).tree
    return str((await github.post(f"{git}/trees", {"base_tree": base_tree, "tree": entries}))["sha"])


async def write_commit(github: GitHub, repository: str, tree: str, parent: str, message: str) -> str:
    """With no author given, the App is the author, and GitHub signs the commit."""
    request = {"message": message, "tree": tree, "parents": [parent]}
    return str((await github.post(f"/repos/{repository}/git/commits", request))["sha"])


async def create_branch(github: GitHub, repository: str, branch: str, sha: str) -> None:
    await github.post(f"/repos/{repository}/git/refs", {"ref": f"refs/heads/{branch}", "sha": sha})


async def advance_branch(github: GitHub, repository: str, branch: str, sha: str) -> None:
    """GitHub refuses this if it would drop a commit, such as one that was pushed a moment ago."""
    await github.patch(f"/repos/{repository}/git/refs/heads/{quote(branch)}", {"sha": sha, "force": False})


async def delete_branch(github: GitHub, repository: str, branch: str) -> None:
    await github.delete(f"/repos/{repository}/git/refs/heads/{quote(branch)}")
