"""The JSON that the command line prints. Keys may be added; none may change within a schema."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from bot.engine.review import Review
from bot.engine.verdict import Waived
from bot.evidence.model import Proof
from bot.model import Change, CoverageRow, Finding, NotUnderstood, Site, State
from bot.versions.model import Versions

SCHEMA = 1
Json = dict[str, Any]


def dumps(report: Mapping[str, Any]) -> str:
    """Write ASCII, which any console can carry. A byte of a name that is not UTF-8 becomes `\\xNN`."""
    text = json.dumps(report, indent=2, ensure_ascii=False)
    return text if text.isascii() and "\x7f" not in text else re.sub(r"[^\x00-\x7e]", _escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xD800 <= code <= 0xDFFF:  # Strict parsers refuse a lone surrogate.
        return f"\\\\x{code & 0xFF:02x}"
    return json.dumps(match[0])[1:-1]


def review_json(review: Review) -> Json:
    comparison = review.comparison
    return {
        "schema": SCHEMA,
        "fails": review.fails,
        "changes": [change_json(change) for change in comparison.changes],
        "findings": [finding_json(finding) for finding in review.findings],
        "waived": [waived_json(waived) for waived in review.waived],
        "coverage": [_row_json(row) for row in comparison.coverage.rows],
        "deleted_tests": [str(test) for test in comparison.coverage.deleted],
        "evidence": review.evidence.kind.value if review.evidence else "unknown",
        "outcomes": [_proof_json(proof) for proof in review.proofs],
        "versions": versions_json(comparison.versions),
        "not_analysed": [asdict(item) for item in comparison.not_analysed],
        "not_understood": [not_understood_json(item) for item in comparison.not_understood],
        "other_languages": dict(comparison.other_languages),
        "config_problems": list(comparison.config.problems),
    }


def site_json(site: Site) -> Json:
    return {
        "path": site.path,
        "line": site.line,
        "end_line": site.end_line,
        "kind": site.kind,
        "effect": site.effect,
        "scope": site.scope,
        "condition": site.condition,
        "reason": site.reason,
        "covers": list(site.covers),
        "left_out_of": site.left_out_of,
        "test_count": len(site.tests),
        "registration": None,
        **site.details,
    }


def change_json(change: Change) -> Json:
    return {
        "change": change.change,
        **site_json(change.site),
        "before": site_json(change.before) if change.before else None,
        "tests_deleted": change.tests_deleted,
    }


def finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "path": finding.path,
        "line": finding.line,
        "end_line": finding.end_line,
        "message": finding.message,
        "advice": finding.advice,
        "command": finding.command or None,
        "suggestion": asdict(finding.suggestion) if finding.suggestion else None,
        "cause": finding.cause,
        "fingerprint": finding.fingerprint,
    }


def waived_json(waived: Waived) -> Json:
    return {**finding_json(waived.finding), "why": waived.waiver.why, "by": waived.waiver.by}


def not_understood_json(item: NotUnderstood) -> Json:
    return {"path": item.path, "line": item.line, "name": item.name}


def versions_json(versions: Versions) -> Json:
    return {
        "project": asdict(versions.project) if versions.project else None,
        "minimums": {name: asdict(minimum) for name, minimum in versions.minimums.items()},
        "shipped": {name: asdict(floor) for name, floor in versions.shipped.items()},
    }


def place_json(site: Site) -> Json:
    return {"path": site.path, "line": site.line}


def state_json(state: State) -> str:
    """The schema counts an expected failure as skipped."""
    return "skipped" if "xfail" in state else state


def _row_json(row: CoverageRow) -> Json:
    return {
        "test": str(row.test),
        "platform": row.platform,
        "lane": row.lane.schedule,
        "before": state_json(row.before),
        "after": state_json(row.after),
    }


def _proof_json(proof: Proof) -> Json:
    return {
        "test": str(proof.test),
        "outcome": proof.outcome.value,
        "source": proof.source.label if proof.source else None,
        "detail": proof.detail,
    }
