"""The edit that takes one entry out of a command, a setting or a list."""

import re
from collections.abc import Iterator

from bot.model import Site, Suggestion

_CONTINUED = re.compile(r"\s*[\\`^]$")
_NOTHING_LEFT = re.compile(r"\s*(?:-\s*)?[\\`^]?\s*(?:#.*)?")
_GAP = r"(?:\s|\\\n)+"


def lift(site: Site, text: str) -> Suggestion | None:
    lines = text.split("\n")
    if site.kind in ("skip-list", "xfail-list"):
        is_whole = re.fullmatch(rf"""[\s"'-]*{re.escape(site.scope)}["',]*\s*(?:#.*)?""", site.source)
        return Suggestion(site.line, site.line, "") if is_whole else None
    # An option may stand on the line before its value, and an `and` on the line after.
    first = max(site.line - 1, 1)
    window = lines[first - 1 : site.line + 1]
    start = len(window[0]) + 1 if first < site.line else 0
    end, joined = start + len(window[site.line - first]), "\n".join(window)
    for pattern in _spellings(site.kind.removeprefix("pytest."), re.escape(site.scope)):
        for match in re.finditer(pattern, joined):
            if match.start() < end and match.end() > start:
                return _cut(joined, *match.span(), first)
    return None


def _spellings(option: str, entry: str) -> Iterator[str]:
    if option == "-k":
        yield from _as_an_option(option, rf"not +(?:{entry}|\({entry}\))")
        yield rf"\bnot +{entry}{_GAP}and\b *|[ \t]*\band{_GAP}not +{entry}(?![\w\[])"
        yield rf"(?<![\w\]]){entry}{_GAP}or\b *|[ \t]*\bor{_GAP}{entry}(?![\w\[])"
    elif option.startswith("--"):
        yield from _as_an_option(option, entry)


def _as_an_option(option: str, value: str) -> Iterator[str]:
    # In a list, as two items or as one.
    yield rf"""(["']){option}\1\s*,\s*(["']){value}\2(?:\s*, *)?"""
    yield rf"""(["']){option}[= ]{value}\1(?:\s*, *|(?=\s*\]))"""
    yield rf"""(?<![\s=:])[ \t]+(["']){option}={value}\1|(?m:^)[ \t-]*(["']){option}={value}\2"""
    yield rf"""[ \t]*(?<![\w-]){option}(?:=|{_GAP}-?\s*)(\\?["']|){value}\1(?![^\s"');`\\])"""


def _cut(window: str, start: int, end: int, first: int) -> Suggestion:
    lines = (window[:start] + window[end:]).split("\n")
    at, last = window.count("\n", 0, start), first + window.count("\n")
    if not _NOTHING_LEFT.fullmatch(lines[at]):
        indent = re.findall(r"^[ \t]*", window.split("\n")[at])[0]
        lines[at] = indent + lines[at].strip(" \t")
    elif not _CONTINUED.search(lines.pop(at)) and at:
        # It ended a command, which the line before must now do.
        lines[at - 1] = _CONTINUED.sub("", lines[at - 1])
    # Only the lines that change are rewritten.
    old = window.split("\n")
    if lines and lines[-1] == old[-1]:
        lines, last = lines[:-1], last - 1
    if lines and lines[0] == old[0]:
        lines, first = lines[1:], first + 1
    return Suggestion(first, last, "\n".join(lines))
