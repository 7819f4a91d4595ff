"""Which files a project's declarations speak for."""

from dataclasses import dataclass, field

from bot.model import NotAnalysed, Versions


@dataclass(frozen=True)
class ScopedVersions(Versions):
    other_projects: tuple[str, ...] = ()
    """Folders with a manifest of their own, and so with their own minimums."""
    is_complete: bool = True
    """False where a file that may declare something could not be read."""
    unread: tuple[NotAnalysed, ...] = field(default=(), compare=False)


def governs(versions: Versions, path: str) -> bool:
    others = versions.other_projects if isinstance(versions, ScopedVersions) else ()
    return not any(path.startswith(f"{folder}/") for folder in others)
