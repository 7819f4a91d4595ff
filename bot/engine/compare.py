"""The heavy half of a review: read both sides of a pull request and work out what it changes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot import limits
from bot.config.model import Config
from bot.config_file.parse import with_edit
from bot.engine.changes import match_sites, new_flaws
from bot.engine.coverage import Coverage, compare_coverage
from bot.engine.outdated import outdated_elsewhere
from bot.engine.renames import match_tests
from bot.model import Change, Finding, Flaw, NotAnalysed, Scan, Site, Versions
from bot.scan.scanners import also_affected, scan
from bot.snapshot import Snapshot
from bot.versions.read import may_bump, versions_around


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """All that the files say. It holds none of them, so it is cheap to send between processes."""

    config: Config
    changes: tuple[Change, ...]
    touched: tuple[Site, ...]
    """The added and modified sites and marker definitions."""
    flaws: tuple[Flaw, ...]
    """Only the new ones."""
    neighbours: tuple[Site, ...]
    coverage: Coverage
    known_tests: tuple[str, ...]
    new_tests: tuple[str, ...]
    versions: Versions
    outdated: tuple[Finding, ...]
    """Notes on sites that the pull request does not touch."""
    not_analysed: tuple[NotAnalysed, ...]

    @property
    def needs_evidence(self) -> bool:
        return bool(self.changes or self.new_tests)


def compare(snapshot: Snapshot) -> Comparison:
    vocabulary = snapshot.config.full_vocabulary
    changed = [path for path in snapshot.changed if not snapshot.config.excludes(path)]
    too_many = [
        NotAnalysed(path, f"past the limit of {limits.PULL_REQUEST_FILES:,} files in a pull request")
        for path in changed[limits.PULL_REQUEST_FILES :]
    ]
    affected = also_affected(snapshot, vocabulary).difference(snapshot.changed)
    paths = changed[: limits.PULL_REQUEST_FILES]
    paths += [path for path in affected if not snapshot.config.excludes(path)]

    base = scan(snapshot.base, paths, vocabulary, snapshot.tip)
    head = scan(snapshot.head, paths, vocabulary, snapshot.merged)
    not_analysed = _not_analysed(base, head, snapshot)
    # Half of a comparison would show every skip of the file as added or removed.
    blind = {item.path for item in not_analysed}
    base, head = _without(base, blind), _without(head, blind)

    renames = match_tests(base.tests, head.tests)
    changes = match_sites(base.sites, head.sites, renames)
    definitions = match_sites(base.definitions, head.definitions, renames)
    touched = tuple(
        change.site
        for change in (*changes, *definitions)
        if change.needs_judging and change.site.path not in affected
    )
    before = after = Versions()
    if touched or may_bump(snapshot, vocabulary):
        before, after = versions_around(snapshot, vocabulary)
    outdated, unread = outdated_elsewhere(snapshot, vocabulary, before, after, (*changes, *definitions))
    # A new marker switches nothing off until it is used, but an edited one changes all its uses.
    changes += tuple(change for change in definitions if change.change == "modified")
    kept = set(renames.values())
    return Comparison(
        config=with_edit(snapshot),
        changes=changes,
        touched=touched,
        flaws=new_flaws(base.flaws, head.flaws),
        neighbours=(*head.sites, *head.context),
        coverage=compare_coverage(base, head, changes, renames, vocabulary),
        known_tests=tuple(test.id for test in head.tests),
        new_tests=tuple(test.id for test in head.tests if test.id not in kept),
        versions=after,
        outdated=outdated,
        not_analysed=_once_each((*not_analysed, *too_many, *unread)),
    )


def _not_analysed(base: Scan, head: Scan, snapshot: Snapshot) -> list[NotAnalysed]:
    in_base = [
        replace(item, why=f"before this change: {item.why}") if item.path in snapshot.head else item
        for item in base.not_analysed
    ]
    return [*head.not_analysed, *in_base]


def _once_each(items: Iterable[NotAnalysed]) -> tuple[NotAnalysed, ...]:
    first: dict[str, NotAnalysed] = {}
    for item in items:
        first.setdefault(item.path, item)
    return tuple(sorted(first.values()))


def _without(found: Scan, paths: set[str]) -> Scan:
    """Drop the sites and tests of some files. Their flaws stay: a syntax error can be one."""
    return replace(
        found,
        sites=tuple(site for site in found.sites if site.path not in paths),
        definitions=tuple(site for site in found.definitions if site.path not in paths),
        tests=tuple(test for test in found.tests if test.id.partition("::")[0] not in paths),
    )
