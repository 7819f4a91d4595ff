"""Dates as people write them in a sentence."""

import re
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>20[0-9]{2})"
_FORMS = [
    re.compile(rf"(?<![0-9.]){pattern}(?![0-9])", re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>[0-9]{{1,2}})(?:[-/]{_DAY})?",
        rf"{_MONTH}(?: {_DAY})?,? {_YEAR}",
        rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
    )
]


class WrittenDate(NamedTuple):
    year: int
    month: int
    day: int | None
    end: int
    """Where it ends in the text."""


def date_at(text: str, start: int) -> WrittenDate | None:
    match = next(filter(None, (form.match(text, start) for form in _FORMS)), None)
    if not match:
        return None
    name = match["month"].lower()
    month = int(name) if name.isdigit() else _MONTHS.index(name) + 1
    return WrittenDate(int(match["year"]), month, int(match["day"]) if match["day"] else None, match.end())
