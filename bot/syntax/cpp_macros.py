"""Blank out what derails the C++ grammar. Every byte keeps its offset."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from bot import limits
from bot.errors import TooDeepError

Span = tuple[int, int]

_LITERALS = re.compile(
    rb'//[^\n]*|/\*.*?(?:\*/|\Z)|R"([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)'
    rb'|"(?:[^"\\\n]|\\.)*"?|\'(?:[^\'\\\n]|\\.)\'',
    re.DOTALL,
)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(\w*)(?:\\\n|[^\n])*", re.MULTILINE)
_MARKS = re.compile(rb"[(){};]")
_OPEN_SCOPE = re.compile(rb"\b(?:namespace[\w\s:]*|extern\s*)$")
_MACRO_CALL = re.compile(rb"\s*[A-Z][A-Z0-9_]*\s*")
_LONE_MACROS = re.compile(rb"(?:\s*+[A-Z][A-Z0-9_]*+[ \t]*+\n)++")
_ATTRIBUTES = re.compile(rb"(?:\s*+[A-Z][A-Z0-9_]*+(?:\([^(){};]*+\))?)++(?=\s*\{)")
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class CppText:
    def __init__(self, data: bytes) -> None:
        self._data = data
        literals = [match.span() for match in _LITERALS.finditer(data)]
        self.comments = [(start, end) for start, end in literals if data.startswith(b"/", start)]
        self.code = _blanked(data, literals)
        """Without comments and strings."""
        self._directives = list(_DIRECTIVE.finditer(self.code))
        self.statements = _blanked(self.code, (match.span() for match in self._directives))
        """Without the preprocessor's lines too."""

    @cached_property
    def parsable(self) -> bytes:
        branches = list(self._lopsided_branches())
        macros = _file_level_macros(_blanked(self.statements, branches))
        data = bytearray(_blanked(self._data, [*branches, *macros]))
        for start, end in self.comments:
            data[start:end] = self._data[start:end]
        return bytes(data)

    def _lopsided_branches(self) -> Iterator[Span]:
        """Where each branch of an `#if` opens or closes a brace, keep only the code of the last."""
        groups: list[list[re.Match[bytes]]] = []
        for match in self._directives:
            if match[1].startswith(b"if"):
                groups.append([match])
                if len(groups) > limits.NESTING_LEVELS:
                    raise TooDeepError
            elif groups and match[1].startswith(b"el"):
                groups[-1].append(match)
            elif groups and match[1] == b"endif":
                group = groups.pop()
                last = group[-1].end(), match.start()
                if self.statements.count(b"{", *last) != self.statements.count(b"}", *last):
                    yield group[0].start(), last[0]
                    yield match.span()


def _file_level_macros(code: bytes) -> Iterator[Span]:
    """Find `FLAG(int, size, 1);`, a lone `BEGIN_NAMESPACE`, and the `SLOW` of `TEST(A, B) SLOW {`."""
    depth, start, is_macro = 0, 0, False
    for match in _MARKS.finditer(code):
        mark, at = match[0], match.start()
        if not depth and start >= 0 and (lone := _LONE_MACROS.match(code, start, at)):
            yield lone.span()
            start = lone.end()
        if mark == b"(":
            if not depth:
                is_macro = start >= 0 and bool(_MACRO_CALL.fullmatch(code, start, at))
                start = start if is_macro else -1
            depth += 1
        elif mark == b")":
            depth = max(depth - 1, 0)
            if not depth:
                yield from _around_a_call(code, start, at + 1) if is_macro else ()
                start, is_macro = -1, False
        elif mark == b"{":
            depth += bool(depth) or not _OPEN_SCOPE.search(code[max(at - 200, 0) : at])
        elif mark == b"}":
            depth = max(depth - 1, 0)
        if not depth and mark in b"{};":
            start = at + 1


def _around_a_call(code: bytes, start: int, end: int) -> Iterator[Span]:
    if code[end : end + 80].lstrip().startswith(b";"):
        yield start, end
    elif attributes := _ATTRIBUTES.match(code, end):
        yield attributes.span()


def _blanked(data: bytes, spans: Iterable[Span]) -> bytes:
    copy = bytearray(data)
    for start, end in spans:
        copy[start:end] = data[start:end].translate(_SPACES)
    return bytes(copy)
