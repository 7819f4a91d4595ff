"""Users' text, coming in as bytes and going out inside our messages."""

import codecs
import re

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def detect_encoding(head: bytes) -> str:
    """Name the encoding of a file from its first bytes; UTF-8 unless they show another."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    sample = head[:256]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if odd > len(sample) // 4 and even < odd // 4 + 1:
        return "utf-16-le"
    if even > len(sample) // 4 and odd < even // 4 + 1:
        return "utf-16-be"
    return "utf-8"


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes) -> str:
    """Read a text file however it was saved: no byte-order mark, and only line feeds."""
    encoding = detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding == "utf-8" else encoding, errors="replace")
    return unify_line_ends(text)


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
