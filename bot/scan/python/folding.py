"""Find function bodies by their indentation alone, so that the parser can leave most of them out.

Parsing is the largest cost of a scan, and most bodies have nothing to do with skips; nor have the
arguments of decorators and long tables of data. Each is folded only where its quotes and brackets
balance, and a caller that meets a syntax error in what is left parses the whole instead.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# The search starts at a line feed, not at `^`, which makes it several times faster.
_OPENING = re.compile(
    rb"\n( *+)(?:(?:async )?def |(?P<decorator>@[\w.]+\()"
    rb"""|(?P<assignment>\w[\w.\[\]"']*+(?::[^=\n]++| )= [\w.]*+[(\[{])(?=\n))"""
)
# Everything up to the next bracket that is in no string or comment.
_NEXT_BRACKET = re.compile(
    rb"""(?:[^"'#()\[\]{}]++|#.*+|"""
    + b"|".join(
        rb"QQQ(?:[^Q\\]++|\\(?s:.)|Q(?!QQ))*+QQQ|Q(?!QQ)(?:[^Q\\\n]++|\\(?s:.))*+Q".replace(b"Q", quote)
        for quote in (b'"', b"'")
    )
    + rb")*+(?:([(\[{])|[)\]}])"
)
_CODE_LINE = re.compile(rb"\n( *)[^\s#]")
_HEADER_END = re.compile(rb":[ \t]*(?:#.*)?$")
# The outline must see these, wherever they are.
_NOT_FOLDED = (b"marks=", b"marks =", b"def test")
# What looks like an assignment may be text in a string, with real code before the next bracket.
_NOT_IN_VALUES = (*_NOT_FOLDED, b"def ", b"class ", b"skip", b"Skip", b"xfail")
_NOT_MARKS = bytes(set(range(256)).difference(b"()[]{}'\""))
_MAX_HEADER_LINES = 100


class Fold(NamedTuple):
    definition: int
    """The byte offset of `def`, of a decorator's `@`, or of the name that a value is assigned to."""
    start: int
    end: int


def folds(data: bytes) -> Iterator[Fold]:
    """Yield the folds in order; none overlaps another."""
    # A function on the first line is not folded, and so nothing inside it may be: that would move its end.
    first = _body(data, 0, 0) if data.startswith((b"def ", b"async def ")) else None
    position, brackets_close = first[1] if first else 0, True
    while match := _OPENING.search(data, position):
        origin, start, width = match.end(1), match.end(), len(match[1])
        if match["decorator"]:
            end = _arguments_end(data, start, width)
            is_folded = start < end and _can_fold(data[start:end])
        elif match["assignment"]:
            # After a bracket that never closes, each search would run to the end of the file.
            closing = _closing_bracket(data, start) if brackets_close else None
            end, brackets_close = closing or start, closing is not None
            is_folded = start < end and not _holds_any(data[start:end], _NOT_IN_VALUES)
        else:
            start, end = _body(data, origin, width) or (start, start)
            is_folded = start < end and _can_fold(data[start:end])
        if is_folded:
            yield Fold(origin, start, end)
        position = end


def _body(data: bytes, definition: int, width: int) -> tuple[int, int] | None:
    start = _header_end(data, definition)
    if start is None:
        return None
    following = _dedent_to(width).search(data, start)
    return start, _end_of_code(data, start, following.start() if following else len(data))


def _arguments_end(data: bytes, start: int, width: int) -> int:
    """Find the closing bracket of a decorator; return `start` where its layout leaves a doubt."""
    following = _next_decorator(width).search(data, start)
    end = following.start() - 1 if following else start
    arguments = data[start:end]
    is_plain = (
        data[end : end + 1] == b")"
        and b"def " not in arguments
        and b"@" not in arguments
        and b"#" not in arguments[arguments.rfind(b"\n") + 1 :]
    )
    return end if is_plain else start


def _closing_bracket(data: bytes, position: int) -> int | None:
    depth = 1
    while match := _NEXT_BRACKET.match(data, position):
        position = match.end()
        depth += 1 if match[1] else -1
        if not depth:
            return position - 1
    return None


def _can_fold(code: bytes) -> bool:
    return _is_balanced(code) and not _holds_any(code, _NOT_FOLDED)


def _holds_any(code: bytes, words: tuple[bytes, ...]) -> bool:
    return max(map(code.find, words)) >= 0


def statement_end(data: bytes, body_start: int, offset: int, end: int) -> int:
    """Return where the outermost statement of a body that holds `offset` ends."""
    first = _CODE_LINE.search(data, body_start, end)
    following = _statement_at(len(first[1])).search(data, offset, end) if first else None
    if following is None or not _is_balanced(data[body_start : following.start()]):
        return end
    return following.start()


@cache
def _dedent_to(width: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n {0,%d}[^\s#]" % width)


@cache
def _next_decorator(width: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n {0,%d}[^\s#)\]}]" % width)


@cache
def _statement_at(width: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n {%d}(?!(?:else|elif|except|finally|def|class|async)\b)[\w@]" % width)


def _header_end(data: bytes, start: int) -> int | None:
    depth = 0
    for _ in range(_MAX_HEADER_LINES):
        end = data.find(b"\n", start)
        if end < 0:
            return None
        line = data[start:end]
        depth += line.count(b"(") - line.count(b")") + line.count(b"[") - line.count(b"]")
        if depth <= 0:
            code = line.partition(b"#")[0]
            return end if _HEADER_END.search(code) else None
        start = end + 1
    return None


def _end_of_code(data: bytes, start: int, end: int) -> int:
    while end > start:
        line_start = data.rfind(b"\n", start, end)
        if data[line_start:end].lstrip()[:1] not in (b"", b"#"):
            break
        end = line_start
    return end


def _is_balanced(code: bytes) -> bool:
    marks = code.translate(None, _NOT_MARKS)
    count = marks.count
    return (
        count(b"(") == count(b")")
        and count(b"[") == count(b"]")
        and count(b"{") == count(b"}")
        and not (count(b'"""') and code.count(b'"""') % 2)
        and not (count(b"'''") and code.count(b"'''") % 2)
        and not code.endswith(b"\\")
    )
