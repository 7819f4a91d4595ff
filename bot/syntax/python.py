"""A Python file as a tree-sitter tree, and single expressions of it as `ast` nodes.

tree-sitter reads syntax newer than our interpreter, keeps comments and survives errors. `ast` is
better at what one short expression means, and `ast.unparse` spells it free of formatting.
"""

import ast
import re
import tokenize
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import tree_sitter_python
from tree_sitter import Language, Node, Range

from bot import limits
from bot.errors import TooDeepError, UnreadableError
from bot.syntax.parsing import parse_in_time
from bot.text import decode, detect_encoding, unify_line_ends

_INTERPOLATED = re.compile(r"\br?[ft]r?[\"']", re.IGNORECASE)
_STRING_OR_COMMENT = re.compile(
    r'''"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*+"|''' r"""'''(?s:.*?)'''|'(?:[^'\\\n]|\\.)*+'|(#.*)"""
)
_MAY_WARN = re.compile(r"\\|\d[a-z]")
_DEEP_INDENT = re.compile(rb"\n[ \t\f]{%d}" % limits.NESTING_LEVELS)
_INDENT = re.compile(rb"^[ \t\f]*(?=[^\s#])", re.MULTILINE)


@dataclass(frozen=True)
class Text:
    data: bytes
    """UTF-8 with line feeds, however the file was saved."""

    @cached_property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")

    def excerpt(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def comments(self, first: int, last: int) -> list[str]:
        """Return the comments on lines `first` to `last`, and the run of comment lines above them."""
        while first > 1 and self.lines[first - 2].lstrip().startswith("#"):
            first -= 1
        text = self.excerpt(first, last)
        tokens = _STRING_OR_COMMENT.findall(text) if "#" in text else ()
        return [comment for token in tokens if (comment := token.lstrip("#").strip())]


@dataclass(frozen=True)
class PythonSource(Text):
    root: Node

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def errors(self) -> Iterator[Node]:
        """Yield the places that the grammar could not read, outermost first."""
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            if node.is_error or node.is_missing:
                yield node
            elif node.has_error and node.type != "type_parameter":  # The grammar lacks `[T=int]`.
                broken = [child for child in node.children if child.has_error]
                waiting += reversed(broken)
                if not broken:
                    yield node


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def read_python(data: bytes) -> bytes:
    """Return the file as clean UTF-8, or raise UnreadableError if it cannot be parsed safely."""
    declared = declared_encoding(data)
    text = unify_line_ends(data.decode(declared, "replace")) if declared else decode(data)
    clean = text.encode(errors="replace")
    if b"\0" in clean:
        raise UnreadableError("a binary file")
    if _nests_too_deep(clean):
        raise TooDeepError
    return data if clean == data else clean


def parse_python(data: bytes) -> PythonSource:
    return parse_parts(read_python(data))


def parse_parts(clean: bytes, spans: Sequence[tuple[int, int]] = (), line: int = 1) -> PythonSource:
    """Parse some byte spans, in order, or with none the whole. Positions are those of the file.

    `line` is where the first span starts.
    """
    ranges, row, previous = [], line - 1, spans[0][0] if spans else 0
    for span in spans:
        points = []
        for offset in span:
            row, previous = row + clean.count(b"\n", previous, offset), offset
            points.append((row, offset - clean.rfind(b"\n", 0, offset) - 1))
        ranges.append(Range(points[0], points[1], *span))
    return PythonSource(clean, parse_in_time(_language(), clean, ranges).root_node)


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> ast.expr | None:
    """Return None for text that cannot be read. The result is shared: never change it."""
    node = _parse(text)
    if node is None and _INTERPOLATED.search(text):
        node = _parse(_with_plain_strings(text))
    return node


def parse_module(text: str) -> ast.Module:
    """Parse with this interpreter's grammar. Raises SyntaxError or TooDeepError."""
    try:
        # An unknown escape in a string, or `1if`, would print a warning.
        with warnings.catch_warnings(action="ignore") if _MAY_WARN.search(text) else nullcontext():
            module = ast.parse(text)
    except ValueError as error:
        raise SyntaxError(str(error)) from None
    except (RecursionError, MemoryError):
        raise TooDeepError from None
    if len(text) > 2 * limits.NESTING_LEVELS and _is_too_deep(module):
        raise TooDeepError
    return module


@lru_cache(maxsize=1)
def statements_in(text: str) -> list[ast.stmt] | None:
    """An edited file is asked for twice in a row. The result is shared: never change it."""
    try:
        return parse_module(text).body
    except (SyntaxError, TooDeepError):
        return None


def _parse(text: str) -> ast.expr | None:
    match statements_in(f"({text}\n)"):
        case [ast.Expr(node)]:
            return node
    return None


def _with_plain_strings(text: str) -> str:
    """Make literals of f-strings and t-strings, whose newer forms our interpreter may not know."""
    data = f"({text}\n)".encode()
    waiting = [parse_in_time(_language(), data).root_node]
    while waiting:
        node = waiting.pop()  # The last comes first, so that earlier offsets stay true.
        if node.type != "string":
            waiting += node.children
        elif _INTERPOLATED.match(data[node.start_byte : node.start_byte + 3].decode(errors="replace")):
            content = data[node.children[0].end_byte : node.children[-1].start_byte].decode(errors="replace")
            data = data[: node.start_byte] + repr(content).encode() + data[node.end_byte :]
    return data.decode(errors="replace")


def _is_too_deep(node: ast.AST) -> bool:
    level = [node]
    for _ in range(limits.NESTING_LEVELS):
        # Several times faster than `ast.iter_child_nodes`.
        fields = [value for parent in level for value in vars(parent).values()]
        fields += [item for value in fields if type(value) is list for item in value]
        level = [value for value in fields if isinstance(value, ast.AST)]
        if not level:
            return False
    return True


@cache
def _language() -> Language:
    return Language(tree_sitter_python.language())


def declared_encoding(data: bytes) -> str | None:
    """Return what a `coding:` comment names, unless that is UTF-8."""
    head = (line.decode("ascii", "ignore").encode() + b"\n" for line in data[:512].splitlines())
    try:
        encoding = tokenize.detect_encoding(head.__next__)[0] if detect_encoding(data) == "utf-8" else "utf-8"
        b"a".decode(encoding, "replace")  # Some codecs, such as `hex`, are for no text.
    except (SyntaxError, LookupError, ValueError) as error:
        raise UnreadableError(f"declares the unknown encoding {str(error).rpartition(': ')[2]}") from None
    return None if encoding == "utf-8" else encoding


def _nests_too_deep(data: bytes) -> bool:
    if not _DEEP_INDENT.search(data):
        return False
    widths: list[int] = []
    for indent in _INDENT.finditer(data):
        width = len(indent[0].expandtabs())
        while widths and widths[-1] >= width:
            widths.pop()
        widths.append(width)
        if len(widths) > limits.NESTING_LEVELS:
            return True
    return False
