"""Entry point of the JavaScript scanner. The rest is imported only where there is a file for it."""

import re
from collections.abc import Iterator

from bot.model import TestId
from bot.scan.base import Scanner, ScanRequest
from bot.table import Scan
from bot.versions.packages import NPM

_TEST_PATH = re.compile(
    r"(?:^|[/._-])(?:tests?|specs?|e2e|cy|cypress|playwright)[/._-]|(?<=[a-z])(?:Tests?|Spec)\.", re.ASCII
)
# Fixtures hold what a test feeds to the program, which may itself look like a test.
_OTHERS_CODE = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third_party|dist|_*(?:fixtures?|snapshots?)_*|testdata)/|\.(?:d|min)\.\w+$"
)


def wants(request: ScanRequest) -> Iterator[str]:
    scripts = (path for path in request.paths if path.endswith(NPM.endings))
    return (path for path in scripts if _TEST_PATH.search(path) and not _OTHERS_CODE.search(path))


def scan(request: ScanRequest) -> Scan:
    from bot.scan.javascript.files import scan_files

    return scan_files(request)


def checks_nothing(test: TestId, text: str) -> bool:
    from bot.scan.javascript.files import is_idle

    return is_idle(test, text)


SCANNER = Scanner(wants, scan, checks_nothing=checks_nothing)
