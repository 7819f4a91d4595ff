"""A trial for the terminal: what passes comes last, where it is seen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from rich.text import Text

from bot.engine.trial.lifting import CHECKS_NOTHING
from bot.engine.trial.model import VERDICTS, Tried, Verdict
from bot.model import Site
from bot.report.terminal import heading, location, not_analysed_lines, sentence, site_line
from bot.table import Table
from bot.text import join_words, one_line, plural

_TITLES: dict[Verdict, tuple[str, str]] = {
    "passes": ("Passes", "green"),
    "flaky": ("Flaky", "yellow"),
    "fails": ("Still fails", "red"),
    "skipped": ("Skipped by something else", "dim"),
    "empty": ("Checks nothing", "dim"),
    "not-run": ("Not run", "dim"),
}
_PLACES_SHOWN = 3


def trial_lines(tried: Sequence[Tried], removed: Collection[Site], table: Table) -> Iterator[Text]:
    yield from not_analysed_lines(table.not_analysed)
    counts = Counter(each.verdict for each in tried)
    for verdict in (verdict for verdict in reversed(VERDICTS) if counts[verdict]):
        own = [each for each in tried if each.verdict == verdict]
        yield heading(f"{_TITLES[verdict][0]} ({len(own):,})")
        yield from _folded(own) if verdict == "not-run" else (line for each in own for line in _lines(each))
    yield Text()
    if not tried:
        yield sentence("There is no debt to try here. Gates are never lifted.", "bold")
        return
    parts = join_words([f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts[verdict]])
    yield sentence(f"{plural(len(tried), 'site')}: {parts}.", "bold")
    if removed:
        yield sentence(f"Removed {plural(len(removed), 'skip')} that passed: see `git diff`.", "bold green")
    elif counts["passes"]:
        yield sentence("`--fix` removes the skips that pass.")


def _lines(tried: Tried) -> Iterator[Text]:
    yield Text.assemble("  ", site_line(tried.site))
    runs = f"passed {plural(tried.runs, 'run')}" if tried.verdict == "passes" else ""
    if tried.detail != CHECKS_NOTHING and (said := "; ".join(filter(None, (runs, tried.detail)))):
        yield Text(f"    {one_line(said, 240)}", _TITLES[tried.verdict][1])


def _folded(tried: Sequence[Tried]) -> Iterator[Text]:
    by_why = defaultdict(list)
    for each in tried:
        by_why[each.detail].append(each.site)
    for why, sites in by_why.items():
        places = Text(", ").join(location(site.path, site.line) for site in sites[:_PLACES_SHOWN])
        more = f" and {len(sites) - _PLACES_SHOWN:,} more" if sites[_PLACES_SHOWN:] else ""
        yield Text.assemble("  ", places, more, ": ", (one_line(why, 240), "dim"))
