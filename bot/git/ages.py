"""When each skip was written, as far as `git blame` can tell."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from tempfile import TemporaryDirectory

from bot.engine.ledger import Ages
from bot.git.process import Git, complaint
from bot.git.repository import Repository
from bot.model import Site
from bot.text import plural

# Look through indentation, and follow lines that moved within a file or between files.
_BLAME = ("blame", "--line-porcelain", "--no-textconv", "-w", "-M", "-C")
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_BLAMED_LINE = re.compile(
    rb"^[0-9a-f]{40,64} \d+ (\d+).*\nauthor .*\nauthor-mail .*\n"
    rb"author-time (\d+)\nauthor-tz ([+-]\d\d)(\d\d)$",
    re.MULTILINE,
)
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
_MAX_WORKERS = 8
FILES_WORTH_A_GRAPH = 8


class _NoHistoryError(Exception):
    pass


def read_ages(
    repository: Repository | None,
    commit: str | None,
    sites: Sequence[Site],
    *,
    today: date,
    advance: Callable[[int], None] = lambda _sites: None,
) -> Ages:
    """Date the sites of a commit, or with None those of the working tree."""
    if repository is None:
        return Ages(why_unknown="this folder is not in a git repository")
    if repository.is_shallow:
        return Ages(why_unknown="this clone is shallow (run `git fetch --unshallow`)")
    by_path = defaultdict(list)
    for site in sites:
        by_path[site.path].append(site)
    head = repository.commit_of("HEAD")
    committed = repository.tree(commit or head)
    options = _ignored_revisions(repository, commit or head)

    def dates_of(git: Git, path: str) -> dict[int, date]:
        try:
            if path in committed or _is_renamed(repository, path):
                return _blame(git, [*options, *filter(None, [commit])], path, by_path[path])
            return {site.line: today for site in by_path[path]}
        finally:
            advance(len(by_path[path]))

    since, failures = {}, []
    with ExitStack() as stack:
        git = repository.git
        if len(by_path) >= FILES_WORTH_A_GRAPH and (tip := commit or head):
            git = _with_commit_graph(repository, tip, stack)
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_WORKERS))
        stack.callback(pool.shutdown, cancel_futures=True)  # Or Ctrl-C would wait for every file.
        for path, future in [(path, pool.submit(dates_of, git, path)) for path in by_path]:
            try:
                since.update({(path, line): day for line, day in future.result().items()})
            except _NoHistoryError as error:
                failures.append(f"{path}: {error}")
    why = f"git could not trace {plural(len(failures), 'file')} ({failures[0]})" if failures else None
    return Ages(since, why)


def _with_commit_graph(repository: Repository, commit: str, stack: ExitStack) -> Git:
    """Each blame walks the whole history. Index it once, in a temporary folder beside git's own objects."""
    if any(name in os.environ for name in ("GIT_DIR", _ALTERNATES)):
        return repository.git
    try:
        folder = stack.enter_context(TemporaryDirectory(prefix="skipwarden-"))
    except OSError:
        return repository.git
    git = Git(repository.root, {**os.environ, _ALTERNATES: folder})
    git.disarm_filters()
    with git.start("commit-graph", "write", "--stdin-commits", f"--object-dir={folder}") as process:
        process.communicate(f"{commit}\n".encode())
    return repository.git if process.returncode else git


def _is_renamed(repository: Repository, path: str) -> bool:
    """Git can follow a file that is staged under a new name, but not an untracked one."""
    return bool(
        repository.lines("ls-files", "--", f":(literal){path}")
        and repository.lines("rev-parse", "--verify", "--quiet", "HEAD")
    )


def _ignored_revisions(repository: Repository, commit: str | None) -> list[str]:
    """Pass over the reformatting commits that the project lists. Git would stop at one that it lacks."""
    text = repository.tree(commit).text(_IGNORED_REVISIONS) or ""
    listed = re.findall(r"^\s*([0-9a-fA-F]{40,64})\b", text, re.MULTILINE)
    return [f"--ignore-rev={known}" for name in listed if (known := repository.commit_of(name))]


def _blame(git: Git, options: list[str], path: str, sites: Sequence[Site]) -> dict[int, date]:
    """A site is as old as its oldest line, so that rewording a long reason does not make it new."""
    ranges = sorted({f"-L{site.line},{site.end_line}" for site in sites})
    done = git.attempt(*_BLAME, *ranges, *options, "--", path)
    if done.returncode:
        raise _NoHistoryError(complaint(done.stderr))
    written = {
        int(match[1]): _local_date(*match.groups()[1:]) for match in _BLAMED_LINE.finditer(done.stdout)
    }
    days = {site.line: [written[n] for n in _telling_lines(site) if n in written] for site in sites}
    return {line: min(found) for line, found in days.items() if found}


def _telling_lines(site: Site) -> list[int]:
    """Git matches a lone bracket with any older one."""
    lines = enumerate(site.source.split("\n"), site.line)
    return [number for number, text in lines if re.search(r"\w", text)] or [site.line]


def _local_date(seconds: bytes, hours: bytes, minutes: bytes) -> date:
    offset = timedelta(hours=int(hours), minutes=int(hours[:1] + minutes))
    try:
        return (datetime.fromtimestamp(int(seconds), UTC) + offset).date()
    except (OverflowError, ValueError, OSError):
        raise _NoHistoryError("a commit has an impossible date") from None
