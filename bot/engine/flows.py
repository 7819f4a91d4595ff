"""Where a pull request moves the text of a file, as git's detection of renames would see it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from bot.snapshot import Snapshot, Tree

# Shorter lines, such as a bracket or `pass`, stand in every file.
_TELLING_CHARACTERS = 8
# A line that arrives in more files than this says nothing about any of them.
_MAX_ARRIVALS = 20
_PREAMBLE = re.compile(r"import |from |#|if __name__|\w+\.main\(|// (?![A-Z][A-Z-]+:)")


def unedited_moves(snapshot: Snapshot) -> dict[str, str]:
    """Map the old path of each file that moved with its content unchanged to the new one."""
    arrived = defaultdict(list)
    for path in snapshot.changed:
        if path not in snapshot.base:
            arrived[snapshot.head.entries[path]].append(path)
    gone = (path for path in snapshot.changed if path not in snapshot.head)
    return {path: twins.pop(0) for path in gone if (twins := arrived[snapshot.base.entries[path]])}


def flows(snapshot: Snapshot, sources: Iterable[str], targets: Iterable[str]) -> dict[str, str]:
    """Map each source to the target that gains at least half of the lines which the source loses."""
    arrivals = defaultdict(list)
    for path in targets:
        for line in _lines(snapshot.head, path) - _lines(snapshot.base, path):
            arrivals[line].append(path)
    found = {}
    for path in sources:
        lost = _lines(snapshot.base, path) - _lines(snapshot.head, path)
        homes = (arrivals.get(line, ()) for line in lost)
        votes = Counter(home for each in homes if len(each) <= _MAX_ARRIVALS for home in each)
        best = max(sorted(votes), key=votes.__getitem__, default=None)
        if best and 2 * votes[best] >= len(lost):
            found[path] = best
    return found


def _lines(tree: Tree, path: str) -> set[str]:
    """Leave out imports and comments: files with nothing in common share those, and a licence."""
    lines = map(str.strip, (tree.text(path) or "").splitlines())
    return {line for line in lines if len(line) >= _TELLING_CHARACTERS and not _PREAMBLE.match(line)}
