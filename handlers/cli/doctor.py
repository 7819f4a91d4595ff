"""`skipwarden doctor`: check the App's set-up, and say how to mend each fault."""

import argparse
import os
from collections.abc import Iterator, Sequence

from rich.text import Text

from bot.text import join_words, one_line, plural
from handlers.cli import output
from handlers.doctor.diagnosis import Diagnosis
from handlers.doctor.examine import examine

_STYLES = {"ok": "green", "warning": "yellow", "error": "bold red", "unknown": "dim"}
_LINE_CHARACTERS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Run it with the server's environment, user and folder. It changes nothing, and exits with 1 if"
        " it finds an error."
    )
    output.add_format(parser, ("text", "json"))


def run(options: argparse.Namespace) -> int:
    found = examine(os.environ)
    fails = any(each.status == "error" for each in found)
    if options.format == "json":
        output.print_json({"schema": 1, "checks": [each._asdict() for each in found], "fails": fails})
    else:
        output.print_lines(_lines(found))
    return int(fails)


def _lines(found: Sequence[Diagnosis]) -> Iterator[Text]:
    for each in found:
        yield Text.assemble(
            (f"{each.status:9}", _STYLES[each.status]),
            (f"{each.check:15}", "bold"),
            one_line(each.message, _LINE_CHARACTERS),
        )
        if each.remedy:
            yield Text(f"{'':24}{one_line(each.remedy, _LINE_CHARACTERS)}", "cyan")
    statuses = [each.status for each in found]
    counts = [plural(statuses.count(status), status) for status in ("error", "warning") if status in statuses]
    if "unknown" in statuses:
        counts.append(f"{statuses.count('unknown')} unknown")
    yield Text(f"\n{join_words(counts) or 'All is well'}.", "bold")
