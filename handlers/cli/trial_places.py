"""The sites that the PATH arguments of `trial` ask for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bot.errors import InputError
from bot.git.audited import Audited
from bot.model import Site


class _Place(NamedTuple):
    path: str
    line: int | None

    def holds(self, site: Site) -> bool:
        if self.line:
            return site.path == self.path and (site.guard_line or site.line) <= self.line <= site.end_line
        # An exclusion stands in a script, and belongs to the tests that it leaves out.
        paths = (site.path, *(test.path for test in site.tests))
        return any(is_under(path, self.path) for path in paths)


def is_under(path: str, place: str) -> bool:
    return not place or f"{path}/".startswith(f"{place}/")


class TrialPlaces:
    def __init__(self, typed: Sequence[str], audited: Audited) -> None:
        self._places = [_place(text, audited) for text in typed or ["."]]
        self._folder = audited.folder

    def hold(self, site: Site) -> bool:
        return any(place.holds(site) for place in self._places)

    def is_out_of_reach(self, site: Site) -> bool:
        """It stands outside the current folder, where nothing outside was asked for."""
        stays_inside = all(is_under(place.path, self._folder) for place in self._places)
        return stays_inside and not is_under(site.path, self._folder)

    def lines_without(self, sites: Sequence[Site]) -> list[str]:
        missed = (place for place in self._places if place.line and not any(map(place.holds, sites)))
        return [f"{place.path}:{place.line}" for place in missed]


def _place(text: str, audited: Audited) -> _Place:
    match = re.fullmatch(r"(.+):(\d{1,9})", text)
    name, line = (match[1], int(match[2])) if match else (text, None)
    file = Path(name).resolve()
    if not file.is_relative_to(audited.root):
        raise InputError(f"{name} is outside {audited.root}: start the trial in the checkout that holds it")
    path = "/".join(file.relative_to(audited.root).parts)
    if path and not any(f"{each}/".startswith(f"{path}/") for each in audited.tree.entries):
        why = "git ignores it, or it holds no file" if file.exists() else "there is no such file or folder"
        raise InputError(f"cannot try {name}: {why}")
    return _Place(path, line)
