"""What a scanner is given, and what it must provide."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bot.model import NotAnalysed
from bot.snapshot import Snapshot, Tree
from bot.table import Scan
from bot.vocabulary import Vocabulary


@dataclass(frozen=True)
class ScanRequest:
    tree: Tree
    paths: Sequence[str]
    """The files to report on. A scanner may read others."""
    vocabulary: Vocabulary
    reference: Tree
    """Where to read tables that govern these files, such as suite names: the tree after the merge."""


@dataclass(frozen=True)
class Scanner:
    wants: Callable[[ScanRequest], Iterable[str]]
    """Picks its own among the paths, by their names. With none, it is not run."""
    scan: Callable[[ScanRequest], Scan]
    """Goes on past an unreadable file, so that one pass asks for all the files that it needs."""
    also_affected: Callable[[Snapshot, Vocabulary], Iterable[str | NotAnalysed]] = lambda *_: ()
    """Untouched files whose meaning the pull request changes, and any search that was cut short."""
