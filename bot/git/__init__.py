"""Files at a commit, in the index or in the working tree, read without running any of them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.git.repository import NotARepositoryError, Repository

__all__ = ["NotARepositoryError", "Repository"]


def __getattr__(name: str) -> object:
    """Load these on first use, so that `bot.git.prose` does not pay for them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bot.git import repository

    return getattr(repository, name)
