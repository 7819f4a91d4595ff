"""Which debt is worth a trial, and how many runs prove it."""

from bot.conditions import OnPlatform, atoms
from bot.engine.audit import Survey
from bot.engine.fingerprints import digest
from bot.engine.ledger import Ledger, LedgerRow
from bot.engine.trial.firing import Firing
from bot.logic import evaluate
from bot.model import Site
from bot.reasons.debt import classify

# One that fails every fourth time passes ten runs once in eighteen trials.
FLAKY_RUNS = 10


def debt_to_try(ledger: Ledger) -> list[LedgerRow]:
    """What is due comes first. A gate stays, even one that is due: its guard no longer fires."""
    return [
        row for row in ledger.entries if row.classification.is_debt and not _is_gate_with_a_to_do(row.site)
    ]


def _is_gate_with_a_to_do(site: Site) -> bool:
    """A wish beside "only on TPU" to add one platform is no reason to open the test to all others."""
    named = [atom for atom in atoms(site.guard) if isinstance(atom, OnPlatform)]
    if not (named and site.comments) or site.lane:
        return False
    fires_on_all_others = evaluate(site.guard, lambda atom: False if atom in named else None) is True
    return fires_on_all_others and not classify(site.completed(comments=())).is_debt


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
