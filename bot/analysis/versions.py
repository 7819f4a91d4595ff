"""The project's version and its declared minimums."""

from collections.abc import Iterable

from bot.config.model import Config
from bot.model import Versions
from bot.snapshot import Snapshot, Tree
from bot.vocabulary import Vocabulary


def read_versions(
    tree: Tree, config: Config, vocabulary: Vocabulary, branch: str | None = None, tags: Iterable[str] = ()
) -> Versions:
    return Versions()


def versions_around(snapshot: Snapshot, vocabulary: Vocabulary) -> tuple[Versions, Versions]:
    """Return the versions of the target branch now, and as they will be after the merge."""
    return Versions(), Versions()


def may_bump(snapshot: Snapshot, vocabulary: Vocabulary) -> bool:
    """Tell from the paths alone whether the pull request could change a version."""
    return False
