"""Show the demo in a terminal: people's actions as plain lines, the App's posts in boxes."""

import re
import time
from collections.abc import Collection
from typing import ClassVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Markdown, MarkdownElement, TableElement
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from tests.fake_github import PullRequest

_WIDEST = 100
_PAUSE_SECONDS = 1.5
# The terminal's own colours, so that it reads on a light background as on a dark one.
_THEME = Theme(
    {
        "markdown.code": "cyan",
        "markdown.block_quote": "dim",
        "markdown.h4": "bold underline",
        "markdown.table.header": "bold",
        "markdown.table.border": "dim",
    }
)
# GitHub hides our markers, and the links would lead to a server that is about to stop.
_MARKER = re.compile(r"<!--.*?-->")
_LINK = re.compile(r"\[(`[^`]*`|[^][]*)\]\(http[^)]*\)")
_SMALL_PRINT = re.compile(r"<sub>.*</sub>")
_FOLD = re.compile(r"<details[^>]*><summary>(.*?)</summary>(.*?)</details>", re.DOTALL)
_FOOTNOTE = re.compile(r"<sup>(\d+)</sup>")
_SECTION = re.compile(r"^(?=#### )", re.MULTILINE)


class _Suggestion(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.lexer_name == "suggestion":
            yield Text("Suggested change:", "bold")
        yield Text(self.text.plain.rstrip(), "green")


class _TightTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
            yield table


class _Post(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "fence": _Suggestion,
        "table_open": _TightTable,
    }


def _with_fold(markdown: str, unfolded: Collection[str]) -> str:
    """Show a fold's title, and those of its sections whose titles start with one of these."""

    def shown(fold: re.Match[str]) -> str:
        sections = _SECTION.split(fold[2])
        kept = (each for each in sections if each.removeprefix("#### ").startswith(tuple(unfolded)))
        return f"> {fold[1]}\n\n{''.join(kept)}"

    return _FOLD.sub(shown, markdown)


class Screen:
    def __init__(self) -> None:
        self._console = Console(theme=_THEME, highlight=False)
        self._console.width = min(self._console.width, _WIDEST)
        self._steps = 0

    def say(self, markup: str) -> None:
        self._console.print(markup)

    def step(self, title: str) -> None:
        if self._steps and self._console.is_terminal:
            time.sleep(_PAUSE_SECONDS)
        self._steps += 1
        self._console.print()
        self._console.rule(Text(f"{self._steps}. {title}", "bold"), align="left", style="dim")

    def pull(self, pull: PullRequest) -> None:
        self._console.print(Text.assemble(f"Pull request #{pull.number}: ", (pull.title, "italic")))
        for diff in pull.diff():
            self._indented(Text(diff.path, "dim"))
            for line in diff.patch.splitlines():
                if colour := {"+": "green", "-": "red"}.get(line[:1]):
                    self._indented(Text(line, colour))

    def post(self, what: str, markdown: str, unfolded: Collection[str] = ()) -> None:
        markdown = _FOOTNOTE.sub(r"[\1]", _with_fold(markdown, unfolded)).replace("<br>", ", ")
        text = _LINK.sub(r"\1", _SMALL_PRINT.sub("", _MARKER.sub("", markdown)))
        title = Text.assemble(("skipwarden", "bold"), f" {what}")
        self._console.print(Panel(_Post(text), title=title, title_align="left", border_style="blue"))

    def _indented(self, text: Text) -> None:
        self._console.print(Padding.indent(text, 2))
