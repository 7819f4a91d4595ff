"""Entry point of the Go scanner. The rest is imported only where there is a file for it."""

from collections.abc import Iterator

from bot.model import Suggestion, TestId
from bot.scan.base import Scanner, ScanRequest
from bot.snapshot import Snapshot
from bot.table import Scan
from bot.vocabulary import Vocabulary


def is_test_code(path: str) -> bool:
    """Helpers and shared suites stand in packages such as `testutil`. Go passes over some folders."""
    if not path.endswith(".go") or "test" not in path.lower():
        return False
    return not {"vendor", "testdata"}.intersection(path.split("/")[:-1])


def wants(request: ScanRequest) -> Iterator[str]:
    return filter(is_test_code, request.paths)


def scan(request: ScanRequest) -> Scan:
    from bot.scan.go.packages import scan_packages

    return scan_packages(request)


def also_affected(snapshot: Snapshot, _vocabulary: Vocabulary) -> list[str]:
    if not (
        changed := [path for path in snapshot.changed if path.endswith("_test.go") and is_test_code(path)]
    ):
        return []
    from bot.scan.go.packages import sharing_code

    return sharing_code(changed, snapshot)


def checks_nothing(test: TestId, text: str) -> bool:
    from bot.scan.go.outline import GoFile

    return GoFile(test.path, text).is_idle(test.names)


def tidy(before: str, after: str) -> Iterator[Suggestion]:
    """Go refuses to compile an import that nothing uses."""
    from bot.scan.braces.edits import unused_imports
    from bot.scan.go.outline import GoFile

    file = GoFile("", after)
    return unused_imports(file.imports, GoFile("", before).source, file.source, rb"\.")


SCANNER = Scanner(wants, scan, also_affected, checks_nothing=checks_nothing, tidy=tidy)
