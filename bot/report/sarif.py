"""Findings as SARIF 2.1.0, for code scanning and for editors."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote as percent_encode

from bot.model import Finding, NotAnalysed, Site, Suggestion, gravest_first
from bot.report.json_report import Json
from bot.report.plain import command_lines
from bot.rules.base import Rule
from bot.rules.catalogue import RULES
from bot.text import join_words, one_line, plural

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# Code scanning keeps no more of a run, and refuses one with five times as many.
_MOST_RESULTS = 5000
_RULE_INDEX = {rule.id: index for index, rule in enumerate(RULES)}


def sarif_log(
    findings: Sequence[Finding],
    not_analysed: Sequence[NotAnalysed] = (),
    *,
    version: str,
    anchor: Site | None = None,
) -> Json:
    """Code scanning refuses a result with no place: those on a whole pull request stand at `anchor`."""
    notices: list[Json] = [
        {"message": _message(f"Not analysed: {file.why}"), "locations": [_location(file.path)]}
        for file in not_analysed
    ]
    if cut := what_is_cut(findings):
        notices.append({"message": _message(cut)})
        findings = gravest_first(findings)[:_MOST_RESULTS]
    run = {
        "tool": {"driver": {"name": "Skipwarden", "version": version, "rules": list(map(_rule, RULES))}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [_result(finding, anchor) for finding in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def what_is_cut(findings: Sequence[Finding]) -> str | None:
    if not (cut := gravest_first(findings)[_MOST_RESULTS:]):
        return None
    counts = [plural(count, level) for level, count in Counter(finding.level for finding in cut).items()]
    return (
        f"SARIF holds the {_MOST_RESULTS:,} gravest findings, as code scanning keeps no more, and leaves out"
        f" {join_words(counts)}. --format json lists them all."
    )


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
        "message": _message(f"{finding.message} {finding.advice}", finding.command),
        "partialFingerprints": {
            "skipwarden/v1": finding.fingerprint,
            # The only key by which code scanning knows an alert again.
            "primaryLocationLineHash": finding.fingerprint,
        },
    }
    if finding.path:
        result["locations"] = [_location(finding.path, finding.line or 1, finding.end_line)]
        if finding.suggestion:
            result["fixes"] = [_fix(finding.path, finding.suggestion)]
    elif anchor:
        result["locations"] = [_location(anchor.path, anchor.line)]
    return result


def _message(text: str, command: str = "") -> Json:
    """In SARIF, braces hold placeholders and `[text](target)` is a link, even in plain text."""
    lines = "\n".join([one_line(text, 2000), *command_lines(command)])
    return {"text": lines.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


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
