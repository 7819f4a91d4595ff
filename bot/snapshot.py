"""What the engine is given: the files of a few commits, whether from git or from GitHub's API."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from hashlib import sha1
from typing import NamedTuple, Protocol

from bot import limits
from bot.config.model import Config
from bot.errors import NoSuchTagError, NotFetchedError, UnreadableError
from bot.text import decode

TOO_LARGE = f"larger than the limit of {limits.SOURCE_BYTES // limits.MIB} MiB"


class Entry(NamedTuple):
    oid: str
    """Equal for equal content."""
    is_symlink: bool = False


class Blobs(Protocol):
    def read(self, oid: str) -> bytes:
        """Return the content, or raise UnreadableError with the cause."""


@dataclass(frozen=True)
class FetchedBlobs:
    """Content that was fetched beforehand, with a record of what else the engine asked for.

    The engine goes on past a file that it cannot read, so one pass names a whole batch. A caller
    with a slow source fetches `wanted` and runs the engine again, until nothing is wanted.
    """

    contents: dict[str, bytes] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    """Why a blob will never be there."""
    wanted: set[str] = field(default_factory=set)

    def read(self, oid: str) -> bytes:
        if oid in self.refused:
            raise UnreadableError(self.refused[oid])
        if oid not in self.contents:
            self.wanted.add(oid)
            raise NotFetchedError("could not be fetched")
        return self.contents[oid]


@dataclass(frozen=True)
class Tree:
    """The files of one commit or folder, by their path from its root."""

    entries: Mapping[str, Entry]
    blobs: Blobs
    unlisted: Mapping[str, str] = field(default_factory=dict)
    """Why a folder on disk could not be listed, by its path with a final slash."""

    @classmethod
    def of(cls, files: Mapping[str, str | bytes], blobs: FetchedBlobs | None = None) -> "Tree":
        """Build a tree in memory."""
        blobs = blobs or FetchedBlobs()
        entries = {}
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entries[path] = Entry(blob_id(data))
            blobs.contents[entries[path].oid] = data
        return cls(entries, blobs)

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def read(self, path: str) -> bytes:
        entry = self.entries.get(path)
        if entry is None:
            raise UnreadableError("no such file")
        if entry.is_symlink:
            raise UnreadableError("a symbolic link")
        data = self.blobs.read(entry.oid)
        if len(data) > limits.SOURCE_BYTES:
            raise UnreadableError(TOO_LARGE)
        return data

    def text(self, path: str) -> str | None:
        """Return the decoded file, or None where it is missing or unreadable."""
        try:
            return decode(self.read(path))
        except UnreadableError:
            return None


def blob_id(data: bytes) -> str:
    """Name content as git does."""
    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Tagged(NamedTuple):
    day: date
    """When its commit was made, by UTC."""
    files: Mapping[str, bytes]
    """Those of the wanted files that it has."""


class Tags:
    """A repository's tags, which are fetched only on demand. This class itself has none."""

    def __iter__(self) -> Iterator[str]:
        """Name them, newest first."""
        return iter(())

    def read(self, name: str, paths: Sequence[str]) -> Tagged:
        """Raises NoSuchTagError, or UnreadableError with another cause."""
        raise NoSuchTagError(f"there is no repository to read the tag {name} from")


NO_TAGS = Tags()


@dataclass(frozen=True)
class Snapshot:
    """One pull request. Its three trees share one `Blobs`."""

    base: Tree
    """The merge base."""
    head: Tree
    tip: Tree
    """The newest commit of the target branch."""
    config: Config = field(default_factory=Config)
    target_branch: str | None = None
    tags: Tags = NO_TAGS

    @cached_property
    def changed(self) -> list[str]:
        """The paths that the pull request adds, edits or deletes."""
        return sorted({path for path, _ in self.base.entries.items() ^ self.head.entries.items()})

    @cached_property
    def merged(self) -> Tree:
        """The files after the merge: the pull request's where it changes them, else the tip's."""
        entries = dict(self.tip.entries)
        for path in self.changed:
            if path in self.head:
                entries[path] = self.head.entries[path]
            else:
                entries.pop(path, None)
        return Tree(entries, self.head.blobs)
