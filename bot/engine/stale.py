"""Exclusions that a pull request leaves naming nothing.

That an entry matches nothing is no proof: it may name another repository's tests, or generated ones.
So it must have matched at the base.
"""

import re
from collections.abc import Iterator, Sequence

from bot import limits
from bot.engine.renames import Moves
from bot.model import Flaw, FlawKind, Selector, Site
from bot.snapshot import Snapshot, Tree
from bot.table import Table
from bot.text import quote


def stale_exclusions(base: Table, head: Table, moves: Moves, snapshot: Snapshot) -> Iterator[Flaw]:
    # Tests that were not scanned may still carry the mark that an indirect site names.
    matched = {_key(s): s for s in base.sites if s.left_out_of and s.tests and not s.is_indirect}
    for site in head.sites if matched else ():
        was = matched.get(_key(site))
        # The same entry may stand in two commands, of which only one ever reached these tests.
        if was and not site.tests and not _was_idle(site, base):
            selectors = dict.fromkeys((*was.selectors, *site.selectors))
            if all(_is_gone(selector, head, snapshot) for selector in selectors):
                yield _flaw(site, was, moves)


def _key(site: Site) -> tuple[str, str, str]:
    return site.path, site.kind, site.scope


def _was_idle(site: Site, base: Table) -> bool:
    return any(
        _key(each) == _key(site) and each.selectors == site.selectors and not each.tests
        for each in base.sites
    )


def _is_gone(selector: Selector, head: Table, snapshot: Snapshot) -> bool:
    """The table holds only the scanned files, so ask the tree."""
    place, tree = selector.place, snapshot.head
    if place.path in tree:
        paths = [place.path]
    else:
        is_open = selector.is_prefix or place.path[-1:] in ("", "/")
        paths = [path for path in tree.entries if is_open and path.startswith(place.path)]
    if selector.words:
        return _none_holds(selector.words, [path for path in paths if path.endswith(".py")], tree)
    if not paths or not place.names:
        return not paths
    text = tree.text(place.path)
    if text is None or place in head.by_id or any(item.path == place.path for item in head.not_analysed):
        return False
    # A test that is now imported or assigned is still collected under its name.
    names = "|".join(map(re.escape, place.names))
    elsewhere = rf"import \*|\bimport (?:\([^)]*|.*)\b(?:{names})\b|\b(?:{names}) *=|[\"'](?:{names})[\"']"
    return not re.search(elsewhere, text)


def _none_holds(words: Sequence[str], paths: Sequence[str], tree: Tree) -> bool:
    """`-k` also matches parameters and marks, so a word that is written anywhere may still match."""
    if len(paths) > limits.EXCLUDED_FILES:
        return False
    texts = [(path, tree.text(path)) for path in paths]
    return not any(
        text is None or all(word.lower() in f"{path}\n{text}".lower() for word in words)
        for path, text in texts
    )


def _flaw(site: Site, was: Site, moves: Moves) -> Flaw:
    survivors = [moves.successors[test] for test in was.tests if test in moves.successors]
    message = f"{quote(site.scope)} matched a test before this change, and now matches none."
    advice = "Delete the entry, or update it if its tests have moved."
    if survivors:
        subject = "That test" if len(was.tests) == 1 else "One of its tests"
        message += f" {subject} is now {quote(str(survivors[0]))}."
        advice = "Update the entry, or delete it if nothing needs to be left out any more."
    return Flaw(FlawKind.STALE_EXCLUSION, f"stale {site.scope}", message, advice).on(site)
