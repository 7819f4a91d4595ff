"""GoogleTests that are switched off without a skip."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from bot.scan.gtest.outline import Case
from bot.syntax.cpp import CppSource

_BARE_RETURN = re.compile(rb"\breturn\s*;")
_CHECK = re.compile(
    rb"EXPECT|ASSERT|FAIL|(?i:assert|expect|check(?!point)|verify|compare|(?<!g)test)\w{0,80}\s*[(<]"
)
_TALK = re.compile(
    rb"(?:std::|::)?(?:f?printf|f?puts|fflush|cout|cerr|clog|(?:\w+_)?V?LOG\w*|SUCCEED|GTEST_SUCCEED)\b"
)
# An example in a comment is indented, and a test that was commented out is not.
_COMMENTED = re.compile(
    rb"^(?:[ \t]*(?://|/\*) ?)?([A-Z][A-Z0-9_]*)\((\w+),[\s/]*(\w+)\)[\s/]*\{", re.MULTILINE
)


def early_returns(case: Case, source: CppSource) -> Iterator[Node]:
    """Find the returns that come before the test has checked anything, with checks still to come."""
    code, start, end = source.code, case.body.start_byte, case.body.end_byte
    first_check = _CHECK.search(code, start, end)
    for match in _BARE_RETURN.finditer(code, start, first_check.start()) if first_check else ():
        statement = source.node_at(match.start()).parent
        is_return = statement and statement.type == "return_statement"
        if statement and is_return and _leaves(statement, case.body) and _follows_only_talk(statement, code):
            yield statement


def _leaves(statement: Node, body: Node) -> bool:
    node = statement.parent
    while node and node != body and node.type not in ("lambda_expression", "function_definition"):
        node = node.parent
    return node == body


def _follows_only_talk(statement: Node, code: bytes) -> bool:
    """A branch that does some work and then returns is another way to test, or has its own skip."""
    block = statement.parent
    if block is None or block.type == "if_statement":
        return True
    condition = block.child_by_field_name("condition") or block.child_by_field_name("name")
    before = (child for child in block.named_children if child.end_byte <= statement.start_byte)
    return all(
        child.is_extra or child == condition or _TALK.match(code, child.start_byte) for child in before
    )


def commented_out(
    source: CppSource, defines_a_test: Callable[[str], bool]
) -> Iterator[tuple[tuple[int, int], str, str]]:
    """Yield the place, suite and name of each test in a comment."""
    for match in _COMMENTED.finditer(source.data):
        if source.in_comment(match.start(1)) and defines_a_test(match[1].decode()):
            yield (match.start(1), match.end(3)), match[2].decode(), match[3].decode()
