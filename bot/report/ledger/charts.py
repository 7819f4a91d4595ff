"""Debt by age, platform and folder, as bars split by cause."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from bot.engine.ledger import Ledger, LedgerRow
from bot.reasons.debt import DEBT_CAUSES
from bot.text import one_line

_AGES = (
    (91, "under 3 months"),
    (182, "3 to 6 months"),
    (365, "6 to 12 months"),
    (730, "1 to 2 years"),
    (1461, "2 to 4 years"),
)
_OLDEST = "over 4 years"
_BARS = 7


class Segment(NamedTuple):
    cause: str
    skips: int
    start: float
    length: float
    """Like `start`, a share of the longest bar."""


class Bar(NamedTuple):
    label: str
    total: int
    segments: list[Segment]
    rows: list[int]
    """Its entries, by their place in the ledger."""


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    if_empty: str = "No debt."


def charts(ledger: Ledger) -> list[Chart]:
    by_age = _group(ledger, lambda entry: [_age(entry.since, ledger.today)])
    by_platform = _group(ledger, lambda entry: ledger.platform_titles(entry) or ["any platform"])
    by_folder = _group(ledger, lambda entry: [entry.site.path.rpartition("/")[0] or "."])
    ages = Chart("Debt by age", [])
    if set(by_age) == {"unknown"}:
        ages = ages._replace(if_empty="Ages are unknown." if ledger.ages else "Run with --ages to see this.")
    elif by_age:
        labels = [*(label for _, label in _AGES), _OLDEST, *by_age.keys() & {"unknown"}]
        ages = ages._replace(bars=_bars(ledger, [(label, by_age.get(label, [])) for label in labels]))
    return [
        ages,
        Chart("Debt by platform", _bars(ledger, _largest(by_platform))),
        Chart("Debt by folder", _bars(ledger, _largest(by_folder))),
    ]


def _age(since: date | None, today: date) -> str:
    if since is None:
        return "unknown"
    return next((label for days, label in _AGES if (today - since).days < days), _OLDEST)


def _group(ledger: Ledger, labels: Callable[[LedgerRow], Iterable[str]]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index, entry in enumerate(ledger.entries):
        for label in labels(entry) if entry.classification.is_debt else ():
            groups[one_line(label, 500)].append(index)
    return dict(groups)


def _largest(groups: dict[str, list[int]]) -> list[tuple[str, list[int]]]:
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    if len(ranked) <= _BARS:
        return ranked
    rest = ranked[_BARS - 1 :]
    return [*ranked[: _BARS - 1], (f"{len(rest)} others", sorted({row for _, rows in rest for row in rows}))]


def _bars(ledger: Ledger, groups: Sequence[tuple[str, list[int]]]) -> list[Bar]:
    longest = max((len(rows) for _, rows in groups), default=0)
    bars = []
    for label, rows in groups:
        counts = Counter(ledger.entries[row].classification.cause for row in rows)
        segments, start = [], 0
        for cause in filter(counts.get, DEBT_CAUSES):
            segments.append(Segment(cause, counts[cause], start / longest, counts[cause] / longest))
            start += counts[cause]
        bars.append(Bar(label, len(rows), segments, rows))
    return bars
