"""A file of a language with braces and `//` comments, as a tree-sitter tree that is searched by text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b

from tree_sitter import Language, Node

from bot import limits
from bot.errors import TooDeepError
from bot.syntax.parsing import parse_in_time

_COMMENT = re.compile(r"//+(.*)|/\*+(.*?)(?:\*/|$)")
# A comment further up than this is about something else.
_COMMENT_REACH = 40
_SPACED = frozenset({"&&", "||", "==", "!=", "<=", ">=", "<", ">", "=", "===", "!==", ":=", "=>", "??"})
_HOLD_CODE = ("concatenated_string", "func_literal", "composite_literal")


class BraceSource:
    def __init__(self, text: str, language: Language, documents: tuple[bytes, ...] = ()) -> None:
        """A comment that starts with one of `documents` describes a test, and not why it is skipped."""
        self._documents = documents
        self.data = text.encode(errors="replace")
        self.root = parse_in_time(language, self._parsable()).root_node

    def _parsable(self) -> bytes:
        return self.data

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def node_at(self, offset: int) -> Node:
        return self.root.descendant_for_byte_range(offset, offset + 1) or self.root

    def find(self, pattern: re.Pattern[bytes], inside: Node | None = None) -> Iterator[re.Match[bytes]]:
        """Yield the matches that start outside comments and strings."""
        span = inside.byte_range if inside else (0, len(self.data))
        return (match for match in pattern.finditer(self.data, *span) if self._is_code(match.start()))

    def _is_code(self, offset: int) -> bool:
        node = self.node_at(offset)
        return not (is_text(node) or node.type in ("regex_pattern", "jsx_text") or self.in_comment(offset))

    def in_comment(self, offset: int) -> bool:
        return self._comment_at(offset) is not None

    def first_error(self) -> int | None:
        """Return the line of the first syntax error."""
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return self.line_of(node.start_byte) if self.root.has_error else None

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
            comment = self._comment_at(end) if line.strip() else None
            if comment and self.data.startswith(self._documents, comment.start_byte):
                continue
            # A C directive takes in the comment at its end.
            if line.strip() and (
                (node := comment or self.node_at(end)) is comment or node.type == "preproc_arg"
            ):
                text = self.data[max(node.start_byte, self._line_starts[number - 1]) : end + 1].decode()
                match = _COMMENT.search(text)
                if (match and match.start() == 0) or not comment:
                    text = (match[1] or match[2] or "") if match else ""
                found.append(text.removesuffix("*/").strip().lstrip("* "))
        return list(filter(None, found))

    def comments_above(self, node: Node) -> list[str]:
        line = self.line_of(node.start_byte)
        return self.comments(line, line - 1)

    def _comment_at(self, offset: int) -> Node | None:
        node = self.node_at(offset)
        # Rust's comments have parts.
        return next((each for each in (node.parent, node) if each and is_comment(each)), None)

    def _starts_in_comment(self, number: int) -> bool:
        line = self._lines[number - 1]
        start = self._line_starts[number - 1] + len(line) - len(line.lstrip())
        return bool(line.strip()) and self._comment_at(start) is not None

    @cached_property
    def _lines(self) -> list[str]:
        return self.data.decode().split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.data))]


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def is_text(node: Node) -> bool:
    """Tell a string, or a piece of one."""
    return "string" in node.type and node.type not in _HOLD_CODE


def parts(node: Node | None) -> list[Node]:
    """List the children that are neither punctuation nor comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def around(node: Node) -> Iterator[Node]:
    """Yield the nodes that hold this one, from the inside out."""
    # One level of brackets is several nodes.
    for _ in range(10 * limits.NESTING_LEVELS):
        if (parent := node.parent) is None:
            return
        yield (node := parent)
    raise TooDeepError


def unwrapped(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "condition_clause") and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def tokens(node: Node, source: BraceSource) -> Iterator[str]:
    waiting = [node]
    while waiting:
        inner = waiting.pop()
        is_whole = is_text(inner) or (inner.type.endswith("_literal") and inner.type not in _HOLD_CODE)
        if is_comment(inner):
            continue
        if inner.child_count and not is_whole:
            waiting += reversed(inner.children)
        else:
            # Formatters of JavaScript swap the quotes.
            text = source.text(inner)
            yield f'"{text[1:-1]}"' if inner.type == "string" and '"' not in text[1:-1] else text


def spelled(node: Node, source: BraceSource) -> str:
    """Write an expression with spacing of our own."""
    written: list[str] = []
    previous = ""
    for token in filter(None, tokens(node, source)):
        if previous == "," and token in (")", "]"):
            written.pop()
            previous = ""
        is_spaced = {token, previous} & _SPACED or previous == ","
        are_words = re.fullmatch(r"\w\w", previous[-1:] + token[0])
        written.append(f" {token}" if is_spaced or are_words else token)
        previous = token
    return "".join(written).strip()


def digest_of(body: Node, source: BraceSource) -> str:
    """Equal for bodies that differ only in their spaces."""
    code = source.data[body.start_byte : body.end_byte]
    return blake2b(b"".join(code.split()), digest_size=8).hexdigest()


def written_text(node: Node, source: BraceSource, hole: str = "{{{}}}") -> str:
    """Read a message: strings, perhaps joined by `+`, with any other value in braces."""
    pieces, waiting = [], [node]
    while waiting:
        inner = unwrapped(waiting.pop())
        text = source.text(inner)
        if inner.type == "escape_sequence":
            pieces.append(text[1] if text[1] in "\"'`\\$/" else "" if text[1] == "\n" else " ")
        elif inner.type.endswith(("string_content", "literal_content", "string_fragment")):
            pieces.append(text)
        elif is_text(inner) or inner.type == "concatenated_string" or source.field(inner, "operator") == "+":
            waiting += (part for part in reversed(parts(inner)) if part.type != "raw_string_delimiter")
        else:
            pieces.append(
                text if inner.type == "template_substitution" else hole.format(spelled(inner, source))
            )
    return "".join(pieces)
