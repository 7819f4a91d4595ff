"""Scan Java test files, each by itself."""

from collections.abc import Iterator

from bot.model import Suggestion, Test, TestId
from bot.scan.base import ScanRequest
from bot.scan.braces.edits import unused_imports
from bot.scan.braces.files import scan_each
from bot.scan.java.annotations import annotated_sites
from bot.scan.java.assumptions import Assumptions
from bot.scan.java.composed import OwnAnnotations
from bot.scan.java.lost import lost_tests, why_uncollected
from bot.scan.java.outline import JavaFile
from bot.scan.java.overrides import settle_overrides
from bot.syntax.braces import digest_of
from bot.table import Scan
from bot.text import decode
from bot.versions.packages import JVM, home_of
from bot.vocabulary import load_vocabulary


def scan_files(request: ScanRequest) -> Scan:
    own = OwnAnnotations(request.tree)
    return scan_each(request, lambda path: _scan_file(path, request, own))


def _scan_file(path: str, request: ScanRequest, own: OwnAnnotations) -> Scan:
    text = decode(request.tree.read(path))
    if not any(word in text for word in ("junit", "testng", "Test")):
        return Scan()
    file = JavaFile(path, text, request.vocabulary)
    settle_overrides(file, request.tree)
    home = home_of(path, JVM, request.tree)
    tests = tuple(
        Test(
            test,
            digest_of(first.body or first.node, file.source),
            is_collected=why_uncollected(first, file) is None,
            line=file.source.line_of(first.node.start_byte),
            home=home,
        )
        for test, (first, *_) in file.tests.by_id.items()
    )
    sites = (*annotated_sites(file, own), *Assumptions(file).find())
    return Scan.join([Scan(sites, tests=tests), *lost_tests(file)])


def is_idle(test: TestId, text: str) -> bool:
    written = JavaFile(test.path, text, load_vocabulary()).tests.by_id.get(test, [])
    return bool(written) and all(each.is_empty for each in written)


def imports_left_over(before: str, after: str) -> Iterator[Suggestion]:
    was, file = (JavaFile("", text, load_vocabulary()) for text in (before, after))
    names = {node: name.rpartition(".")[2] for node, name in file.imports.items()}
    return unused_imports(names, was.source, file.source)
