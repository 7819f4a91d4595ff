"""Work out which commits a local review compares, and collect their files."""

from typing import NamedTuple

from bot.config.model import Config
from bot.config_file.parse import config_in
from bot.errors import InputError
from bot.git.repository import Repository
from bot.snapshot import Snapshot

# In a fork's clone, pull requests go to `upstream`.
_USUAL_REMOTES = ("upstream", "origin")
_USUAL_BRANCHES = ("main", "master")


class LocalChange(NamedTuple):
    snapshot: Snapshot
    base: str
    """As the user named it, or as it was guessed."""
    merge_base: str | None
    """None before the first commit."""
    head: str | None
    """None for the working tree and the index."""


def collect_change(
    repository: Repository,
    base: str | None = None,
    head: str | None = None,
    *,
    staged: bool = False,
    target_branch: str | None = None,
) -> LocalChange:
    if head is not None:
        head_commit = repository.resolve(head)
        parents, files = [head_commit], repository.tree(head_commit)
    elif repository.is_bare:
        raise InputError(f"{repository.root} has no working tree: give --head")
    else:
        head_commit = None
        # During a merge, what the other branch brings is not this branch's change.
        parents = [commit for name in ("HEAD", "MERGE_HEAD") if (commit := repository.commit_of(name))]
        files = repository.staged_tree() if staged else repository.working_tree()
    if base is None and staged:
        base = "MERGE_HEAD" if len(parents) > 1 else "HEAD"
    elif base is None:
        base = default_base(repository) if parents else "HEAD"

    tip = repository.resolve(base) if parents or base != "HEAD" else None
    start = _merge_base(repository, base, tip, parents) if tip and parents else None
    snapshot = Snapshot(
        base=repository.tree(start),
        head=files,
        tip=repository.tree(tip),
        config=config_in(repository.tree(tip)) or Config(),
        target_branch=target_branch or repository.branch_name(base),
        tags=repository.tags(tip),
    )
    return LocalChange(snapshot, base, start, head_commit)


def default_base(repository: Repository) -> str:
    """Name the default branch. A remote's comes first, so that unpushed commits on ours are reviewed."""
    listed = repository.lines("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = {name: target or name for name, _, target in (line.partition(" ") for line in listed)}
    others = sorted({name.split("/")[2] for name in refs if name.startswith("refs/remotes/")})
    candidates = [
        f"refs/remotes/{remote}/{branch}"
        for remote in (*_USUAL_REMOTES, *others)
        for branch in ("HEAD", *_USUAL_BRANCHES)
    ]
    candidates += [f"refs/heads/{branch}" for branch in _USUAL_BRANCHES]
    default = next((refs[name] for name in candidates if name in refs), None)
    current = repository.branch_name()
    if default:
        return "HEAD" if default == f"refs/heads/{current}" else default.split("/", 2)[2]
    if current and (repository.is_bare or list(refs) == [f"refs/heads/{current}"]):
        return "HEAD"
    raise InputError("cannot tell which branch is the default: give --base")


def _merge_base(repository: Repository, base: str, tip: str, parents: list[str]) -> str:
    if start := repository.merge_base(tip, *parents):
        return start
    if repository.is_shallow:
        raise InputError(
            f"no merge base with '{base}' in this shallow clone: run `git fetch --unshallow`,"
            " or set `fetch-depth: 0` on actions/checkout"
        )
    raise InputError(f"no merge base with '{base}': the two histories are unrelated")
