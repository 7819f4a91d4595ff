"""The ledger for a spreadsheet, one row a skip."""

import codecs
import csv
import io
import re

from bot.engine.ledger import Ledger, LedgerRow
from bot.report.plain import without_log_commands
from bot.text import one_line

COLUMNS = (
    *("path", "line", "class", "cause", "due", "since", "kind", "scope", "condition", "reason", "platforms"),
    *(
        "test_count",
        "covers",
        "trackers",
        "tracker_states",
        "findings",
        "url",
        "comment",
        "trial",
        "trial_detail",
    ),
)
# Excel holds no more in a cell.
_CELL_CHARACTERS = 32_000
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*[-=+@－＝＋＠])')
_NUMBER_OR_DATE = re.compile(r"(?=.*\d)[\d\s.,:/%$eE()+-]+|true|false", re.IGNORECASE)


def ledger_csv(ledger: Ledger) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(COLUMNS)
    writer.writerows(_row(entry, ledger) for entry in ledger.entries)
    text = without_log_commands(buffer.getvalue())
    # Without the mark Excel reads UTF-8 as the local code page; some scripts trip over a needless one.
    return (b"" if text.isascii() else codecs.BOM_UTF8) + text.encode()


def _row(entry: LedgerRow, ledger: Ledger) -> list[str | int]:
    site = entry.site
    return [
        _text(site.path),
        site.line,
        "debt" if entry.classification.is_debt else "gate",
        entry.classification.cause,
        "yes" if entry.status == "due" else "no",
        entry.since.isoformat() if entry.since else "",
        *map(_text, (site.kind, site.scope, site.condition, site.reason, " ".join(entry.platforms))),
        len(site.tests),
        _text(" ".join(site.covers)),
        _text(" ".join(ledger.origin.tracker_link(tracker) or tracker.label for tracker in entry.trackers)),
        " ".join(map(ledger.state_of, entry.trackers)),
        " ".join(finding.rule for finding in (*entry.findings, *entry.inherited)),
        _text(ledger.origin.link(site.path, site.line)),
        _text(entry.comment),
        entry.trial.verdict if entry.trial else "",
        _text(entry.trial.detail if entry.trial else None),
    ]


def _text(value: str | None) -> str:
    """Put an apostrophe before what a spreadsheet would run, or turn into a number."""
    text = _FORMULA.sub("'", one_line(value or "", _CELL_CHARACTERS))
    return f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) else text
