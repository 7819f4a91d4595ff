"""The maintainers' checklist: what the bot can prove, then what only a person can judge."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from bot.conditions import VersionCheck, atoms
from bot.engine.effects import Effect, EffectKind
from bot.engine.review import Review
from bot.evidence.model import Kind, Outcome, Proof, Status
from bot.model import Change, Finding, Site
from bot.report.markdown import prose
from bot.rules.base import Topic
from bot.rules.catalogue import RULES
from bot.text import plural, quote
from bot.versions.model import Versions

# The checklist is never cut: the configuration's schema keeps it to this, and to 20 items.
_ITEM_CHARACTERS = 300

# An item is plain text, where a Markdown link would come out in pieces.
_LINK = re.compile(r"\[([^][]+)\]\(([^()\s]+)\)")
_REFERENCE = re.compile(r"#\d+|https?://\S+")
_RELEASE_NUMBER = re.compile(r"\d\.\d")


@dataclass(frozen=True)
class Item:
    text: str
    is_ticked: bool
    remark: str = ""
    id: str | None = None
    """Only an item for a person has one."""


def checklist(review: Review, ticks: Mapping[str, str]) -> list[Item]:
    items = [item for item in _provable(review) if item]
    for key, text, changes in _for_a_person(review):
        item_id = _digest(key, changes)
        by = ticks.get(item_id)
        items.append(Item(text, by is not None, f"ticked by {quote(by)}" if by else "", item_id))
    return items


def _provable(review: Review) -> Iterator[Item | None]:
    """An item applies by what the pull request does, not by its findings, or meeting it would remove it."""
    comparison = review.comparison
    touched, live = comparison.touched, [change for change in comparison.changes if not change.is_moot]
    yield _judge(
        review, "Each skip gives a reason", "reasons", any(s.reason or s.lacks_reason for s in touched)
    )

    known = [_versions_known(site, comparison.versions.at(site.path)) for site in touched]
    is_blind = any(_names_release(s) and not comparison.versions.at(s.path).project for s in touched)
    doubt = "the project's version could not be found" if is_blind else ""
    if True in known or is_blind:
        yield _judge(review, "Versions in skips are current", "versions", True, doubt)
    else:
        # A guard on a driver or a system library has no declared minimum, only a reason to agree with.
        yield _judge(
            review, "Versions in reasons match their guards", "versions", any(map(_repeats_version, touched))
        )

    applies = comparison.alters_registrations or any(change.site.lane for change in live)
    yield _judge(review, "CI registrations are valid", "registrations", applies)

    is_owed = comparison.coverage.enabled or Effect(EffectKind.SHIFTS) in comparison.coverage.effects
    is_given = live and _shows_a_run(review)
    doubt = _results_doubt(review, review.proofs)
    yield _judge(review, "Test results are shown", "results", bool(is_owed or is_given), doubt)


def _judge(review: Review, text: str, topic: Topic, applies: bool, doubt: str = "") -> Item | None:
    rules = {rule.id: rule for rule in RULES if rule.topic == topic}
    levels = review.comparison.config.rules
    if any(rule.settles_topic and levels.get(rule.id) == "off" for rule in rules.values()):
        return None
    against = [f for f in review.findings if f.rule in rules and f.cause == "change" and not _is_a_cost(f)]
    if against and (applies or any(finding.level != "note" for finding in against)):
        return Item(text, False, plural(len(against), "finding"))
    is_waived = any(waived.finding.rule in rules for waived in review.waived)
    if not applies and not is_waived:
        return None
    if review.comparison.not_analysed:
        return Item(text, False, "some files were not analysed")
    return Item(text, True, "waived") if is_waived else Item(text, not doubt, doubt)


def _is_a_cost(finding: Finding) -> bool:
    """A note on what a disabled registration loses is no fault that anyone could mend."""
    return finding.level == "note" and isinstance(finding.subject, Site) and finding.subject.lane is not None


def _repeats_version(site: Site) -> bool:
    has_number = any(character.isdigit() for character in _REFERENCE.sub("", site.reason or ""))
    return has_number and any(isinstance(atom, VersionCheck) for atom in atoms(site.guard))


def _versions_known(site: Site, versions: Versions) -> bool | None:
    """Whether there is something to compare a site's versions with; None if it names none."""
    checks = [atom for atom in atoms(site.guard) if isinstance(atom, VersionCheck)]
    if quantities := {check.quantity for check in checks if check.scale == "release"}:
        own = versions.names if versions.project else ()
        return all(quantity in versions.minimums or quantity in own for quantity in quantities)
    return versions.project is not None if _names_release(site) else None


def _names_release(site: Site) -> bool:
    return _RELEASE_NUMBER.search(site.reason or "") is not None


def _shows_a_run(review: Review) -> bool:
    """That a newly skipped test is skipped shows nothing. The error that it is skipped for does."""
    readings = review.evidence.without_ci.readings if review.evidence else ()
    is_skipping = any(change.change != "removed" for change in review.comparison.changes)
    return any(
        each.statuses - {Status.SKIPPED, Status.NOT_RUN}
        or (is_skipping and (each.shows_an_error or each.has_failure_aside))
        for each in readings
    )


def _results_doubt(review: Review, proofs: Sequence[Proof]) -> str:
    if review.evidence is None:
        return "none were given"
    enabled = set(review.comparison.coverage.enabled)
    if enabled:
        unproven = [p for p in proofs if p.test in enabled and p.outcome is not Outcome.PASSED]
        if not unproven:
            return ""
    elif _shows_a_run(review) or any(p.outcome is Outcome.PASSED for p in proofs):
        return ""
    else:
        unproven = list(proofs)
    if any(proof.outcome is Outcome.PENDING for proof in unproven):
        return "waiting for CI"
    if review.evidence.from_author.kind is Kind.LINK:
        return "linked, not verified"
    tests = [proof.test for proof in unproven]
    return f"no pass seen for {review.comparison.coverage.count(tests)}" if tests else "none seen"


def _for_a_person(review: Review) -> Iterator[tuple[str, str, Sequence[Change]]]:
    changes = review.comparison.changes
    # An item's id hashes the moot changes too, so that the ticks which are stored stay valid.
    new = [c for c in changes if c.change == "added" or c.alters_condition]
    if any(not change.is_moot for change in new):
        yield "needed", "Each new or changed skip is needed, and no wider than it must be", new
    lifted = [c for c in changes if c.change == "removed" and not c.tests_deleted]
    if any(not change.is_moot for change in lifted):
        yield "lifted", "The cause of each removed skip is gone", lifted
    if stopped := review.comparison.coverage.stopped_without_a_skip:
        where = sorted(f"{row.test} {row.platform} {row.lane.schedule}" for row in stopped)
        yield "\0".join(["stopped", *where]), "The tests that stop with no new skip are meant to", ()
    if deleted := [c for c in changes if c.tests_deleted]:
        yield "deleted", "The deleted tests are no longer needed", deleted
    if review.comparison.telling_changes or review.findings or review.comparison.coverage.effects:
        for text in dict.fromkeys(review.comparison.config.checklist):
            yield f"own {text}", prose(_LINK.sub(r"\1 (\2)", text), _ITEM_CHARACTERS), changes


def _digest(key: str, changes: Sequence[Change]) -> str:
    """Leave out lines and reach, which a rebase changes. Comments store these ids: keep them stable."""
    described = sorted(
        "\0".join(
            (c.change, c.site.path, c.site.scope, c.site.kind, c.site.condition or "", c.site.reason or "")
        )
        for c in changes
    )
    return sha256("\n".join((key, *described)).encode(errors="backslashreplace")).hexdigest()[:12]
