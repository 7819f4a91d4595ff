"""The two ways in: a description or comment, and a stream of bytes of any kind."""

import codecs
import gzip
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain
from pathlib import PurePosixPath
from typing import IO

from bot.errors import UnreadableError
from bot.evidence.descriptions.reader import read_description
from bot.evidence.logs import lines, unpack
from bot.evidence.logs.junit import is_junit, read_junit
from bot.evidence.logs.reader import LogReader
from bot.evidence.model import Kind, Origin, Reading, Source, SourceState
from bot.evidence.names import filter_for
from bot.evidence.tally import Tally
from bot.limits import LOG_BYTES
from bot.model import TestId
from bot.text import decode, detect_encoding, one_line

# GitHub allows 65,536 characters, of up to four bytes each. A longer text is read as a log.
DESCRIPTION_BYTES = 4 * 65_536 + 4
NOT_TEXT = "it is neither text nor a zip or gzip archive"
_HEAD_BYTES = 16 * 1024
_MARKDOWN = re.compile(r"^ {0,3}(?:```|<!--|<details|#{2,4} \w)", re.MULTILINE)
_RESULT_WORD = re.compile(
    r"PASS|FAIL|SKIPPED|\d (?:passed|failed|skipped)|Ran \d|OK ?\]|\.\.\. ok|Passed"
    r"|\d passing|\bok\s+\S+\s+[\d(]|\bok \d|pass \d|Tests run: |\"Action\":|DONE \d"
    r"|Fatal Python|Segmentation f|Aborted"
)
_LOG_SUFFIXES = ("", ".log", ".txt", ".out", ".output", ".stdout", ".stderr", ".xml")


def may_hold_results(text: str) -> bool:
    """A quick look for the words that every runner prints, before anything is spent on a comment."""
    return bool(_RESULT_WORD.search(text))


def read_text(text: str, source: Source, template: str | None = None) -> Reading:
    """Read a description or a comment. Lines left as `template` has them are no evidence."""
    if len(text) > DESCRIPTION_BYTES:
        return read_stream(BytesIO(text.encode(errors="replace")), source)
    reading = read_description(text, source, template or "")
    # In conversation, naming a test is no attempt to show its results.
    is_talk = source.origin is Origin.COMMENT and reading.kind is Kind.NAMES_ONLY
    return replace(reading, kind=Kind.NONE) if is_talk else reading


def read_stream(
    file: IO[bytes], source: Source, name: str = "", keep: Iterable[TestId] | None = None
) -> Reading:
    """Read a log, a JUnit file, a saved description, or a zip or gzip of them, in bounded memory.

    The file must be seekable.
    `keep` holds the tests that matter; the passes and skips of others may be dropped.
    Input that is damaged or past a limit raises nothing: the reading's source is then unknown, with why.
    """
    tally = Tally(None if keep is None else filter_for(keep))
    budget = unpack.Budget(LOG_BYTES)
    try:
        head = file.read(DESCRIPTION_BYTES + 1)
        file.seek(0)
        if head.startswith(unpack.ZIP):
            _read_archive(unpack.zip_members(file, budget), tally)
        elif head.startswith(unpack.GZIP):
            _read_file(budget.blocks(gzip.GzipFile(fileobj=file, mode="rb")), tally)
        elif text := _short_text(head, source):
            return _read_short(text, source, name, tally)
        else:
            _read_file(budget.blocks(file), tally)
    except UnreadableError as error:
        source = replace(source, state=SourceState.UNKNOWN, why=str(error))
    reading = _reading(source, tally)
    # Somebody gave it as results. CI's logs are all read, and most have nothing to do with tests.
    is_unread = reading.kind is Kind.NONE and source.origin is not Origin.CI and bool(head.strip())
    return replace(reading, kind=Kind.UNKNOWN, has_unread_output=True) if is_unread else reading


def _reading(source: Source, tally: Tally) -> Reading:
    kind = Kind.RESULTS if tally.found else Kind.NONE if source.state is SourceState.READ else Kind.UNKNOWN
    return Reading(source, kind, tally.runs, tally.loose, cut=tally.cut, runners=tally.runners)


def _short_text(data: bytes, source: Source) -> str:
    """The whole text, if a person may have written it."""
    if source.origin is Origin.CI:
        return ""
    text = decode(data) if len(data) <= DESCRIPTION_BYTES else ""
    return "" if is_junit(text.lstrip("\ufeff")[:_HEAD_BYTES]) or _is_binary(text) else text


def _read_short(text: str, source: Source, name: str, tally: Tally) -> Reading:
    suffix = PurePosixPath(name).suffix.lower()
    is_output = suffix not in (".md", ".markdown") and (suffix == ".log" or not _MARKDOWN.search(text))
    if is_output:
        LogReader(tally).read_blocks([lines.clean(text)])
    return _reading(source, tally) if tally.found else read_description(text, source, is_output=is_output)


def _is_binary(head: str) -> bool:
    head = head[:_HEAD_BYTES]
    return "\0" in head and len(re.findall("[\0-\6\ufffd]", head)) > len(head) / 10


def _read_file(blocks: Iterator[bytes], tally: Tally, *, in_archive: bool = False) -> None:
    first = next(blocks, b"")
    # A stray byte, common in logs, costs only its own character.
    texts = codecs.iterdecode(chain([first], blocks), detect_encoding(first), errors="replace")
    head = next(texts, "")
    head, texts = head[:_HEAD_BYTES], (text.replace("\ufeff", "") for text in chain([head], texts))
    if is_junit(head):
        read_junit(texts, tally)
    elif _is_binary(head):
        if not in_archive:
            raise UnreadableError(NOT_TEXT)
    elif not (in_archive and head.lstrip().startswith("<")):
        LogReader(tally).read_blocks(lines.blocks(texts))


def _read_archive(members: Iterable[tuple[str, Iterator[bytes]]], tally: Tally) -> None:
    """Read every report and log. One damaged report does not cost the others."""
    problem = ""
    for name, content in members:
        if PurePosixPath(name).suffix.lower() not in _LOG_SUFFIXES:
            continue
        try:
            _read_file(content, tally, in_archive=True)
        except unpack.StreamError:
            raise
        except UnreadableError as error:
            problem = problem or f"{one_line(name, 80)}: {error}"
    if problem:
        raise UnreadableError(problem)
