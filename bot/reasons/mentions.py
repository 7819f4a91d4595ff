"""The versions that a skip's reason names, and what it says about each."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from bot.reasons.dates import date_at
from bot.reasons.failure_words import FAILS
from bot.versions.order import Numbers
from bot.versions.quantities import normalise

Direction = Literal["<", "<=", "==", ">=", ">"]
Stance = Literal["needs", "fails"]

NEEDS = (
    r"(?<!not )(?<!n't )(?<!longer )\b(?:requires?|needs?|"
    r"only (?:works?|runs?|supported|available|implemented|valid|relevant) (?:on|in|with|for)|"
    r"(?:works?|runs?|supported|available|implemented) only (?:on|in|with|for))"
)

_MAX_LENGTH = 600
_NOT_PROSE = re.compile(r"\{[^{}]*\}|\w+://\S+|(?:#|\bgh-?|\bb/|\bcl/)\d+", re.IGNORECASE)
_NUMBER_OR_WORD = re.compile(
    r"(?<![\d.])(\d{1,9}(?:\.\d{1,9}){0,5})(?!\d)(?:\.?[a-z*]+\d*)*|\b[a-z]{3}", re.ASCII
)
_NEWER = "newer|later|higher|greater|above|up|beyond|more recent"
_OLDER = "older|earlier|lower|less|below|before|prior"
_AFTER_NUMBER: tuple[tuple[re.Pattern[str], Direction], ...] = (
    (re.compile(rf"\+(?!\w)|,? (?:or|and) (?:{_NEWER})\b| onwards?\b"), ">="),
    (re.compile(rf",? (?:or|and) (?:{_OLDER})\b"), "<="),
)
_CHANGED = "added|introduced|fixed|new|landed|removed|dropped"
_BEFORE_NUMBER: tuple[tuple[str, Direction], ...] = (
    (r">=|≥|\b(?:on or after|at least|since|from|as of|starting(?: with| from| in)?|min(?:imum)?)", ">="),
    (rf"\b(?:{_CHANGED}) (?:in|on)", ">="),
    (r"<=|≤|\b(?:on or before|at most|up to|through)", "<="),
    (rf">|\b(?:after|above|(?:{_NEWER}) than)", ">"),
    (rf"<|\b(?:before|below|until|prior to|pre|(?:{_OLDER}) than)", "<"),
    (r"==?", "=="),
)
_DIRECTIONS = tuple((re.compile(f"(?:{words})$"), direction) for words, direction in _BEFORE_NUMBER)
_FILLER = re.compile(r"(?<![a-z])(?:versions?|releases?|generations?|built|build|nightly|is|of|v)$")
_SEPARATORS = " -_:("
_ARTICLES = r"(?: (?:an?|the|at least|gpus? with|devices? with|cuda|compute))*"
_NEEDS_NEXT = re.compile(rf"{NEEDS}{_ARTICLES}$")
_FAILS_NEXT = re.compile(rf"\b(?:{FAILS})(?: (?:on|in|with|for|under))?$")
_REQUIRED = re.compile(r" (?:is )?(?:required|needed)\b")
_CLAUSE_END = re.compile(r"[;!?]|[.,:]\s")


@dataclass(frozen=True)
class Mention:
    numbers: Numbers
    start: int
    end: int
    """Where the number stands in the reason."""
    is_date: bool
    lead: str
    """The clause before the number, in lower case, less its comparison and words such as "version"."""
    rest: str
    """The clause after the number and its "or newer"."""
    direction: Direction | None


@dataclass(frozen=True)
class Claim:
    """A mention, read as being about one thing."""

    mention: Mention
    subject: str
    lead: str
    """The clause before the subject."""
    direction: Direction | None
    stance: Stance | None
    """Whether the test needs those versions or fails on them, where the reason plainly says so."""


@lru_cache(maxsize=4096)
def prose(reason: str) -> str:
    """Lower the case and blank out links, issue numbers and computed parts, keeping every offset."""
    text = reason[:_MAX_LENGTH]
    text = text.lower() if text.isascii() else "".join(c.lower() if c.isascii() else c for c in text)
    return re.sub(r"\s", " ", _NOT_PROSE.sub(lambda match: "…" * len(match[0]), text))


@lru_cache(maxsize=4096)
def mentions_in(reason: str) -> tuple[Mention, ...]:
    """Several rules ask, and reasons repeat."""
    return tuple(_mentions_in(reason)) if re.search(r"\d", reason) else ()


def _mentions_in(reason: str) -> Iterator[Mention]:
    text, position = prose(reason), 0
    while match := _NUMBER_OR_WORD.search(text, position):
        written, position = date_at(text, match.start()), match.end()
        if written and written.day:
            numbers: Numbers = (written.year, written.month, written.day)
            position = end = written.end
        elif match[1]:
            numbers, end = tuple(map(int, match[1].split("."))), match.end(1)
        else:
            continue
        lead, direction = _peel(_CLAUSE_END.split(text[: match.start()])[-1])
        rest = text[position:]
        for pattern, trailing in _AFTER_NUMBER:
            if found := pattern.match(rest):
                rest, direction = rest[found.end() :], trailing
        rest = _CLAUSE_END.split(rest)[0].rstrip(". ")
        yield Mention(numbers, match.start(), end, bool(written and written.day), lead, rest, direction)


def claim_about(mention: Mention, words: Collection[str]) -> Claim | None:
    """Read a mention that follows one of `words`. With "" among them, also one that follows no name."""
    for word in sorted(words, key=len, reverse=True):
        pattern = rf"(?<![\w./-]){spelling_of(word)}v?$" if word else "$"
        if match := re.search(pattern, mention.lead):
            lead, earlier = _peel(mention.lead[: match.start()])
            stance = _stance(lead, mention.rest)
            is_nameless = stance and not lead.endswith("cuda") and not mention.rest.startswith(" of ")
            if word or is_nameless:
                return Claim(mention, word, lead, mention.direction or earlier, stance)
    return None


@lru_cache(maxsize=1024)
def spelling_of(name: str) -> str:
    """Return a pattern for a name with any punctuation between its words."""
    return "[-_. ]?".join(map(re.escape, normalise(name).split("-")))


def as_date(numbers: Numbers) -> date | None:
    try:
        return date(*numbers) if len(numbers) == 3 and numbers[0] >= 2000 else None
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=4096)
def _peel(text: str) -> tuple[str, Direction | None]:
    """Take the comparison and filler words off the end of a text."""
    direction = None
    while True:
        text = text.rstrip(_SEPARATORS)
        found = next(((m, d) for pattern, d in _DIRECTIONS if (m := pattern.search(text))), None)
        if found and direction is None:
            text, direction = text[: found[0].start()], found[1]
        elif filler := _FILLER.search(text):
            text = text[: filler.start()]
        else:
            return text, direction


def _stance(lead: str, rest: str) -> Stance | None:
    if _NEEDS_NEXT.search(lead) or (not lead.strip() and _REQUIRED.match(rest)):
        return "needs"
    return "fails" if _FAILS_NEXT.search(lead) else None
