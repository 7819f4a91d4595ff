"""Narrow a ledger to a platform, a class or some tests."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import get_args

from bot.engine.audit import Survey
from bot.engine.gaps import Gap, gaps
from bot.engine.ledger import STATUSES, Filter, Ledger, LedgerRow
from bot.engine.stops import Stops
from bot.errors import InputError
from bot.model import Finding, Flaw, Site, TestId
from bot.reasons.debt import Cause
from bot.text import join_words, quote
from bot.vocabulary.platforms import platforms_by_word, platforms_named

CLASSES: tuple[str, ...] = (*STATUSES, *get_args(Cause))


def platform_meant(typed: str, surveyed: Survey) -> str:
    vocabulary, word = surveyed.config.full_vocabulary, typed.strip().lower()
    known = list(dict.fromkeys([*vocabulary.platforms, *surveyed.found.platforms]))
    meant = [name for name in known if name.lower() == word] or platforms_named(word, vocabulary)
    meant = meant or sorted(platforms_by_word(vocabulary).get(word, ()))
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise InputError(f"{quote(typed)} stands for {join_words(meant)}: name one of them")
    nearest = get_close_matches(word, known, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"There are {join_words(known)}."
    raise InputError(f"{quote(typed)} is not a platform. {hint}")


def narrow(ledger: Ledger, wanted: Filter) -> Ledger:
    """Keep the rows that pass every part of the filter, and the findings about them."""
    if wanted == Filter():
        return ledger
    surveyed = ledger.audit.survey
    table, stops = surveyed.found, Stops(surveyed)
    tests = set(wanted.tests) if wanted.tests else None
    entries = [entry for entry in ledger.entries if _is_of(entry, wanted.classes)]
    found: Sequence[Gap] = ()
    if wanted.runs_on and wanted.platform:
        found = list(gaps(wanted.tests or table.by_id, wanted.runs_on, wanted.platform, surveyed))
        entries, found = _behind(found, entries, is_by_class=bool(wanted.classes))
    else:
        entries = [entry for entry in entries if _acts(entry.site, tests, wanted.platform, stops)]

    kept = {finding for entry in entries for finding in (*entry.findings, *entry.inherited)}
    reached = {test for entry in entries if entry.site.is_indirect for test in entry.site.tests}
    used = {entry.site.kind for entry in entries if entry.site.is_indirect}

    def is_kept(finding: Finding) -> bool:
        subject = finding.subject
        if finding in kept:
            return True
        if isinstance(subject, Flaw):
            # A mistake that is no skip has no class, and darkens its tests on every platform.
            is_asked_for = not (wanted.classes or wanted.runs_on)
            return is_asked_for and (tests is None or any(map(subject.bears_on, tests)))
        if isinstance(subject, Site) and not used.isdisjoint(subject.names[-1:]):
            return not reached.isdisjoint(subject.tests)  # A marker or helper that a kept row uses.
        return False

    places = {(entry.site.path, entry.site.line) for entry in entries}
    narrowed = replace(
        ledger.audit,
        findings=tuple(filter(is_kept, ledger.audit.findings)),
        waived=tuple(
            each
            for each in ledger.audit.waived
            if (each.finding.path, each.finding.line) in places or is_kept(each.finding)
        ),
    )
    return replace(ledger, audit=narrowed, entries=tuple(entries), filter=wanted, gaps=tuple(found))


def acting_on(ledger: Ledger, platforms: Iterable[str]) -> dict[str, list[int]]:
    """Number the debt that `--platform` would keep, for each of several platforms."""
    stops = Stops(ledger.audit.survey)
    debt = [(row, entry.site) for row, entry in enumerate(ledger.entries) if entry.classification.is_debt]
    return {name: [row for row, site in debt if _acts(site, None, name, stops)] for name in platforms}


def _is_of(entry: LedgerRow, classes: Sequence[str]) -> bool:
    own = {entry.status, entry.classification.cause, "debt" if entry.classification.is_debt else "gate"}
    return not classes or not own.isdisjoint(classes)


def _acts(site: Site, tests: set[TestId] | None, platform: str | None, stops: Stops) -> bool:
    """A skip that fires everywhere acts on each platform."""
    covered = [test for test in site.tests if tests is None or test in tests]
    if tests is not None and not covered:
        return False
    if platform is None:
        return True
    if site.lane:
        return stops.may_be(site.lane, platform)
    if site.left_out_of and platform not in (stops.placed_on(site, platform) or {platform}):
        return False
    if not covered:
        return stops.when(site, None, platform) is not None
    return any(stops.lanes_on(test, platform) and stops.when(site, test, platform) for test in covered)


def _behind(
    found: Sequence[Gap], entries: Sequence[LedgerRow], *, is_by_class: bool
) -> tuple[list[LedgerRow], list[Gap]]:
    """Keep the rows that cause a gap, each covering only those tests, and the gaps that they cause."""
    tests = defaultdict(list)
    for gap in found:
        for site in gap.sites:
            tests[site].append(gap.test)
    causes = {entry.site: entry for entry in entries if entry.site in tests}
    rows = [
        entry
        if len(tests[site]) == len(site.tests)
        else replace(
            entry, site=site.completed(tests=tuple(tests[site]), covers=tuple(map(str, tests[site])))
        )
        for site, entry in causes.items()
    ]
    return rows, [gap for gap in found if not is_by_class or any(site in causes for site in gap.sites)]
