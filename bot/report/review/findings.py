"""Findings as items of a list. Those that say the same are said once, with all their places."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bot.model import Finding, gravest_first
from bot.report.markdown import place, prose
from bot.report.review.section import with_command
from bot.text import quote, some

_PLACES = 30


def alike(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Group the findings that differ only in their place, the gravest first."""
    groups = defaultdict(list)
    for each in gravest_first(findings):
        groups[each.rule, each.level, each.message, each.advice, each.command, each.cause].append(each)
    return list(groups.values())


def finding_items(findings: Iterable[Finding], source_url: str | None) -> list[str]:
    return [_item(group, source_url) for group in alike(findings)]


def _item(group: Sequence[Finding], source_url: str | None) -> str:
    finding = group[0]
    level = "" if finding.level == "note" else f"**{finding.level.capitalize()}** "
    places = [place(each.path, each.line, source_url) for each in group if each.path]
    where = f" at {some(places, _PLACES)}" if places else ""
    statement = f"{level}{quote(finding.rule)}{where}: {prose(finding.message)}"
    if finding.cause == "bump":
        return statement
    return with_command(f"{statement} {prose(finding.advice)}".rstrip(), finding.command)
