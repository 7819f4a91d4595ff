"""Collect the files of an audit: a commit, a working tree or a plain folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.engine.ledger import Checkout
from bot.errors import InputError
from bot.folder import folder_tree
from bot.git.remote import origin_of
from bot.git.repository import Repository
from bot.snapshot import NO_TAGS, Tags, Tree


@dataclass(frozen=True)
class Audited:
    tree: Tree
    root: Path
    """Paths are relative to it."""
    origin: Checkout
    repository: Repository | None = None
    folder: str = ""
    """The part of the tree to report on."""
    commit: str | None = None
    """None where the files are those on disk."""
    branch: str | None = None
    tags: Tags = NO_TAGS


@contextmanager
def collect_tree(folder: str, revision: str | None = None) -> Iterator[Audited]:
    repository = Repository.find(folder) if revision is None else Repository(folder)
    if repository is None:
        yield _plain(folder)
        return
    with repository:
        audited = _in_git(repository, revision)
        if not repository.prefix or any(p.startswith(f"{repository.prefix}/") for p in audited.tree.entries):
            yield audited
        elif revision is None:
            # Git ignores this folder, as it does a package unpacked under `build/`.
            yield _plain(folder)
        else:
            raise InputError(f"there is no folder {repository.prefix} at '{revision}'")


def _plain(folder: str) -> Audited:
    root = Path(folder).resolve()
    return Audited(folder_tree(folder), root, Checkout(root.name))


def _in_git(repository: Repository, revision: str | None) -> Audited:
    name = "HEAD" if revision is None else revision
    commit = repository.resolve(name) if revision is not None or repository.is_bare else None
    head = commit or repository.commit_of(name)
    tree = repository.tree(commit) if commit else repository.working_tree()
    edited = frozenset(path for path, _ in tree.entries.items() - repository.tree(head).entries.items())
    remote = origin_of(repository)
    origin = Checkout(
        remote.name if remote else repository.root.name.removesuffix(".git"),
        head,
        remote.web_url if remote else None,
        edited,
    )
    branch, tags = repository.branch_name(name), repository.tags(head)
    return Audited(tree, repository.root, origin, repository, repository.prefix, commit, branch, tags)
