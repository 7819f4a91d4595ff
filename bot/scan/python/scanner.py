"""Scan Python files: find their sites, then trace every test to the sites that it passes through."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache

from bot.errors import NotFetchedError, UnreadableError
from bot.model import Flaw, NotAnalysed, NotUnderstood, Site, Suggestion, Test, TestId
from bot.scan.base import Allowance, Scanner, ScanRequest
from bot.scan.python import doctests, silent
from bot.scan.python.class_flags import ClassFlags
from bot.scan.python.collection import Group, digest, file_id
from bot.scan.python.drafts import Draft
from bot.scan.python.importers import users_of_changes
from bot.scan.python.layout import is_python, is_test_code
from bot.scan.python.naming import Namings
from bot.scan.python.outline import Module
from bot.scan.python.project import Project
from bot.scan.python.reach import Reach
from bot.scan.python.sites import NOTHING, Sites
from bot.scan.python.starts import Starts
from bot.scan.python.uncollected.left_out import taken_or_dropped
from bot.scan.python.uncollected.sorter import Sorter
from bot.snapshot import Snapshot
from bot.table import Scan
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import devices_for

_IMPORTS_A_RUNNER = re.compile(rb"(?:import|from) (?:pytest|unittest|absl\.testing)\b(?!\.mock| import mock)")


def wants(request: ScanRequest) -> Iterable[str]:
    return filter(is_python, request.paths)


def scan_python(request: ScanRequest) -> Scan:
    namings = Namings(request.tree)
    paths: list[str] = []
    examples: list[Site] = []
    for path in request.paths:
        naming = namings.of(path)
        try:
            # Test code is read by the run.
            data = b"" if is_test_code(path) else request.tree.read(path)
            examples += doctests.skipped_examples(path, data, request.tree)
        except UnreadableError as error:
            paths += [path] if isinstance(error, NotFetchedError) else []
            continue
        is_named = naming.sets_files and naming.takes_file(path) and b"assert" in data
        if is_test_code(path) or is_named or _imports_a_runner(data):
            paths.append(path)
    if not paths:
        return Scan(sites=tuple(examples))
    run = _Run(Project(request.tree, request.vocabulary), namings, Allowance(request.most_tests))
    for path in paths:
        run.read(path)
    return Scan.join([run.finish(set(paths)), Scan(sites=tuple(examples)), *run.uncollected])


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator[str | NotAnalysed]:
    yield from users_of_changes(snapshot, vocabulary)
    yield from taken_or_dropped(snapshot)


def _imports_a_runner(data: bytes) -> bool:
    return (b"pytest" in data or b"unittest" in data or b"absl.testing" in data) and bool(
        _IMPORTS_A_RUNNER.search(data)
    )


class _Run:
    def __init__(self, project: Project, namings: Namings, allowance: Allowance) -> None:
        self.uncollected: list[Scan] = []
        self._project = project
        self._namings, self._allowance = namings, allowance
        self._sites = Sites(project)
        self._reach = Reach(self._sites)
        self._sorter = Sorter(project, namings)
        self._flags = ClassFlags(project)
        self._drafts: list[Draft] = []
        self._definitions: list[Draft] = []
        self._samples: set[str] = set()
        self._flaws: list[Flaw] = []
        self._tests: list[Test] = []
        self._not_understood: list[NotUnderstood] = []

    def read(self, path: str) -> None:
        try:
            if module := self._project.module(path):
                self._count(module)
                self._read(module)
        except UnreadableError as error:
            self._project.unreadable[path] = str(error)
        except RecursionError:
            self._project.unreadable[path] = "its classes or helpers are nested too deeply"

    def _count(self, module: Module) -> None:
        """Go by names alone, which is quick. Those of a class that is not collected are work too."""
        if self._allowance.left == math.inf:
            return
        takes = self._namings.of(module.path).takes_function
        named = cache(
            lambda owner: {name for name in owner.bindings if name.startswith("test") or takes(name)}
        )
        count = len(named(module))
        for cls in module.classes:
            if count <= self._allowance.left:
                count += len(set().union(*map(named, self._project.lineage(cls))))
        self._allowance.spend(count)

    def _read(self, module: Module) -> None:
        found = [self._sites.of_body(owner) for owner in (module, *module.classes)]
        found += map(self._sites.of_function, module.functions)
        parameters = self._sites.of_parameters(module).values()
        groups, others = self._sorter.read(module)
        tree = self._project.tree
        examples = (
            doctests.skipped_examples(module.path, module.data, tree) if is_test_code(module.path) else ()
        )
        self.uncollected += (others, Scan(sites=tuple(examples)))
        if groups:
            self._reach.trace(module, groups)
        elif self._sorter.is_sample(module):
            self._samples.add(module.path)
            return
        for part in (part for part in found if part is not NOTHING):
            self._drafts += (*part.marks, *part.statements, *part.placed)
            self._definitions += part.definitions
            self._flaws += part.flaws
            self._not_understood += part.not_understood
        self._drafts += dict.fromkeys(draft for drafts in parameters for draft in drafts)
        devices = self._devices(module) if groups else ()
        starts = Starts(module, self._sorter.collector)
        for group in groups:
            flags = self._flags.of(group.cls)
            self._tests += (
                Test(
                    name,
                    digest(test),
                    devices,
                    start=starts.of(test, group.cls),
                    flags=flags,
                    line=test.outer_line if test.module is module else 0,
                )
                for name, test in group.tests.items()
            )
        if groups:
            self._read_silent(module, groups, devices)

    def _read_silent(self, module: Module, groups: list[Group], devices: tuple[str, ...]) -> None:
        live = {test for group in groups for test in group.tests}
        self._drafts += silent.conditional_definitions(groups, self._project)
        for draft in silent.commented_out(module):
            # Beside a live test of the same name, it is merely an old version.
            if (test := file_id(module.path).inner(*draft.site.names)) not in live:
                live.add(test)
                draft.reach(test)
                self._drafts.append(draft)
                self._tests.append(Test(test, devices=devices, is_collected=False))
        for group in groups:
            for name, draft in silent.blanked_tests(group.cls, self._project) if group.cls else ():
                draft.reach(group.id.inner(name))
                self._drafts.append(draft)

    def _devices(self, module: Module) -> tuple[str, ...]:
        imported = (getattr(b, "target", "") for bindings in module.bindings.values() for b in bindings)
        return devices_for({name.partition(".")[0] for name in imported}, self._project.vocabulary)

    def finish(self, paths: set[str]) -> Scan:
        defined = {
            (d.site.path, d.site.line): d
            for d in (*self._definitions, *self._drafts)
            if not d.site.is_indirect
        }
        for use in self._reach.drafts:
            if use.skip and use.skip.definition and (definition := defined.get(use.skip.definition)):
                definition.selectors |= use.selectors
        unreadable = self._project.unreadable
        # A test that is collected may still use a sample's code.
        self._drafts += (draft for draft in self._reach.drafts if draft.site.path in self._samples)
        return Scan(
            # A helper that is named like a test may return early as it likes.
            sites=tuple(d.finish() for d in self._drafts if d.selectors or d.site.effect != "silent"),
            flaws=tuple(self._flaws),
            tests=tuple(self._tests),
            not_analysed=tuple(NotAnalysed(path, why) for path, why in unreadable.items() if path in paths),
            not_understood=tuple(self._not_understood),
            definitions=tuple(draft.finish() for draft in self._definitions),
            context=tuple(draft.finish() for draft in self._reach.drafts if draft.site.path not in paths),
        )


def _lift(site: Site, text: str) -> Suggestion | None:
    from bot.scan.python.lifts import lift

    return lift(site, text)


def _checks_nothing(test: TestId, text: str) -> bool:
    from bot.scan.python.idle_tests import checks_nothing

    return checks_nothing(test, text)


SCANNER = Scanner(wants, scan_python, also_affected, _lift, _checks_nothing)
