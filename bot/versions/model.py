"""The versions that a project declares, and which files they speak for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from bot.conditions import Scale
from bot.model import NotAnalysed
from bot.versions.order import Release, parse_release


@dataclass(frozen=True)
class Declared:
    """A version, and where it was read."""

    version: str
    origin: Literal["config", "file", "branch", "tag", "release", "asked"] = "file"
    path: str | None = None
    """The file; for a branch or a tag, its name."""
    line: int | None = None
    scale: Scale = "release"
    follows: str | None = None
    """The minimum release that it comes from, as in `jaxlib 0.9.2`."""
    tag: str | None = None
    """The tag at which the file was read."""

    @property
    def release(self) -> Release | None:
        """Its numbers, unless it is not written as its scale asks."""
        if self.scale == "date":
            with suppress(ValueError):
                return Release(date.fromisoformat(self.version).timetuple()[:3])
            return None
        return parse_release(self.version) if self.scale != "counter" or self.version.isdecimal() else None


@dataclass(frozen=True)
class Versions:
    names: tuple[str, ...] = ()
    """What the project calls itself, normalised."""
    project: Declared | None = None
    minimums: Mapping[str, Declared] = field(default_factory=dict)
    """By the `quantity` of a VersionCheck."""
    shipped: Mapping[str, Declared] = field(default_factory=dict)
    """What a minimum release came with. Users may have something older, so it proves nothing."""
    other_projects: tuple[str, ...] = ()
    """Folders with a manifest of their own, and so with their own minimums."""
    is_complete: bool = True
    """False where a file that may declare something could not be read."""
    unread: tuple[NotAnalysed, ...] = field(default=(), compare=False)
    packages: "Mapping[str, Versions]" = field(default_factory=dict)
    """Those that hold instead for some files, by their paths: each has a manifest of its own language."""

    def at(self, path: str) -> "Versions":
        return self.packages.get(path, self)

    @property
    def numbers(self) -> tuple[str | None, dict[str, str]]:
        project = self.project.version if self.project else None
        return project, {name: minimum.version for name, minimum in self.minimums.items()}

    def released_as(self, release: str) -> "Versions":
        project = Declared(release, "release")
        shared = {path: each for path, each in self.packages.items() if each.names == self.names}
        packages = {path: replace(each, project=project) for path, each in shared.items()}
        return replace(self, project=project, packages={**self.packages, **packages})


def governs(versions: Versions, path: str) -> bool:
    return not any(path.startswith(f"{folder}/") for folder in versions.at(path).other_projects)
