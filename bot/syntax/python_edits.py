"""Edits of Python source, as suggestions of whole lines."""

from collections.abc import Mapping

from tree_sitter import Node

from bot.model import Suggestion
from bot.syntax.python import PythonSource, first_line


def without_item(source: PythonSource, node: Node) -> Suggestion:
    """Take out an argument, or an element of a list, with its comma."""
    data = source.data
    start, end = node.byte_range
    after = node.next_sibling
    while after and after.is_extra:
        after = after.next_sibling
    has_comma = after is not None and after.type == ","
    if after and has_comma:
        end = after.end_byte
    line_start, line_end = _whole_lines(data, start, end)
    rest = data[end:line_end].strip()
    if data[line_start:start].strip() or (rest and not rest.startswith(b"#")):
        if has_comma and not rest.startswith((b")", b"]", b"#")) and rest:
            end = line_end - len(data[end:line_end].lstrip())
        elif before := data[line_start:start].rstrip():
            start = line_start + len(before if has_comma else before.removesuffix(b","))
        return replaced(source, {(start, end): ""})
    return Suggestion(first_line(node), first_line(node) + data.count(b"\n", start, end), "")


def replaced(source: PythonSource, edits: Mapping[tuple[int, int], str]) -> Suggestion:
    """Turn edits of byte ranges into one edit of whole lines."""
    data = source.data
    first, last = _whole_lines(data, min(edits)[0], max(edits)[1])
    text = data[first:last]
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[: start - first] + new.encode() + text[end - first :]
    return Suggestion(data.count(b"\n", 0, first) + 1, data.count(b"\n", 0, last) + 1, text.decode())


def _whole_lines(data: bytes, start: int, end: int) -> tuple[int, int]:
    line_end = data.find(b"\n", end)
    return data.rfind(b"\n", 0, start) + 1, len(data) if line_end < 0 else line_end
