"""Reactions to a comment. One that was deleted meanwhile has none, and takes none."""

from contextlib import suppress

from bot.github.client import GitHub
from bot.github.errors import NotFoundError


async def react(github: GitHub, repository: str, comment: int, content: str) -> None:
    """Safe to repeat: GitHub keeps one reaction of a kind for each user."""
    with suppress(NotFoundError):
        await github.post(f"/repos/{repository}/issues/comments/{comment}/reactions", {"content": content})


async def has_reacted(github: GitHub, repository: str, comment: int, login: str) -> bool:
    try:
        reactions = await github.get_all(f"/repos/{repository}/issues/comments/{comment}/reactions")
    except NotFoundError:
        return False
    return any((reaction.get("user") or {}).get("login") == login for reaction in reactions)
