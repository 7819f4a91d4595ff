"""Read a test's directives as lit does: anywhere on a line, with no notion of a comment or a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from bot.errors import UnreadableError

GATES = ("XFAIL", "REQUIRES", "UNSUPPORTED")
LEADER = re.compile(r"\s*(?://+|#+|;+|/\*+|\*|!|--|%+)")

_KEYWORD = re.compile(r"(RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE|REDEFINE):|END\.")
_CHECK = re.compile(r"[A-Z0-9_-]{0,40}CHECK[\w-]{0,80}:|[\w-]{1,40}-(NEXT|NOT|SAME|DAG|LABEL|EMPTY):")
# A comment further than this from a directive is about something else.
_COMMENT_REACH = 12
# Joining continued lines takes quadratic time.
_MAX_GATE_LINES = 1000


def split_items(text: str) -> list[str]:
    """lit splits on commas first, even inside a regex."""
    return [item.strip() for item in text.split(",") if item.strip()]


@dataclass(frozen=True)
class Line:
    number: int
    keyword: str
    before: str
    rest: str

    @property
    def is_deliberate(self) -> bool:
        """The keyword starts its comment, and is not the tail of a word or a part of a sentence."""
        return not self.before.strip() or bool(LEADER.fullmatch(self.before.rstrip()))


@dataclass
class Directive:
    """A gate's line, with those that a backslash joins to it."""

    lines: list[Line]
    items: list[str] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return bool(self.items) and self.items[-1].endswith("\\")


class LitScript:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.live: list[Line] = []
        self.unread: list[Line] = []
        """Those after `END.`."""
        self.end: int | None = None
        for number, line in enumerate(self.lines, 1):
            if match := _KEYWORD.search(line):
                found = Line(number, match[1] or "END", line[: match.start()], line[match.end() :])
                (self.unread if self.end else self.live).append(found)
                if not self.end and found.keyword == "END" and not found.rest.strip():
                    self.end = number
        self.keywords = {line.number: line.keyword for line in self.live}

    def with_keyword(self, keyword: str) -> list[Line]:
        return [line for line in self.live if line.keyword == keyword]

    def gates(self) -> Iterator[Directive]:
        if sum(line.keyword in GATES for line in self.live) > _MAX_GATE_LINES:
            raise UnreadableError(f"more than the limit of {_MAX_GATE_LINES:,} lit directives")
        for keyword in GATES:
            current = None
            for line in self.with_keyword(keyword):
                items = split_items(line.rest)
                if current is None:
                    current = Directive([line], items)
                else:
                    current.lines.append(line)
                    if not items:
                        break
                    current.items[-1:] = [current.items[-1][:-1] + items[0], *items[1:]]
                if not current.is_open:
                    yield current
                    current = None
            if current:
                yield current

    @cached_property
    def command_words(self) -> frozenset[str]:
        """The words of its commands, among which are its FileCheck prefixes."""
        commands = (line.rest for line in self.live if line.keyword in ("RUN", "DEFINE", "REDEFINE"))
        return frozenset(re.findall(r"\w[\w-]*", "\n".join(commands)))

    def digest(self) -> str:
        kept = (line for number, line in enumerate(self.lines, 1) if self.keywords.get(number) not in GATES)
        return sha256(" ".join(" ".join(kept).split()).encode(errors="replace")).hexdigest()[:16]

    def excerpt(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def comments(self, first: int, last: int, *, yields: bool = False) -> tuple[str, ...]:
        """Return the comment lines just above and below the block of directives around these lines.

        A directive that `yields` leaves to the other gates the comments that stand next to them.
        """
        # A test in a plain text file has no comment marks at all.
        is_plain = not LEADER.match(self.lines[first - 1])
        above = range(first - 1, max(first - 1 - _COMMENT_REACH, 0), -1)
        below = range(last + 1, min(last + _COMMENT_REACH, len(self.lines)) + 1)
        before, after = (self._comments_on(numbers, is_plain, yields) for numbers in (above, below))
        return (*reversed(before), *after)

    def _comments_on(self, numbers: range, is_plain: bool, yields: bool) -> list[str]:
        found = []
        for number in numbers:
            if yields and self.keywords.get(number) in ("XFAIL", "UNSUPPORTED"):
                return []
            if number in self.keywords:
                continue
            line = self.lines[number - 1]
            leader = LEADER.match(line)
            text = line[leader.end() if leader else 0 :].strip()
            if not (leader or (is_plain and text)) or _CHECK.match(text):
                break
            found.append(text)
        return list(filter(None, found))
