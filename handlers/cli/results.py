"""`skipwarden results FILE`: print what a log, a JUnit file or a description shows."""

import argparse
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryFile

from bot.errors import InputError
from bot.evidence.logs.unpack import BLOCK
from bot.evidence.model import Origin, Reading, Source, SourceState
from bot.evidence.read import read_stream
from bot.limits import LOG_BYTES
from bot.model import TestId
from bot.report.results import to_json, to_text
from handlers.cli import output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a log, JUnit XML, a description, or a zip or gzip; - is standard input"
    )
    output.add_format(parser, ("text", "json"))


def run(options: argparse.Namespace) -> int:
    reading = read_file(options.file)
    if reading.source.state is not SourceState.READ:
        raise InputError(f"cannot read {reading.source.label}: {reading.source.why}")
    if options.format == "json":
        output.print_json(to_json(reading))
    else:
        output.print_text(to_text(reading))
    return 0


def read_file(path: str | Path, *, time: float = 0, keep: Iterable[TestId] | None = None) -> Reading:
    """Stream one file, or standard input for "-"."""
    is_piped = str(path) == "-"
    source = Source("standard input" if is_piped else str(path), Origin.FILE, time=time)
    try:
        with nullcontext(sys.stdin.buffer) if is_piped else Path(path).open("rb") as file:
            if file.seekable() and not file.tell():
                return read_stream(file, source, str(path), keep)
            with TemporaryFile() as copy:
                # One block past the limit is enough to be refused.
                while copy.tell() <= LOG_BYTES and (block := file.read(BLOCK)):
                    copy.write(block)
                copy.seek(0)
                return read_stream(copy, source, str(path), keep)
    except OSError as error:
        raise InputError(f"cannot read {source.label}: {error.strerror or error}") from error
