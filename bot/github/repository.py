"""Single facts about a repository: one file, its configuration, who may write to it."""

from urllib.parse import quote

from bot import limits
from bot.config.model import CONFIG_PATH, Config
from bot.github.client import GitHub
from bot.github.errors import ForbiddenError, NotFoundError, TooLargeError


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
    return await _config_in(github, repository, ref) or await organisation_config(github, repository)


async def organisation_config(github: GitHub, repository: str) -> Config:
    try:
        return await _config_in(github, f"{repository.partition('/')[0]}/.github", None) or Config()
    except ForbiddenError:
        return Config()


async def _config_in(github: GitHub, repository: str, ref: str | None) -> Config | None:
    from bot.config.parse import parse_config

    try:
        data = await read_file(github, repository, CONFIG_PATH, ref, limit=limits.CONFIG_BYTES)
    except TooLargeError:
        return Config(problems=(f"The file is larger than the limit of {limits.CONFIG_BYTES // 1024} KiB.",))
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
