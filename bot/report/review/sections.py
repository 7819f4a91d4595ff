"""The parts of a summary: those in view, in the order in which they are read, and those in its fold."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.config.model import Config
from bot.engine.review import Review
from bot.engine.verdict import UNREAD, is_failing
from bot.model import Finding, NotAnalysed, NotUnderstood
from bot.report.markdown import fenced, place, prose
from bot.report.not_understood import by_name, vocabulary_for
from bot.report.review.changes import changes_section
from bot.report.review.coverage import CoverageSections
from bot.report.review.findings import alike, finding_items
from bot.report.review.inline import count_levels, waived_how
from bot.report.review.outcomes import logs_section, outcomes_section, request_for_results, unread_logs
from bot.report.review.section import Section, bullets
from bot.text import join_words, plural, quote, some

_USES_SHOWN = 3
_FILES_SHOWN = 30
_WARNINGS_IN_VIEW = 5
_RULES_IN_A_TITLE = 3
_ROWS_WITHOUT_A_FOLD = 3


class SummaryParts(NamedTuple):
    in_view: Sequence[Section]
    folded: Sequence[Section]
    is_open: bool
    """The fold is short, and holds all that there is to say."""

    @property
    def fold_title(self) -> str:
        return " · ".join(section.title[0].lower() + section.title[1:] for section in self.folded)


def layout(review: Review, posted: Collection[str], source_url: str | None) -> SummaryParts:
    """What fails the check, and what was not read, is never folded."""
    comparison, coverage = review.comparison, CoverageSections(review.comparison)
    unposted = [finding for finding in review.findings if finding.fingerprint not in posted]
    urgent, rest = _by_urgency(unposted, comparison.config)
    in_view = [
        _why_it_fails(review),
        bullets("", [*finding_items(urgent, source_url), *request_for_results(review)]),
        _config_section(comparison.config),
        _not_analysed(comparison.not_analysed),
        _not_understood(comparison.not_understood, source_url),
        unread_logs(review),
        coverage.table(),
    ]
    outdated = [finding for finding in rest if finding.cause == "bump"]
    others = [finding for finding in rest if finding.cause != "bump"]
    rules = some(list(dict.fromkeys(finding.rule for finding in others)), _RULES_IN_A_TITLE)
    waivers = list(_waivers(review, source_url))
    folded = [
        bullets(f"{count_levels(others)} ({rules})", finding_items(others, source_url)),
        bullets(
            f"{plural(len({(f.path, f.line) for f in outdated}), 'untouched skip')} to look at again",
            finding_items(outdated, source_url),
        ),
        bullets(plural(len(waivers), "waiver"), waivers),
        changes_section(comparison, source_url),
        outcomes_section(review),
        logs_section(review),
        coverage.listing(),
    ]
    in_view, folded = ([section for section in part if section.rows] for part in (in_view, folded))
    is_open = not in_view and sum(len(section.rows) for section in folded) <= _ROWS_WITHOUT_A_FOLD
    return SummaryParts(list(_titled(in_view)), folded, is_open)


def _by_urgency(findings: Sequence[Finding], config: Config) -> tuple[list[Finding], list[Finding]]:
    urgent: list[Finding] = []
    rest: list[Finding] = []
    for index, group in enumerate(alike(findings)):
        level = group[0].level
        is_urgent = is_failing(level, config) or (level != "note" and index < _WARNINGS_IN_VIEW)
        (urgent if is_urgent else rest).extend(group)
    return urgent, rest


def _titled(sections: Sequence[Section]) -> Iterator[Section]:
    """Findings and the table need no title, unless they would seem to stand under another's."""
    is_needed = False
    for section in sections:
        is_needed |= bool(section.title)
        plain = "Where the tests run" if section.header else "Findings"
        yield replace(section, title=section.title or plain) if is_needed else section


def _not_analysed(files: Sequence[NotAnalysed]) -> Section:
    by_cause = defaultdict(list)
    for file in files:
        by_cause[file.why].append(place(file.path))
    rows = (f"{some(paths, _FILES_SHOWN)}: {prose(why, 300)}" for why, paths in by_cause.items())
    return bullets("Not analysed", rows)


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
    return bullets("Why the check fails", rows, remark=" ".join(remarks))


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
