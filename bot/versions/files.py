"""The files of one project, and the versions that are written in them."""

import posixpath
from dataclasses import dataclass, field

from bot.model import Declared
from bot.snapshot import Tree
from bot.syntax.constants import Located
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
