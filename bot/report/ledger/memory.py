"""What the "Skip ledger" issue remembers from one update to the next, in a comment in its body."""

import json
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from datetime import date
from hashlib import sha256

from bot.engine.ledger import Ledger
from bot.model import Finding, Site
from bot.report.ledger.wording import totals, tracker_labels, unknowns

_MARKER = re.compile(r"^\ufeff?<!-- skipwarden:ledger\b(?: v1 (?P<data>\{.*\}) -->)?", re.MULTILINE)
_KEY_BYTES = 4
# About 27,000 characters. With more, only the totals are compared.
MAX_KEYS = 5000


@dataclass(frozen=True)
class Memory:
    day: date
    release: str | None
    """Set where the figures are those of a release branch, and so no base for the next comparison."""
    due: int
    debt: int
    due_keys: tuple[bytes, ...] | None
    debt_keys: tuple[bytes, ...] | None
    seal: str | None = None
    """Of the text below the marker, and of the facts that it was written from."""

    @classmethod
    def of(cls, ledger: Ledger) -> "Memory":
        due = tuple(sorted(map(finding_key, ledger.due)))
        debt = tuple(sorted(site_key(entry.site) for entry in ledger.entries if entry.classification.is_debt))
        aside = ledger.release or ledger.origin.branch
        return cls(
            ledger.today,
            # Only compared, and a branch's name could end the comment.
            _key(aside).hex() if aside else None,
            len(due),
            len(debt),
            due if len(due) <= MAX_KEYS else None,
            debt if len(due) + len(debt) <= MAX_KEYS else None,
        )

    @property
    def marker(self) -> str:
        stored = {
            **vars(self),
            "day": self.day.isoformat(),
            "due_keys": _pack(self.due_keys),
            "debt_keys": _pack(self.debt_keys),
        }
        return f"<!-- skipwarden:ledger v1 {json.dumps(stored, separators=(',', ':'))} -->"


def is_ledger_issue(body: str | None) -> bool:
    """True for any version of the marker. The caller must also check who wrote the issue."""
    return _MARKER.search(body or "") is not None


def recall(body: str | None) -> Memory | None:
    """Return None for a marker that is missing, damaged or of another version."""
    match = _MARKER.search(body or "")
    if not match or not match["data"]:
        return None
    try:
        stored = json.loads(match["data"])
        return Memory(
            date.fromisoformat(stored["day"]),
            stored["release"],
            int(stored["due"]),
            int(stored["debt"]),
            _unpack(stored["due_keys"]),
            _unpack(stored["debt_keys"]),
            stored.get("seal"),
        )
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return None


def seal(ledger: Ledger, body: str) -> str:
    """Equal for the same text on the same day's facts, whatever other commits have landed."""
    text = body.replace("\r\n", "\n").partition("\n")[2].strip()
    facts = (
        (ledger.today, ledger.release, ledger.origin.branch, totals(ledger), unknowns(ledger)),
        [(site_key(e.site), e.classification, e.explanation, tracker_labels(e, ledger)) for e in ledger.debt],
        [(f.path, f.line, f.rule, f.level, f.message) for f in ledger.audit.findings],
        ledger.audit.survey.found.not_analysed,
    )
    return _key(text, repr(facts)).hex()


def site_key(site: Site) -> bytes:
    """The same after a move to another line or folder, or a reworded reason. Issues store these."""
    return _key(site.path.rpartition("/")[2], site.scope, site.kind, site.condition or "")


def finding_key(finding: Finding) -> bytes:
    subject = finding.subject
    return _key(finding.rule, site_key(subject).hex() if isinstance(subject, Site) else finding.fingerprint)


def _key(*parts: str) -> bytes:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).digest()[:_KEY_BYTES]


def _pack(keys: tuple[bytes, ...] | None) -> str | None:
    return None if keys is None else b64encode(b"".join(keys)).decode()


def _unpack(text: str | None) -> tuple[bytes, ...] | None:
    if text is None:
        return None
    data = b64decode(text, validate=True)
    return tuple(data[start : start + _KEY_BYTES] for start in range(0, len(data), _KEY_BYTES))
