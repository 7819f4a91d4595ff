"""Find the test names in a table such as `skipped_tests = {...}`. What reads it is out of our sight."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.errors import UnreadableError
from bot.model import NotUnderstood
from bot.scan.base import Scanner, ScanRequest
from bot.syntax.python import PythonSource, first_line, parse_python
from bot.table import Scan

_TEST_NAME = re.compile(rb"""["'][\w./:]+(?:\.|::)test_\w+["']""")
# It starts with a literal, which makes the search many times faster.
_END_OF_TEST_NAME = re.compile(rb"""test_(?:(?<=\.test_)|(?<=::test_))\w+["']""")
_BARE_TEST_NAME = re.compile(rb"""["'](?:[\w./:]+(?:\.|::))?test_\w+["']""")
_PICKS_BY_NAME = re.compile(rb"\.(?:name|originalname|nodeid) in [^:]*:\s+[^\n]*(?:skip|xfail)")
_TABLE_NAME = re.compile(r"skip|xfail|expected_fail|known_fail|(?:disabled|excluded)_tests", re.IGNORECASE)
_HEAD = re.compile(r"([\w.]+?)(?:\[[^\]\n]*\])?(?:\s*(?::[^=\n]+)?[+|]?=|\.(?:update|add|append|extend)\()")


def wants(request: ScanRequest) -> Iterator[str]:
    return (path for path in request.paths if path.endswith(".py"))


def scan(request: ScanRequest) -> Scan:
    found: list[NotUnderstood] = []
    for path in request.paths:
        try:
            data = request.tree.read(path)
            # A hook that picks tests by name makes any table of names in its file suspect.
            picks = path.endswith("conftest.py") and bool(_PICKS_BY_NAME.search(data))
            if picks or _END_OF_TEST_NAME.search(data):
                found += _entries(path, parse_python(data), picks)
        except UnreadableError:
            continue  # The Python scanner lists the unreadable files that are test code.
    return Scan(not_understood=tuple(found))


def _entries(path: str, source: PythonSource, picks: bool) -> Iterator[NotUnderstood]:
    for match in (_BARE_TEST_NAME if picks else _TEST_NAME).finditer(source.data):
        node = source.root.descendant_for_byte_range(*match.span())
        is_item = (
            node
            and node.type == "string"
            and node.parent
            and node.parent.type in ("set", "list", "tuple", "pair")
        )
        head = _HEAD.match(_start_of_statement(node, source)) if node and is_item else None
        if node and head and (picks or _TABLE_NAME.search(head[1])):
            yield NotUnderstood(path, first_line(node), head[1], "value", source=match[0][1:-1].decode())


def _start_of_statement(node: Node, source: PythonSource) -> str:
    while node.parent and node.parent.type not in ("block", "module"):
        node = node.parent
    return source.data[node.start_byte : node.start_byte + 200].decode(errors="replace")


SCANNER = Scanner(wants, scan)
