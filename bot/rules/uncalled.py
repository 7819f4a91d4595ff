"""Guards that test a function instead of calling it."""

import re

from bot.conditions import Uncalled, signed_atoms
from bot.model import Site, Suggestion


def uncalled_name(site: Site, *, widens: bool) -> str | None:
    """Name a function whose being always true makes the site skip more, or else less."""
    for atom, is_positive in signed_atoms(site.guard):
        if isinstance(atom, Uncalled) and is_positive == widens:
            return atom.text.rpartition(".")[2]
    return None


def call_it(site: Site, name: str) -> Suggestion | None:
    """Add the brackets, where only one line can be meant."""
    above = site.guard_source.split("\n") if site.guard_source else []
    lines = dict(enumerate([*above, *site.source.split("\n")], site.line - len(above)))
    bare = re.compile(rf"^[^#\"']*?\b{re.escape(name)}\b(?![ \t]*[(.=])")
    edits = [(number, match) for number, text in lines.items() if (match := bare.match(text))]
    if len(edits) != 1:
        return None
    number, match = edits[0]
    return Suggestion(number, number, f"{match[0]}(){match.string[match.end() :]}")
