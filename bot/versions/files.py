"""The files of one project, and the versions that are written in them."""

import posixpath
from dataclasses import dataclass, field

from bot.errors import UnreadableError
from bot.model import NotAnalysed
from bot.snapshot import Tree
from bot.syntax.constants import Located
from bot.text import decode
from bot.versions.model import Declared
from bot.versions.order import parse_release

# Several times the largest real manifests. Finding the line of each value takes quadratic time.
_MAX_CHARACTERS = 256 * 1024


def declared_in(written: Located, version: str) -> Declared:
    """Cite the place that a maintainer would edit to change `version`."""
    source = next((part for part in written.parts if part.text.startswith(version)), written)
    return Declared(version, "file", source.path, source.line)


def project_version(written: Located) -> Declared | None:
    """Placeholders such as 0.0.0 and 9999, which a build overwrites, are no version."""
    release = parse_release(written.text)
    if release and len(release.numbers) > 1 and any(release.numbers):
        return declared_in(written, written.text.strip().lstrip("vV"))
    return None


@dataclass
class Files:
    tree: Tree
    unreadable: set[str] = field(default_factory=set)
    """Files that exist, and may hold what we did not find elsewhere."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why a file was of no use, by its path. The user is told of each."""

    @property
    def unread(self) -> tuple[NotAnalysed, ...]:
        return tuple(
            NotAnalysed(path, f"{why}, so the versions that it declares are unknown")
            for path, why in self.faults.items()
        )

    def text(self, path: str) -> str | None:
        if path not in self.tree or self.tree.entries[path].is_symlink:
            return None
        try:
            text = decode(self.tree.read(path))
            if len(text) > _MAX_CHARACTERS:
                raise UnreadableError(f"longer than the limit of {_MAX_CHARACTERS:,} characters")
        except UnreadableError as error:
            self.unreadable.add(path)
            self.faults[path] = str(error)
            return None
        return text


def join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
