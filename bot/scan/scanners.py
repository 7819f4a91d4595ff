"""The list of scanners."""

from collections.abc import Iterable

from bot.model import Scan
from bot.scan.base import ScanRequest
from bot.scan.gtest.scanner import SCANNER as GTEST
from bot.scan.lit.scanner import SCANNER as LIT
from bot.scan.python.scanner import SCANNER as PYTHON
from bot.scan.registration.scanner import SCANNER as REGISTRATION
from bot.snapshot import Snapshot, Tree
from bot.vocabulary import Vocabulary

SCANNERS = (PYTHON, REGISTRATION, LIT, GTEST)


def scan(tree: Tree, paths: Iterable[str], vocabulary: Vocabulary, reference: Tree | None = None) -> Scan:
    request = ScanRequest(tree, sorted(path for path in paths if path in tree), vocabulary, reference or tree)
    return Scan.join(scanner.scan(request) for scanner in SCANNERS)


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> set[str]:
    return {path for scanner in SCANNERS for path in scanner.also_affected(snapshot, vocabulary)}
