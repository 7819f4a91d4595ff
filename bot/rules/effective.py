"""The sites that are worth a question about their reason or their tracker."""

from collections.abc import Iterator

from bot.conditions import NEVER
from bot.model import FlawKind, Site
from bot.rules.base import Facts


def effective_sites(facts: Facts) -> Iterator[Site]:
    """Leave out what never fires, and what is miswritten, as with a reason in the place of a condition."""
    flaws = (flaw for flaw in facts.table.flaws if flaw.kind is FlawKind.SKIPS_NOTHING)
    miswritten = {(flaw.path, flaw.line) for flaw in flaws}
    return (site for site in facts.sites if site.guard != NEVER and (site.path, site.line) not in miswritten)
