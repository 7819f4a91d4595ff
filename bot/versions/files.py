"""The files of one project, and text that remembers where it was written."""

import posixpath
from dataclasses import dataclass, field

from bot.model import Declared
from bot.snapshot import Tree
from bot.versions.order import parse_release

# Several times the largest real manifests. Finding the line of each value takes quadratic time.
_MAX_CHARACTERS = 256 * 1024


@dataclass(frozen=True)
class Located:
    text: str
    path: str
    line: int
    parts: tuple["Located", ...] = ()
    """The constants that the text was put together from."""

    def declares(self, version: str) -> Declared:
        """Cite the place that a maintainer would edit to change `version`."""
        source = next((part for part in self.parts if part.text.startswith(version)), self)
        return Declared(version, "file", source.path, source.line)

    def as_project_version(self) -> Declared | None:
        """Placeholders such as 0.0.0 and 9999, which a build overwrites, are no version."""
        release = parse_release(self.text)
        if release and len(release.numbers) > 1 and any(release.numbers):
            return self.declares(self.text.strip().lstrip("vV"))
        return None


@dataclass
class Files:
    tree: Tree
    unreadable: set[str] = field(default_factory=set)
    """Files that exist, and may hold what we did not find elsewhere."""

    def text(self, path: str) -> str | None:
        if path not in self.tree or self.tree.entries[path].is_symlink:
            return None
        text = self.tree.text(path)
        if text is None or len(text) > _MAX_CHARACTERS:
            self.unreadable.add(path)
            return None
        return text


def join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
