"""Clean lines, a block at a time: without colours or CI prefixes."""

import re
from collections.abc import Iterable, Iterator

# Runners put what matters at the two ends of a line, so the middle of a longer one is dropped.
LINE_END_KEPT = 1_000

# A browser shows the escape character as a symbol, and a paste may keep that instead.
_ESCAPE = re.compile(r"[\x1b␛\ufffd]\[[0-9;:?]{0,40}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)")
_TERMINAL_NOISE = re.compile(r"\x1b(?:_bk;t=\d{1,20}\x07|\(B|\[8mha:[^\x1b\n]{0,2000})")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = rf"(?:\d{{4}}-\d\d-\d\d[T ])?{_CLOCK}"
_PREFIX = re.compile(
    r"\n(?:"
    rf"{_STAMP}(?: \d\d[OE][ +])?"  # Actions, Azure, GitLab, Jenkins' timestamper
    rf"|\[{_STAMP}\]"  # Jenkins pipelines, Buildkite
    rf"|[^\t\n]{{1,200}}+\t[^\t\n]{{1,200}}+\t{_STAMP}"  # gh run view --log
    r"|#\d{1,4} \d{1,6}\.\d{1,3}"  # docker build
    r") ?"
)
_WRAPPER = re.compile(r"\n(?:##\[(?:error|warning|group)\]|\d{1,5}: )")  # Actions; ctest --verbose


def blocks(texts: Iterable[str]) -> Iterator[str]:
    """Regroup text into clean blocks of whole lines."""
    rest = ""
    for text in texts:
        text = rest + text
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        rest = shorten(text[end:])
        if end:
            yield clean(text[:end])
    yield clean(rest)


def clean(text: str) -> str:
    """Drop colours and timestamps. Each line, the first too, then follows a plain line feed."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _TERMINAL_NOISE.sub("", text)
    if "\x1b" in text or "␛" in text or "\ufffd" in text:
        text = _ESCAPE.sub("", text)
    text = text.replace("\xa0", " ").replace("\ufeff", "").replace("\0", "")
    return _WRAPPER.sub("\n", _PREFIX.sub("\n", "\n" + text))


def shorten(line: str) -> str:
    if len(line) <= 2 * LINE_END_KEPT:
        return line
    return line[:LINE_END_KEPT] + line[-LINE_END_KEPT:]
