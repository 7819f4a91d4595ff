"""Streams of bytes: limits, gzip, and zip archives read front to back.

`zipfile` starts from the directory at an archive's end, so it needs all of a download at once.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator

from bot.errors import UnreadableError

BLOCK = 256 * 1024
MAX_MEMBERS = 20_000
ZIP_MEMBER, ZIP_DIRECTORY, ZIP_END = b"PK\x03\x04", b"PK\x01\x02", b"PK\x05\x06"
GZIP = b"\x1f\x8b"
_DESCRIPTOR = b"PK\x07\x08"
_HEADER = struct.Struct("<4sHHHHHIIIHH")
_ENCRYPTED, _SIZES_FOLLOW = 0x1, 0x8
_STORED, _DEFLATED = 0, 8
_ZIP64 = 0xFFFFFFFF
_CUT_SHORT = "the archive is damaged or cut short"


class StreamError(UnreadableError):
    """The input is broken or past a limit, so nothing after this point can be read."""


class Budget:
    """Counts the bytes of several streams against one limit."""

    def __init__(self, limit: int) -> None:
        self._limit = self._left = limit

    def spend(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._left -= len(chunk)
            if self._left < 0:
                raise StreamError(f"it is larger than the limit of {self._limit >> 20} MiB, unpacked")
            yield chunk


class Stream:
    """Chunks of any size as blocks of a bounded size, with a way to look ahead."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = (chunk[at : at + BLOCK] for chunk in chunks for at in range(0, len(chunk), BLOCK))
        self._ahead = bytearray()

    def peek(self, size: int) -> bytes:
        while len(self._ahead) < size and (chunk := next(self._chunks, b"")):
            self._ahead += chunk
        return bytes(self._ahead[:size])

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self.skip(size)
        return data

    def skip(self, size: int) -> None:
        """Pass over bytes already peeked at."""
        del self._ahead[:size]

    def __iter__(self) -> Iterator[bytes]:
        return iter(lambda: self.read(BLOCK), b"")


def gunzip(stream: Stream) -> Iterator[bytes]:
    while stream.peek(2) == GZIP:
        yield from _inflate(stream, zlib.MAX_WBITS | 16)


def zip_members(stream: Stream, budget: Budget) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each member's name and content. What the caller leaves unread still counts against the budget."""
    for _ in range(MAX_MEMBERS + 1):
        if stream.peek(4) in (ZIP_DIRECTORY, ZIP_END):
            return
        header = stream.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(ZIP_MEMBER):
            raise StreamError(_CUT_SHORT)
        _, _, flags, method, _, _, _, size, _, name_size, extra_size = _HEADER.unpack(header)
        name = stream.read(name_size).decode(errors="replace")
        size = _zip64_size(stream.read(extra_size), size)
        content = budget.spend(_content(stream, flags, method, size))
        yield name, content
        for _unread in content:
            pass
        if flags & _SIZES_FOLLOW:
            _skip_descriptor(stream)
    raise StreamError(f"the archive has over {MAX_MEMBERS:,} files")


def _zip64_size(extra: bytes, size: int) -> int:
    while size == _ZIP64 and len(extra) >= 20:
        kind, length, _, packed = struct.unpack_from("<HHQQ", extra)
        if kind == 1:
            return int(packed)
        extra = extra[4 + length :]
    return size


def _content(stream: Stream, flags: int, method: int, size: int) -> Iterator[bytes]:
    if flags & _ENCRYPTED:
        raise StreamError("the archive is encrypted")
    if method == _DEFLATED:
        return _inflate(stream, -zlib.MAX_WBITS)
    if method != _STORED:
        raise StreamError("the archive uses a compression method other than deflate")
    return _until_descriptor(stream) if flags & _SIZES_FOLLOW and not size else _exactly(stream, size)


def _inflate(stream: Stream, window: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window)
    while not inflater.eof:
        packed = stream.peek(BLOCK // 16)
        try:
            data = inflater.decompress(packed, BLOCK)
        except zlib.error as error:
            raise StreamError(_CUT_SHORT) from error
        if not packed and not data:
            raise StreamError(_CUT_SHORT)
        stream.skip(len(packed) - len(inflater.unused_data if inflater.eof else inflater.unconsumed_tail))
        yield data


def _exactly(stream: Stream, size: int) -> Iterator[bytes]:
    while size:
        if not (data := stream.read(min(size, BLOCK))):
            raise StreamError(_CUT_SHORT)
        size -= len(data)
        yield data


def _until_descriptor(stream: Stream) -> Iterator[bytes]:
    """A stored member of unstated size ends at the descriptor that gives the size so far."""
    size = 0
    while len(data := stream.peek(BLOCK)) >= 12:
        at = data.find(_DESCRIPTOR, 0, -8)
        while at >= 0 and int.from_bytes(data[at + 8 : at + 12], "little") != size + at:
            at = data.find(_DESCRIPTOR, at + 1, -8)
        if at >= 0:
            yield stream.read(at)
            return
        size += len(data) - 11
        yield stream.read(len(data) - 11)
    raise StreamError(_CUT_SHORT)


def _skip_descriptor(stream: Stream) -> None:
    """Its signature is optional and its sizes have 4 or 8 bytes: the next header shows which."""
    ahead = stream.peek(28)
    for size in (16, 24, 12, 20):
        if ahead[size : size + 4] in (ZIP_MEMBER, ZIP_DIRECTORY):
            stream.skip(size)
            return
    raise StreamError(_CUT_SHORT)
