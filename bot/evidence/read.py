"""The two ways in: a description or comment, and a stream of bytes of any kind."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.errors import UnreadableError
from bot.evidence.descriptions.reader import read_description
from bot.evidence.logs import lines, unpack
from bot.evidence.logs.junit import is_junit, read_junit
from bot.evidence.logs.reader import LogReader
from bot.evidence.model import Kind, Origin, Reading, Source, State
from bot.evidence.names import filter_for
from bot.evidence.tally import Tally
from bot.limits import LOG_BYTES
from bot.text import decode, detect_encoding, one_line

# GitHub allows 65,536 characters, of up to four bytes each. A longer text is read as a log.
DESCRIPTION_BYTES = 4 * 65_536 + 4
NOT_TEXT = "it is neither text nor a zip or gzip archive"
_HEAD_BYTES = 16 * 1024
_MARKDOWN = re.compile(r"^ {0,3}(?:```|<!--|<details|#{2,4} \w)", re.MULTILINE)
_LOG_SUFFIXES = ("", ".log", ".txt", ".out", ".output", ".stdout", ".stderr", ".xml")


def read_text(text: str, source: Source, template: str | None = None) -> Reading:
    """Read a description or a comment. Lines left as `template` has them are no evidence."""
    if len(text) > DESCRIPTION_BYTES:
        return read_stream([text.encode(errors="replace")], source)
    reading = read_description(text, source, template or "")
    # In conversation, naming a test is no attempt to show its results.
    is_talk = source.origin is Origin.COMMENT and reading.kind is Kind.NAMES_ONLY
    return replace(reading, kind=Kind.NONE) if is_talk else reading


def read_stream(
    chunks: Iterable[bytes], source: Source, name: str = "", keep: Iterable[str] | None = None
) -> Reading:
    """Read a log, a JUnit file, a saved description, or a zip or gzip of them, in bounded memory.

    `keep` holds the node ids of the tests that matter; the passes and skips of others may be dropped.
    Input that is damaged or past a limit raises nothing: the reading's source is then unknown, with why.
    """
    tally = Tally(None if keep is None else filter_for(keep))
    stream = unpack.Stream(unpack.Budget(LOG_BYTES).spend(chunks))
    try:
        if stream.peek(4) in (unpack.ZIP_MEMBER, unpack.ZIP_END):
            _read_archive(stream, tally)
        elif stream.peek(2) == unpack.GZIP:
            _read_file(unpack.Stream(unpack.Budget(LOG_BYTES).spend(unpack.gunzip(stream))), tally)
        elif text := _short_text(stream, source):
            return _read_short(text, source, name, tally)
        else:
            _read_file(stream, tally)
    except UnreadableError as error:
        source = replace(source, state=State.UNKNOWN, why=str(error))
    return _reading(source, tally)


def _reading(source: Source, tally: Tally) -> Reading:
    kind = Kind.RESULTS if tally.found else Kind.NONE if source.state is State.READ else Kind.UNKNOWN
    return Reading(source, kind, tally.runs, tally.loose, cut=tally.cut)


def _short_text(stream: unpack.Stream, source: Source) -> str:
    """The whole text, if a person may have written it."""
    if source.origin is Origin.CI:
        return ""
    data = stream.peek(DESCRIPTION_BYTES + 1)
    text = decode(data) if len(data) <= DESCRIPTION_BYTES else ""
    return "" if is_junit(text.lstrip("\ufeff")[:_HEAD_BYTES]) or _is_binary(text) else text


def _read_short(text: str, source: Source, name: str, tally: Tally) -> Reading:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in (".md", ".markdown") and (suffix == ".log" or not _MARKDOWN.search(text)):
        LogReader(tally).read_blocks([lines.clean(text)])
    return _reading(source, tally) if tally.found else read_description(text, source)


def _is_binary(head: str) -> bool:
    head = head[:_HEAD_BYTES]
    return "\0" in head and len(re.findall("[\0-\6\ufffd]", head)) > len(head) / 10


def _texts(stream: unpack.Stream) -> tuple[str, Iterator[str]]:
    """The start of a stream's text, to tell its kind by, and all of it."""
    head = stream.peek(_HEAD_BYTES)
    encoding = detect_encoding(head)
    return head.decode(encoding, errors="replace").lstrip("\ufeff"), lines.decode(stream, encoding)


def _read_file(stream: unpack.Stream, tally: Tally, *, in_archive: bool = False) -> None:
    head, texts = _texts(stream)
    if is_junit(head):
        read_junit(texts, tally)
    elif _is_binary(head):
        if not in_archive:
            raise UnreadableError(NOT_TEXT)
    elif not (in_archive and head.lstrip().startswith("<")):
        LogReader(tally).read_blocks(lines.blocks(texts))


def _read_archive(stream: unpack.Stream, tally: Tally) -> None:
    """Read every report and log. One damaged report does not cost the others."""
    problem = ""
    for name, content in unpack.zip_members(stream, unpack.Budget(LOG_BYTES)):
        if PurePosixPath(name).suffix.lower() not in _LOG_SUFFIXES:
            continue
        try:
            _read_file(unpack.Stream(content), tally, in_archive=True)
        except unpack.StreamError:
            raise
        except UnreadableError as error:
            problem = problem or f"{one_line(name, 80)}: {error}"
    if problem:
        raise UnreadableError(problem)
