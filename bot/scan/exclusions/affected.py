"""The untouched files of a review: tests that a changed entry reaches, and entries for changed tests."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from posixpath import basename, dirname

from bot import limits
from bot.model import NotAnalysed, Selector, Site
from bot.scan.exclusions.bazel import BUILD_FILES
from bot.scan.exclusions.files import format_of, read_file
from bot.scan.exclusions.marks import marks_of
from bot.scan.exclusions.options import MARK
from bot.scan.exclusions.places import NAMES_TESTS, Places, holds
from bot.snapshot import Snapshot, Tree
from bot.vocabulary import Vocabulary

_SOURCES = (".py", ".cc", ".cpp", ".cu")
# Some projects have thousands of scripts for their examples.
_NEAR_CI = re.compile(
    r"^[^/]*$|^\.|(?<![a-z])ci(?![a-z])|test|^(?:scripts?|tools?|build\w*|dev\w*)/|\.(?!sh$)\w+$"
)


def is_test_source(path: str) -> bool:
    return path.endswith(_SOURCES) and bool(NAMES_TESTS.search(path))


def joined_by_exclusions(snapshot: Snapshot, _vocabulary: Vocabulary) -> Iterator[str | NotAnalysed]:
    sides = Places(snapshot.base), Places(snapshot.head)
    for path in filter(format_of, snapshot.changed):
        yield from _reached_by_edits(path, sides)
    if tests := list(filter(is_test_source, snapshot.changed)):
        yield from _naming(tests, snapshot, sides)


def _reached_by_edits(path: str, sides: Sequence[Places]) -> Iterator[str | NotAnalysed]:
    before, after = (read_file(path, side).sites for side in sides)
    # Several commands of a file may hold the same entry.
    was, now = Counter(map(_key, before)), Counter(map(_key, after))
    edited = [site for site in (*before, *after) if was[_key(site)] != now[_key(site)]]
    tree = sides[1].tree
    places = {each.place.path for site in edited for each in site.selectors}
    yield from (place for place in places if place in tree and place.endswith(_SOURCES))
    wide = [site for site in edited if any(each.place.path not in tree for each in site.selectors)]
    starts = tuple(places.difference(tree.entries))
    candidates = sorted(each for each in tree.entries if each.startswith(starts) and is_test_source(each))
    if len(candidates) > limits.EXCLUDED_FILES:
        share = f"{limits.EXCLUDED_FILES:,} of {len(candidates):,} test files"
        yield NotAnalysed(
            path, f"the tests that it leaves out were searched for in only {share}, which is the limit"
        )
    for each in candidates[: limits.EXCLUDED_FILES]:
        if any(_may_reach(site, each, tree) for site in wide):
            yield each


def _key(site: Site) -> Hashable:
    return site.kind, site.scope, site.condition, site.reason, site.selectors


def _naming(tests: Sequence[str], snapshot: Snapshot, sides: Sequence[Places]) -> Iterator[str | NotAnalysed]:
    changed = set(snapshot.changed)
    candidates = [
        path
        for path in snapshot.head.entries
        if format_of(path) and path not in changed and _may_name(path, tests)
    ]
    candidates.sort(key=lambda path: (not path.startswith("."), path.count("/"), path))
    if left := candidates[limits.EXCLUDED_FILES :]:
        why = f"it and {len(left) - 1:,} more were not searched for exclusions: the limit is"
        yield NotAnalysed(left[0], f"{why} {limits.EXCLUDED_FILES:,} scripts and lists")
    stems = {basename(path).rpartition(".")[0] for path in tests}
    is_new = any(path not in snapshot.base for path in tests)
    for path in candidates[: limits.EXCLUDED_FILES]:
        kind, text = format_of(path), snapshot.head.text(path) or ""
        if kind and kind.names_files and not any(stem in text for stem in stems):
            continue
        for side in sides if is_new else sides[:1]:
            sites = read_file(path, side).sites
            if any(
                _may_reach(site, test, tree)
                for site in sites
                for test in tests
                for tree in (snapshot.base, snapshot.head)
            ):
                yield path
                break


def _may_name(path: str, tests: Sequence[str]) -> bool:
    if basename(path) in BUILD_FILES:
        return any(test.startswith(dirname(path)) for test in tests)
    return bool(_NEAR_CI.search(path))


def _may_reach(site: Site, path: str, tree: Tree) -> bool:
    selectors = [each for each in site.selectors if _is_over(each, path)]
    if not selectors or path not in tree:
        return False
    words = marks_of(site) if site.kind == MARK else selectors[0].words
    text = f"{path}\n{tree.text(path) or ''}".lower() if words else ""
    return all(word.lower() in text for word in words)


def _is_over(selector: Selector, path: str) -> bool:
    place = selector.place
    return holds(place.path, path) or (selector.is_prefix and not place.names and path.startswith(place.path))
