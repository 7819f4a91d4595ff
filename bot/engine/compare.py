"""The heavy half of a review: read both sides of a pull request and work out what it changes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from bot import limits
from bot.conditions import VersionCheck, atoms
from bot.config.model import Config
from bot.config_file.parse import with_edit
from bot.engine.changes import changed_unknowns, match_sites, new_flaws
from bot.engine.coverage import Coverage, Tables
from bot.engine.exclusions import with_moved_entries, without_sites
from bot.engine.flows import unedited_moves
from bot.engine.outdated import outdated_elsewhere
from bot.engine.renames import Moves, find_moves
from bot.engine.stale import stale_exclusions
from bot.engine.unread import in_other_languages, passed_over
from bot.errors import UnreadableError
from bot.logic import evaluate, simplify
from bot.model import Change, Finding, Flaw, NotAnalysed, NotUnderstood, Site, TestId
from bot.scan.base import Allowance
from bot.scan.scanners import also_affected, idle_exclusions, scan
from bot.snapshot import Snapshot
from bot.table import Table
from bot.text import plural
from bot.versions.floors import supported
from bot.versions.followed import followed_by, with_followed
from bot.versions.model import Versions
from bot.versions.packages import bumped_files, with_packages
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
    table: Table
    """The head's, for the files that were scanned."""
    coverage: Coverage
    new_tests: tuple[TestId, ...]
    versions: Versions
    outdated: tuple[Finding, ...]
    """Notes on sites that the pull request does not touch."""
    not_analysed: tuple[NotAnalysed, ...]
    not_understood: tuple[NotUnderstood, ...] = ()
    """Those that the pull request adds or edits, by their lines in the head, and those that it removes."""
    other_languages: Mapping[str, str] = field(default_factory=dict)
    """The changed test files that no scanner reads, each with its language."""
    alters_registrations: bool = False
    """A file is newly registered, or for other lanes than it was."""

    @property
    def unread(self) -> list[str]:
        """What keeps the review from being whole, such as "2 files not analysed"."""
        counts = (
            (len(self.not_analysed), "file", "not analysed"),
            (len(self.not_understood), "line", "not understood"),
            (len(self.config.lasting_problems), "problem", "in the configuration"),
        )
        return [f"{plural(count, noun)} {what}" for count, noun, what in counts if count]

    @property
    def telling_changes(self) -> tuple[Change, ...]:
        """Leave out the exclusions that come or go in an ordinary edit of a command."""
        return tuple(change for change in self.changes if not (change.is_moot and change.site.left_out_of))

    @property
    def needs_evidence(self) -> bool:
        return bool(self.telling_changes or self.new_tests or self.coverage.gains)

    @property
    def known_tests(self) -> tuple[TestId, ...]:
        return tuple(self.table.by_id)


def compare(snapshot: Snapshot) -> Comparison:
    vocabulary = snapshot.config.full_vocabulary
    changed = [path for path in snapshot.changed if not snapshot.config.excludes(path)]
    too_many = [
        NotAnalysed(path, f"past the limit of {limits.PULL_REQUEST_FILES:,} files in a pull request")
        for path in changed[limits.PULL_REQUEST_FILES :]
    ]
    affected, unsearched = also_affected(snapshot, vocabulary)
    paths = changed[: limits.PULL_REQUEST_FILES]
    paths += [path for path in affected if not snapshot.config.excludes(path)]

    base = _within_the_limit(scan(snapshot.base, paths, vocabulary, snapshot.tip, limits.REVIEW_TESTS))
    head = _within_the_limit(scan(snapshot.head, paths, vocabulary, snapshot.merged, limits.REVIEW_TESTS))
    not_analysed = _not_analysed(base, head, snapshot)
    # Half of a comparison would show every skip of the file as added or removed.
    blind = {item.path for item in not_analysed}
    scanned = set(paths) - blind
    blind |= {old for old, new in unedited_moves(snapshot).items() if new not in scanned}
    base, head = _without(base, blind), _without(head, blind)

    moves = find_moves(base, head, snapshot)
    changes = match_sites(base.sites, head.sites, moves.successors)
    definitions = match_sites(base.definitions, head.definitions, moves.successors)
    idle = idle_exclusions(snapshot, (change for change in changes if not change.tests_deleted))
    idle_ids = set(map(id, idle))
    changes = tuple(change for change in changes if id(change) not in idle_ids)
    touched = tuple(
        change.site
        for change in (*changes, *definitions)
        if change.needs_judging and change.site.path not in affected
    )
    before = after = Versions()
    bumped = bumped_files(snapshot)
    if touched or _test_versions(changes) or bumped or may_bump(snapshot, vocabulary):
        before, after = versions_around(snapshot, vocabulary)
    outdated, unread = outdated_elsewhere(
        snapshot, vocabulary, before, after, (*changes, *definitions), bumped
    )
    if touched or _test_versions(changes):
        after = with_packages(after, (site.path for site in _both_sides(changes)), snapshot.merged)
    tested = followed_by(_both_sides((*changes, *definitions)), after, vocabulary)
    after = with_followed(after, tested, vocabulary, snapshot.tags)
    # A new marker switches nothing off until it is used, but an edited one changes all its uses.
    changes += tuple(change for change in definitions if change.change == "modified")
    changes = tuple(replace(c, is_moot=_is_moot(c, head, moves, after)) for c in changes)
    kept = set(moves.successors.values())
    old = with_moved_entries(without_sites(base, idle), head, moves.successors, snapshot)
    return Comparison(
        config=with_edit(snapshot),
        changes=(*changes, *(replace(change, is_moot=True) for change in idle)),
        touched=touched,
        flaws=(*new_flaws(base.flaws, head.flaws), *stale_exclusions(base, head, moves, snapshot)),
        table=head,
        coverage=Tables(old, without_sites(head, idle), moves, after, vocabulary).compare(changes),
        new_tests=tuple(test.id for test in head.tests if test.id not in kept),
        versions=after,
        outdated=outdated,
        not_analysed=_once_each(
            (
                *not_analysed,
                *too_many,
                *unsearched,
                *unread,
                *passed_over(snapshot.head, after, snapshot.config),
            )
        ),
        not_understood=changed_unknowns(base.not_understood, head.not_understood, moves.successors),
        other_languages=in_other_languages(changed, chain(base.tests, head.tests), snapshot.config),
        alters_registrations=any(
            each.lanes and each.lanes != base.lanes_of(each.file) for each in head.placements
        ),
    )


def _within_the_limit(found: Table) -> Table:
    """Each scanner counts for itself, if at all, so their tests together may still be too many."""
    allowance, refused = Allowance(limits.REVIEW_TESTS), []
    for path, count in Counter(test.id.path for test in found.tests).items():
        try:
            allowance.spend(count)
        except UnreadableError as error:
            refused.append(NotAnalysed(path, str(error)))
    return replace(found, not_analysed=(*found.not_analysed, *refused))


def _both_sides(changes: Iterable[Change]) -> Iterator[Site]:
    return (site for change in changes for site in (change.site, change.before) if site)


def _test_versions(changes: Iterable[Change]) -> bool:
    return any(isinstance(atom, VersionCheck) for change in changes for atom in atoms(change.site.guard))


def _is_moot(change: Change, head: Table, moves: Moves, versions: Versions) -> bool:
    site, known = change.site, supported(versions, change.site.path)
    if change.before:
        was, now = simplify(change.before.guard, known), simplify(site.guard, known)
        return was == now and was != change.before.guard and change.alters_condition
    if change.change == "added" or change.tests_deleted:
        return False
    survivors = [moves.successors[test] for test in site.listed_as if test in moves.successors]
    if site.lane:
        return not any(site.lane in (head.lanes_of(file) or ()) for file in survivors)
    have_left = all(test not in head or head.lanes_of(test) == () for test in survivors)
    return evaluate(site.guard, known) is False or (bool(survivors) and have_left)


def _not_analysed(base: Table, head: Table, snapshot: Snapshot) -> list[NotAnalysed]:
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


def _without(found: Table, paths: set[str]) -> Table:
    """Drop the sites and tests of some files. Their flaws stay: a syntax error can be one."""
    return replace(
        found,
        sites=tuple(site for site in found.sites if site.path not in paths),
        definitions=tuple(site for site in found.definitions if site.path not in paths),
        not_understood=tuple(item for item in found.not_understood if item.path not in paths),
        tests=tuple(test for test in found.tests if test.id.path not in paths),
        placements=tuple(each for each in found.placements if each.file.path not in paths),
    )
