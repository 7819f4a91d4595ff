"""A real bare git repository. Objects are written directly and cached, so few calls start a process."""

from __future__ import annotations

import hashlib
import os
import subprocess
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from tests.fake_github.base import as_bytes
from tests.fake_github.diffs import FileDiff, parse_diff


@dataclass(frozen=True)
class Symlink:
    target: str


@dataclass(frozen=True)
class Submodule:
    sha: str


@dataclass(frozen=True)
class Executable:
    content: str | bytes


Content = str | bytes | Executable | Symlink | Submodule | None
Files = Mapping[str, Content]
TREE, FILE, PROGRAM, LINK, GITLINK = "040000", "100644", "100755", "120000", "160000"


class Entry(NamedTuple):
    mode: str
    sha: str

    @property
    def type(self) -> str:
        return {TREE: "tree", GITLINK: "commit"}.get(self.mode, "blob")


class Commit(NamedTuple):
    sha: str
    tree: str
    parents: tuple[str, ...]
    author: str
    email: str
    time: int
    message: str


def init_bare(path: Path, branch: str, borrow_from: Path | None = None) -> None:
    for folder in ("objects/info", "refs"):
        (path / folder).mkdir(parents=True)
    (path / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
    (path / "config").write_text("[core]\n\trepositoryformatversion = 0\n\tbare = true\n")
    if borrow_from:
        (path / "objects/info/alternates").write_text(f"{borrow_from.resolve() / 'objects'}\n")
        if (borrow_from / "shallow").exists():
            (path / "shallow").write_bytes((borrow_from / "shallow").read_bytes())


def _apart() -> dict[str, Any]:
    """Ctrl-C in the demo must not end git while the server still asks for files."""
    return {"env": _environment(), "start_new_session": True}


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(git_dir: Path, *args: str, allow: int = 0) -> bytes:
    done = subprocess.run(["git", f"--git-dir={git_dir}", *args], capture_output=True, **_apart())
    if done.returncode not in (0, allow):
        raise RuntimeError(f"git {' '.join(args)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


class GitStore:
    """The objects of a repository and its forks, which share them as they do on GitHub."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._objects: dict[str, tuple[str, bytes]] = {}
        self._trees: dict[str, dict[str, Entry]] = {}
        self._answers: dict[tuple[str, ...], list[str]] = {}
        self._diffs: dict[tuple[str, str], list[FileDiff]] = {}
        self._sizes: dict[str, int] = {}
        self._readers: dict[str, subprocess.Popen[bytes]] = {}

    def close(self) -> None:
        while self._readers:
            self._readers.popitem()[1].communicate()

    def _cat_file(self, mode: str, name: str) -> tuple[list[str], IO[bytes]]:
        """Ask a long-lived git. Gives the id, type and size, or nothing, and the stream that follows."""
        if mode not in self._readers:
            command, pipe = ["git", f"--git-dir={self.path}", "cat-file", mode], subprocess.PIPE
            self._readers[mode] = subprocess.Popen(command, stdin=pipe, stdout=pipe, **_apart())
        requests, replies = self._readers[mode].stdin, self._readers[mode].stdout
        assert requests
        assert replies
        requests.write(name.encode() + b"\n")
        requests.flush()
        header = replies.readline().decode().split()
        return header if header[-1].isdigit() else [], replies

    def read(self, name: str) -> tuple[str, str, bytes] | None:
        """The id, type and content of the object that git knows by this name."""
        if name in self._objects:
            return name, *self._objects[name]
        header, stream = self._cat_file("--batch", name)
        if not header:
            return None
        sha, kind, size = header
        self._objects[sha] = kind, stream.read(int(size) + 1)[:-1]
        return sha, *self._objects[sha]

    def size(self, entry: Entry) -> int:
        """Without reading the content: a listing of a real project has thousands of blobs."""
        if entry.type != "blob":
            return 0
        if entry.sha in self._objects:
            return len(self._objects[entry.sha][1])
        if entry.sha not in self._sizes:
            header, _ = self._cat_file("--batch-check", entry.sha)
            self._sizes[entry.sha] = int(header[2]) if header else 0
        return self._sizes[entry.sha]

    def content(self, sha: str, kind: str = "blob") -> bytes | None:
        stored = self.read(sha)
        return stored[2] if stored and stored[1] == kind else None

    def write(self, kind: str, content: bytes) -> str:
        raw = f"{kind} {len(content)}\0".encode() + content
        sha = hashlib.sha1(raw).hexdigest()
        if sha not in self._objects:
            path = self.path / "objects" / sha[:2] / sha[2:]
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(zlib.compress(raw, 1))
            self._objects[sha] = kind, content
        return sha

    def commit(self, sha: str) -> Commit:
        raw = self.content(sha, "commit")
        if raw is None:
            raise LookupError(f"no commit {sha}")
        header, _, message = raw.decode(errors="replace").partition("\n\n")
        fields = [line.partition(" ")[::2] for line in header.split("\n")]
        name, _, rest = dict(fields)["author"].partition(" <")
        email, _, when = rest.partition("> ")
        parents = tuple(value for key, value in fields if key == "parent")
        return Commit(sha, fields[0][1], parents, name, email, int(when.split()[0]), message.rstrip("\n"))

    def tree(self, sha: str) -> dict[str, Entry]:
        if sha not in self._trees:
            raw, entries, at = self.content(sha, "tree") or b"", {}, 0
            while at < len(raw):
                end = raw.index(b"\0", at)
                mode, _, name = raw[at:end].decode(errors="surrogateescape").partition(" ")
                entries[name] = Entry(mode.zfill(6), raw[end + 1 : end + 21].hex())
                at = end + 21
            self._trees[sha] = entries
        return self._trees[sha]

    def walk(self, sha: str, prefix: str = "") -> Iterator[tuple[str, Entry]]:
        for name, entry in self.tree(sha).items():
            yield prefix + name, entry
            if entry.mode == TREE:
                yield from self.walk(entry.sha, f"{prefix}{name}/")

    def entry(self, commit: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(TREE, self.commit(commit).tree)
        for name in filter(None, path.split("/")):
            entry = self.tree(entry.sha).get(name) if entry and entry.mode == TREE else None
        return entry

    def write_commit(
        self,
        parents: Sequence[str],
        files: Files | Mapping[str, Entry | None],
        author: str,
        message: str,
        at: float,
    ) -> str:
        """Commit changes to the tree of the first parent."""
        tree = self.write_tree(self.commit(parents[0]).tree if parents else None, files)
        return self.commit_tree(tree, parents, author, message, at)

    def write_tree(self, base: str | None, files: Files | Mapping[str, Entry | None]) -> str:
        changes = {path: self._store(content) for path, content in files.items()}
        return self._edit(base, changes) or self.write("tree", b"")

    def commit_tree(self, tree: str, parents: Sequence[str], author: str, message: str, at: float) -> str:
        person = f"{author} <{author}@example.com> {int(at)} +0000"
        lines = [f"tree {tree}", *(f"parent {sha}" for sha in parents)]
        lines += [f"author {person}", f"committer {person}", "", message, ""]
        return self.write("commit", "\n".join(lines).encode())

    def _store(self, content: Content | Entry) -> Entry | None:
        if content is None or isinstance(content, Entry):
            return content
        if isinstance(content, Submodule):
            return Entry(GITLINK, content.sha)
        if isinstance(content, Symlink):
            return Entry(LINK, self.write("blob", content.target.encode()))
        if isinstance(content, Executable):
            return Entry(PROGRAM, self.write("blob", as_bytes(content.content)))
        return Entry(FILE, self.write("blob", as_bytes(content)))

    def _edit(self, sha: str | None, changes: Mapping[str, Entry | None]) -> str | None:
        entries: dict[str, Entry | None] = dict(self.tree(sha)) if sha else {}
        below: dict[str, dict[str, Entry | None]] = {}
        for path, entry in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                below.setdefault(name, {})[rest] = entry
            else:
                entries[name] = entry
        for name, inner in below.items():
            old = entries.get(name)
            folder = old.sha if old and old.mode == TREE else None
            if new := self._edit(folder, inner):
                entries[name] = Entry(TREE, new)
            elif folder:
                entries[name] = None
        kept = [(name.encode(errors="surrogateescape"), entry) for name, entry in entries.items() if entry]
        kept.sort(key=lambda item: item[0] + b"/" * (item[1].mode == TREE))
        raw = b"".join(b"%s %s\0%s" % (e.mode.lstrip("0").encode(), n, bytes.fromhex(e.sha)) for n, e in kept)
        return self.write("tree", raw) if kept else None

    def _ask(self, *args: str) -> list[str]:
        if args not in self._answers:
            self._answers[args] = git(self.path, *args, allow=1).decode().split()
        return self._answers[args]

    def merge_base(self, base: str, head: str) -> str | None:
        if base == head or self.commit(head).parents == (base,):
            return base
        return next(iter(self._ask("merge-base", base, head)), None)

    def commits_between(self, base: str, head: str) -> list[str]:
        """What the head has and the base lacks, oldest first."""
        if base == head or head in self.commit(base).parents:
            return []
        if self.commit(head).parents == (base,):
            return [head]
        return self._ask("rev-list", "--reverse", f"{base}..{head}")

    def diff(self, old: str, new: str) -> list[FileDiff]:
        if (old, new) not in self._diffs:
            output = git(self.path, "diff-tree", "-r", "-M", "-z", "--raw", "--patch", old, new)
            self._diffs[old, new] = parse_diff(output)
        return self._diffs[old, new]

    def changes(self, old: str, new: str) -> dict[str, Entry | None]:
        """What turns one commit's tree into the other's, for replaying whole files elsewhere."""
        diffs = self.diff(old, new)
        moved: dict[str, Entry | None] = {diff.old_path: None for diff in diffs if diff.status == "renamed"}
        return moved | {diff.path: self.entry(new, diff.path) for diff in diffs}
