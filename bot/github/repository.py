"""Single facts about a repository: one file, its configuration, who may write to it."""

from dataclasses import replace
from urllib.parse import quote

from bot import limits
from bot.config.model import Config
from bot.config_file.parse import config_in, config_path, parse_config
from bot.github.client import GitHub
from bot.github.errors import ForbiddenError, NotFoundError, OverBudgetError, TooLargeError
from bot.github.files import RemoteFiles
from bot.snapshot import TOO_LARGE, Tree


async def read_file(
    github: GitHub, repository: str, path: str, ref: str | None = None, *, limit: int = limits.SOURCE_BYTES
) -> bytes | None:
    """Read a file at `ref`, or on the default branch. Raises TooLargeError past the limit."""
    params = {"ref": ref} if ref else {}
    try:
        return await github.get_bytes(f"/repos/{repository}/contents/{quote(path)}", limit=limit, **params)
    except NotFoundError:
        return None


async def load_config(github: GitHub, repository: str, ref: str | None = None) -> Config:
    """Read the repository's configuration at `ref`, or else its organisation's."""
    return await _config_at(github, repository, ref) or await _organisation_config(github, repository)


async def config_of_tree(tree: Tree, files: RemoteFiles) -> Config:
    """As `load_config`, in fewer calls, for a commit whose files are already listed."""
    if path := config_path(tree.entries):
        files.blobs.wanted.add(tree.entries[path].oid)
        await files.fetch_wanted()
    return config_in(tree) or await _organisation_config(files.github, files.repository)


async def _organisation_config(github: GitHub, repository: str) -> Config:
    shared = f"{repository.partition('/')[0]}/.github"
    try:
        config = await _config_at(github, shared, None)
    except (ForbiddenError, OverBudgetError):
        config = None
    # GitHub answers alike for a file that is not there and for one that we may no longer see.
    return replace(config, path=f"{shared}/{config.path}") if config else Config(is_unread=True)


async def _config_at(github: GitHub, repository: str, ref: str | None) -> Config | None:
    # Listing the folder finds the file however its name is spelt.
    try:
        listing = await github.get(f"/repos/{repository}/contents/.github", **({"ref": ref} if ref else {}))
    except NotFoundError:
        return None
    path = config_path(item["path"] for item in listing) if isinstance(listing, list) else None
    if path is None:
        return None
    try:
        data = await read_file(github, repository, path, ref)
    except TooLargeError:
        return Config(problems=(f"the file cannot be read: {TOO_LARGE}",))
    return None if data is None else parse_config(data)


async def permission_of(github: GitHub, repository: str, login: str) -> str:
    """Return `admin`, `write`, `read` or `none`. GitHub counts maintain as write, and triage as read."""
    try:
        reply = await github.get(f"/repos/{repository}/collaborators/{quote(login, safe='')}/permission")
    except NotFoundError:
        return "none"
    return str(reply["permission"])


async def can_write(github: GitHub, repository: str, login: str) -> bool:
    return await permission_of(github, repository, login) in ("admin", "write")
