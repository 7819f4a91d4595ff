"""What a scanner is given, and what it must provide."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bot.errors import UnreadableError
from bot.model import NotAnalysed, Site, Suggestion, TestId
from bot.snapshot import Snapshot, Tree
from bot.table import Scan
from bot.vocabulary import Vocabulary


class ScanRequest(NamedTuple):
    tree: Tree
    paths: Sequence[str]
    """The files to report on. A scanner may read others."""
    vocabulary: Vocabulary
    reference: Tree
    """Where to read tables that govern these files, such as suite names: the tree after the merge."""
    most_tests: float = math.inf
    """A scanner whose files can multiply their tests refuses those past this, before it spells them out."""


class Scanner(NamedTuple):
    wants: Callable[[ScanRequest], Iterable[str]]
    """Picks its own among the paths, by their names. With none, it is not run."""
    scan: Callable[[ScanRequest], Scan]
    """Goes on past an unreadable file, so that one pass asks for all the files that it needs."""
    also_affected: Callable[[Snapshot, Vocabulary], Iterable[str | NotAnalysed]] = lambda *_: ()
    """Untouched files whose meaning the pull request changes, and any search that was cut short."""
    lift: Callable[[Site, str], Suggestion | None] = lambda site, _: site.removal
    """Given the text of its file, the edit that makes a site's tests run."""
    checks_nothing: Callable[[TestId, str], bool] = lambda *_: False
    """Given the text of its file with the sites lifted, whether a test can only pass."""
    tidy: Callable[[str, str], Iterable[Suggestion]] = lambda *_: ()
    """Given a file with and without some sites, edits that drop the imports which only they used."""


class Allowance:
    """Counts the tests of a review, file by file. A file that does not fit leaves room for later ones."""

    def __init__(self, most: float) -> None:
        self.left = self._most = most

    def spend(self, tests: int) -> None:
        if tests > self.left:
            raise UnreadableError(f"past the limit of {self._most:,} tests in one review")
        self.left -= tests
