"""Which lines of a pull request can take a review comment."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.model import Finding, Site

_HUNK_HEADER = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")


@dataclass(frozen=True)
class FileDiff:
    """In the line numbers of the head."""

    hunks: Sequence[range] = ()
    added: frozenset[int] = frozenset()

    @classmethod
    def parse(cls, patch: str) -> "FileDiff":
        hunks, added, number = [], set(), 0
        # Not `splitlines`: git ends a line at a line feed only.
        for line in patch.split("\n"):
            if header := _HUNK_HEADER.match(line):
                number = int(header[1])
                hunks.append(range(number, number + int(header[2] or 1)))
            elif line.startswith(("+", " ")):
                if line[0] == "+":
                    added.add(number)
                number += 1
        return cls(hunks, frozenset(added))

    def shows(self, first: int, last: int) -> bool:
        return any(first in hunk and last in hunk for hunk in self.hunks)


class Anchor(NamedTuple):
    first: int
    last: int


def suggested_lines(finding: Finding) -> Anchor | None:
    """A suggestion replaces all the lines that its comment is on, so they must be exactly these."""
    return Anchor(finding.suggestion.start_line, finding.suggestion.end_line) if finding.suggestion else None


def anchor_for(finding: Finding, diffs: Mapping[str, FileDiff], *, ranges: bool = True) -> Anchor | None:
    """Choose the suggestion's lines, else a line of the finding, else a line of its guard."""
    diff = diffs.get(finding.path or "")
    if diff is None or finding.line is None:
        return None
    suggested = suggested_lines(finding)
    if suggested and diff.shows(*suggested) and (ranges or suggested.first == suggested.last):
        return suggested
    guard_line = finding.subject.guard_line if isinstance(finding.subject, Site) else None
    own = range(finding.line, max(finding.end_line or 0, finding.line) + 1)
    guard = range(guard_line or finding.line, finding.line)
    for line in (*own, *(line for line in guard if line in diff.added), *guard):
        if diff.shows(line, line):
            return Anchor(line, line)
    return None
