"""What the oldest supported versions settle about a guard."""

from collections.abc import Callable

from bot.conditions import Atom, Condition, VersionCheck, atoms, signed_atoms
from bot.logic import Knowledge, evaluate
from bot.model import Site
from bot.versions.model import Declared, Versions, governs
from bot.versions.order import (
    TextCheck,
    parse_release,
    point,
    value_at,
    value_from,
    values_along,
)
from bot.versions.quantities import spell

_TWO_DIGIT_PYTHON = (3, 10)


def floor_of(quantity: str, versions: Versions) -> Declared | None:
    """The project's own version is only a floor: a guard on a later one is a deadline, and not dead."""
    return versions.project if quantity in versions.names else versions.minimums.get(quantity)


def settled_value(check: VersionCheck, versions: Versions) -> bool | None:
    """Return the value that a check has on every supported version, if it has one."""
    floor = floor_of(check.quantity, versions)
    release = floor.release if floor and check.scale == floor.scale else None
    if not floor or not release or misordered(check, versions):
        return None
    # A version module may name the next release, and add `.dev` to it when it runs.
    may_be_early = floor is versions.project and (floor.path or "").endswith("version.py")
    is_early = release.stage < 0 or (may_be_early and not check.is_tuple and not check.digits)
    return value_from(check, point(release.numbers, -1 if is_early else 0))


def likely_value(check: VersionCheck, versions: Versions) -> bool | None:
    """As `settled_value`, if nobody runs anything older than what the minimum releases came with."""
    floor = versions.shipped.get(check.quantity)
    if not floor or not floor.release or check.scale != floor.scale:
        return settled_value(check, versions)
    # A build of the tag's own day may have come after it.
    return value_from(check, point(floor.release.numbers, -1 if floor.scale == "date" else 0))


def silencing_checks(
    site: Site, versions: Versions, value_of: Callable[[VersionCheck, Versions], bool | None] = settled_value
) -> dict[VersionCheck, bool]:
    """Return the checks that keep a guard from ever firing, each with the value that it always has."""
    versions = versions.at(site.path)
    settled = {
        atom: not positive
        for atom, positive in signed_atoms(site.guard)
        if isinstance(atom, VersionCheck) and value_of(atom, versions) == (not positive)
    }
    if not settled or not governs(versions, site.path):
        return {}
    known: dict[Atom, bool] = dict(settled.items())
    return settled if evaluate(site.guard, known.get) is False and evaluate(site.guard) is None else {}


def misordered(check: VersionCheck, versions: Versions) -> str | None:
    """Name a supported release that a comparison of strings puts on the wrong side of its bound."""
    if not isinstance(check, TextCheck):
        return None
    floor = floor_of(check.quantity, versions)
    release = parse_release(floor.version) if floor else None
    known = [release.numbers] if release else []
    if check.quantity == "python" and all(numbers < _TWO_DIGIT_PYTHON for numbers in known):
        known.append(_TWO_DIGIT_PYTHON)
    for numbers in known:
        # How many zeros a release spells out is unknown, and matters only at the bound itself.
        is_bound = point(numbers) == point(check.bound)
        if not is_bound and check.value_for(spell(numbers)) != value_at(check, point(numbers)):
            return spell(numbers)
    return None


def holds_throughout(condition: Condition, quantity: str, versions: Versions, path: str) -> bool:
    """Tell whether a condition is true on every supported version of one quantity."""
    checks = [a for a in atoms(condition) if isinstance(a, VersionCheck) and a.quantity == quantity]
    if len({check.scale for check in checks}) > 1 or any(isinstance(check, TextCheck) for check in checks):
        return False
    floor = versions.at(path).minimums.get(quantity) if governs(versions, path) else None
    release = floor.release if floor and all(c.scale == floor.scale for c in checks) else None
    first = point(release.numbers, release.stage) if release else point((0,))
    values: list[dict[Atom, bool]] = [dict(step.items()) for step in values_along(checks, first)]
    return all(evaluate(condition, known.get) for known in values)


def supported(versions: Versions, path: str) -> Knowledge:
    """Know that a file is run only with the versions that its project supports."""

    def knowledge(atom: Atom) -> bool | None:
        if isinstance(atom, VersionCheck) and governs(versions, path):
            return settled_value(atom, versions.at(path))
        return None

    return knowledge
