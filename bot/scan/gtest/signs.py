"""All that looks like a way to skip, by which we notice one that has not become a site."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.scan.gtest.outline import DISABLED, Outline
from bot.syntax.cpp import CppSource

SKIP = "GTEST_SKIP"

SKIP_CALL = re.compile(rb"\bGTEST_SKIP_?\s*\(")
RENAMING = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:[ \t]|\\\n)+DISABLED_\w+")
DEFINITION = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n])*)")
_SKIP_LIKE = re.compile(rb"\b(?:[A-Z0-9_]+_)?SKIP(?:_[A-Z0-9_]*)?(?=\s*[(;])")
_DISABLED_ARGUMENT = re.compile(rb"\b([A-Z][A-Z0-9_]*)\s*\((?:[\w\s:]*+,){0,3}\s*(DISABLED_\w*)")
_WORD = re.compile(rb"\w+")
_PASTING = re.compile(rb"#[ \t]*define[ \t]+(\w+)\([\w, ]*\)[\s\\]*DISABLED_\s*##")


def signs_of_a_skip(source: CppSource, outline: Outline) -> Iterator[tuple[str, str, int]]:
    """Yield the kind of site that each should have become, its name and its place."""
    own_macros = {match[1] for match in source.find(DEFINITION)}
    for match in source.find(_SKIP_LIKE):
        name, offset = match[0].decode(), match.start()
        if source.in_directive(offset):
            continue
        if SKIP_CALL.match(source.data, offset):
            yield SKIP, SKIP, offset
        elif match[0] not in own_macros and _starts_a_statement(source.node_at(offset)):
            yield name, name, offset
    known = {name.encode() for case in outline.cases for name in (case.suite, case.name)}
    for match in source.find(_DISABLED_ARGUMENT):
        function = outline.function_around(source.node_at(match.start()))
        body = function.child_by_field_name("body") if function else None
        is_in_code = outline.case_at(match.start()) or (body and body.start_byte < match.start())
        if match[2] not in known and match[1] != b"FRIEND_TEST" and not is_in_code:
            is_macro = source.code.startswith(b"(", match.end())
            yield DISABLED, match[2 if is_macro else 1].decode(), match.start(2)
    disabling = {match[1] for match in (*source.find(RENAMING), *source.find(_PASTING))} - known
    for use in source.find(_WORD) if disabling else ():
        if use[0] in disabling and not source.in_directive(use.start()) and not outline.case_at(use.start()):
            yield DISABLED, use[0].decode(), use.start()


def statement_around(node: Node) -> Node:
    while node.parent and node.parent.type in ("call_expression", "binary_expression"):
        node = node.parent
    return (
        node.parent
        if node.parent and node.parent.type in ("expression_statement", "return_statement")
        else node
    )


def _starts_a_statement(name: Node) -> bool:
    statement = statement_around(name)
    return statement.type == "expression_statement" and statement.start_byte == name.start_byte
