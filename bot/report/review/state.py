"""What the summary comment remembers: who ticked which item, and the maintainers' waivers.

Users' text never starts a line of the summary, so what is matched from a line's start is ours.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bot.model import Waiver
from bot.text import one_line, unify_line_ends

WAIVER_CHARACTERS = 200

_MARKER = re.compile(r"^\ufeff?<!-- skipwarden:summary\b(?: v\d+ (?P<data>[\w+/=]+))?[^\r\n]*", re.MULTILINE)
_BOX = re.compile(r"^[-*] \[([ xX])\] <!-- skipwarden:item (\w+) -->", re.MULTILINE)
_NAME = re.compile(r"[\w.\[\]-]{1,64}", re.ASCII)


@dataclass(frozen=True)
class SummaryState:
    ticks: Mapping[str, str] = field(default_factory=dict)
    """Who ticked each item, by its id. An id changes with the skips that the item concerns."""
    waivers: tuple[Waiver, ...] = ()

    def with_edits(self, edits: Mapping[str, bool], by: str) -> "SummaryState":
        ticks = dict.fromkeys(edits, by) | dict(self.ticks)
        return replace(self, ticks={item: who for item, who in ticks.items() if edits.get(item, True)})

    def with_waiver(self, waiver: Waiver) -> "SummaryState":
        """Add a waiver, in place of any earlier one for its rule."""
        others = [earlier for earlier in self.waivers if earlier.rule != waiver.rule]
        return replace(self, waivers=(*others, replace(waiver, why=one_line(waiver.why, WAIVER_CHARACTERS))))

    @property
    def marker(self) -> str:
        waivers = [
            {"rule": waiver.rule, "why": one_line(waiver.why, WAIVER_CHARACTERS), "by": waiver.by}
            for waiver in self.waivers
        ]
        stored = {"ticks": dict(self.ticks), "waivers": waivers}
        data = json.dumps(stored, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
        # Base64, so that no reason can end the HTML comment.
        return f"<!-- skipwarden:summary v1 {b64encode(data.encode()).decode()} -->"


NO_STATE = SummaryState()


def is_summary(body: str) -> bool:
    """Check the comment's author too: anyone can paste a marker."""
    return _MARKER.search(body) is not None


def read_state(body: str) -> SummaryState:
    """Read what can be read. A damaged marker costs its ticks and waivers, never the review."""
    match = _MARKER.search(body)
    try:
        stored = json.loads(b64decode(match["data"])) if match and match["data"] else {}
    except (ValueError, RecursionError):
        return NO_STATE
    ticks = _part(stored, "ticks", dict)
    state = SummaryState({item: who for item, who in ticks.items() if _is_name(item) and _is_name(who)})
    for entry in _part(stored, "waivers", list):
        rule, why, by = (_part(entry, key, str) for key in ("rule", "why", "by"))
        if _is_name(rule) and _is_name(by) and why:
            state = state.with_waiver(Waiver(rule, why, by))
    return state


def with_state(body: str, state: SummaryState) -> str:
    """Store the state in a summary, and leave its text to the next review."""
    if not is_summary(body):
        return f"{state.marker}\n\nThe review follows."
    return _MARKER.sub(lambda _: state.marker, body, count=1)


def edited_boxes(old_body: str, new_body: str) -> dict[str, bool]:
    old, new = _boxes(old_body), _boxes(new_body)
    return {item: is_ticked for item, is_ticked in new.items() if old.get(item, is_ticked) != is_ticked}


def _boxes(body: str) -> dict[str, bool]:
    return {item: mark != " " for mark, item in _BOX.findall(unify_line_ends(body))}


def _part(stored: object, key: str, kind: type) -> Any:
    value = stored.get(key) if isinstance(stored, dict) else None
    return value if isinstance(value, kind) else kind()


def _is_name(value: object) -> bool:
    return isinstance(value, str) and _NAME.fullmatch(value) is not None
