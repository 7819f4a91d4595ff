"""Entry point of the GoogleTest scanner."""

import re
from collections.abc import Iterator

from bot.errors import UnreadableError
from bot.model import NotAnalysed
from bot.scan.base import Scanner, ScanRequest
from bot.scan.gtest.sites import HEADERS, GoogleTestFile
from bot.syntax.cpp import CppSource
from bot.table import Scan
from bot.text import decode

_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm", *HEADERS)


def wants(request: ScanRequest) -> Iterator[str]:
    return (path for path in request.paths if (name := path.lower()).endswith(_SUFFIXES) and "test" in name)


def scan(request: ScanRequest) -> Scan:
    return Scan.join(_scan_file(path, request) for path in request.paths)


def _scan_file(path: str, request: ScanRequest) -> Scan:
    def defines_a_test(macro: str) -> bool:
        return any(re.fullmatch(pattern, macro) for pattern in request.vocabulary.gtest_macros)

    try:
        text = decode(request.tree.read(path))
        names = set(re.findall(r"\b([A-Z][A-Z0-9_]*)\s*\(", text))
        if "GTEST_SKIP" not in text and "DISABLED_" not in text and not any(map(defines_a_test, names)):
            return Scan()
        return GoogleTestFile(path, CppSource(text), defines_a_test, request.vocabulary).scan()
    except UnreadableError as error:
        return Scan(not_analysed=(NotAnalysed(path, str(error)),))


SCANNER = Scanner(wants, scan)
