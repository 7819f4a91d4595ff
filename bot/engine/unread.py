"""What was passed over before any scanner could look: folders, and files that declare versions."""

from bot.config.model import Config
from bot.model import NotAnalysed
from bot.snapshot import Tree
from bot.versions.model import Versions


def passed_over(tree: Tree, versions: Versions, config: Config, prefix: str = "") -> list[NotAnalysed]:
    """Versions count for the whole tree, so only the folders must be under `prefix`."""
    folders = [
        NotAnalysed(path, f"the folder cannot be listed: {why}")
        for path, why in tree.unlisted.items()
        if path.startswith(prefix) and not config.excludes(path)
    ]
    return [*folders, *versions.unread]
