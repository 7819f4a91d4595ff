"""Entries that a pull request adds or removes without changing which tests its commands run."""

import re
from collections.abc import Sequence
from functools import cached_property
from posixpath import basename

from bot.model import Change, Selector, Site, TestId
from bot.scan.exclusions.files import format_of, read_thoroughly
from bot.scan.exclusions.places import NAMES_TESTS, Places, holds
from bot.scan.exclusions.sheet import LiveCommand, Sheet
from bot.snapshot import Snapshot, Tree

# These stand for a command that does not run, so no live command holds them.
_DEAD_COMMANDS = ("disabled-step", "commented-out-command")
_IGNORES = ("pytest.--ignore", "pytest.--ignore-glob")


class CommandEdits:
    """The test commands in the changed files, before and after. They are read when first needed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def _sheets(self) -> list[dict[str, Sheet]]:
        paths = list(filter(format_of, self._snapshot.changed))
        base, head = Places(self._snapshot.base), Places(self._snapshot.head)
        pairs = [(read_thoroughly(path, base), read_thoroughly(path, head)) for path in paths]
        read = [(old, new) for old, new in pairs if old and new]
        return [{pair[side].path: pair[side] for pair in read} for side in (0, 1)]

    @cached_property
    def _commands(self) -> list[list[LiveCommand]]:
        return [[each for sheet in side.values() for each in sheet.commands] for side in self._sheets]

    def is_idle(self, change: Change) -> bool:
        site, is_added = change.site, change.change == "added"
        tree = self._snapshot.head if is_added else self._snapshot.base
        kind = format_of(site.path)
        if change.before or not kind:
            return False
        if not site.tests and (_holds_no_tests(site, tree) or (not is_added and _names_no_test(site, tree))):
            return True
        sheet = None if kind.names_files else self._sheets[is_added].get(site.path)
        if not sheet:
            return False
        is_of_a_command = any(_is_among(site, each.entries) for each in sheet.commands)
        if is_added:
            return is_of_a_command and bool(site.tests) and all(self._keeps(site, t) for t in site.tests)
        if not site.selectors and site.scope in sheet.missing:
            return True
        tests: Sequence[TestId | None] = site.tests or [None]
        return (is_of_a_command or site.kind in _DEAD_COMMANDS) and not any(
            self._gains(site, t) for t in tests
        )

    def _gains(self, site: Site, test: TestId | None) -> bool:
        """Whether more commands may run the test than did."""
        before, after = self._commands
        is_gone = any(_may_run(each, test) for each in before) and not any(
            _may_run(each, test) for each in after
        )
        return not is_gone and _runs(after, site, test) > _runs(before, site, test)

    def _keeps(self, site: Site, test: TestId) -> bool:
        """Whether each task of the file runs the test as often as it did, as when a step is split."""
        before, after = (side[site.path].commands for side in self._sheets)
        if not any(_may_run(each, test) for each in before):
            return False
        # Another file or task may run only at night, or never.
        for task in {each.task for each in before}:
            old, new = ([each for each in side if each.task == task] for side in (before, after))
            was, now = (_runs([each for each in side if each.is_exact], site, test) for side in (old, new))
            if now < was or _runs(new, site, test) < _runs(old, site, test):
                return False
        return True


def _runs(commands: Sequence[LiveCommand], site: Site, test: TestId | None) -> int:
    """Count the commands that run a test. A variable that leaves it out is taken to narrow one."""
    near = [each for each in commands if _may_run(each, test) or not each.is_run]
    return sum(each.is_run - _leaves_out(each, site, test) for each in near)


def _may_run(command: LiveCommand, test: TestId | None) -> bool:
    if test is None or command.targets is None:
        return command.is_run
    return command.is_run and any(_selects(each, test) for each in command.targets)


def _leaves_out(command: LiveCommand, site: Site, test: TestId | None) -> bool:
    if test is None:
        return _is_among(site, command.entries)
    return any(_selects(each, test) for entry in command.entries for each in entry.selectors)


def _is_among(site: Site, entries: Sequence[Site]) -> bool:
    return any((each.kind, each.scope) == (site.kind, site.scope) for each in entries)


def _selects(selector: Selector, test: TestId) -> bool:
    place, node_id = selector.place, str(test)
    is_inside = holds(place.path, test.path) and test.names[: len(place.names)] == place.names
    is_inside = is_inside or (selector.is_prefix and node_id.startswith(str(place)))
    return is_inside and all(word.lower() in node_id.lower() for word in selector.words)


def _holds_no_tests(site: Site, tree: Tree) -> bool:
    """A file that is named like tests may hold some that we cannot list."""
    if site.kind not in _IGNORES:
        return False
    if not site.selectors:
        return not NAMES_TESTS.search(site.scope) and not re.search(r"[$*]", site.scope)
    starts = tuple(each.place.path for each in site.selectors)
    files = (path for path in tree.entries if path.startswith(starts) and path.endswith(".py"))
    return not any(NAMES_TESTS.search(basename(path)) for path in files)


def _names_no_test(site: Site, tree: Tree) -> bool:
    """Whether it names a function or a class that its file neither spells nor can have generated."""
    if len(site.selectors) != 1 or not (place := site.selectors[0].place).names:
        return False
    text, name = tree.text(place.path), place.names[0]
    if text is None or name in text or re.search(r"import \*|globals\(\)|locals\(\)|setattr\(", text):
        return False
    return not name.startswith(tuple(re.findall(r"\b(?:def|class) +(\w+)", text)))
