"""Printing, and the options that the reporting subcommands share."""

import argparse
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from typing import TYPE_CHECKING, Any, TextIO

from bot.config.model import Config
from bot.errors import InputError
from bot.model import LEVELS, Finding, NotAnalysed, Site
from bot.report.plain import without_log_commands
from bot.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.text import Text


def add_format(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    """The first format is the default."""
    parser.add_argument(
        "--format", type=str.lower, choices=formats, default=formats[0], help="default: %(default)s"
    )


def add_fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        type=str.lower,
        choices=(*LEVELS, "never"),
        help="exit with 1 for a finding at or above this level (default: the config's, else error)",
    )


def with_fail_on(config: Config, options: argparse.Namespace) -> Config:
    return replace(config, fail_on=options.fail_on) if options.fail_on else config


def write(content: str | bytes) -> None:
    """All standard output goes through here. The caller has made it safe for a CI log."""
    if sys.stdout is None:
        raise InputError("cannot write to standard output: it is closed")
    try:
        _send(sys.stdout, content)
    except BrokenPipeError:
        raise  # The reader has seen enough, as `head` does.
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from error


def warn(message: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):  # There is nowhere left to say so.
            _send(sys.stderr, without_log_commands(f"skipwarden: {one_line(message, 2000)}\n"))


def _send(stream: TextIO, content: str | bytes) -> None:
    # File names need not be valid UTF-8, nor the terminal able to show every reason.
    data = content.encode(stream.encoding, "backslashreplace") if isinstance(content, str) else content
    try:
        while data:  # Under PYTHONUNBUFFERED, a disk that fills up takes a part and raises nothing.
            data = data[stream.buffer.write(data) :]
        stream.flush()
    except OSError:
        # Python flushes once more at exit, which would fail again and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def warn_of_problems(config: Config) -> None:
    latest = config.edited or config
    for problem in latest.problems:
        warn(f"{latest.path}: {problem}")
    if config.problems and latest.problems:
        warn(f"{latest.path} is ignored until that is fixed; the defaults apply")
    elif latest.problems:
        warn(f"{latest.path} will be ignored if this change is merged as it is")
    elif config.problems:
        warn(f"{config.path} is broken in the base, so the defaults apply until this change is merged")


def print_text(text: str) -> None:
    write(without_log_commands(text))


def print_json(report: Mapping[str, Any]) -> None:
    from bot.report.json_report import dumps

    write(without_log_commands(f"{dumps(report)}\n", "\\u{:04x}"))


def print_sarif(
    findings: Sequence[Finding], not_analysed: Sequence[NotAnalysed], anchor: Site | None = None
) -> None:
    from importlib.metadata import version  # It takes as long to load as ten of our modules.

    from bot.report.sarif import sarif_log, what_is_cut

    print_json(sarif_log(findings, not_analysed, version=version("skipwarden"), anchor=anchor))
    if cut := what_is_cut(findings):
        warn(cut)


def print_lines(lines: Iterable["Text"]) -> None:
    """Print in colour on a terminal, unless NO_COLOR is set. Wrapping is left to the terminal."""
    from rich.console import Console

    # rich would handle a failed write its own way, such as with status 1, which means a finding here.
    console = Console(file=(text := StringIO()), force_terminal=Console().is_terminal, soft_wrap=True)
    for line in lines:
        console.print(line)
    print_text(text.getvalue())


def progress_bar() -> "Progress":
    """On standard error, and only on a terminal. A description is plain text."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    label = TextColumn("{task.description}", markup=False)
    return Progress(*columns, label, console=console, transient=True, disable=not console.is_terminal)
