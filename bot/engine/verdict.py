"""Run the rules, then apply the repository's levels, the waivers and the one-comment limit."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.config.model import Config
from bot.engine.fingerprints import fingerprinted
from bot.model import LEVELS, Finding, Waiver
from bot.rules.base import Facts
from bot.rules.catalogue import RULES, RULES_BY_ID

_WAIVER = re.compile(r"skipwarden\s*:\s*ignore\s*\[([^\]]*)\][\s:-]*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Waived:
    finding: Finding
    waiver: Waiver


def run_rules(facts: Facts) -> list[Finding]:
    if not (facts.sites or facts.flaws or facts.changes or facts.evidence is not None):
        return []
    return [finding for rule in RULES for finding in rule.run(facts)]


def settle(
    findings: Iterable[Finding], config: Config, waivers: Sequence[Waiver] = ()
) -> tuple[tuple[Finding, ...], tuple[Waived, ...]]:
    """Return the findings that stand and those that are waived. `findings` come in the rules' order."""
    remaining, waived = [], []
    commented = set()
    for finding in fingerprinted(findings):
        level = config.rules.get(finding.rule, finding.level)
        if level == "off":
            continue
        if waiver := _waiver_for(finding, waivers):
            waived.append(Waived(finding, waiver))
            continue
        is_mild = finding.level == "note" and RULES_BY_ID[finding.rule].level != "note"
        place = (finding.path, finding.line)
        if is_mild or finding.cause != "change" or place in commented:
            level = "note"
        remaining.append(replace(finding, level=level))
        if remaining[-1].is_inline:
            commented.add(place)
    remaining.sort(key=lambda finding: (finding.path or "", finding.line or 0))
    return tuple(remaining), tuple(waived)


def fails(findings: Iterable[Finding], config: Config) -> bool:
    if config.fail_on == "never":
        return False
    return any(LEVELS.index(finding.level) >= LEVELS.index(config.fail_on) for finding in findings)


def _waiver_for(finding: Finding, waivers: Sequence[Waiver]) -> Waiver | None:
    for comment in finding.subject.comments if finding.subject else ():
        if match := _WAIVER.search(comment):
            rules = re.split(r"[\s,]+", match[1].lower().replace("_", "-"))
            why = match[2].strip().removesuffix("*/").strip()
            if why and finding.rule in rules:
                return Waiver(finding.rule, why)
    return next((waiver for waiver in waivers if waiver.rule == finding.rule), None)
