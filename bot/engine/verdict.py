"""Run the rules, then apply the repository's levels, the waivers and the one-comment limit."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.config.model import Config
from bot.engine.fingerprints import fingerprinted
from bot.model import LEVELS, Finding, Level, Waiver
from bot.rules.base import Facts
from bot.rules.catalogue import RULES, RULES_BY_ID

UNREAD = "unread"
"""What a maintainer waives to accept all that `fail_on_unread` fails on. Stored waivers hold this word."""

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
    findings: Iterable[Finding],
    config: Config,
    waivers: Sequence[Waiver] = (),
    is_vouched_for: Callable[[Finding], bool] = lambda _finding: True,
) -> tuple[tuple[Finding, ...], tuple[Waived, ...]]:
    """Return the findings that stand and those that are waived. `findings` come in the rules' order.

    A waiver in the code lifts a failure only where somebody with write access vouches for it.
    """
    remaining, waived = [], []
    commented = set()
    for finding in fingerprinted(findings):
        level = config.rules.get(finding.rule, finding.level)
        if level == "off":
            continue
        is_mild = finding.level == "note" and RULES_BY_ID[finding.rule].level != "note"
        if is_mild or finding.cause != "change":
            level = "note"
        waiver = waiver_in(finding.subject.comments if finding.subject else (), finding.rule)
        if waiver and is_failing(level, config) and not is_vouched_for(finding):
            finding, waiver = left_to_a_maintainer(finding, "The waiver in the code"), None
        if waiver := waiver or next((each for each in waivers if each.rule == finding.rule), None):
            waived.append(Waived(finding, waiver))
            continue
        place = (finding.path, finding.line)
        remaining.append(replace(finding, level="note" if place in commented else level))
        if remaining[-1].is_inline:
            commented.add(place)
    remaining.sort(key=lambda finding: (finding.path or "", finding.line or 0))
    return tuple(remaining), tuple(waived)


def is_failing(level: Level | Literal["off"], config: Config) -> bool:
    return (
        level != "off" and config.fail_on != "never" and LEVELS.index(level) >= LEVELS.index(config.fail_on)
    )


def fails(findings: Iterable[Finding], config: Config) -> bool:
    return any(is_failing(finding.level, config) for finding in findings)


def left_to_a_maintainer(finding: Finding, claim: str) -> Finding:
    advice = (
        f"{claim} does not lift a failing check, since the author has no write access. "
        f"A maintainer accepts it with `/skipwarden waive {finding.rule} REASON`."
    )
    return replace(finding, advice=advice, awaits_maintainer=True)


def waiver_in(comments: Iterable[str], rule: str) -> Waiver | None:
    for comment in comments:
        if match := _WAIVER.search(comment):
            why = match[2].strip().removesuffix("*/").strip()
            if why and rule in re.split(r"[\s,]+", match[1].lower().replace("_", "-")):
                return Waiver(rule, why)
    return None
