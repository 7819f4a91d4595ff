"""The last word on a site, wherever its tests ran."""

from collections.abc import Set

from bot.conditions import is_always
from bot.engine.audit import Survey
from bot.engine.ledger import LedgerRow
from bot.engine.trial.choose import runs_needed
from bot.engine.trial.firing import Firing
from bot.engine.trial.model import Tried
from bot.engine.trial.showings import Showing
from bot.model import Site
from bot.text import join_words, plural
from bot.vocabulary.platforms import title_of


def concluded(
    row: LedgerRow, worst: Showing, runs: int, repeat: int, lifted: Set[Site], surveyed: Survey
) -> Tried:
    site, needed = row.site, runs_needed(row, repeat)
    if worst.verdict != "passes":
        return Tried(site, worst.verdict, worst.detail, runs)
    if runs < needed:
        return Tried(site, "not-run", f"it passed {plural(runs, 'run')}, and needs {needed}", runs)
    # A runner reports a test that returns early as passed.
    over = (other for test in site.tests for other in surveyed.found.skips.get(test, ()))
    silent = [other for other in over if other.effect == "silent" and other not in lifted]
    if certain := next((other for other in silent if is_always(other.guard)), None):
        return Tried(site, "empty", f"line {certain.line} ends it before it checks anything", runs)
    doubts = [f"line {other.line} may end it early" for other in silent[:1]]
    vocabulary = surveyed.config.full_vocabulary
    platforms = row.platforms if row.platforms[1:] else sorted(Firing(surveyed).meant_for(site))
    if titles := [title_of(platform, vocabulary) for platform in platforms]:
        doubts.append(f"the skip is there for {join_words(titles)}")
    return Tried(site, "passes", "; ".join(doubts), runs)
