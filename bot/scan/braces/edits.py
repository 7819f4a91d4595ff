"""Edits that take a skip out."""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from bot.model import Suggestion
from bot.scan.braces.branches import BLOCKS, IFS, is_plain_if
from bot.scan.braces.sites import Span
from bot.syntax.braces import BraceSource, parts


def with_text(span: Span, text: str, source: BraceSource) -> Suggestion:
    """Put `text` in place of a span. Lines with nothing left but a comment go."""
    first, last = source.line_of(span[0]), source.line_of(span[1] - 1)
    before = source.data[: span[0]].rpartition(b"\n")[2].decode()
    after = source.data[span[1] :].partition(b"\n")[0].decode()
    if text:
        return Suggestion(first, last, before + text + after)
    is_whole = not before.strip() and not after.partition("//")[0].strip()
    rest = before + after.lstrip() if after.strip() else before.rstrip()
    return Suggestion(first, last, "" if is_whole else rest)


def with_its_guards(statement: Node) -> Node | None:
    """Widen a statement to the `if`s that hold nothing else. One that is a branch among others stays."""
    while holder := statement.parent:
        while holder.type in BLOCKS and len(parts(holder)) == 1 and holder.parent:
            holder = holder.parent
        if not is_plain_if(holder):
            break
        statement = holder
    owner = statement.parent
    if owner is None or not (owner.type in (*BLOCKS, "program") or owner.type.startswith("preproc_")):
        return None
    while owner and owner.type in BLOCKS:
        owner = owner.parent
    is_branch = owner and owner.type in (*IFS, "else_clause", "catch_clause", "match_arm", "let_declaration")
    return None if is_branch and not is_plain_if(owner) else statement


def without_statement(statement: Node, source: BraceSource) -> Suggestion | None:
    whole = with_its_guards(statement)
    return with_text(whole.byte_range, "", source) if whole else None


def unused_imports(
    imports: Mapping[Node, str], was: BraceSource, source: BraceSource, follows: bytes = rb"\b"
) -> Iterator[Suggestion]:
    """Drop each import whose name the code used and no longer does. `follows` is what comes after a use."""
    for node, name in imports.items():
        use = re.compile(rb"(?<![\w.])%b%b" % (re.escape(name).encode(), follows))
        if any(was.find(use)) and not any(source.find(use)):
            yield with_text(node.byte_range, "", source)
