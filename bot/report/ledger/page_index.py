"""What the page's script filters by: the rows of each choice, and the tests of each row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bot.engine.ledger import Ledger, LedgerRow
from bot.report.json_report import Json
from bot.report.ledger.charts import Chart
from bot.text import one_line


def page_index(ledger: Ledger, charts: Sequence[Chart]) -> Json:
    mistakes = set(ledger.mistakes)
    choices: dict[str, dict[str, list[int]]] = {
        name: defaultdict(list) for name in ("class", "cause", "tracker", "finding", "trial")
    }
    for row, entry in enumerate(ledger.entries):
        choices["class"][entry.status].append(row)
        choices["cause"][entry.classification.cause].append(row)
        if entry.classification.is_debt and not entry.trackers:
            choices["tracker"]["none"].append(row)
        if not mistakes.isdisjoint(entry.findings):
            choices["finding"]["mistake"].append(row)
        if entry.trial:
            choices["trial"][entry.trial.verdict].append(row)
    choices |= {chart.name: chart.groups for chart in charts}

    # Each test is spelled once, under its class, and a `setUp` over hundreds of them is one range.
    covered = [set(_tests(entry, ledger)) for entry in ledger.entries]
    numbers = {test: number for number, test in enumerate(sorted(set().union(*covered)))}
    names = defaultdict(list)
    for holder, name in numbers:
        names[holder].append(name)
    return {
        "choices": choices,
        "tests": [[one_line(holder, 1000), listed] for holder, listed in names.items()],
        "covers": [_ranges(numbers[test] for test in tests) for tests in covered],
    }


def _tests(entry: LedgerRow, ledger: Ledger) -> Iterator[tuple[str, str]]:
    """Yield node ids in two parts. A star ends a name that a generator may make longer."""
    for test in entry.site.tests:
        holder, _, name = str(test).rpartition("::")
        yield holder, name if ledger.audit.survey.found.by_id[test].start.keeps_name else f"{name}*"
    if not entry.site.tests:
        yield from (("", place) for place in entry.site.covers)


def _ranges(numbers: Iterable[int]) -> list[list[int]]:
    """Each leaves out its end."""
    ranges: list[list[int]] = []
    for number in sorted(numbers):
        if ranges and ranges[-1][1] == number:
            ranges[-1][1] += 1
        else:
            ranges.append([number, number + 1])
    return ranges
