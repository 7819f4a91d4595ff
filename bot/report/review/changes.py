"""The skips that a pull request adds, removes or changes, a line each."""

import re
from collections.abc import Sequence

from bot.engine.compare import Comparison
from bot.engine.coverage import reach_of
from bot.model import Change
from bot.report.markdown import place, prose
from bot.report.review.section import Section, bullets
from bot.text import join_words, plural, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import lane_title

_VERBS = {"added": "Added", "removed": "Removed", "modified": "Changed"}
_SHOWN_CHARACTERS = 120
_CONTEXT_WORDS = 2
# A long word counts as several, so that a difference at the end of an address is in view.
_WORD = re.compile(r"\s*\S{1,30}")


def changes_section(comparison: Comparison, source_url: str | None) -> Section:
    changes, vocabulary = comparison.changes, comparison.config.full_vocabulary
    return bullets(_count(changes), (_change(change, source_url, vocabulary) for change in changes))


def _count(changes: Sequence[Change]) -> str:
    """Write "2 skips added and 1 removed"."""
    parts: list[str] = []
    for kind, verb in _VERBS.items():
        if count := sum(change.change == kind for change in changes):
            parts.append(f"{f'{count:,}' if parts else plural(count, 'skip')} {verb.lower()}")
    return join_words(parts)


def _change(change: Change, source_url: str | None, vocabulary: Vocabulary) -> str:
    site, before = change.site, change.before
    # A removed site's line is the base's, so a link into the head would point at something else.
    where = place(site.path, site.line, None if change.change == "removed" else source_url)
    reach = reach_of(site) or "reach unknown"
    if change.is_moot and site.left_out_of and not site.tests:
        reach = "changes nothing"
    elif change.tests_deleted:
        reach += ", deleted"
    elif change.is_moot:
        reach += ", switches nothing off" if change.change == "added" else ", enables nothing"
    parts = [f"on {prose(lane_title(site.lane, vocabulary), 50)}"] if site.lane else []
    if site.left_out_of and site.scope:
        parts.append(quote(site.scope, _SHOWN_CHARACTERS))
    if before and change.alters_condition:
        parts.append(" → ".join(map(_when, _from_difference(before.condition, site.condition))))
    elif site.condition and not (before or site.lane):
        parts.append(_when(site.condition))
    if before and before.reason != site.reason:
        parts.append("reason " + " → ".join(map(_reason, _from_difference(before.reason, site.reason))))
    elif site.reason and not before:
        parts.append(f"reason {_reason(site.reason)}")
    details = f": {', '.join(parts)}" if parts else ""
    is_plain = before or change.tests_deleted or change.is_moot
    verb = _VERBS[change.change] if is_plain else site.form.verbs[change.change == "removed"]
    return f"{verb} {quote(site.kind)} at {where} ({reach}){details}"


def _from_difference(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Drop the words that two long texts share, or cutting their ends could leave them looking the same."""
    if not old or not new or max(len(old), len(new)) <= _SHOWN_CHARACTERS:
        return old, new
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    start = _shared(old_words, new_words)
    end = _shared(old_words[start:][::-1], new_words[start:][::-1])

    def cut(words: list[str]) -> str:
        return f"{'…' * bool(start)}{''.join(words[start : len(words) - end])}{' …' * bool(end)}"

    return cut(old_words), cut(new_words)


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    """Count the leading words that both have, less a few for context."""
    shortest = min(len(old), len(new))
    alike = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    return max(alike - _CONTEXT_WORDS, 0)


def _when(condition: str | None) -> str:
    return f"if {quote(condition, _SHOWN_CHARACTERS)}" if condition else "always"


def _reason(reason: str | None) -> str:
    return quote(reason, _SHOWN_CHARACTERS) if reason else "none"
