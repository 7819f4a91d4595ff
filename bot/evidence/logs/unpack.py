"""Streams of bytes within a budget: plain, gzipped, or the members of a zip archive."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from bot.errors import UnreadableError

BLOCK = 256 * 1024
MAX_MEMBERS = 20_000
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
GZIP = b"\x1f\x8b"

# `zipfile` reads an archive's directory in one go, and takes many times that memory to hold it.
_MAX_READ = 16 * 1024 * 1024


class StreamError(UnreadableError):
    """The input is broken or past a limit, so nothing after this point can be read."""


class Budget:
    """Counts the bytes of several streams against one limit."""

    def __init__(self, limit: int) -> None:
        self._limit = self._left = limit

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise StreamError(f"it is larger than the limit of {self._limit >> 20} MiB, unpacked")

    def blocks(self, file: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
        with _reporting_damage():
            while block := file.read(BLOCK):
                self.spend(len(block))
                yield block


class _Archive(io.BufferedReader):
    def read(self, size: int | None = -1) -> bytes:
        if size and size > _MAX_READ:
            raise StreamError(f"the archive has over {MAX_MEMBERS:,} files")
        return super().read(size)


def zip_members(file: IO[bytes], budget: Budget) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each member's name and content. What the caller leaves unread still counts against the budget."""
    with _reporting_damage(), zipfile.ZipFile(_Archive(file)) as archive:  # type: ignore[arg-type]
        if len(archive.infolist()) > MAX_MEMBERS:
            raise StreamError(f"the archive has over {MAX_MEMBERS:,} files")
        for member in archive.infolist():
            # The other methods unpack a whole block at once, however large it turns out.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise StreamError("the archive uses a compression method other than deflate")
            if member.flag_bits & 1:
                raise StreamError("the archive is encrypted")
            with archive.open(member) as opened:
                content = budget.blocks(opened)
                yield member.filename, content
                for _unread in content:
                    pass


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
    ) as error:
        raise StreamError("the archive is damaged or cut short") from error
