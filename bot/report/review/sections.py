"""The parts of a summary, in the order in which they are read."""

import re
from collections.abc import Collection, Iterator, Sequence

from bot.config.model import Config
from bot.engine.review import Review
from bot.engine.verdict import UNREAD
from bot.evidence.model import Proof
from bot.model import Change, Finding, NotUnderstood
from bot.report.markdown import fenced, place, prose, some
from bot.report.not_understood import by_name, vocabulary_for
from bot.report.review.coverage import coverage_section
from bot.report.review.inline import waived_how
from bot.report.review.outcomes import outcomes_section
from bot.report.review.section import Section, bullets
from bot.text import join_words, plural, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import lane_title

_VERBS = {"added": "Added", "removed": "Removed", "modified": "Changed"}
_SHOWN_CHARACTERS = 120
_CONTEXT_WORDS = 2
_USES_SHOWN = 3
# A long word counts as several, so that a difference at the end of an address is in view.
_WORD = re.compile(r"\s*\S{1,30}")


def sections(
    review: Review, proofs: Sequence[Proof], posted: Collection[str], source_url: str | None
) -> list[Section]:
    comparison = review.comparison
    unposted = [finding for finding in review.findings if finding.fingerprint not in posted]
    serious = sorted((f for f in unposted if f.level != "note"), key=lambda f: f.level != "error")
    notes = [f for f in unposted if f.level == "note" and f.cause != "bump"]
    outdated = [f for f in unposted if f.cause == "bump"]
    unread = comparison.not_analysed
    changes = (_change(c, source_url, comparison.config.full_vocabulary) for c in comparison.changes)
    every = [
        _why_it_fails(review),
        bullets(
            "Other findings" if posted else "Findings",
            (_finding(f, source_url) for f in serious),
            open_rows=20,
        ),
        bullets(_count_changes(comparison.changes), changes),
        coverage_section(comparison),
        outcomes_section(review, proofs),
        bullets(plural(len(notes), "note"), (_finding(f, source_url) for f in notes)),
        bullets(
            f"{plural(len({(f.path, f.line) for f in outdated}), 'untouched skip')} to look at again",
            (_finding(f, source_url) for f in outdated),
        ),
        bullets("Waived", _waivers(review, source_url)),
        bullets(
            f"{plural(len(unread), 'file')} not analysed",
            (f"{place(item.path)}: {prose(item.why, 300)}" for item in unread),
        ),
        _not_understood(comparison.not_understood, source_url),
        _config_section(comparison.config),
    ]
    return [section for section in every if section.rows]


def _why_it_fails(review: Review) -> Section:
    """What fails the check and is no finding."""
    rows = [prose(sentence, 400) for sentence in review.held]
    remarks = (
        ["Re-run this check once that is mended, or show a pass. A maintainer can also waive the rule."]
        if rows
        else []
    )
    if unread := review.failing_unread:
        rows.append(f"`fail_on_unread` is set: {join_words(unread)}.")
        remarks.append(f"A maintainer accepts what is unread with `/skipwarden waive {UNREAD} REASON`.")
    return bullets("Why the check fails", rows, remark=" ".join(remarks), open_rows=20)


def _not_understood(items: Sequence[NotUnderstood], source_url: str | None) -> Section:
    rows = (
        f"{quote(name)} at {some([place(use.path, use.line, source_url) for use in uses], _USES_SHOWN)}"
        for name, uses in by_name(items).items()
    )
    lesson = vocabulary_for(items)
    remark = (
        f"If these skip tests, say so in `.github/skipwarden.yml`:\n\n{fenced(lesson, 'yaml')}"
        if lesson
        else ""
    )
    return bullets("Not understood", rows, remark=remark)


def _config_section(config: Config) -> Section:
    latest = config.edited or config
    rows = [f"{quote(latest.path)}: {prose(problem, 400)}" for problem in latest.problems]
    if config.problems:
        mended = f"{quote(config.path)} is broken on the target branch. Merging this pull request mends it."
        return bullets("The configuration was not used, so the defaults apply", rows or [mended])
    remark = "If it is merged like this, the whole file is ignored and the defaults apply."
    return bullets("This pull request breaks the configuration", rows, remark=remark)


def _finding(finding: Finding, source_url: str | None) -> str:
    level = "" if finding.level == "note" else f"**{finding.level.capitalize()}** "
    where = f" at {place(finding.path, finding.line, source_url)}" if finding.path else ""
    advice = "" if finding.cause == "bump" else finding.advice
    return f"{level}{quote(finding.rule)}{where}: {prose(finding.message)} {prose(advice)}".rstrip()


def _count_changes(changes: Sequence[Change]) -> str:
    counts = {verb: sum(change.change == kind for change in changes) for kind, verb in _VERBS.items()}
    return "Skips: " + join_words([f"{count:,} {verb.lower()}" for verb, count in counts.items() if count])


def _change(change: Change, source_url: str | None, vocabulary: Vocabulary) -> str:
    site, before = change.site, change.before
    # A removed site's line is the base's, so a link into the head would point at something else.
    where = place(site.path, site.line, None if change.change == "removed" else source_url)
    reach = plural(len(site.tests), "test") if site.tests else "reach unknown"
    if change.is_moot and site.left_out_of and not site.tests:
        reach = "changes nothing"
    elif change.tests_deleted:
        reach += ", deleted"
    elif change.is_moot:
        reach += ", switches nothing off" if change.change == "added" else ", enables nothing"
    parts = [f"on {prose(lane_title(site.lane, vocabulary), 50)}"] if site.lane else []
    if site.left_out_of and site.scope:
        parts.append(quote(site.scope, _SHOWN_CHARACTERS))
    if before and change.alters_condition:
        parts.append(" → ".join(map(_when, _from_difference(before.condition, site.condition))))
    elif site.condition and not (before or site.lane):
        parts.append(_when(site.condition))
    if before and before.reason != site.reason:
        parts.append(" → ".join(map(_reason, _from_difference(before.reason, site.reason))))
    elif site.reason and not before:
        parts.append(_reason(site.reason))
    details = f": {', '.join(parts)}" if parts else ""
    is_plain = before or change.tests_deleted or change.is_moot
    verb = _VERBS[change.change] if is_plain else site.form.verbs[change.change == "removed"]
    return f"{verb} {quote(site.kind)} at {where} ({reach}){details}"


def _from_difference(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Drop the words that two long texts share, or cutting their ends could leave them looking the same."""
    if not old or not new or max(len(old), len(new)) <= _SHOWN_CHARACTERS:
        return old, new
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    start = _shared(old_words, new_words)
    end = _shared(old_words[start:][::-1], new_words[start:][::-1])

    def cut(words: list[str]) -> str:
        return f"{'…' * bool(start)}{''.join(words[start : len(words) - end])}{' …' * bool(end)}"

    return cut(old_words), cut(new_words)


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    """Count the leading words that both have, less a few for context."""
    shortest = min(len(old), len(new))
    alike = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    return max(alike - _CONTEXT_WORDS, 0)


def _when(condition: str | None) -> str:
    return f"if {quote(condition, _SHOWN_CHARACTERS)}" if condition else "always"


def _reason(reason: str | None) -> str:
    return f"“{quote(reason, _SHOWN_CHARACTERS)}”" if reason else "no reason"


def _waivers(review: Review, source_url: str | None) -> Iterator[str]:
    for waiver in review.waivers:
        count = sum(waived.waiver == waiver for waived in review.waived)
        reach = "what could not be read" if waiver.rule == UNREAD else plural(count, "finding")
        yield f"{quote(waiver.rule)} ({reach}), {waived_how(waiver)}"
    for waived in review.waived:
        finding = waived.finding
        if waived.waiver.by is None and finding.path:
            where = place(finding.path, finding.line, source_url)
            yield f"{quote(finding.rule)} at {where}, {waived_how(waived.waiver)}"
