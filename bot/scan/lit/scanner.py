"""Entry point of the lit scanner. The rest is imported only for a tree that has a suite."""

from collections.abc import Iterator

from bot.scan.base import Scanner, ScanRequest
from bot.scan.lit.roots import suite_roots
from bot.snapshot import Snapshot
from bot.table import Scan
from bot.vocabulary import Vocabulary


def wants(request: ScanRequest) -> Iterator[str]:
    if suite_roots(request.tree):
        from bot.scan.lit.suites import Suites

        suites = Suites(request.tree, request.vocabulary)
        yield from (path for path in request.paths if suites.chain(path) is not None)


def scan(request: ScanRequest) -> Scan:
    from bot.scan.lit.sites import scan_suites

    return scan_suites(request)


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator[str]:
    if suite_roots(snapshot.base) or suite_roots(snapshot.head):
        from bot.scan.lit.sites import under_changed_configs

        yield from under_changed_configs(snapshot, vocabulary)


SCANNER = Scanner(wants, scan, also_affected)
