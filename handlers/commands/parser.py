"""Find the lines of a comment that can be commands: they start with a slash, outside code and quotes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.text import unify_line_ends

# Without these rules a line keeps the spelling that its writer gave it.
_MARKDOWN = MarkdownIt("commonmark").disable(["emphasis", "link", "image", "autolink", "entity", "text_join"])
_QUOTING_TAG = re.compile(
    r"<(/?)(?:pre|code|blockquote|q|kbd|samp|tt|script|style|textarea)[\s>]", re.IGNORECASE
)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def command_lines(body: str) -> list[str]:
    """Return each such line once, in order, with single spaces."""
    if "/" not in body:
        return []
    found = []
    open_tags = 0
    for text, html in _lines(_MARKDOWN.parse(_visible(body))):
        line = " ".join(text.split())
        if line.startswith("/") and not open_tags:
            found.append(line)
        for closes in _QUOTING_TAG.findall(html):
            open_tags = max(open_tags + (-1 if closes else 1), 0)
    return list(dict.fromkeys(found))


def plain_lines(body: str) -> list[str]:
    """Return every line, spelt as `command_lines` would spell it."""
    return [" ".join(line.split()) for line in unify_line_ends(_visible(body)).split("\n")]


def _visible(body: str) -> str:
    # Pasting often brings invisible format characters along.
    if body.isascii():
        return body
    return "".join(character for character in body if unicodedata.category(character) != "Cf")


def _lines(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    """Yield each line that is in no Markdown quote or code block, and the HTML in it."""
    quotes = 0
    for index, token in enumerate(tokens):
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.type == "html_block" and not quotes:
            yield from ((line, f"{line} ") for line in _HTML_COMMENT.sub(" . ", token.content).split("\n"))
        elif token.type == "inline" and not quotes:
            follows_mark = (
                tokens[index - 1].markup.startswith("#") or tokens[index - 2].type == "list_item_open"
            )
            yield from _inline_lines(token.children or (), "- " if follows_mark else "")


def _inline_lines(children: Sequence[Token], text: str) -> Iterator[tuple[str, str]]:
    html = ""
    for child in children:
        if child.type in ("softbreak", "hardbreak"):
            yield text, html
            text = html = ""
        elif child.type == "code_inline":
            text += f"{child.markup}{child.content}{child.markup}"
        else:
            text += child.markup or child.content
            html += child.content if child.type == "html_inline" else ""
    yield text, html
