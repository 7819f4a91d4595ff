"""The versions that a project declares, and which files they speak for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bot.model import NotAnalysed


@dataclass(frozen=True)
class Declared:
    """A version, and where it was read."""

    version: str
    origin: Literal["config", "file", "branch", "tag", "release"] = "file"
    path: str | None = None
    """The file; for a branch or a tag, its name."""
    line: int | None = None


@dataclass(frozen=True)
class Versions:
    names: tuple[str, ...] = ()
    """What the project calls itself, normalised."""
    project: Declared | None = None
    minimums: Mapping[str, Declared] = field(default_factory=dict)
    """By the `quantity` of a VersionCheck."""
    other_projects: tuple[str, ...] = ()
    """Folders with a manifest of their own, and so with their own minimums."""
    is_complete: bool = True
    """False where a file that may declare something could not be read."""
    unread: tuple[NotAnalysed, ...] = field(default=(), compare=False)


def governs(versions: Versions, path: str) -> bool:
    return not any(path.startswith(f"{folder}/") for folder in versions.other_projects)
