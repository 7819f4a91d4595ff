"""Run a tree-sitter parser with a deadline."""

from collections.abc import Sequence
from time import thread_time

from tree_sitter import Language, Parser, Point, Range, Tree

from bot import limits
from bot.errors import UnreadableError

# The deadline is checked once a chunk, and a slow parse re-reads chunks all the time.
_CHUNK_BYTES = 16384


def parse_in_time(language: Language, data: bytes, ranges: Sequence[Range] = ()) -> Tree:
    """Some input, such as 20,000 comment lines in a row, takes the parser quadratic time."""
    parser = Parser(language, included_ranges=list(ranges))
    if ranges and sum(part.end_byte - part.start_byte for part in ranges) < _CHUNK_BYTES:
        return parser.parse(data)
    deadline = thread_time() + limits.PARSE_SECONDS

    def read(offset: int, _point: Point) -> bytes:
        return data[offset : offset + _CHUNK_BYTES] if thread_time() < deadline else b""

    tree = parser.parse(read)
    if thread_time() >= deadline:
        raise UnreadableError(f"took more than the limit of {limits.PARSE_SECONDS} s to parse")
    return tree
