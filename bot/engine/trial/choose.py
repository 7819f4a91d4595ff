"""Which debt is worth a trial, and how many runs prove it."""

from bot.engine.audit import Survey
from bot.engine.fingerprints import digest
from bot.engine.ledger import Ledger, LedgerRow
from bot.engine.trial.firing import Firing
from bot.model import Site

# One that fails every fourth time passes ten runs once in eighteen trials.
FLAKY_RUNS = 10


def debt_to_try(ledger: Ledger) -> list[LedgerRow]:
    """What is due comes first. A gate stays, even one that is due: its guard no longer fires."""
    return [row for row in ledger.entries if row.classification.is_debt]


def key_of(site: Site) -> str:
    """The App stores it, so its spelling must not change. It holds no line number."""
    return digest(site.path, site.scope) + digest(site.kind, site.condition or "", site.reason or "")


def runs_needed(row: LedgerRow, repeat: int) -> int:
    return max(FLAKY_RUNS, 2 * repeat) if row.classification.cause == "flaky" else repeat


def provable_in_ci(row: LedgerRow, surveyed: Survey) -> bool:
    """Whether one run of CI could prove it. `lift` may still refuse it, for what only the file shows."""
    site = row.site
    if not site.tests or site.is_placeholder or runs_needed(row, 1) > 1:
        return False
    firing = Firing(surveyed)
    places = (frozenset(), *(frozenset([name]) for name in surveyed.config.full_vocabulary.platforms))
    return any(all(firing.fires(site, test, place) for test in site.tests) for place in places)
