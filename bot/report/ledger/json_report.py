"""The ledger as JSON. Keys may be added; none may change within a schema."""

from dataclasses import asdict

from bot.engine.gaps import Gap
from bot.engine.ledger import STATUSES, Ledger, LedgerRow
from bot.report.json_report import (
    SCHEMA,
    Json,
    finding_json,
    not_understood_json,
    place_json,
    site_json,
    versions_json,
    waived_json,
)


def ledger_json(ledger: Ledger) -> Json:
    audit, ages = ledger.audit, ledger.ages
    return {
        "schema": SCHEMA,
        "fails": audit.fails,
        "commit": ledger.origin.commit,
        "release": ledger.release,
        "counts": {status: ledger.counts[status] for status in STATUSES},
        "ages": {"why_unknown": ages.why_unknown} if ages else None,
        "sites": [_entry_json(entry, ledger) for entry in ledger.entries],
        "gaps": [_gap_json(gap) for gap in ledger.gaps] if ledger.filter.runs_on else None,
        "findings": [finding_json(finding) for finding in audit.findings],
        "waived": [waived_json(waived) for waived in audit.waived],
        "versions": versions_json(audit.survey.versions),
        "not_analysed": [asdict(item) for item in audit.survey.found.not_analysed],
        "not_understood": [not_understood_json(item) for item in audit.survey.found.not_understood],
        "other_languages": dict(audit.survey.other_languages),
        "config_problems": list(audit.survey.config.problems),
    }


def _gap_json(gap: Gap) -> Json:
    return {"test": str(gap.test), "how": gap.how, "sites": list(map(place_json, gap.sites))}


def _entry_json(entry: LedgerRow, ledger: Ledger) -> Json:
    return {
        **site_json(entry.site),
        "comment": entry.comment or None,
        "class": "debt" if entry.classification.is_debt else "gate",
        "cause": entry.classification.cause,
        "due": entry.status == "due",
        "due_by": [finding_json(finding) for finding in entry.due_by],
        "platforms": list(entry.platforms),
        "trackers": [
            {"label": t.label, "url": ledger.origin.tracker_link(t), "state": ledger.state_of(t)}
            for t in entry.trackers
        ],
        "since": entry.since.isoformat() if entry.since else None,
        "trial": entry.trial
        and {"verdict": entry.trial.verdict, "detail": entry.trial.detail, "runs": entry.trial.runs},
    }
