"""Users' text, coming in as bytes and going out inside our messages."""

import codecs
import json
import re
from collections.abc import Sequence

# Names UTF-8, UTF-16 or UTF-32 from the first bytes, with or without a byte-order mark.
detect_encoding = json.detect_encoding

# A byte that fits no Unicode form is an old Windows editor's, and must cost only its own character.
_AS_WINDOWS = "skipwarden.cp1252"
codecs.register_error(_AS_WINDOWS, lambda e: (e.object[e.start : e.end].decode("cp1252", "replace"), e.end))  # type: ignore[union-attr]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes) -> str:
    """Read a text file however it was saved: no byte-order mark, and only line feeds."""
    return unify_line_ends(data.decode(detect_encoding(data), _AS_WINDOWS))


def one_line(text: str, limit: int = 160) -> str:
    """Fold text into one printable line of at most `limit` characters."""
    line = _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quote(text: str, limit: int = 160) -> str:
    """Put users' text in a Markdown code span, where it can be no mention, link or marker."""
    line = one_line(text, limit) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in (line[0], line[-1]) else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_words(words: list[str] | tuple[str, ...], conjunction: str = "and") -> str:
    """Write "a", "a and b" or "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def some(items: Sequence[str], limit: int) -> str:
    """Write "a, b and 3 more"."""
    rest = [f"{len(items) - limit:,} more"] if len(items) > limit else []
    return join_words([*items[:limit], *rest])


def same_text(stored: str | None, wanted: str) -> bool:
    """GitHub trims a body, and a browser's edit changes its line ends."""
    return unify_line_ends(stored or "").strip() == unify_line_ends(wanted).strip()
