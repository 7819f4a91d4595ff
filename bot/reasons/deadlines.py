"""The date or version that a skip says it lasts until."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta

from bot.reasons.dates import date_at
from bot.versions.model import Declared, Versions
from bot.versions.order import Numbers, parse_release, point
from bot.versions.quantities import normalise

_LEAD = re.compile(
    r"\b(?:until|till|expires?(?: on| in)?:?"
    r"|(?:re-?enable|enable|remove|delete|drop|unskip|restore|revisit|re-?check)"
    r"(?: (?:this|it|me|the|test|tests|skip|check|guard|again)){0,3} (?P<when>after|on|in|by|with|once|when))"
    r"(?P<strict> after)? (?:the |we (?:require|need) )?(?:(?:minimum|min) (?:supported |required )?)?",
    re.IGNORECASE,
)
_VERSION = re.compile(
    r"(?:(?!version |release )(?P<name>[a-z][\w-]{0,40}?)[ -]?(?:>= ?|== ?)?)??"
    r"(?:version |release )?(?:is )?v?"
    r"(?P<number>[0-9]{1,4}(?:\.[0-9]{1,4}){1,3})(?![0-9]|\.[0-9]| ?(?:%|[kmg]i?b\b|s\b|ms\b|x\b| of ))",
    re.IGNORECASE,
)
_TOOLKIT = re.compile(r"\b(?:cuda|rocm|cudnn|python|upstream|driver|llvm|gcc|clang)\b", re.IGNORECASE)


def dates_in(text: str) -> Iterator[date]:
    """Yield the first day on which each deadline has passed. A month lasts to its end."""
    for lead in _LEAD.finditer(text):
        if not (written := date_at(text, lead.end())):
            continue
        year, month = written.year, written.month
        try:
            day = date(year, month, written.day or calendar.monthrange(year, month)[1])
        except ValueError:
            continue
        yield day + timedelta(days=1) if _is_strict(lead) or not written.day else day


def versions_in(text: str, versions: Versions) -> Iterator[tuple[str, str | None, Declared | None]]:
    """Yield each awaited version, its dependency (None for the project), and what has reached it, if any."""
    for lead in _LEAD.finditer(text):
        if not (match := _VERSION.match(text, lead.end())):
            continue
        name = normalise(match["name"] or "")
        is_ours = name in versions.names if name else not _names_another_product(text, versions)
        current = versions.project if is_ours else versions.minimums.get(name)
        awaited, have = _release(match["number"]), _release(current.version if current else "")
        # A bare number far from the project's own belongs to something else.
        is_comparable = bool(have) and (bool(name) or have[0] - awaited[0] <= 1)
        is_reached = is_comparable and (have > awaited if is_ours and _is_strict(lead) else have >= awaited)
        yield match["number"], None if is_ours else name, current if is_reached else None


def _is_strict(lead: re.Match[str]) -> bool:
    return bool(lead["strict"]) or (lead["when"] or "").lower() == "after"


def _names_another_product(text: str, versions: Versions) -> bool:
    words = set(re.findall(r"[a-z][a-z0-9-]*", text.lower())).difference(versions.names)
    return bool(_TOOLKIT.search(text)) or not words.isdisjoint(versions.minimums)


def _release(version: str) -> Numbers:
    """A development version counts as the release that it leads to."""
    release = parse_release(version)
    return point(release.numbers) if release else ()
