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
from bot.versions.packages import ecosystem_of, with_packages
from bot.vocabulary import Vocabulary


def outdated_elsewhere(
    snapshot: Snapshot,
    vocabulary: Vocabulary,
    before: Versions,
    after: Versions,
    changes: Sequence[Change],
    bumped: Sequence[str],
) -> tuple[tuple[Finding, ...], tuple[NotAnalysed, ...]]:
    """Return the notes, and the files that could not be searched for more.

    `bumped` are the files of the packages outside Python whose versions change.
    """

    def check(sites: Iterable[Site], versions: Versions) -> list[Finding]:
        facts = Facts(sites=tuple(sites), versions=versions, vocabulary=vocabulary)
        return [finding for rule in RULES if rule.follows_versions for finding in rule.run(facts)]

    reworded = [c.before for c in changes if c.before and c.before.reason != c.site.reason]
    around = with_packages(after, (site.path for site in reworded), snapshot.merged)
    updated = {(finding.rule, _reason(finding)) for finding in check(reworded, around)}
    paths = list(snapshot.merged.entries if updated else bumped)
    if not updated and before.numbers != after.numbers:
        paths += (path for path in snapshot.merged.entries if not ecosystem_of(path))
    if not (paths := [path for path in paths if not snapshot.config.excludes(path)]):
        return (), ()

    found = scan(snapshot.merged, paths, vocabulary, most_tests=limits.SEARCHED_TESTS)
    touched = {(c.site.path, c.site.line) for c in changes if c.change != "removed"}
    sites = [site for site in (*found.sites, *found.definitions) if (site.path, site.line) not in touched]
    was, now = before.numbers[1], after.numbers[1]
    raised = {
        quantity: follows
        for quantity, follows in followed_by(sites, after, vocabulary).items()
        if was.get(minimum_of(follows)) != now[minimum_of(follows)]
    }
    before, after = (with_followed(each, raised, vocabulary, snapshot.tags) for each in (before, after))
    before = with_packages(before, (site.path for site in sites), snapshot.tip)
    after = with_packages(after, (site.path for site in sites), snapshot.merged)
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
