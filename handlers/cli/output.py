"""Printing, and the options that the reporting subcommands share."""

import argparse
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bot.config.model import Config
from bot.model import LEVELS, Finding, NotAnalysed, Site
from bot.report.json_report import dumps
from bot.report.sarif import sarif_log
from bot.text import one_line

if TYPE_CHECKING:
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


def warn(message: str) -> None:
    print(f"skipwarden: {one_line(message, 2000)}", file=sys.stderr)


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


def print_json(report: Mapping[str, Any]) -> None:
    print(dumps(report))


def print_sarif(
    findings: Sequence[Finding], not_analysed: Sequence[NotAnalysed], anchor: Site | None = None
) -> None:
    from importlib.metadata import version  # It takes as long to load as ten of our modules.

    print_json(sarif_log(findings, not_analysed, version=version("skipwarden"), anchor=anchor))


def print_lines(lines: Iterable["Text"]) -> None:
    """Print in colour on a terminal, unless NO_COLOR is set. Wrapping is left to the terminal."""
    from rich.console import Console

    console = Console(soft_wrap=True)
    # rich would end the process with status 1 on a closed pipe, which means a finding here.
    with console.capture() as capture:
        for line in lines:
            console.print(line)
    sys.stdout.write(capture.get())
