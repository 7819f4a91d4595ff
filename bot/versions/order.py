"""Where a version check turns from false to true, and what a known floor proves about it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from bot.conditions import VersionCheck

Numbers = tuple[int, ...]

_PARTS = 8
_VERSION = re.compile(
    r"v?(\d{1,9}(?:\.\d{1,9}){0,5})(?:\.[*x])?"
    r"(?P<early>[-._]?(?:snapshot|next|canary|alpha|beta|preview|pre|rc|dev|a|b|c)[-._]?\d*)?"
    r"(?P<late>[-._]?post\d*)?(?P<dev>[-._]?dev\d*)?(?:\+[\w.-]*)?",
    re.IGNORECASE | re.ASCII,
)


class Release(NamedTuple):
    numbers: Numbers
    stage: int = 0
    """-1 for a development version or pre-release of `numbers`, 1 for a post-release."""


@dataclass(frozen=True)
class TextCheck(VersionCheck):
    """Two plain strings that are put in order, so that "2.10" comes before "2.9"."""

    text: str = ""
    """The bound as it is written."""

    def value_for(self, version: str) -> bool:
        return ("<" if version < self.text else "=" if version == self.text else ">") in self.operator


def parse_release(text: str) -> Release | None:
    """Read a version as code and manifests write it, wildcards (`2.1.*`) included."""
    match = _VERSION.fullmatch(text.strip())
    if not match:
        return None
    return Release(tuple(map(int, match[1].split("."))), -1 if match["early"] else 1 if match["late"] else 0)


def point(numbers: Numbers, nudge: int = 0) -> Numbers:
    """Place a version in one order with all others. `nudge` puts it just before or after itself."""
    return (*(numbers + (0,) * _PARTS)[:_PARTS], nudge)


def following(numbers: Numbers) -> Numbers:
    """Return the next series: 3.11 for 3.10."""
    return (*numbers[:-1], numbers[-1] + 1)


def may_follow(earlier: Numbers, later: Numbers) -> bool:
    """Tell whether `later` could be the very next release, as 1.26.1, 1.27 and 2.0 are after 1.26."""
    padded = (*earlier, 0, 0)
    return any(point(following(padded[:size])) == point(later) for size in range(1, len(padded) + 1))


def ignores_equality(check: VersionCheck) -> bool:
    """A longer tuple never equals a shorter one, so `sys.version_info == (3, 12)` is always false."""
    length = check.digits or (5 if check.quantity == "python" else len(check.bound))
    return check.is_tuple and length != len(check.bound)


def equal_range(check: VersionCheck) -> tuple[Numbers, Numbers]:
    """Return the first point that is not less than the bound, and the first that is greater."""
    bound = check.bound
    if check.digits and len(bound) > check.digits:
        edge = point(following(bound[: check.digits]))
        return edge, edge
    if ignores_equality(check):
        return point(bound), point(bound)
    if check.digits or check.scale != "release":
        return point(bound), point(following(bound))
    return point(bound), point(bound, 1)


def value_at(check: VersionCheck, version: Numbers) -> bool:
    """Evaluate a check at one point."""
    low, high = equal_range(check)
    return ("<" if version < low else "=" if version < high else ">") in check.operator.replace("!=", "<>")


def values_along(checks: Collection[VersionCheck], first: Numbers) -> list[dict[VersionCheck, bool]]:
    """Evaluate checks of one quantity at `first`, and at each later point where one of them turns."""
    edges = {edge for check in checks for edge in equal_range(check) if edge > first}
    return [{check: value_at(check, at) for check in checks} for at in (first, *edges)]


def value_from(check: VersionCheck, floor: Numbers) -> bool | None:
    """Return the value that a check has at every point from `floor` on, if it has one."""
    points = [floor, *(edge for edge in equal_range(check) if edge > floor)]
    values = {value_at(check, version) for version in points}
    return values.pop() if len(values) == 1 else None
