"""Whole files of tests that pytest's settings or a hand-kept list leave out. Either may be meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from bot import limits
from bot.model import Flaw, NotAnalysed
from bot.scan.pytest_settings import is_config
from bot.scan.python.layout import folders_above, is_named_as_test, is_python
from bot.scan.python.naming import Naming, Namings
from bot.scan.python.uncollected.lists import Lists, may_list
from bot.scan.python.uncollected.lost import Suite, asserts
from bot.snapshot import Snapshot, Tree
from bot.text import plural, quote

_SERVES_TESTS = re.compile("conftest|__init__|util|base|common|mixin|helper|shared|fixture|template|bench")
# Notes for one folder. Each says how many more files the list lacks.
_MAX_UNLISTED = 3


class LeftOut:
    def __init__(self, tree: Tree, namings: Namings) -> None:
        self.lists = Lists(tree)
        self._tree = tree
        self._namings = namings
        self._told: set[str] = set()
        self._unlisted: Counter[str] = Counter()

    def by_settings(self, suite: Suite) -> tuple[bool, Flaw | None]:
        """Tell whether pytest passes the file over, and return a flaw unless one was given for its folder."""
        path = suite.module.path
        naming = self._namings.of(path)
        place = naming.outside_testpaths(path)
        is_misnamed = naming.sets_files and not naming.takes_file(path)
        if not (place or is_misnamed) or b"_ci(" in suite.module.data:
            return False, None
        # pytest takes a file or a folder that a command names, whatever the settings say.
        if self.lists.is_named(path) or (place and not is_misnamed and self.lists.is_named(place)):
            return False, None
        if is_misnamed:
            return True, self.by_name(suite, needs_siblings=False)
        if not place or place in self._told:
            return True, None
        self._told.add(place)
        return True, _at_first_test(
            suite,
            f"testpaths {place}",
            f"{quote('testpaths')} in {quote(naming.settings.path)} leaves out {quote(place)}, "
            "and no workflow or script names it.",
            "Add it to that setting, or move the tests.",
        )

    def has_another_runners_name(self, suite: Suite) -> bool:
        """Django and others take `tests.py`, but only pytest runs plain functions, and it does not."""
        path = suite.module.path
        naming = self._namings.of(path)
        if naming.sets_files or naming.takes_file(path) or b"_ci(" in suite.module.data:
            return False
        is_plain = not any(
            group.cls and suite.collector.ancestry(group.cls) != "plain" for group in suite.groups
        )
        has_own_say = suite.collector.has_hook(suite.module, b"pytest_collect_file")
        return is_plain and not has_own_say and any(map(naming.takes_file, self._siblings(path)))

    def by_name(self, suite: Suite, *, needs_siblings: bool = True) -> Flaw | None:
        path = suite.module.path
        naming = self._namings.of(path)
        if _SERVES_TESTS.search(basename(path)) and not is_named_as_test(path):
            return None
        tests = (
            test for group in suite.groups for test in group.tests.values() if test.module is suite.module
        )
        if not any(map(asserts, tests)):
            return None
        # A script, or a test for lit, is started by its name.
        is_started = b"__main__" in suite.module.data or b"# RUN:" in suite.module.data
        if needs_siblings and (is_started or not self._siblings(path) or self.lists.is_named(path)):
            return None
        if suite.usage.is_imported(suite.module):
            return None
        rule = f"{quote('python_files')} in {quote(naming.settings.path)}" if naming.sets_files else "pytest"
        return _at_first_test(
            suite,
            f"python_files {basename(path)}",
            f"This file has tests, but {rule} takes only {quote(' '.join(naming.files))}, "
            "and no workflow or script names it.",
            "Rename the file.",
        )

    def by_list(self, suite: Suite) -> Flaw | None:
        path = suite.module.path
        roll = self.lists.roll(folders_above(path)[0], self._siblings(path))
        if not roll or path not in roll.missing or b"_ci(" in suite.module.data:
            return None
        self._unlisted[folders_above(path)[0]] += 1
        if self._unlisted[folders_above(path)[0]] > _MAX_UNLISTED:
            return None
        others = f" or {len(roll.missing) - 1} more" if len(roll.missing) > 1 else ""
        return _at_first_test(
            suite,
            f"unlisted {basename(path)}",
            f"{quote(roll.path)} names {plural(roll.listed, 'test file')} of this folder, "
            f"and not this one{others}.",
            "Add it there, unless something else runs it.",
        )

    def _siblings(self, path: str) -> frozenset[str]:
        return self._test_files.get(folders_above(path)[0], frozenset())

    @cached_property
    def _test_files(self) -> dict[str, frozenset[str]]:
        index = defaultdict(set)
        for path in filter(is_python, self._tree.entries):
            if "test" in path and is_named_as_test(path):
                index[folders_above(path)[0]].add(path)
        return {folder: frozenset(paths) for folder, paths in index.items()}


def _at_first_test(suite: Suite, key: str, message: str, advice: str) -> Flaw:
    own = (test for group in suite.groups for test in group.tests.values() if test.module is suite.module)
    return suite.flaw(min((test.line for test in own), default=1), "", key, message, advice, mild=True)


def taken_or_dropped(snapshot: Snapshot) -> Iterator[str | NotAnalysed]:
    """Yield the untouched files that an edit of pytest's settings or of a list takes up or leaves out."""
    base, head = snapshot.base, snapshot.head
    namings, lists = (Namings(base), Namings(head)), (Lists(base), Lists(head))
    for path in snapshot.changed:
        if may_list(path) and path in base and path in head:
            before, after = (side.files_in(path) for side in lists)
            yield from filter(is_named_as_test, sorted(before - after))
        if not is_config(path):
            continue
        old, new = (side.of(path) for side in namings)
        if old.settings.unread or new.settings.unread or old.choices == new.choices:
            continue
        folder = folders_above(path)[0]
        files = (each for each in head.entries if is_python(each) and each.startswith(folder))
        moved = [each for each in files if _is_read_anew(each, *(side.of(each) for side in namings))]
        yield from moved[: limits.SEARCHED_FILES]
        if len(moved) > limits.SEARCHED_FILES:
            share = f"{limits.SEARCHED_FILES:,} of {len(moved):,} files"
            yield NotAnalysed(path, f"its effect was read in only {share}, which is the limit")


def _is_read_anew(path: str, old: Naming, new: Naming) -> bool:
    taken = [side.takes_file(path) if side.sets_files else is_named_as_test(path) for side in (old, new)]
    if not any(taken):
        return False
    return (
        taken[0] != taken[1]
        or (old.classes, old.functions) != (new.classes, new.functions)
        or bool(old.outside_testpaths(path)) != bool(new.outside_testpaths(path))
    )
