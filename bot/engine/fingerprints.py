"""Name a finding so that it is known again on a later push. Posted comments store these names.

A fingerprint has three parts: where the finding is, what it is about, and both with an ordinal.
None holds a line number.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256

from bot.model import Finding, Flaw, Site

_DIGITS = 8
_PLACE, _CONTENT = slice(0, _DIGITS), slice(_DIGITS, 2 * _DIGITS)


def fingerprinted(findings: Iterable[Finding]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for finding in findings:
        subject, content = finding.subject, []
        if isinstance(subject, Site):
            content = [subject.kind, subject.condition or "", subject.reason or ""]
        elif isinstance(subject, Flaw):
            content = [subject.key]
        name = digest(finding.rule, finding.path or "", subject.scope if subject else "")
        name += digest(finding.rule, *content)
        seen[name] += 1
        yield replace(finding, fingerprint=name + digest(name, str(seen[name])))


def successors(gone: Iterable[str], new: Iterable[str]) -> dict[str, str]:
    """Pair each vanished finding with a new one that is the same after an edit in place, or a move."""
    waiting, left = sorted(gone), sorted(new)
    pairs = {}
    for part in (_PLACE, _CONTENT):
        for old in waiting:
            if old not in pairs and (match := next((each for each in left if each[part] == old[part]), None)):
                pairs[old] = match
                left.remove(match)
    return pairs


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:_DIGITS]
