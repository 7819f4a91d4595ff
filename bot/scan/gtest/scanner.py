"""Entry point of the GoogleTest scanner. The rest is imported only where there is a file for it."""

import re
from collections.abc import Iterator

from bot.model import TestId
from bot.scan.base import Scanner, ScanRequest
from bot.table import Scan
from bot.text import decode

_HEADERS = (".h", ".hh", ".hpp")
_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm", *_HEADERS)


def wants(request: ScanRequest) -> Iterator[str]:
    return (path for path in request.paths if (name := path.lower()).endswith(_SUFFIXES) and "test" in name)


def scan(request: ScanRequest) -> Scan:
    from bot.scan.braces.files import scan_each

    return scan_each(request, lambda path: _scan_file(path, request))


def _scan_file(path: str, request: ScanRequest) -> Scan:
    from bot.scan.gtest.sites import GoogleTestFile
    from bot.syntax.cpp import CppSource

    def defines_a_test(macro: str) -> bool:
        return any(re.fullmatch(pattern, macro) for pattern in request.vocabulary.gtest_macros)

    text = decode(request.tree.read(path))
    names = set(re.findall(r"\b([A-Z][A-Z0-9_]*)\s*\(", text))
    if "GTEST_SKIP" not in text and "DISABLED_" not in text and not any(map(defines_a_test, names)):
        return Scan()
    file = GoogleTestFile(path, CppSource(text), defines_a_test, request.vocabulary)
    return file.scan(is_header=path.endswith(_HEADERS))


def checks_nothing(test: TestId, text: str) -> bool:
    heading = r"\s*,\s*".join(map(re.escape, test.names))
    return bool(re.search(rf"\(\s*{heading}\s*\)\s*\{{(?:\s|//.*+|/\*(?s:.*?)\*/|SUCCEED\(\);)*+\}}", text))


SCANNER = Scanner(wants, scan, checks_nothing=checks_nothing)
