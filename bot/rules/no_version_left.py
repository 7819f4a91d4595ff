"""Version guards that leave a test no supported version to run on."""

from collections.abc import Iterator, Sequence

from bot.conditions import Atom, Condition, VersionCheck, atoms, signed_atoms
from bot.logic import evaluate
from bot.model import Site, TestId, skip_condition
from bot.rules.base import Facts
from bot.text import join_words, quote
from bot.versions.citation import cite
from bot.versions.floors import holds_throughout, settled_value
from bot.versions.model import governs
from bot.versions.quantities import name_of


def outlived_by(site: Site, facts: Facts) -> str | None:
    """Name the minimums that make a guard always fire. The project's own version marks a deadline."""
    if site.is_indirect or site.effect != "skip":
        return None
    versions = facts.versions.at(site.path)
    minimums: dict[str, str] = {}
    settled: dict[Atom, bool] = {}
    for atom, positive in signed_atoms(site.guard):
        if not isinstance(atom, VersionCheck) or atom.quantity in versions.names:
            continue
        if (floor := versions.minimums.get(atom.quantity)) and settled_value(atom, versions) == positive:
            settled[atom] = positive
            minimum = quote(f"{name_of(atom.quantity, facts.vocabulary)} {floor.version}")
            minimums[atom.quantity] = f"{minimum} ({cite(floor)})"
    if settled and governs(versions, site.path) and evaluate(site.guard) is None:
        return join_words(list(minimums.values())) if evaluate(site.guard, settled.get) else None
    return None


def closed_gaps(facts: Facts) -> Iterator[tuple[Site, list[TestId], str]]:
    """Yield each site that skips the last versions which other sites left, its tests, and the quantity."""
    skips = (*facts.table.sites, *facts.table.context) if facts.sites else ()
    # Nearly all guards skip old versions, and those alone always leave the newest.
    capped = {test for site in skips if _may_skip_the_newest(site.guard) for test in site.tests}
    for site in reversed(facts.sites) if capped else ():
        if site.effect != "skip" or capped.isdisjoint(site.tests):
            continue
        for quantity in dict.fromkeys(a.quantity for a in atoms(site.guard) if isinstance(a, VersionCheck)):
            if all(_closes(site, test, quantity, facts) for test in site.tests):
                yield site, list(site.tests), quantity
                break


def _may_skip_the_newest(guard: Condition) -> bool:
    return any(
        isinstance(atom, VersionCheck) and (atom.operator in (">", ">=", "!=")) == positive
        for atom, positive in signed_atoms(guard)
    )


def _closes(site: Site, test: TestId, quantity: str, facts: Facts) -> bool:
    def leaves_none(sites: Sequence[Site]) -> bool:
        return holds_throughout(skip_condition(test, sites), quantity, facts.versions, test.path)

    skips = [other for other in facts.table.skips.get(test, ()) if other.effect == "skip"]
    others = [other for other in skips if other is not site]
    return leaves_none(skips) and not leaves_none(others) and not leaves_none([site])
