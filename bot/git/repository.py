"""One repository: its revisions, its tags and its trees."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from bot import limits
from bot.errors import InputError, NoSuchTagError, UnreadableError
from bot.folder import ON_DISK, entry_on_disk, read_file, without_environments
from bot.git.process import Git, NoGitError, Objects, complaint
from bot.snapshot import NO_TAGS, TOO_LARGE, Entry, Tagged, Tags, Tree

_SYMLINK, _SUBMODULE = "120000", "160000"
# Git sets these for its hooks. They describe the repository of the current folder and no other.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")
_FACTS = ("--is-inside-work-tree", "--is-shallow-repository", "--show-object-format", "--absolute-git-dir")
_UNEXAMINED = re.compile(r"^(.+): [^:\n]+$", re.MULTILINE)
_UNOPENED = re.compile(r"^warning: could not open directory '((?s:.+?))': ([^:\n]+)$", re.MULTILINE)
# Several scanners read each file, and each goes through all the files in turn. So the first blobs
# are kept, and not the latest.
_KEPT_BYTES = 32 * limits.MIB


class NotARepositoryError(InputError):
    pass


class Repository:
    """The repository that holds a folder. It is the `Blobs` of its trees; close it when done."""

    def __init__(self, folder: Path | str = ".") -> None:
        if not os.path.isdir(folder):  # noqa: PTH112  # Path.is_dir raises where access is denied.
            raise InputError(f"{folder} is not a folder")
        start = Path(folder).resolve()
        environment = _environment_for(start)
        done = Git(start, environment).attempt("rev-parse", "--path-format=absolute", *_FACTS, "--show-cdup")
        if b"not a git repository" in done.stderr:
            raise NotARepositoryError(f"{start} is not in a git repository")
        if done.returncode:
            raise InputError(f"git cannot open {start}: {complaint(done.stderr)}")
        if done.stdout.startswith(b"--path-format"):
            raise InputError("git 2.31 or newer is needed")
        has_files, shallow, self._hash, git_dir, *up = os.fsdecode(done.stdout).split("\n")
        self.is_bare = has_files != "true"
        self.is_shallow = shallow == "true"
        self.root = Path(git_dir) if self.is_bare else (start / up[0]).resolve()
        self.prefix = "" if self.is_bare else "/".join(start.relative_to(self.root).parts)
        """The given folder's path from the root; empty at the root."""
        # `git commit -a` shows its hooks a temporary index.
        index = os.environ.get("GIT_INDEX_FILE")
        if index and Path(index).resolve().parent == Path(git_dir).resolve():
            environment["GIT_INDEX_FILE"] = str(Path(index).resolve())
        self.git = Git(self.root, environment)
        self.git.disarm_filters()
        self._objects = Objects(self.git)
        self._trees: dict[str, Tree] = {}
        self._contents: dict[str, bytes] = {}
        self._room = _KEPT_BYTES
        self._paths: dict[str, str] = {}
        """Where the working tree holds each blob."""

    @classmethod
    def find(cls, folder: Path | str) -> Self | None:
        """Return None for a plain folder, and where git is not installed."""
        try:
            return cls(folder)
        except (NotARepositoryError, NoGitError):
            return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._objects.close()

    def lines(self, *args: str) -> list[str]:
        """Run git and return its lines; none where it fails."""
        done = self.git.attempt(*args)
        return [] if done.returncode else done.stdout.decode(errors="surrogateescape").split("\n")[:-1]

    def commit_of(self, revision: str) -> str | None:
        # In two steps, since a suffix would become part of the text in `:/message`.
        named = self._objects.get(revision) if revision else None
        commit = self._objects.get(f"{named.oid}^{{commit}}") if named else None
        return commit.oid if commit else None

    def resolve(self, revision: str) -> str:
        if commit := self.commit_of(revision):
            return commit
        hint = ""
        if ".." in revision:
            hint = ": name one commit, not a range"
        elif self.commit_of(f"origin/{revision}"):
            hint = f": did you mean 'origin/{revision}'?"
        elif self.is_shallow:
            hint = ": this clone is shallow, so fetch it or run `git fetch --unshallow`"
        raise InputError(f"unknown revision '{revision}' in {self.root}{hint}")

    def branch_name(self, revision: str = "HEAD") -> str | None:
        """Return the branch that a revision names, without its remote."""
        if revision == "HEAD":
            names = self.lines("symbolic-ref", "--quiet", "HEAD")
        elif re.search(r"^-|[~^:]|^[0-9a-f]{40,64}$", revision):
            return None
        else:
            names = self.lines("rev-parse", "--symbolic-full-name", revision, "--")
        match = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", names[0]) if names else None
        return match[1] if match else None

    def merge_base(self, commit: str, *others: str) -> str | None:
        return next(iter(self.lines("merge-base", commit, *others)), None)

    def tags(self, commit: str | None) -> Tags:
        """Only the tags that the commit reaches are listed. Git is asked only on first use."""
        return _Tags(self, commit) if commit else NO_TAGS

    def tagged(self, name: str, paths: Sequence[str]) -> Tagged:
        commit = self.commit_of(f"refs/tags/{name}")
        if commit is None:
            kind = "shallow clone" if self.is_shallow else "clone"
            raise NoSuchTagError(f"this {kind} has no tag {name} (if it exists, `git fetch --tags` gets it)")
        [seconds] = self.lines("rev-list", "--timestamp", "--max-count=1", commit)
        tree = self.tree(commit if paths else None)
        day = datetime.fromtimestamp(int(seconds.split()[0]), UTC).date()
        return Tagged(day, {path: tree.read(path) for path in paths if path in tree})

    def tree(self, commit: str | None) -> Tree:
        """Return the files of a resolved commit; None stands for the time before the first."""
        if commit is None:
            return Tree({}, self)
        if commit not in self._trees:
            entries = {}
            for record in self._records("ls-tree", "-r", "-z", "--full-tree", commit):
                details, _, path = record.partition("\t")
                mode, _, oid = details.split(" ")
                if mode != _SUBMODULE:
                    entries[path] = Entry(oid, mode == _SYMLINK)
            self._trees[commit] = Tree(entries, self)
        return self._trees[commit]

    def staged_tree(self) -> Tree:
        entries, conflicts = self._index()
        if conflicts:
            raise InputError(f"{min(conflicts)} has a merge conflict: resolve it and stage it first")
        return Tree(entries, self)

    def working_tree(self) -> Tree:
        """Return the files on disk that are tracked, or untracked and not ignored."""
        entries, conflicts = self._index()
        # Git goes on past what it may not read, and says so only on standard error.
        suspects, errors = self._listing(
            "diff-files", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules"
        )
        suspects += [path for path in _UNEXAMINED.findall(errors) if path in entries]
        others, errors = self._listing("ls-files", "-z", "--others", "--exclude-standard")
        closed = dict(_UNOPENED.findall(errors))
        for path in {*suspects, *conflicts, *without_environments(others)}:
            staged = entries.pop(path, None)
            if entry := entry_on_disk(self.root, path):
                entries[path] = self._compared(entry, staged) if staged else entry
        self._paths = {entry.oid: path for path, entry in entries.items()}
        return Tree(entries, self, {folder: closed[folder] for folder in without_environments([*closed])})

    def read(self, oid: str) -> bytes:
        if oid in self._contents:
            return self._contents[oid]
        if oid.startswith(ON_DISK):
            return read_file(self.root / oid.removeprefix(ON_DISK))
        data = self._checked_out(oid) or self._stored(oid)
        if len(data) <= self._room:
            self._room -= len(data)
            self._contents[oid] = data
        return data

    def _checked_out(self, oid: str) -> bytes | None:
        """A file on disk is cheaper to read than git's copy, and its hash tells whether they are the same."""
        try:
            data = read_file(self.root / self._paths[oid])
        except (KeyError, UnreadableError):
            return None
        return data if self._blob_id(data) == oid else None

    def _stored(self, oid: str) -> bytes:
        found = self._objects.get(oid)
        if found is None:
            raise UnreadableError(self._why_missing)
        if found.content is None:
            raise UnreadableError(TOO_LARGE)
        return found.content

    @cached_property
    def _why_missing(self) -> str:
        if self.lines("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
            return "not in this partial clone (GIT_NO_LAZY_FETCH=0 lets git fetch it)"
        return "missing from the repository's objects"

    def _records(self, *args: str) -> list[str]:
        return self._listing(*args)[0]

    def _listing(self, *args: str) -> tuple[list[str], str]:
        """Return git's records, and its warnings."""
        done = self.git.run(*args)
        output, errors = (each.decode(errors="surrogateescape") for each in (done.stdout, done.stderr))
        return output.split("\0")[:-1], errors

    def _index(self) -> tuple[dict[str, Entry], set[str]]:
        if self.is_bare:
            raise InputError(f"{self.root} has no working tree: name the commit to read")
        entries, conflicts = {}, set()
        for record in self._records("ls-files", "--stage", "-z"):
            details, _, path = record.partition("\t")
            mode, oid, stage = details.split(" ")
            if stage != "0":
                conflicts.add(path)
            elif mode != _SUBMODULE:
                entries[path] = Entry(oid, mode == _SYMLINK)
        return entries, conflicts

    def _compared(self, on_disk: Entry, staged: Entry) -> Entry:
        """Git only suspects a change: a new time stamp or a checkout's CRLF is none."""
        if on_disk.is_symlink:
            return staged if staged.is_symlink else on_disk
        try:
            data = self.read(on_disk.oid)
        except UnreadableError:
            return on_disk
        oid = self._blob_id(data)
        if staged.oid in (oid, self._blob_id(data.replace(b"\r\n", b"\n"))):
            return staged
        self._contents[oid] = data
        return Entry(oid)

    def _blob_id(self, data: bytes) -> str:
        return hashlib.new(self._hash, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


@dataclass
class _Tags(Tags):
    repository: Repository
    commit: str

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def read(self, name: str, paths: Sequence[str]) -> Tagged:
        return self.repository.tagged(name, paths)

    @cached_property
    def _names(self) -> list[str]:
        order = ("--sort=-version:refname", "--sort=-creatordate")  # The last key decides first.
        return self.repository.lines(
            "for-each-ref", f"--merged={self.commit}", *order, "--format=%(refname:strip=2)", "refs/tags"
        )


def _environment_for(folder: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    located = {name: os.environ[name] for name in _LOCATIONS if os.environ.get(name)}
    if located and folder == Path.cwd().resolve():
        environment |= {name: str(Path(value).resolve()) for name, value in located.items()}
    return environment
