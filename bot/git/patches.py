"""Read git's patches that have no context, and find where a line was before one."""

import codecs
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from bot.engine.ledger import Place

# Each says what a setting of the user's could otherwise change.
PATCH_OPTIONS = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--text", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--no-prefix", "--diff-algorithm=myers", "--ignore-submodules"),
)
_PATH = re.compile(rb"^(?:---|\+\+\+|rename from|rename to) (.*?)\t?$", re.MULTILINE)
_RANGES = re.compile(rb"(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? ")
# Without the name of its test, this many equal lines show that code moved, and was not written alike.
_MOVED_LINES = 6
_KEPT_LINES = 2
# How far above and below a skip its test's name is sought.
_REACH, _NEAR = 40, 10


class _Hunk(NamedTuple):
    new_start: int
    new_count: int
    old_start: int
    old_count: int
    text: bytes

    @property
    def new_end(self) -> int:
        return self.new_start + self.new_count

    def lines(self, sign: bytes) -> list[bytes]:
        return [line[1:] for line in self.text.translate(None, b" \t\r").split(b"\n") if line[:1] == sign]


class _FilePatch:
    def __init__(self, text: bytes) -> None:
        header, _, self._body = text.partition(b"\n@@ -")
        paths = [*map(_unquoted, _PATH.findall(header)), None, None]
        self.old, self.new = paths[0], paths[1]

    @cached_property
    def hunks(self) -> list[_Hunk]:
        hunks = []
        for text in self._body.split(b"\n@@ -"):
            if ranges := _RANGES.match(text):
                old, olds, new, news = map(int, ranges.groups(b"1"))
                # An empty range is named by the line before it.
                hunks.append(_Hunk(new + (not news), news, old + (not olds), olds, text))
        return hunks

    @cached_property
    def starts(self) -> list[int]:
        return [hunk.new_start for hunk in self.hunks]


class CommitPatch:
    def __init__(self, text: bytes) -> None:
        self._files = [_FilePatch(part) for part in text.split(b"\ndiff --git ")[1:]]
        self.by_path = {file.new: file for file in self._files if file.new}

    def first_change(self, path: str) -> int:
        """The lines above this one were where they are."""
        file = self.by_path[path]
        return file.starts[0] if file.old == path and file.starts else 0

    def before(self, path: str, line: int, name: bytes) -> Place | None:
        """Return None for a line that is new. `name` is that of the test around it."""
        file = self.by_path[path]
        index = bisect_right(file.starts, line)
        if not index:
            return (file.old, line) if file.old else None
        hunk = file.hunks[index - 1]
        past = line - hunk.new_start - hunk.new_count
        if past >= 0:
            return (file.old, hunk.old_start + hunk.old_count + past) if file.old else None
        return max(self._sources(file.old, hunk, line - hunk.new_start, name), default=(0, None))[1]

    def _sources(
        self, old_path: str | None, hunk: _Hunk, at: int, name: bytes
    ) -> Iterator[tuple[int, Place]]:
        """Rate the removed lines that an added one may be. A copy removes none, and so is new."""
        added = self._lines(hunk, b"+")
        for path, source, removed, there in self._removed.get(added[at], ()):
            run = _equal_run(added, at, removed, there)
            is_named = bool(name) and all(
                re.search(
                    rb"%b\b" % re.escape(name), b"\n".join(lines[max(index - _REACH, 0) : index + _NEAR])
                )
                for lines, index in ((added, at), (removed, there))
            )
            # Close by, it was indented or given a guard. The next test is further away.
            kept = max(source.new_start - hunk.new_end, hunk.new_start - source.new_end)
            is_close = path == old_path and kept <= _KEPT_LINES
            if is_named or is_close or run >= _MOVED_LINES:
                yield run + _NEAR * is_named + is_close, (path, source.old_start + there)

    @cached_property
    def _lines(self) -> Callable[[_Hunk, bytes], list[bytes]]:
        return cache(_Hunk.lines)

    @cached_property
    def _removed(self) -> dict[bytes, list[tuple[str, _Hunk, list[bytes], int]]]:
        found = defaultdict(list)
        for file in self._files:
            for hunk in file.hunks:
                lines = hunk.lines(b"-") if hunk.old_count else []
                for index, line in enumerate(lines):
                    found[line].append((file.old or "", hunk, lines, index))
        return found


def _equal_run(added: list[bytes], here: int, removed: list[bytes], there: int) -> int:
    """Count the lines that are equal around two places, but for blank ones."""
    run = 1
    for step in (-1, 1):
        ours, theirs = (
            filter(None, lines[at + 1 : at + _REACH] if step > 0 else lines[max(at - _REACH, 0) : at][::-1])
            for lines, at in ((added, here), (removed, there))
        )
        for one, other in zip(ours, theirs, strict=False):
            if one != other:
                break
            run += 1
    return run


def _unquoted(name: bytes) -> str | None:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return None if name == b"/dev/null" else name.decode(errors="surrogateescape")
