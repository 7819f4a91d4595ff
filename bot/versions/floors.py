"""What the oldest supported versions settle about a guard."""

from bot.conditions import Atom, VersionCheck
from bot.logic import Knowledge
from bot.model import Declared, Versions
from bot.versions.order import parse_release, point, value_from
from bot.versions.scope import governs


def floor_of(quantity: str, versions: Versions) -> Declared | None:
    """The project's own version is only a floor: a guard on a later one is a deadline, and not dead."""
    return versions.project if quantity in versions.names else versions.minimums.get(quantity)


def settled_value(check: VersionCheck, versions: Versions) -> bool | None:
    """Return the value that a check has on every supported version, if it has one."""
    floor = floor_of(check.quantity, versions)
    release = parse_release(floor.version) if floor and check.scale == "release" else None
    if not floor or not release:
        return None
    # A version module may name the next release, and add `.dev` to it when it runs.
    may_be_early = floor is versions.project and (floor.path or "").endswith("version.py")
    is_early = release.stage < 0 or (may_be_early and not check.is_tuple and not check.digits)
    return value_from(check, point(release.numbers, -1 if is_early else 0))


def supported(versions: Versions, path: str) -> Knowledge:
    """Know that a file is run only with the versions that its project supports."""

    def knowledge(atom: Atom) -> bool | None:
        if isinstance(atom, VersionCheck) and governs(versions, path):
            return settled_value(atom, versions)
        return None

    return knowledge
