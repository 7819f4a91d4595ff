"""The lowest version that a set of requirements allows."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from packaging.markers import Marker
from packaging.requirements import Requirement

from bot.syntax.constants import UNKNOWN, Located
from bot.versions.files import Files, declared_in, join
from bot.versions.model import Declared
from bot.versions.order import Numbers, parse_release, point
from bot.versions.quantities import normalise

# Poetry adds `^`, `~` and bare versions to the standard operators.
_LOWER_BOUND = re.compile(r"(?:^|(?<=[,\s]))(?:>=|>|===?|~=|\^|~)?(v?\d[\w.+*-]*)")
_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S+)")
_GENERATED = re.compile(r"--hash[= ]|^[ \t]*#[ \t]*via\b|^#.*(?:auto-?generated|pip freeze)", re.I | re.M)
_PYTHON_ONLY = re.compile(r'(?:python_version|"[\d.*]*"|\band\b|\bor\b|[\s()<>=!~])*+')
_NEWEST_PYTHON_MINOR = 25
_MAX_FILES = 6


def height(declared: Declared) -> Numbers:
    release = parse_release(declared.version)
    return point(*release) if release else ()


def floor_of(specifier: str, source: Located) -> Declared | None:
    """Return the lowest version of `>=1.2,<2`, or of alternatives such as `^1.2 || ^2`."""
    floors = []
    for alternative in re.split(r"\|+", specifier):
        tight = re.sub(r"(?<=[<>=!~^])\s+", "", alternative.strip())
        bounds = [text.removesuffix(".*") for text in _LOWER_BOUND.findall(tight) if parse_release(text)]
        if not bounds:
            return None
        floors.append(max(map(partial(declared_in, source), bounds), key=height))
    return min(floors, key=height)


def minimums_of(requirements: Iterable[Located], python: Declared | None) -> dict[str, Declared]:
    """Return the floors that hold on every platform and every supported Python."""
    by_name: dict[str, list[tuple[Declared, Marker | None]]] = defaultdict(list)
    for source in requirements:
        requirement = _parse(source.text)
        if requirement and (floor := floor_of(str(requirement.specifier), source)):
            by_name[normalise(requirement.name)].append((floor, requirement.marker))
    release = parse_release(python.version) if python else None
    oldest = (
        min(point(release.numbers)[1], _NEWEST_PYTHON_MINOR) if release and release.numbers[0] == 3 else 0
    )
    minimums = {}
    for name, options in by_name.items():
        per_python = [
            max((floor for floor, marker in options if _applies(marker, minor)), key=height, default=None)
            for minor in range(oldest, _NEWEST_PYTHON_MINOR + 1)
        ]
        if all(per_python):
            minimums[name] = min(filter(None, per_python), key=height)
    return minimums


def read_requirements(files: Files, path: str, seen: set[str]) -> list[Located]:
    """Return the lines of a requirements file and of those that it includes; none for a lock file."""
    if path in seen or len(seen) >= _MAX_FILES:
        return []
    seen.add(path)
    text = files.text(path) or ""
    if _GENERATED.search(text):
        return []
    found = []
    for line in lines_of(Located(text, path, 1)):
        if not (include := _INCLUDE.fullmatch(line.text)):
            found.append(line)
        else:
            found += read_requirements(files, join(posixpath.dirname(path), include[1]), seen)
    return found


def lines_of(block: Located) -> list[Located]:
    """Split text into its lines, without comments, and with continued lines joined."""
    found, start, pending = [], 0, ""
    for offset, line in enumerate(block.text.split("\n")):
        start = start if pending else offset
        pending += re.sub(r"(?:^|\s)#.*", "", line).strip()
        if pending.endswith("\\"):
            pending = pending[:-1]
        elif pending:
            found.append(replace(block, text=pending, line=block.line + start))
            pending = ""
    return found


def _parse(text: str) -> Requirement | None:
    specifier, semicolon, marker = text.partition(";")
    first, *others = specifier.split(",")
    known = ",".join([first, *(clause for clause in others if UNKNOWN not in clause)])
    try:
        return Requirement(known + semicolon + marker)
    except (ValueError, RecursionError):
        return None


def _applies(marker: Marker | None, python_minor: int) -> bool:
    """A marker on anything but the Python version may be false, so it gives no floor."""
    if marker is None:
        return True
    try:
        is_decidable = _PYTHON_ONLY.fullmatch(str(marker)) is not None
        return is_decidable and marker.evaluate({"python_version": f"3.{python_minor}"})
    except (ValueError, KeyError):
        return False
