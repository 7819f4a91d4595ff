"""git's diff, as GitHub presents it and anchors review comments to it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_STATUS = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


class Row(NamedTuple):
    hunk: int  # the position of its hunk's header
    position: int  # lines below the first header
    old: int | None
    new: int | None


@dataclass
class FileDiff:
    status: str
    path: str
    old_path: str
    sha: str
    patch: str  # empty for a binary file, an empty one, a pure rename or a change of mode

    @cached_property
    def rows(self) -> list[Row]:
        rows, hunk, old, new = [], 0, 0, 0
        for position, line in enumerate(self.patch.split("\n")):
            if header := _HUNK.match(line):
                hunk, old, new = position, int(header[1]), int(header[2])
            elif line[:1] in (" ", "+", "-"):
                in_old, in_new = line[0] != "+", line[0] != "-"
                rows.append(Row(hunk, position, old if in_old else None, new if in_new else None))
                old, new = old + in_old, new + in_new
        return rows

    @cached_property
    def additions(self) -> int:
        return sum(row.old is None for row in self.rows)

    @cached_property
    def deletions(self) -> int:
        return sum(row.new is None for row in self.rows)

    def row(self, side: str, line: int) -> Row | None:
        return next((row for row in self.rows if (row.old if side == "LEFT" else row.new) == line), None)

    def hunk_up_to(self, row: Row) -> str:
        return "\n".join(self.patch.split("\n")[row.hunk : row.position + 1])

    def follow(self, line: int) -> int | None:
        """Where a line of the old file is in the new one; None if it was changed."""
        shift = 0
        for row in self.rows:
            if row.old is not None and row.old >= line:
                return row.new if row.old == line else line + shift
            shift += (row.old is None) - (row.new is None)
        return line + shift


def parse_diff(output: bytes) -> list[FileDiff]:
    """Read the output of `git diff-tree -z --raw --patch`."""
    listing, _, text = output.decode(errors="replace").partition("\0\0")
    patches = iter(re.split(r"(?m)^diff --git ", text)[1:])
    fields = iter(listing.split("\0") if listing else ())
    diffs = []
    for record in fields:
        _, _, old_sha, new_sha, code = record.split()
        old_path = next(fields)
        path = next(fields) if code[0] == "R" else old_path
        # git shows a change of type as a deletion and then an addition.
        parts = [next(patches) for _ in range(2 if code == "T" else 1)]
        patch = "".join(part[part.index("\n@@ ") + 1 :] for part in parts if "\n@@ " in part)
        sha = old_sha if code == "D" else new_sha
        diffs.append(FileDiff(_STATUS[code[0]], path, old_path, sha, patch.removesuffix("\n")))
    return diffs
