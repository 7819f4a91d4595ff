"""The body of the App's "Skip ledger" issue. It pings nobody, and links only to lines of source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from bot.engine.ledger import Ledger, LedgerRow
from bot.model import Finding
from bot.report.ledger.memory import Memory, finding_key, recall, seal, site_key
from bot.report.ledger.wording import totals, tracker_labels, unknowns
from bot.report.markdown import link, place, prose
from bot.report.not_understood import by_name
from bot.report.review.section import Section, bullets, table
from bot.text import plural, quote
from templates.environment import render

ISSUE_TITLE = "Skip ledger"
BODY_CHARACTERS = 65_536
_ROW_LIMITS = (400, 200, 100, 50, 25, 12, 6, 3, 1, 0)
# What is due keeps its rows longest.
_OTHER_ROWS = 50
_Item = TypeVar("_Item")


def issue_body(ledger: Ledger, previous: str | None = None) -> str:
    """Write the body that follows `previous`.

    A repeat on the same day with nothing new to say returns `previous`, so that a retried job neither
    writes again nor wipes out the week's change.
    """
    now, then = Memory.of(ledger), recall(previous)
    if previous and then and then.seal == seal(ledger, previous):
        return previous
    if then and then.release:
        then = None
    # A release branch is an aside: the next update goes on from the default branch's last figures.
    kept = then if then and now.release else now
    debt = [entry for entry in ledger.entries if entry.classification.is_debt]
    newly_due = _new(ledger.due, finding_key, then.due_keys) if then else []
    new_debt = _new(debt, lambda entry: site_key(entry.site), then.debt_keys) if then else []
    due = [f"**New:** {_finding(finding, ledger)}" for finding in newly_due]
    new = set(newly_due)
    due += [_finding(finding, ledger) for finding in ledger.due if finding not in new]
    context = {
        "branch": quote(ledger.origin.branch) if ledger.origin.branch else None,
        "totals": totals(ledger),
        "today": ledger.today,
        "commit": quote(ledger.origin.commit[:10]) if ledger.origin.commit else None,
        "release": quote(ledger.release) if ledger.release else None,
        "change": _change(now, then, len(newly_due), len(new_debt)) if then else None,
        "unknowns": [prose(sentence) for sentence in unknowns(ledger)],
        "due": bullets("Due", due, open_rows=len(due)),
        "sections": [section for section in _sections(ledger, debt, new_debt) if section.rows],
    }
    texts = (
        render("ledger/issue.md.j2", limit=limit, other_limit=min(limit // 2, _OTHER_ROWS), **context).strip()
        for limit in _ROW_LIMITS
    )
    below = (f"\n\n{text}" for text in texts)
    bodies = (replace(kept, seal=seal(ledger, text)).marker + text for text in below)
    return next(body for body in bodies if len(body) <= BODY_CHARACTERS)


def _new(items: Sequence[_Item], key: Callable[[_Item], bytes], known: Sequence[bytes] | None) -> list[_Item]:
    if known is None:
        return []
    left = Counter(known)
    new = []
    for item in items:
        left[key(item)] -= 1
        if left[key(item)] < 0:
            new.append(item)
    return new


def _change(now: Memory, then: Memory, newly_due: int, new_debt: int) -> str:
    due = _movement(then.due, now.due, None if then.due_keys is None else newly_due)
    debt = _movement(then.debt, now.debt, None if then.debt_keys is None else new_debt)
    since = f"Against the default branch on {then.day}" if now.release else f"Since {then.day}"
    return f"{since}: what is due {due}; debt {debt}."


def _movement(before: int, after: int, new: int | None) -> str:
    if before == after and not new:
        return f"stays at {after:,}"
    details = "" if new is None else f" ({new:,} new, {before + new - after:,} gone)"
    return f"went from {before:,} to {after:,}{details}"


def _sections(ledger: Ledger, debt: Sequence[LedgerRow], new_debt: Sequence[LedgerRow]) -> Iterator[Section]:
    columns = ("Where", "Class", "Reason", "Tracker")
    yield table("New debt", columns, (_row(entry, ledger) for entry in new_debt))
    yield bullets("Mistakes", (_finding(finding, ledger) for finding in ledger.mistakes))
    untracked = [entry for entry in debt if entry.tracker_requests]
    yield table("Debt that needs a tracker", columns[:-1], (_row(entry, ledger)[:-1] for entry in untracked))
    files = ledger.audit.survey.found.not_analysed
    yield bullets("Not analysed", (f"{place(file.path)}: {prose(file.why, 200)}" for file in files))
    unknown = by_name(ledger.audit.survey.found.not_understood)
    yield bullets(
        "Not understood", (f"{quote(name)}: {plural(len(uses), 'use')}" for name, uses in unknown.items())
    )


def _finding(finding: Finding, ledger: Ledger) -> str:
    where = _place(finding.path or "", finding.line or 1, ledger)
    scope = f" in {quote(finding.subject.scope, 120)}" if finding.subject and finding.subject.scope else ""
    return f"{where} ({finding.rule}){scope}: {prose(f'{finding.message} {finding.advice}', 600)}"


def _row(entry: LedgerRow, ledger: Ledger) -> list[str]:
    site = entry.site
    return [
        _place(site.path, site.line, ledger),
        f"{entry.classification.cause} since {entry.since}" if entry.since else entry.classification.cause,
        quote(entry.explanation, 120) if entry.explanation else "",
        ", ".join(quote(label, 60) for label in tracker_labels(entry, ledger)[:3]),
    ]


def _place(path: str, line: int, ledger: Ledger) -> str:
    return link(place(path, line), ledger.origin.link(path, line))
