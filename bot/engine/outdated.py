"""Notes on untouched sites: all that a version bump outdates, and the twins of an updated message."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot import limits
from bot.model import Change, Finding, NotAnalysed, Site
from bot.rules.base import Facts
from bot.rules.catalogue import RULES
from bot.scan.scanners import scan
from bot.snapshot import Snapshot
from bot.versions.followed import followed_by, minimum_of, with_followed
from bot.versions.model import Versions
from bot.vocabulary import Vocabulary


def outdated_elsewhere(
    snapshot: Snapshot, vocabulary: Vocabulary, before: Versions, after: Versions, changes: Sequence[Change]
) -> tuple[tuple[Finding, ...], tuple[NotAnalysed, ...]]:
    """Return the notes, and the files that could not be searched for more."""

    def check(sites: Iterable[Site], versions: Versions) -> list[Finding]:
        facts = Facts(sites=tuple(sites), versions=versions, vocabulary=vocabulary)
        return [finding for rule in RULES if rule.follows_versions for finding in rule.run(facts)]

    reworded = [c.before for c in changes if c.before and c.before.reason != c.site.reason]
    updated = {(finding.rule, _reason(finding)) for finding in check(reworded, after)}
    if not updated and _numbers(before) == _numbers(after):
        return (), ()

    paths = [path for path in snapshot.merged.entries if not snapshot.config.excludes(path)]
    found = scan(snapshot.merged, paths, vocabulary, most_tests=limits.SEARCHED_TESTS)
    touched = {(c.site.path, c.site.line) for c in changes if c.change != "removed"}
    sites = [site for site in (*found.sites, *found.definitions) if (site.path, site.line) not in touched]
    was, now = _numbers(before)[1], _numbers(after)[1]
    raised = {
        quantity: follows
        for quantity, follows in followed_by(sites, after, vocabulary).items()
        if was.get(minimum_of(follows)) != now[minimum_of(follows)]
    }
    before, after = (with_followed(each, raised, vocabulary, snapshot.tags) for each in (before, after))
    already = {(finding.rule, finding.path, finding.line) for finding in check(sites, before)}
    notes = []
    for finding in check(sites, after):
        if (finding.rule, finding.path, finding.line) not in already:
            notes.append(replace(finding, cause="bump"))
        elif (finding.rule, _reason(finding)) in updated:
            notes.append(replace(finding, cause="twin"))
    return tuple(notes), (*found.not_analysed, *after.unread)


def _reason(finding: Finding) -> str | None:
    return finding.subject.reason if isinstance(finding.subject, Site) else None


def _numbers(versions: Versions) -> tuple[str | None, dict[str, str]]:
    project = versions.project.version if versions.project else None
    return project, {name: minimum.version for name, minimum in versions.minimums.items()}
