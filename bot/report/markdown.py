"""Keep users' text as text: in what we post it can be no mention, link, checkbox or marker."""

import re
from urllib.parse import quote as percent_encode

from bot.report.plain import command_lines
from bot.text import one_line, quote

_COMMAND_CHARACTERS = 2_000
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_WORD = re.compile(r"""(?P<open>[("']*)(?P<word>\S+?)(?P<close>[)"'.,;:?!]*)(?!\S)""")
# GitHub links host names, issue numbers and commit ids even where Markdown would not, and a
# backslash does not stop a mention. Only a code span stops them all.
_ACTIVE = re.compile(
    r"[][`*~<>&@#$\\|]|\b_|_\b|//|:\S*:|[^\W\d]:\S|\w\.[^\W\d]{2}|www\.|gh-\d|\b[0-9a-f]{7,40}\b",
    re.IGNORECASE,
)


def prose(text: str, limit: int = 4000) -> str:
    """Fold text into one line that keeps its code spans, and put every word that could act into one."""
    line = one_line(text, limit)
    pieces, start = [], 0
    for span in _CODE_SPAN.finditer(line):
        pieces += [_WORD.sub(_defuse, line[start : span.start()]), span[0]]
        start = span.end()
    pieces.append(_WORD.sub(_defuse, line[start:]))
    result = ""
    for piece in pieces:
        # Two spans that touch would be read as one longer run of backticks.
        result += f" {piece}" if result.endswith("`") and piece.startswith("`") else piece
    return result


def _defuse(match: re.Match[str]) -> str:
    if not _ACTIVE.search(match[0]):
        return match[0]
    return f"{match['open']}{quote(match['word'], len(match['word']))}{match['close']}"


def cell(markdown: str) -> str:
    """Fit a line into a table, where a bar ends the cell even inside a code span."""
    return markdown.replace("\\|", "\\\u200b|").replace("|", "\\|")


def link(markdown: str, url: str | None) -> str:
    """Link to an address that is ours or GitHub's. One that a user supplied belongs in `quote`."""
    if not url:
        return markdown
    return f"[{markdown}]({percent_encode(url, safe='/:?=&#%', errors='replace')})"


def fenced(text: str, info: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{info}\n{text}\n{fence}" if text else f"{fence}{info}\n{fence}"


def command_block(command: str) -> str:
    """GitHub gives a fenced block a button that copies it."""
    if len(command) > _COMMAND_CHARACTERS:
        return "The command is too long to show here. `skipwarden review` prints it."
    return fenced("\n".join(command_lines(command)), "sh") if command else ""


def place(path: str, line: int | None = None, source_url: str | None = None) -> str:
    """Name a file or a line of it, as a link where there is an address."""
    shown = path if len(path) <= 120 else f"…{path[-119:]}"
    label = quote(f"{shown}:{line}" if line else shown)
    if not source_url:
        return label
    url = f"{source_url.rstrip('/')}/{percent_encode(path, errors='replace')}"
    return link(label, f"{url}#L{line}" if line else url)
