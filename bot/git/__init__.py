"""Files at a commit, in the index or in the working tree, read without running any of them."""

from bot.git.repository import NotARepositoryError, Repository

__all__ = ["NotARepositoryError", "Repository"]
