"""Pieces of a report for the terminal. Users' text goes in as `Text`, so it is never markup or an escape."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from bot.engine.coverage import reach_of
from bot.engine.verdict import Waived
from bot.model import LEVELS, Finding, NotAnalysed, NotUnderstood, Site, gravest_first
from bot.report.not_understood import by_name, vocabulary_for
from bot.report.plain import command_lines, printable
from bot.text import join_words, one_line, plural

LEVEL_STYLES = {"note": "bold cyan", "warning": "bold yellow", "error": "bold red"}
_NAMES_SHOWN = 20
DIFF_STYLES = {"+": "green", "-": "red"}
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_EXCERPT_LINES = 8
_EXCERPT_COLUMNS = 200


def sentence(text: str, style: str = "") -> Text:
    """Show one of our messages, with its code spans picked out."""
    line = Text(one_line(text, 2000), style)
    line.highlight_regex(_CODE_SPAN, "magenta")
    return line


def heading(title: str) -> Text:
    return Text(f"\n{title}", "bold")


def location(path: str, line: int | None = None) -> Text:
    """Write `path:line`, which editors and terminals open on a click."""
    return Text(printable(f"{path}:{line}" if line else path), "blue")


def finding_lines(finding: Finding) -> Iterator[Text]:
    """A note with no command is one line; all else has the source, the advice and the suggestion."""
    where = location(finding.path, finding.line) + ": " if finding.path else ""
    label = (f"{finding.level}[{finding.rule}]", LEVEL_STYLES[finding.level])
    yield Text.assemble(where, label, ": ", sentence(finding.message))
    if finding.level == "note" and not finding.command:
        return
    edit, subject = finding.suggestion, finding.subject
    width = len(str(max(finding.end_line or 0, finding.line or 0))) + 2
    if subject and subject.source:
        yield from _excerpt(subject.source, subject.line, width)
    if finding.advice:
        yield Text.assemble((f"{'':{width}} = ", "dim"), sentence(finding.advice))
    yield from (Text(f"{'':{width}}   {line}", "magenta") for line in command_lines(finding.command))
    if edit:
        lines = f"line {edit.start_line}"
        if edit.end_line > edit.start_line:
            lines = f"lines {edit.start_line} to {edit.end_line}"
        action = f"replace {lines} with" if edit.text else f"delete {lines}"
        yield Text.assemble((f"{'':{width}} = ", "dim"), f"Suggestion: {action}")
        for line in edit.text.split("\n") if edit.text else ():
            yield Text(f"{'':{width}} + {printable(line)}", DIFF_STYLES["+"])


def findings_lines(findings: Sequence[Finding]) -> Iterator[Text]:
    """Errors, then warnings, then the notes in one block."""
    ranked = gravest_first(findings)
    for index, finding in enumerate(ranked):
        if not index or ranked[index - 1].level != "note":
            yield Text()
        yield from finding_lines(finding)


def site_line(site: Site) -> Text:
    line = Text.assemble(location(site.path, site.line), "  ", one_line(site.kind))
    if site.left_out_of and site.scope:
        line.append(f" {one_line(site.scope, 120)}")
    # The condition of a marker is its own name.
    if site.condition and site.condition != site.kind:
        line.append_text(Text.assemble((" if ", "dim"), (one_line(site.condition, 120), "magenta")))
    if site.reason:
        line.append(f'  "{one_line(site.reason, 120)}"')
    if reach := reach_of(site):
        line.append(f"  ({reach})", "dim")
    return line


def waived_lines(waived: Sequence[Waived]) -> Iterator[Text]:
    if waived:
        yield heading("Waived")
    for item in waived:
        finding = item.finding
        where = location(finding.path, finding.line) + ": " if finding.path else ""
        yield Text.assemble("  ", where, f"{finding.rule}: {one_line(item.waiver.why)}")


def not_analysed_lines(files: Sequence[NotAnalysed]) -> Iterator[Text]:
    if files:
        yield heading("Not analysed")
    for file in files:
        yield Text.assemble("  ", location(file.path), ": ", sentence(file.why))


def tally(findings: Iterable[Finding]) -> str:
    """Write "1 error and 2 notes", or "no findings"."""
    counts = Counter(finding.level for finding in findings)
    return (
        join_words([plural(counts[level], level) for level in LEVELS[::-1] if counts[level]]) or "no findings"
    )


def columns(rows: Sequence[Sequence[Text]]) -> Iterator[Text]:
    """Align rows of cells. Nothing is cut or wrapped, so that a test's name can be copied."""
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        line = Text("  ")
        for cell, width in zip(row, widths, strict=True):
            line.append_text(cell).append(" " * (width - cell.cell_len + 2))
        line.rstrip()
        yield line


def _excerpt(source: str, first: int, width: int) -> Iterator[Text]:
    lines = source.split("\n")
    for number, line in enumerate(lines[:_EXCERPT_LINES], first):
        code = Text(printable(line.rstrip("\r")))
        code.truncate(_EXCERPT_COLUMNS, overflow="ellipsis")
        yield Text.assemble((f"{number:{width}} | ", "dim"), code)
    if len(lines) > _EXCERPT_LINES:
        yield Text(f"{'':{width}} | and {plural(len(lines) - _EXCERPT_LINES, 'more line')}", "dim")


def not_understood_lines(items: Sequence[NotUnderstood]) -> Iterator[Text]:
    groups = by_name(items)
    if groups:
        yield heading(f"Not understood ({len(items):,})")
    for name, uses in list(groups.items())[:_NAMES_SHOWN]:
        first = location(uses[0].path, uses[0].line)
        yield Text.assemble(f"  {one_line(name)}  ", (f"{plural(len(uses), 'use')}, as at ", "dim"), first)
    if len(groups) > _NAMES_SHOWN:
        yield Text(
            f"  and {plural(len(groups) - _NAMES_SHOWN, 'more name')}; --format json lists them all", "dim"
        )
    if lesson := vocabulary_for(items):
        yield Text("  If these skip tests, say so in .github/skipwarden.yml:", "dim")
        yield from (Text(f"    {line}", "dim") for line in lesson.split("\n"))
