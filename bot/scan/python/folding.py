"""Find function bodies by their indentation alone, so that the parser can leave most of them out.

Parsing is the largest cost of a scan, and most bodies have nothing to do with skips. A body is
folded only where its quotes and brackets balance, and a caller that meets a syntax error in what
is left parses the whole instead.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# The search starts at a line feed, not at `^`, which makes it several times faster.
_DEFINITION = re.compile(rb"\n( *+)(?:(?:async )?def |(@[\w.]+\())")
_CODE_LINE = re.compile(rb"\n( *)[^\s#]")
_HEADER_END = re.compile(rb":[ \t]*(?:#.*)?$")
# The outline must see these, wherever they are.
_NOT_FOLDED = (b"marks=", b"marks =", b"def test")
_MAX_HEADER_LINES = 100


class Fold(NamedTuple):
    definition: int
    """The byte offset of `def`, or of a decorator's `@`."""
    start: int
    end: int


def folds(data: bytes) -> Iterator[Fold]:
    position = 0
    while match := _DEFINITION.search(data, position):
        position = match.end()
        if match[2]:
            yield from _arguments(data, match.end(1), position, len(match[1]))
            continue
        start = _header_end(data, match.end(1))
        if start is None:
            continue
        following = _dedent_to(len(match[1])).search(data, start)
        end = _end_of_code(data, start, following.start() if following else len(data))
        if start < end and _can_fold(data[start:end]):
            yield Fold(match.end(1), start, end)
        position = end


def _arguments(data: bytes, decorator: int, start: int, width: int) -> Iterator[Fold]:
    """Fold what stands between the brackets of a decorator, often a long list of parameters."""
    following = _next_decorator(width).search(data, start)
    end = following.start() - 1 if following else start
    arguments = data[start:end]
    is_plain = (
        data[end : end + 1] == b")"
        and b"def " not in arguments
        and b"@" not in arguments
        and b"#" not in arguments[arguments.rfind(b"\n") + 1 :]
    )
    if arguments and is_plain and _can_fold(arguments):
        yield Fold(decorator, start, end)


def _can_fold(code: bytes) -> bool:
    return _is_balanced(code) and not any(word in code for word in _NOT_FOLDED)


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
    count = code.count
    return (
        count(b"(") == count(b")")
        and count(b"[") == count(b"]")
        and count(b"{") == count(b"}")
        and not (count(b'"""') % 2 or count(b"'''") % 2 or code.endswith(b"\\"))
    )
