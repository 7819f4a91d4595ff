"""A C++ file as a tree-sitter tree. Macros confuse the grammar, so we find things by their text first."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

from tree_sitter import Language, Node

from bot import limits
from bot.errors import TooDeepError
from bot.syntax.cpp_macros import CppText
from bot.syntax.parsing import parse_in_time

_COMMENT = re.compile(r"//+(.*)|/\*+(.*?)(?:\*/|$)")
# A comment further up than this is about something else.
_COMMENT_REACH = 40


class CppSource:
    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace")
        self._text = CppText(self.data)
        self.code = self._text.code
        """`data` with spaces in place of comments and strings."""
        if _nests_too_deep(self.code):
            raise TooDeepError
        self.root = parse_in_time(_language(), self._text.parsable).root_node

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def node_at(self, offset: int) -> Node:
        return self.root.descendant_for_byte_range(offset, offset + 1) or self.root

    def find(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        """Yield the matches that start outside comments and strings."""
        return (m for m in pattern.finditer(self.data) if self.code[m.start()] == self.data[m.start()])

    def in_comment(self, offset: int) -> bool:
        index = bisect_right(self._text.comments, offset, key=lambda span: span[0])
        return index > 0 and offset < self._text.comments[index - 1][1]

    def in_directive(self, offset: int) -> bool:
        return self._text.statements[offset] != self.code[offset]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def excerpt(self, first: int, last: int) -> str:
        return "\n".join(self._lines[first - 1 : last])

    def comments(self, first: int, last: int) -> list[str]:
        """Return the comments on lines `first` to `last`, and the run of comment lines above them."""
        top = max(first - _COMMENT_REACH, 1)
        while first > top and self._starts_in_comment(first - 1):
            first -= 1
        found = []
        for number in range(first, min(last, len(self._lines)) + 1):
            line = self._lines[number - 1]
            end = self._line_starts[number - 1] + len(line.rstrip().encode()) - 1
            if line.strip() and (node := self.node_at(end)).type in ("comment", "preproc_arg"):
                text = self.data[max(node.start_byte, self._line_starts[number - 1]) : end + 1].decode()
                match = _COMMENT.search(text)
                if (match and match.start() == 0) or node.type != "comment":
                    text = (match[1] or match[2] or "") if match else ""
                found.append(text.removesuffix("*/").strip().lstrip("* "))
        return list(filter(None, found))

    def _starts_in_comment(self, number: int) -> bool:
        line = self._lines[number - 1]
        start = self._line_starts[number - 1] + len(line) - len(line.lstrip())
        return bool(line.strip()) and self.node_at(start).type == "comment"

    @cached_property
    def _lines(self) -> list[str]:
        return self.data.decode().split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.data))]


def tokens(node: Node, source: CppSource) -> Iterator[str]:
    waiting = [node]
    while waiting:
        inner = waiting.pop()
        if inner.child_count and not inner.type.endswith("_literal"):
            waiting += reversed(inner.children)
        elif inner.type != "comment":
            yield source.text(inner)


def spelled(node: Node, source: CppSource) -> str:
    """Write an expression with spacing of our own."""
    parts, previous = [], ""
    for token in filter(None, tokens(node, source)):
        is_spaced = {token, previous} & {"&&", "||", "==", "!=", "<=", ">=", "<", ">", "="} or previous == ","
        are_words = re.fullmatch(r"\w\w", previous[-1:] + token[0])
        parts.append(f" {token}" if is_spaced or are_words else token)
        previous = token
    return "".join(parts).strip()


@cache
def _language() -> Language:
    import tree_sitter_cpp  # Most repositories never need it.

    return Language(tree_sitter_cpp.language())


def _nests_too_deep(code: bytes) -> bool:
    # Both branches of an `#if` may open a bracket, so a top-level `}` starts the count afresh.
    depth = 0
    for bracket in re.findall(rb"\n\}|[(){}]", code):
        depth = 0 if bracket == b"\n}" else depth + 1 if bracket in b"({" else max(depth - 1, 0)
        if depth > limits.NESTING_LEVELS:
            return True
    return False
