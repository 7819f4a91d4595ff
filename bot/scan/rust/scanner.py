"""Entry point of the Rust scanner. The rest is imported only where there is a file for it."""

from collections.abc import Iterator

from bot.model import TestId
from bot.scan.base import Scanner, ScanRequest
from bot.snapshot import Snapshot
from bot.table import Scan
from bot.vocabulary import Vocabulary

# The last ones hold what a test feeds to a compiler or another tool.
_OTHERS_CODE = {"vendor", "third_party", "target", "fixtures", "testdata", "test_data"}


def wants(request: ScanRequest) -> Iterator[str]:
    """Unit tests stand beside the code, so any file may have some."""
    return filter(_is_own_code, request.paths)


def _is_own_code(path: str) -> bool:
    return path.endswith(".rs") and _OTHERS_CODE.isdisjoint(path.split("/"))


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator[str]:
    for path in filter(_is_own_code, snapshot.changed):
        from bot.scan.rust.modules import regated

        yield from regated(path, snapshot, vocabulary)


def scan(request: ScanRequest) -> Scan:
    from bot.scan.rust.sites import scan_files

    return scan_files(request)


def checks_nothing(test: TestId, text: str) -> bool:
    from bot.scan.rust.outline import is_idle

    return is_idle(test, text)


SCANNER = Scanner(wants, scan, also_affected, checks_nothing=checks_nothing)
