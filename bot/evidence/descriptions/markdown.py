"""The lines of a description that its author wrote and a reader sees, each with its context.

This goes by lines and not by a Markdown tree, because people paste logs with no fence, and a parser
reads their rules, underscores and indentation as markup.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.evidence.logs.lines import clean, shorten

_FENCE = re.compile(r"(?:[-*+] +)?(`{3,}+(?!.*`)|~{3,}+)")
_QUOTE = re.compile(r"(?: {0,3}> ?)+")
_BREAK = re.compile(r"<br ?/?>|</?(?:pre|details|summary|p|li|tr)(?: [^<>]{0,200})?>", re.IGNORECASE)
_CELL = re.compile(r"</?t[dh](?: [^<>]{0,200})?>(?: *<t[dh](?: [^<>]{0,200})?>)?", re.IGNORECASE)
_TAG = re.compile(r"</?(?:code|b|i|em|strong|tt|kbd|samp|sub|span|div|ul|ol|t(?:able|head|body))>", re.I)
_ESCAPED = re.compile(r"\\([_*\[\]=#<>-])")
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{1,6});")
_TAP_COMMENT = r"# (?:Subtest: |(?:tests|suites|pass|fail|cancelled|skipped|todo) +\d+$)"
_HEADING = re.compile(
    f"(?!{_TAP_COMMENT})" r"#{1,6} |\*\*[^*]{1,60}\*\*:?$|(?i:test(?:ing)? ?(?:plan|results?)?:?$)"
)


@dataclass(frozen=True, slots=True)
class MarkdownLine:
    text: str  # stripped
    is_code: bool = False
    is_quoted: bool = False
    indent: int = 0

    @property
    def is_heading(self) -> bool:
        return not self.is_code and not self.is_quoted and bool(_HEADING.match(self.text))


def written_lines(text: str, template: str = "") -> list[MarkdownLine]:
    """Visible lines, less those left as the template has them. Its headings stay, as context."""
    unedited = {_comparable(line) for line in _visible(template) if not line.is_heading}
    return [line for line in _visible(text) if not line.text or _comparable(line) not in unedited]


def _comparable(line: MarkdownLine) -> str:
    return " ".join(line.text.casefold().split())


def _visible(text: str) -> Iterator[MarkdownLine]:
    fence, fence_is_quoted, in_comment = "", False, False
    for raw in clean(text).split("\n")[1:]:
        line = shorten(raw)
        quote = _QUOTE.match(line) if fence_is_quoted or not fence else None
        line = line[quote.end() if quote else 0 :]
        indent, line = len(line[: len(line) - len(line.lstrip())].expandtabs(4)), line.strip()
        if fence and fence_is_quoted and not quote:
            fence = ""
        if fence:
            if line.startswith(fence) and not line.strip(fence[0]):
                fence = ""
                yield MarkdownLine("")
            else:
                yield MarkdownLine(line.removesuffix(fence).rstrip(), True, fence_is_quoted, indent)
        elif not in_comment and (opening := _FENCE.match(line)):
            fence, fence_is_quoted = opening[1], bool(quote)
        else:
            line, in_comment = _without_comments(line, in_comment)
            yield from (MarkdownLine(part, False, bool(quote), indent) for part in _without_html(line))


def _without_comments(line: str, in_comment: bool) -> tuple[str, bool]:
    kept = ""
    while line:
        before, mark, line = line.partition("-->" if in_comment else "<!--")
        if not in_comment:
            kept += before
            if before.endswith("`"):
                kept += mark
                continue
        in_comment ^= bool(mark)
    return kept, in_comment


def _without_html(line: str) -> list[str]:
    # A break inside a table's row belongs to its cell.
    parts = [_BREAK.sub(" ", line)] if line.startswith("|") else _BREAK.split(line)
    parts = [part for part in parts if part.strip()] or [""]
    parts = [_ESCAPED.sub(r"\1", _TAG.sub("", _CELL.sub("|", part))) for part in parts]
    return [_ENTITY.sub(lambda entity: html.unescape(entity[0]), part).strip() for part in parts]
