"""When each skip was written.

One pass over the patches of the first parents follows every skip's lines back together, which is many
times cheaper than blaming each file. Only where that trail ends in doubt does `git blame` take over.
"""

import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from pathlib import PurePosixPath

from bot.engine.ledger import Ages, Place
from bot.git.patches import PATCH_OPTIONS, CommitPatch
from bot.git.process import Git, complaint
from bot.git.repository import Repository
from bot.model import Site
from bot.text import plural

_LOG = ("log", "--first-parent", "--diff-merges=first-parent", "--root", "--no-follow", "--no-notes")
# `-M` and `-C` would follow copies too, and date a new skip by an older one with the same text.
_BLAME = ("blame", "--line-porcelain", "--no-textconv", "-w")
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_BLAMED_LINE = re.compile(
    rb"^[0-9a-f]{40,64} \d+ (\d+).*\nauthor .*\nauthor-mail .*\n"
    rb"author-time (\d+)\nauthor-tz ([+-]\d\d)(\d\d)$",
    re.MULTILINE,
)
_AUTHORED = re.compile(rb"^author .* (\d+) ([+-]\d\d)(\d\d)$", re.MULTILINE)
_PARENT = re.compile(rb"^parent (\w+)$", re.MULTILINE)
_MAX_WORKERS = 8
# Git matches each pattern against each name of each changed folder.
_MAX_PATTERNS = 200
_TEST_TREE = re.compile(r"(?:[^/]*/)*?[^/]*test[^/]*/", re.IGNORECASE)
_NEXT_COMMIT = b"\ncommit "
_CHUNK_BYTES = 65536


class _NoHistoryError(Exception):
    pass


@dataclass(slots=True)
class _Followed:
    line: int
    """In the commit that the trail has reached."""
    site: Place
    name: bytes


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
    tip = commit or repository.commit_of("HEAD")
    if tip is None:
        return Ages({(site.path, site.line): today for site in sites})
    trail = _Trail(repository, tip, sites, advance)
    if commit is None:
        trail.undo_local_changes(today)
    trail.follow()
    trail.blame_the_rest()
    lost = {path: why for (path, _), why in trail.lost.items()}
    first = next((f"{path}: {why}" for path, why in lost.items()), None)
    since = {site: day for site, day in trail.since.items() if site not in trail.lost}
    return Ages(since, first and f"git could not trace {plural(len(lost), 'file')} ({first})")


class _Trail:
    def __init__(
        self, repository: Repository, tip: str, sites: Sequence[Site], advance: Callable[[int], None]
    ) -> None:
        self.since: dict[Place, date] = {}
        self.lost: dict[Place, str] = {}
        self._repository, self._tip, self._advance = repository, tip, advance
        self._ignored = _ignored_revisions(repository, tip)
        self._open: dict[str, list[_Followed]] = defaultdict(list)
        self._doubts: dict[tuple[str, str], list[_Followed]] = defaultdict(list)
        """By commit and path."""
        for site in sites:
            name = "".join(site.names[-1:]).encode(errors="replace")
            self._open[site.path] += (
                _Followed(n, (site.path, site.line), name) for n in _telling_lines(site)
            )
        self._left = Counter(each.site for lines in self._open.values() for each in lines)

    def undo_local_changes(self, today: date) -> None:
        patch = self._repository.git.attempt("diff-index", *PATCH_OPTIONS, self._tip, "--").stdout
        committed = self._repository.tree(self._tip)
        for lines in self._undo(CommitPatch(b"\n" + patch)).values():
            self._date(lines, today)
        for path in [path for path in self._open if path not in committed]:
            self._date(self._open.pop(path), today)

    def follow(self) -> None:
        reached, created = self._tip, {}
        with closing(_patches(self._repository.git, self._tip, self._open)) as patches:
            for commit, parents, patch in patches if self._open else ():
                for path, lines in self._undo(patch).items():
                    if patch.by_path[path].old is None and len(parents) == 1:
                        created[commit, path] = lines
                    else:
                        self._settle(commit, parents, path, lines, is_new=patch.by_path[path].old is None)
                if not self._open:
                    break
                reached = parents[0] if parents else commit
        # Git gave up, as it does at a file that a partial clone lacks.
        self._doubts.update({(reached, path): lines for path, lines in self._open.items()})
        renaming = self._rename_files({commit for commit, _ in created})
        for (commit, path), lines in created.items():
            if commit in renaming:  # The file may come from a folder that the patches leave out.
                self._doubts[commit, path] += lines
            else:
                self._settle(commit, [], path, lines, is_new=False)

    def _undo(self, patch: CommitPatch) -> dict[str, list[_Followed]]:
        """Step back over a patch, and return the lines that it wrote."""
        written = defaultdict(list)
        for path, lines in [(path, self._open.pop(path)) for path in patch.by_path if path in self._open]:
            first = patch.first_change(path)
            if above := [each for each in lines if each.line < first]:
                self._open[path] += above
            for each in [each for each in lines if each.line >= first]:
                if place := patch.before(path, each.line, each.name):
                    each.line = place[1]
                    self._open[place[0]].append(each)
                else:
                    written[path].append(each)
        return written

    def _settle(
        self, commit: str, parents: list[str], path: str, lines: list[_Followed], is_new: bool
    ) -> None:
        author = commit
        if len(parents) > 1:
            # A branch of one commit needs no search for the one that wrote the line.
            is_short = len(parents) == 2 and self._first_parents.issuperset(
                _PARENT.findall(self._header(parents[1]))
            )
            author = parents[1] if is_short and not is_new else ""
        written = _AUTHORED.search(self._header(author)) if author and author not in self._ignored else None
        if written and (day := _local_date(*written.groups())):
            self._date(lines, day)
        else:
            self._doubts[commit, path] += lines

    def _header(self, commit: str) -> bytes:
        return self._repository.read(commit).partition(b"\n\n")[0]

    @cached_property
    def _first_parents(self) -> set[bytes]:
        return set(self._repository.git.attempt("rev-list", "--first-parent", self._tip, "--").stdout.split())

    def _rename_files(self, commits: set[str]) -> set[str]:
        listing = ("diff-tree", "--stdin", "-r", "--find-renames", "--diff-filter=R", "--no-patch")
        with self._repository.git.start(*listing) as process:
            output, _ = process.communicate("".join(f"{commit}\n" for commit in commits).encode())
        return commits if process.returncode else set(output.decode().split())

    def blame_the_rest(self) -> None:
        options = [f"--ignore-rev={commit}" for commit in self._ignored]
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_WORKERS))
        try:
            for lines, future in [
                (lines, pool.submit(_blame, self._repository.git, [*options, commit], path, lines))
                for (commit, path), lines in self._doubts.items()
            ]:
                try:
                    days = future.result()
                except _NoHistoryError as error:
                    self.lost |= {each.site: str(error) for each in lines}
                else:
                    for each in lines:
                        self._date([each], days[each.line])
        finally:
            pool.shutdown(cancel_futures=True)  # Or Ctrl-C would wait for every file.

    def _date(self, lines: list[_Followed], day: date) -> None:
        """A site is as old as its oldest line, so that rewording a long reason does not make it new."""
        for each in lines:
            self.since[each.site] = min(day, self.since.get(each.site, day))
            self._left[each.site] -= 1
            if not self._left[each.site]:
                self._advance(1)


def _patches(
    git: Git, tip: str, paths: Collection[str]
) -> Generator[tuple[str, list[str], CommitPatch], None, None]:
    """Yield each commit with its parents and what it does to these files and their like, newest first."""
    with git.start(
        *_LOG, *PATCH_OPTIONS, "--format=commit %H %P", tip, "--", *_around(paths), stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout is not None
        try:
            # Each line of a file's content starts with a sign, so this starts a commit.
            pending = bytearray()
            while chunk := process.stdout.read(_CHUNK_BYTES):
                pending += chunk
                end = pending.rfind(_NEXT_COMMIT, max(len(pending) - len(chunk) - len(_NEXT_COMMIT), 0))
                if end >= 0:
                    yield from map(_commit, bytes(pending[:end]).split(_NEXT_COMMIT))
                    del pending[: end + 1]
            if pending and not process.wait():
                yield _commit(bytes(pending))
        finally:
            process.kill()


def _commit(text: bytes) -> tuple[str, list[str], CommitPatch]:
    commit, *parents = text.partition(b"\n")[0].decode().removeprefix("commit ").split()
    return commit, parents, CommitPatch(text)


def _around(paths: Collection[str]) -> list[str]:
    """Match the files that a test may have moved from: those of its kind, in its tree of tests."""
    patterns = set()
    for path in paths:
        tree = _TEST_TREE.match(path)
        folder, suffix = tree[0] if tree else path[: path.rfind("/") + 1], PurePosixPath(path).suffix
        # The root's conftest would bring in all the product's code.
        is_alone = not suffix or path == "conftest.py"
        patterns.add(_literal(path) if is_alone else f"{_literal(folder)}*{_literal(suffix)}")
    if len(patterns) > _MAX_PATTERNS:
        patterns = {f"*{_literal(path.suffix or path.name)}" for path in map(PurePosixPath, paths)}
    return [f":(top){pattern}" for pattern in sorted(patterns)]


def _literal(text: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", text)


def _ignored_revisions(repository: Repository, commit: str) -> list[str]:
    """Pass over the reformatting commits that the project lists. Git would stop at one that it lacks."""
    text = repository.tree(commit).text(_IGNORED_REVISIONS) or ""
    listed = re.findall(r"^\s*([0-9a-fA-F]{40,64})\b", text, re.MULTILINE)
    return [known for name in listed if (known := repository.commit_of(name))]


def _blame(git: Git, options: list[str], path: str, lines: Sequence[_Followed]) -> dict[int, date]:
    ranges = sorted({f"-L{each.line},{each.line}" for each in lines})
    done = git.attempt(*_BLAME, *ranges, *options, "--", path)
    if done.returncode:
        raise _NoHistoryError(complaint(done.stderr))
    found = _BLAMED_LINE.findall(done.stdout)
    days = {int(line): day for line, *time in found if (day := _local_date(*time))}
    if len(days) < len(ranges):
        raise _NoHistoryError("a commit has an impossible date")
    return days


def _telling_lines(site: Site) -> list[int]:
    """Git matches a lone bracket with any older one."""
    lines = enumerate(site.source.split("\n"), site.line)
    return [number for number, text in lines if re.search(r"\w", text)] or [site.line]


def _local_date(seconds: bytes, hours: bytes, minutes: bytes) -> date | None:
    offset = timedelta(hours=int(hours), minutes=int(hours[:1] + minutes))
    try:
        return (datetime.fromtimestamp(int(seconds), UTC) + offset).date()
    except (OverflowError, ValueError, OSError):
        return None
