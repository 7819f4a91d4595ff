"""The list of scanners."""

import math
from collections.abc import Iterable

from bot.model import Change, NotAnalysed, Site, Suggestion, TestId
from bot.scan.base import Scanner, ScanRequest
from bot.scan.exclusions.idle import CommandEdits
from bot.scan.exclusions.scanner import SCANNER as EXCLUSIONS
from bot.scan.go.scanner import SCANNER as GO
from bot.scan.gtest.scanner import SCANNER as GTEST
from bot.scan.java.scanner import SCANNER as JAVA
from bot.scan.javascript.scanner import SCANNER as JAVASCRIPT
from bot.scan.lit.scanner import SCANNER as LIT
from bot.scan.name_tables.scanner import SCANNER as NAME_TABLES
from bot.scan.python.scanner import SCANNER as PYTHON
from bot.scan.registration.scanner import SCANNER as REGISTRATION
from bot.scan.resolve import resolve
from bot.scan.rust.scanner import SCANNER as RUST
from bot.snapshot import Snapshot, Tree
from bot.table import Scan, Table
from bot.vocabulary import Vocabulary

SCANNERS = (
    PYTHON,
    REGISTRATION,
    LIT,
    GTEST,
    GO,
    JAVASCRIPT,
    JAVA,
    RUST,
    EXCLUSIONS,
    NAME_TABLES,
)


def scan(
    tree: Tree,
    paths: Iterable[str],
    vocabulary: Vocabulary,
    reference: Tree | None = None,
    most_tests: float = math.inf,
) -> Table:
    present = sorted(path for path in paths if path in tree)
    request = ScanRequest(tree, present, vocabulary, reference or tree, most_tests)
    scans = (
        scanner.scan(request._replace(paths=wanted))
        for scanner in SCANNERS
        if (wanted := list(scanner.wants(request)))
    )
    return resolve(Scan.join(scans))


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> tuple[set[str], list[NotAnalysed]]:
    found = [item for scanner in SCANNERS for item in scanner.also_affected(snapshot, vocabulary)]
    paths = {item for item in found if isinstance(item, str)}.difference(snapshot.changed)
    return paths, [item for item in found if isinstance(item, NotAnalysed)]


def idle_exclusions(snapshot: Snapshot, changes: Iterable[Change]) -> list[Change]:
    """Return the changed exclusions that leave every command's tests as they were."""
    edits = CommandEdits(snapshot)
    return [change for change in changes if change.site.left_out_of and edits.is_idle(change)]


def lifting_edit(site: Site, text: str, tree: Tree, vocabulary: Vocabulary) -> Suggestion | None:
    # A registration stands in a Python file, and only its own scanner knows when `disabled=` can go.
    if site.lane:
        return site.removal
    owner = _owner(site.path, tree, vocabulary)
    return owner.lift(site, text) if owner else None


def checks_nothing(test: TestId, text: str, tree: Tree, vocabulary: Vocabulary) -> bool:
    owner = _owner(test.path, tree, vocabulary)
    return bool(owner and owner.checks_nothing(test, text))


def tidying_edits(path: str, before: str, after: str, tree: Tree, vocabulary: Vocabulary) -> list[Suggestion]:
    owner = _owner(path, tree, vocabulary)
    return list(owner.tidy(before, after)) if owner else []


def _owner(path: str, tree: Tree, vocabulary: Vocabulary) -> Scanner | None:
    request = ScanRequest(tree, [path], vocabulary, tree)
    return next((scanner for scanner in SCANNERS if path in scanner.wants(request)), None)
