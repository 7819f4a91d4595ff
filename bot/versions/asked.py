"""The minimums that a user asks about, ahead of a bump."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from bot.conditions import Scale, VersionCheck, atoms
from bot.errors import InputError
from bot.model import Site
from bot.versions.model import Declared, Versions
from bot.versions.order import point
from bot.versions.quantities import name_of, normalise, quantity_of_module, scale_of
from bot.vocabulary import Vocabulary

_LOOKS: dict[Scale, str] = {
    "release": "a version such as 1.4.0",
    "counter": "a whole number",
    "generation": "a number such as 5 or 9.0",
    "date": "a date such as 2026-03-18",
}


def with_asked(
    versions: Versions, asked: Mapping[str, str], sites: Iterable[Site], vocabulary: Vocabulary
) -> Versions:
    """Raise minimums, by the names that the user typed. A slip must not read as "nothing falls due"."""
    tested = {atom.quantity for site in sites for atom in atoms(site.guard) if isinstance(atom, VersionCheck)}
    known = {*tested, *versions.minimums, *vocabulary.quantities}
    names = {normalise(name_of(name, vocabulary)): name for name in known} | {name: name for name in known}
    minimums = dict(versions.minimums)
    for typed, version in asked.items():
        if normalise(typed) in versions.names:
            raise InputError(f"{typed} is this project: ask about its own version with --release")
        quantity = names.get(normalise(typed)) or names.get(quantity_of_module(typed, vocabulary))
        if quantity is None:
            hint = "".join(
                f": did you mean {name}?" for name in get_close_matches(normalise(typed), known, 1)
            )
            raise InputError(f"no guard tests '{typed}', and the project declares no minimum of it{hint}")
        now = versions.minimums.get(quantity)
        # It keeps the file that the bump will edit.
        floor = Declared(version, "asked", now.path if now else None, scale=scale_of(quantity, vocabulary))
        if not floor.release:
            raise InputError(f"the minimum of {typed} must be {_LOOKS[floor.scale]}, not '{version}'")
        if now and now.release and point(*floor.release) < point(*now.release):
            raise InputError(f"the minimum of {typed} is {now.version} already, which is above {version}")
        minimums[quantity] = floor
    raised = {name: floor for name, floor in minimums.items() if floor.origin == "asked"}
    packages = {path: _raised(each, raised) for path, each in versions.packages.items()}
    return replace(versions, minimums=minimums, packages=packages)


def _raised(package: Versions, raised: Mapping[str, Declared]) -> Versions:
    return replace(package, minimums={**package.minimums, **raised})
