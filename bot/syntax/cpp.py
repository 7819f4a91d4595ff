"""A C++ file as a tree-sitter tree. Macros confuse the grammar, so it is given a text without them."""

import re
from bisect import bisect_right
from functools import cache, cached_property

from tree_sitter import Language

from bot import limits
from bot.errors import TooDeepError
from bot.syntax.braces import BraceSource
from bot.syntax.cpp_macros import CppText


class CppSource(BraceSource):
    def __init__(self, text: str) -> None:
        super().__init__(text, _language())

    @cached_property
    def _text(self) -> CppText:
        return CppText(self.data)

    @property
    def code(self) -> bytes:
        """`data` with spaces in place of comments and strings."""
        return self._text.code

    def _parsable(self) -> bytes:
        if _nests_too_deep(self.code):
            raise TooDeepError
        return self._text.parsable

    def _is_code(self, offset: int) -> bool:
        return self.code[offset] == self.data[offset]

    def in_comment(self, offset: int) -> bool:
        index = bisect_right(self._text.comments, offset, key=lambda span: span[0])
        return index > 0 and offset < self._text.comments[index - 1][1]

    def in_directive(self, offset: int) -> bool:
        return self._text.statements[offset] != self.code[offset]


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
