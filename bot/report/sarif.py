"""Findings as SARIF 2.1.0, for code scanning and for editors."""

from collections.abc import Sequence
from urllib.parse import quote as percent_encode

from bot.model import Finding, NotAnalysed, Site, Suggestion
from bot.report.json_report import Json
from bot.rules.base import Rule
from bot.rules.catalogue import RULES
from bot.text import one_line

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULE_INDEX = {rule.id: index for index, rule in enumerate(RULES)}


def sarif_log(
    findings: Sequence[Finding],
    not_analysed: Sequence[NotAnalysed] = (),
    *,
    version: str,
    anchor: Site | None = None,
) -> Json:
    """Code scanning refuses a result with no place: those on a whole pull request stand at `anchor`."""
    unread = [
        {"message": _message(f"Not analysed: {file.why}"), "locations": [_location(file.path)]}
        for file in not_analysed
    ]
    run = {
        "tool": {"driver": {"name": "Skipwarden", "version": version, "rules": list(map(_rule, RULES))}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unread}],
        "results": [_result(finding, anchor) for finding in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {
            "text": f"{rule.why} Run `skipwarden explain {rule.id}` for examples.",
            "markdown": f"{rule.why}\n\n{rule.details}".strip(),
        },
        "defaultConfiguration": {"level": rule.level},
    }


def _result(finding: Finding, anchor: Site | None) -> Json:
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": _RULE_INDEX[finding.rule],
        "level": finding.level,
        "message": _message(f"{finding.message} {finding.advice}"),
        "partialFingerprints": {"skipwarden/v1": finding.fingerprint},
    }
    if finding.path:
        result["locations"] = [_location(finding.path, finding.line or 1, finding.end_line)]
        if finding.suggestion:
            result["fixes"] = [_fix(finding.path, finding.suggestion)]
    elif anchor:
        result["locations"] = [_location(anchor.path, anchor.line)]
    return result


def _message(text: str) -> Json:
    """In SARIF, braces hold placeholders and `[text](target)` is a link, even in plain text."""
    return {"text": one_line(text, 2000).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _artifact(path: str) -> Json:
    return {"uri": percent_encode(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _location(path: str, line: int | None = None, end_line: int | None = None) -> Json:
    place: Json = {"artifactLocation": _artifact(path)}
    if line:
        place["region"] = {"startLine": line, "endLine": max(line, end_line or line)}
    return {"physicalLocation": place}


def _fix(path: str, edit: Suggestion) -> Json:
    whole_lines = {
        "startLine": edit.start_line,
        "startColumn": 1,
        "endLine": edit.end_line + 1,
        "endColumn": 1,
    }
    replacement = {"deletedRegion": whole_lines, "insertedContent": {"text": edit.text and f"{edit.text}\n"}}
    return {"artifactChanges": [{"artifactLocation": _artifact(path), "replacements": [replacement]}]}
