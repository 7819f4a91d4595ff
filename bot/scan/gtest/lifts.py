"""The edit that takes a skipping statement out of C++ code."""

from tree_sitter import Node

from bot.model import Suggestion
from bot.syntax.cpp import CppSource


def without_statement(statement: Node, source: CppSource) -> Suggestion | None:
    """It takes the `if`s that hold nothing else along. A branch with an `else`, or a `catch`, has to stay."""
    while parent := statement.parent:
        is_alone = sum(not child.is_extra for child in parent.named_children) == 1
        if parent.type == "compound_statement" and is_alone and _is_plain_if(parent.parent):
            parent = parent.parent or parent
        if not _is_plain_if(parent):
            break
        statement = parent
    block = statement.parent
    owner = block and block.parent
    if block is None or not block.type.startswith(("compound_statement", "preproc_")):
        return None
    if owner and owner.type in ("if_statement", "else_clause", "catch_clause") and not _is_plain_if(owner):
        return None
    first, last = source.line_of(statement.start_byte), source.line_of(statement.end_byte - 1)
    before, _, after = source.excerpt(first, last).partition(source.text(statement))
    is_whole = not before.strip() and not after.partition("//")[0].strip()
    return Suggestion(first, last, "" if is_whole else before + after.lstrip())


def _is_plain_if(node: Node | None) -> bool:
    return node is not None and node.type == "if_statement" and not node.child_by_field_name("alternative")
