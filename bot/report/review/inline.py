"""The review and its inline comments."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

from bot.model import LEVELS, Finding, Waiver
from bot.report.markdown import command_block, fenced, prose
from bot.rules.catalogue import RULES_BY_ID
from bot.text import join_words, plural, quote, unify_line_ends
from templates.environment import render

CommentStatus = Literal["open", "fixed", "waived"]

# With the longest fence that it can need, this leaves a comment within GitHub's 65,536 characters.
_SUGGESTION_CHARACTERS = 15_000
_UNPOSTABLE = re.compile("[\0\r\ud800-\udfff]")
# Users' text starts a line only inside fenced blocks, which are cut off before these are matched.
_MARKER = re.compile(r"^<!-- skipwarden:finding v\d+ (\w+) ([\w-]+) (open|fixed|waived)\b.*-->", re.MULTILINE)
_REVIEW_MARKER = re.compile(r"<!-- skipwarden:review v\d+ ([\w ]*)")
_STATEMENT = re.compile(r"^(?:> )?(\*\*(?:Error|Warning|Note):\*\* .*)", re.MULTILINE)


class InlineMarker(NamedTuple):
    fingerprint: str
    rule: str
    status: CommentStatus

    def __str__(self) -> str:
        return f"<!-- skipwarden:finding v1 {self.fingerprint} {self.rule} {self.status} -->"


def inline_comment(finding: Finding, with_suggestion: bool = True) -> str:
    text = finding.suggestion.text if finding.suggestion else None
    if text is not None and (len(text) > _SUGGESTION_CHARACTERS or _UNPOSTABLE.search(text)):
        text = None
    return render(
        "comments/inline.md.j2",
        marker=InlineMarker(finding.fingerprint, finding.rule, "open"),
        level=finding.level.capitalize(),
        rule=finding.rule,
        awaits_maintainer=finding.awaits_maintainer,
        message=prose(finding.message),
        why=RULES_BY_ID[finding.rule].why,
        advice=prose(finding.advice),
        command=command_block(finding.command),
        suggestion=fenced(text, "suggestion") if with_suggestion and text is not None else None,
        by_hand=fenced(text) if text and not with_suggestion else None,
    ).strip()


def read_inline(body: str) -> InlineMarker | None:
    match = _MARKER.search(_before_fences(body))
    return InlineMarker(match[1], match[2], cast(CommentStatus, match[3])) if match else None


def mark_fixed(body: str) -> str:
    return _close(body, "fixed", "**Fixed.**")


def mark_waived(body: str, waiver: Waiver) -> str:
    return _close(body, "waived", f"**Waived** {waived_how(waiver)}")


def waived_how(waiver: Waiver) -> str:
    return f"{f'by {quote(waiver.by)}' if waiver.by else 'in the code'}: {quote(waiver.why, 200)}"


def review_body(findings: Iterable[Finding]) -> str:
    listed = list(findings)
    marker = " ".join(["<!-- skipwarden:review v1", *(finding.fingerprint for finding in listed), "-->"])
    return f"{marker}\n\n{count_levels(listed)} below. The summary comment has the whole review."


def read_review(body: str) -> list[str]:
    """Return the fingerprints of the findings that a review was posted with."""
    match = _REVIEW_MARKER.match(body)
    return match[1].split() if match else []


def count_levels(findings: Iterable[Finding]) -> str:
    """Write "1 error and 2 warnings"."""
    counts = Counter(finding.level for finding in findings)
    return join_words([plural(counts[level], level) for level in reversed(LEVELS) if counts[level]])


def _close(body: str, status: CommentStatus, verdict: str) -> str:
    """Keep only what was wrong: the advice is spent, and the suggestion must not be applied any more."""
    marker = read_inline(body)
    if marker is None:
        return body
    parts = [str(marker._replace(status=status)), verdict]
    if statement := _STATEMENT.search(_before_fences(body)):
        parts.append(f"> {statement[1]}")
    return "\n\n".join(parts)


def _before_fences(body: str) -> str:
    return unify_line_ends(body).partition("\n```")[0]
