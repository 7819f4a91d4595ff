"""Debt by age, platform and folder, as bars split by cause."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from bot.engine.filters import acting_on
from bot.engine.ledger import Ledger, LedgerRow
from bot.reasons.debt import DEBT_CAUSES
from bot.text import one_line
from bot.vocabulary.platforms import axis_of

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


class Chart(NamedTuple):
    name: str
    bars: list[Bar]
    groups: dict[str, list[int]]
    """The entries under each label, by their place in the ledger. Small groups have no bar."""
    if_empty: str = "No debt."


def charts(ledger: Ledger) -> list[Chart]:
    by_age = _group(ledger, lambda entry: [_age(entry.since, ledger.today)])
    by_folder = _group(ledger, lambda entry: [entry.site.path.rpartition("/")[0] or "."])
    ages = Chart("age", [], by_age)
    if set(by_age) == {"unknown"}:
        ages = ages._replace(if_empty="Ages are unknown." if ledger.ages else "Run with --ages to see this.")
    elif by_age:
        labels = [*(label for _, label in _AGES), _OLDEST, *by_age.keys() & {"unknown"}]
        ages = ages._replace(bars=_bars(ledger, [(label, by_age.get(label, [])) for label in labels]))
    folders = sorted(by_folder.items(), key=lambda group: (-len(group[1]), group[0]))
    return [ages, _ranked(ledger, "platform", _by_platform(ledger)), _ranked(ledger, "folder", folders)]


def _by_platform(ledger: Ledger) -> list[tuple[str, list[int]]]:
    """Debt that skips everywhere counts on each platform. Those that skips name most often come first."""
    named = Counter(platform for entry in ledger.entries for platform in entry.platforms)
    ranked = sorted(named, key=lambda platform: (-named[platform], platform))
    # Beside devices, a bar for Windows would hold the debt of every one of them.
    axes = [axis_of(platform, ledger.audit.survey.config.full_vocabulary) for platform in ranked]
    acting = acting_on(ledger, (name for name, axis in zip(ranked, axes, strict=True) if axis == axes[0]))
    groups = [(one_line(ledger.title_of(platform), 500), rows) for platform, rows in acting.items() if rows]
    return groups or [*_group(ledger, lambda entry: [] if entry.platforms else ["any platform"]).items()]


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


def _ranked(ledger: Ledger, name: str, groups: list[tuple[str, list[int]]]) -> Chart:
    shown = groups
    if len(groups) > _BARS:
        rest = sorted({row for _, rows in groups[_BARS - 1 :] for row in rows})
        shown = [*groups[: _BARS - 1], ("all others", rest)]
    return Chart(name, _bars(ledger, shown), dict([*groups, *shown]))


def _bars(ledger: Ledger, groups: Sequence[tuple[str, list[int]]]) -> list[Bar]:
    longest = max((len(rows) for _, rows in groups), default=0)
    bars = []
    for label, rows in groups:
        counts = Counter(ledger.entries[row].classification.cause for row in rows)
        segments, start = [], 0
        for cause in filter(counts.get, DEBT_CAUSES):
            segments.append(Segment(cause, counts[cause], start / longest, counts[cause] / longest))
            start += counts[cause]
        bars.append(Bar(label, len(rows), segments))
    return bars
