"""Entry point of the Java scanner. The rest is imported only where there is a file for it."""

from collections.abc import Iterator

from bot.model import Suggestion, TestId
from bot.scan.base import Scanner, ScanRequest
from bot.table import Scan


def wants(request: ScanRequest) -> Iterator[str]:
    """Under `resources` lies what a test feeds to the program."""
    sources = (path for path in request.paths if path.endswith(".java") and "/resources/" not in path)
    return (path for path in sources if "test" in path.lower() or path.endswith("IT.java"))


def scan(request: ScanRequest) -> Scan:
    from bot.scan.java.files import scan_files

    return scan_files(request)


def checks_nothing(test: TestId, text: str) -> bool:
    from bot.scan.java.files import is_idle

    return is_idle(test, text)


def tidy(before: str, after: str) -> Iterator[Suggestion]:
    """Checkstyle fails many a build for an import that nothing uses."""
    from bot.scan.java.files import imports_left_over

    return imports_left_over(before, after)


SCANNER = Scanner(wants, scan, checks_nothing=checks_nothing, tidy=tidy)
