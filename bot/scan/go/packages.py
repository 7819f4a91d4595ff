"""Scan Go files together with the other test files of their folders, whose helpers and suites they share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from posixpath import basename, dirname

from bot.errors import UnreadableError
from bot.evidence.runners import GO
from bot.model import Selector, Site, Test, TestId
from bot.scan.base import ScanRequest
from bot.scan.braces.files import scan_each
from bot.scan.go.constraints import constraints
from bot.scan.go.lost import lost_tests, unrun_suites
from bot.scan.go.outline import GoFile
from bot.scan.go.reach import GoPackage
from bot.scan.go.sites import GoSites
from bot.snapshot import Snapshot, Tree
from bot.syntax.braces import digest_of
from bot.table import Scan
from bot.text import decode
from bot.versions.packages import GO_MODULES, home_of


def scan_packages(request: ScanRequest) -> Scan:
    siblings, asked = _test_files(request.tree), _by_folder(request.paths)
    scans = (
        _Folder(request._replace(paths=paths), siblings[folder]).scan() for folder, paths in asked.items()
    )
    return Scan.join(scans)


def sharing_code(changed: Sequence[str], snapshot: Snapshot) -> list[str]:
    """Name the test files of the folders in which a skip may have come to cover other tests."""
    siblings, found = _test_files(snapshot.head), []
    for folder, paths in _by_folder(changed).items():
        if any(_shared(path, snapshot.base) != _shared(path, snapshot.head) for path in paths):
            texts = [*map(snapshot.head.text, siblings[folder]), *map(snapshot.base.text, paths)]
            found += (
                siblings[folder]
                if any("Skip" in text or "TestMain" in text for text in texts if text)
                else []
            )
    return found


def _shared(path: str, tree: Tree) -> list[str]:
    """Return the code of a file that other files' tests may run through."""
    with suppress(UnreadableError):
        file = GoFile(path, decode(tree.read(path)))
        texts = ((function, file.source.text(function.node)) for function in file.functions)
        return [text for function, text in texts if not function.is_test or "suite." in text]
    return []


def _test_files(tree: Tree) -> dict[str, list[str]]:
    return _by_folder(path for path in tree.entries if path.endswith("_test.go"))


def _by_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for path in paths:
        folders[dirname(path)].append(path)
    return folders


class _Folder:
    def __init__(self, request: ScanRequest, siblings: Sequence[str]) -> None:
        self._request = request
        self._files: dict[str, GoFile] = {}
        self._errors: dict[str, UnreadableError] = {}
        for path in dict.fromkeys((*request.paths, *siblings)):
            try:
                text = decode(request.tree.read(path))
                if path.endswith("_test.go") or '"testing"' in text or ".Skip" in text:
                    self._files[path] = GoFile(path, text)
            except UnreadableError as error:
                self._errors[path] = error
        self._unrun_suites = cache(unrun_suites)
        by_name = defaultdict(list)
        for file in self._files.values():
            by_name[file.package].append(file)
        self._packages = {name: GoPackage(files, request.vocabulary) for name, files in by_name.items()}

    def scan(self) -> Scan:
        found = scan_each(self._request, self._scan_file)
        asked, context = set(self._request.paths), list[Site]()
        for path, file in self._files.items():
            with suppress(UnreadableError):
                sites = GoSites(file, self._packages[file.package]).find() if path not in asked else ()
                context += (
                    site for site in sites if any(each.place.path in asked for each in site.selectors)
                )
        return replace(found, context=tuple(context))

    def _scan_file(self, path: str) -> Scan:
        if path in self._errors:
            raise self._errors[path]
        if not (file := self._files.get(path)):
            return Scan()
        package, source = self._packages[file.package], file.source
        home = home_of(path, GO_MODULES, self._request.tree)
        # Go passes over a file whose name starts so.
        is_built = not basename(path).startswith(("_", "."))
        unrun = self._unrun_suites(package) if not self._errors else ()
        tests = tuple(
            Test(
                test,
                digest_of(body, source),
                is_collected=is_built and test.names[0] not in unrun,
                line=source.line_of(body.start_byte),
                home=home,
            )
            for test, body in package.tests.items()
            if test.path == path
        )
        finder = GoSites(file, package)
        sites = finder.find()
        if tests:
            sites += constraints(file, [Selector(TestId(GO.name, path))], self._request.vocabulary)
        # A file that could not be read may hold the call of what looks unused.
        lost = lost_tests(file, package) if path.endswith("_test.go") and not self._errors else ()
        return Scan.join(
            [Scan(tuple(sites), tests=tests, not_understood=tuple(finder.not_understood)), *lost]
        )
