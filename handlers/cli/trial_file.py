"""`audit --trial FILE`: give each row of the ledger the verdict that `trial --format json` gave it."""

import json
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from types import NoneType

from bot.engine.ledger import Ledger
from bot.engine.trial.model import VERDICTS, Tried
from bot.errors import InputError
from bot.model import Finding, Site
from bot.report.json_report import SCHEMA, Json, site_json
from bot.report.ledger.wording import AFTER_FAILING
from bot.rules.expired_skip import ADVICE_TO_TRY
from bot.text import decode, plural
from handlers.cli import output

_IDENTITY = ("path", "kind", "scope", "condition", "reason")
_TEXT = (str, NoneType)
_TYPES = {
    **dict.fromkeys(("path", "kind"), (str,)),
    **dict.fromkeys(("scope", "condition", "reason", "detail"), _TEXT),
    **dict.fromkeys(("line", "runs"), (int, NoneType)),
}


def read_trial(path: str) -> list[Json]:
    try:
        report = json.loads(decode(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise _not_a_trial(path, f"it is not JSON ({error})") from None
    if not isinstance(report, dict) or not isinstance(report.get("sites"), list):
        raise _not_a_trial(path, "it has no list of `sites`")
    if report.get("schema") != SCHEMA:
        raise _not_a_trial(path, f"its `schema` is not {SCHEMA}")
    for number, site in enumerate(report["sites"], 1):
        if not isinstance(site, dict) or "verdict" not in site:
            raise _not_a_trial(path, f"site {number} has no `verdict`")
        if site["verdict"] not in VERDICTS:
            raise _not_a_trial(path, f"the `verdict` of site {number} is none of {', '.join(VERDICTS)}")
        for key, types in _TYPES.items():
            if not isinstance(site.get(key), types):
                raise _not_a_trial(path, f"the `{key}` of site {number} is missing or of the wrong type")
    return list(report["sites"])


def _not_a_trial(path: str, why: str) -> InputError:
    return InputError(f"{path} is not the output of `skipwarden trial --format json`: {why}")


def with_verdicts(ledger: Ledger, tried: Sequence[Json]) -> Ledger:
    """Lines may have shifted since the trial, so they only order the skips that are alike in all else."""
    rows, verdicts = defaultdict(list), defaultdict(list)
    for site in sorted((entry.site for entry in ledger.entries), key=lambda site: site.line):
        rows[_identity(site_json(site))].append(site)
    for each in sorted(tried, key=lambda each: each.get("line") or 0):
        verdicts[_identity(each)].append(each)
    found: dict[Site, Tried] = {}
    for identity, given in verdicts.items():
        # With one twin more or fewer, a verdict could land on the wrong one.
        if len(given) == len(rows[identity]):
            for site, each in zip(rows[identity], given, strict=True):
                found[site] = Tried(site, each["verdict"], each.get("detail") or "", each.get("runs") or 0)
    if left := len(tried) - len(found):
        output.warn(
            f"{plural(left, 'verdict')} of {len(tried):,} left out: "
            "the skip is gone, was edited, or cannot be told from another"
        )
    tried_out = ledger.with_rows(replace(entry, trial=found.get(entry.site)) for entry in ledger.entries)
    return _without_advice_to_try(tried_out)


def _without_advice_to_try(ledger: Ledger) -> Ledger:
    """A marker's finding keeps it while any of its uses has yet to fail."""
    failed: dict[Finding, bool] = {}
    for entry in ledger.entries:
        has_failed = entry.trial is not None and entry.trial.verdict in ("fails", "flaky")
        for finding in (each for each in entry.due_by if each.advice == ADVICE_TO_TRY):
            failed[finding] = failed.get(finding, True) and has_failed

    def told(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(replace(each, advice=AFTER_FAILING) if failed.get(each) else each for each in findings)

    audit = replace(ledger.audit, findings=told(ledger.audit.findings))
    rows = (replace(e, findings=told(e.findings), inherited=told(e.inherited)) for e in ledger.entries)
    return replace(ledger, audit=audit, entries=tuple(rows))


def _identity(site: Json) -> Hashable:
    # The exclusions of a file differ only in what they name.
    named = repr(site.get("covers")) if site.get("left_out_of") else None
    return (*(site.get(key) or None for key in _IDENTITY), named)
