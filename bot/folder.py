"""Files on disk, as a tree. Nothing is read until the engine asks, and no link is followed."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bot import limits
from bot.errors import InputError, UnreadableError
from bot.snapshot import TOO_LARGE, Entry, Tree

# Such an entry is named by its path, so that a folder of data costs nothing to list.
ON_DISK = "file:"
_NOT_THE_PROJECT = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".eggs", "__pycache__", "node_modules", "site-packages"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints"}
)
# Whatever its name, a folder that holds one of these is an environment or a cache.
_MARKERS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})


class _FolderBlobs(NamedTuple):
    root: Path

    def read(self, oid: str) -> bytes:
        return read_file(self.root / oid.removeprefix(ON_DISK))


def folder_tree(folder: Path | str) -> Tree:
    """List a plain folder, without virtual environments, caches and installed packages."""
    root = Path(folder)
    entries, unlisted = {}, {}
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            children = list(os.scandir(root / prefix))
        except OSError as error:
            if not prefix:
                raise InputError(f"cannot read the folder {root}: {error.strerror}") from error
            unlisted[prefix] = str(error.strerror)
            continue
        if prefix and any(child.name in _MARKERS for child in children):
            continue
        for child in children:
            path = prefix + child.name
            if not child.is_dir(follow_symlinks=False):
                entries[path] = Entry(ON_DISK + path, child.is_symlink())
            elif child.name not in _NOT_THE_PROJECT:
                pending.append(f"{path}/")
    return Tree(dict(sorted(entries.items())), _FolderBlobs(root), unlisted)


def without_environments(paths: Sequence[str]) -> list[str]:
    """Drop from a list of files what `folder_tree` would not enter."""
    split = [path.split("/") for path in paths]
    marked = tuple(
        {"/".join(parts[:n]) + "/" for parts in split for n in range(1, len(parts)) if parts[n] in _MARKERS}
    )
    return [
        path
        for path, parts in zip(paths, split, strict=True)
        if not path.startswith(marked) and _NOT_THE_PROJECT.isdisjoint(parts[:-1])
    ]


def entry_on_disk(root: Path, path: str) -> Entry | None:
    """Return None where there is no such file."""
    try:
        mode = (root / path).lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Entry(ON_DISK + path)  # Reading it will give the cause.
    if stat.S_ISDIR(mode) or any((root / parent).is_symlink() for parent in Path(path).parents[:-1]):
        return None
    return Entry(ON_DISK + path, stat.S_ISLNK(mode))


def read_file(file: Path) -> bytes:
    try:
        details = file.lstat()
        if not stat.S_ISREG(details.st_mode):
            raise UnreadableError("not a regular file")
        if details.st_size > limits.SOURCE_BYTES:
            raise UnreadableError(TOO_LARGE)
        return file.read_bytes()
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from error
