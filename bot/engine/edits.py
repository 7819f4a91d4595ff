"""Replace whole lines of a file, and keep every other byte as it was saved."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import replace

from bot.model import Suggestion
from bot.syntax.python import declared_encoding
from bot.text import decode, detect_encoding

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_MARK = "\ufeff"


class EditError(Exception):
    """Why an edit is refused, in words for the user."""


def apply_edits(data: bytes, edits: Iterable[Suggestion]) -> bytes:
    """The edits must not overlap."""
    encoding = _encoding(data)
    errors = "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    try:
        text = data.decode(encoding, errors)
        if text.encode(encoding, errors) != data:
            raise EditError(f"saving the file as {encoding} would change other lines")
        mark = _MARK if text.startswith(_MARK) else ""
        lines = _LINE.findall(text.removeprefix(mark))
        # Where the file spells a letter with a byte that is not UTF-8, so does the edit.
        strays = {ord(decode(byte.encode(errors=errors))): byte for byte in set(_STRAY_BYTE.findall(text))}
        for edit in sorted(edits, key=lambda edit: -edit.start_line):
            edit = replace(edit, text=edit.text.translate({**strays, 0xFFFD: 0xFFFD}))
            lines[edit.start_line - 1 : edit.end_line] = _replacement(lines, edit)
        return (mark + "".join(lines)).encode(encoding, errors)
    except UnicodeError:
        raise EditError(f"the result cannot be saved as {encoding}") from None


def overlap(first: Suggestion, second: Suggestion) -> bool:
    return first.start_line <= second.end_line and second.start_line <= first.end_line


def _replacement(lines: list[str], edit: Suggestion) -> list[str]:
    old = lines[edit.start_line - 1 : edit.end_line]
    if not old:
        raise EditError("the file has no such line")
    if edit.text.count("\ufffd") > "".join(old).count("\ufffd"):
        raise EditError("the line holds bytes that are not valid in the file's encoding")
    if not edit.text:
        return []
    # In a file of mixed line ends, a line that is only kept or indented anew keeps its own.
    ends = {line.strip(): _end(line) for line in old}
    usual = _end(old[0]) or _end(lines[0]) or "\n"
    *leading, last = edit.text.split("\n")
    last_end = _end(old[-1]) and (ends.get(last.strip()) or _end(old[-1]))
    return [*(line + (ends.get(line.strip()) or usual) for line in leading), last + last_end]


def _end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _encoding(data: bytes) -> str:
    """Name a codec that keeps the byte order, and treats a byte-order mark as a character."""
    encoding = declared_encoding(data) or detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-{'le' if data.startswith(codecs.BOM_LE) else 'be'}"
    return encoding.removesuffix("-sig")
