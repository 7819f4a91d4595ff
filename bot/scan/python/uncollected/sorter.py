"""Part the tests of a file into those that are collected and those that are only written."""

import re
from collections.abc import Iterator

from bot.model import Flaw, Site, Test
from bot.scan.main_block import below_the_runner
from bot.scan.python.collection import Collector, Group, is_script
from bot.scan.python.layout import is_test_code
from bot.scan.python.naming import Namings
from bot.scan.python.outline import Module
from bot.scan.python.project import Project
from bot.scan.python.uncollected.classes import passed_over_classes, switched_off
from bot.scan.python.uncollected.entries import commented_entries
from bot.scan.python.uncollected.left_out import LeftOut
from bot.scan.python.uncollected.lost import Lost, Suite, passed_over
from bot.scan.python.uncollected.misnamed import misnamed_tests
from bot.scan.python.uncollected.replaced import replaced_tests
from bot.scan.python.uncollected.shapes import generators, nested_tests
from bot.scan.python.uncollected.usage import Usage
from bot.table import Scan

# Tests in these are what other tests feed to a runner or a linter, and are often wrong on purpose.
_SAMPLES = re.compile(
    r"test[^/]*/(?:.*/)?(?:\w*(?:data|fixtures|samples|resources)|example\w*|assets)/|testdata/"
)
# Only then is it worth the search for a test file that imports the sample.
_MAY_SKIP = re.compile(rb"skip|xfail")
_DOCUMENTATION = re.compile(r"(?:^|/)(?:docs?|documentation|examples?|samples?|tutorials?)/")


class Sorter:
    def __init__(self, project: Project, namings: Namings) -> None:
        self.collector = Collector(project, namings)
        self._usage = Usage(project)
        self._left_out = LeftOut(project.tree, namings)

    def read(self, module: Module) -> tuple[list[Group], Scan]:
        """Return the collected tests, and all that is known of the others."""
        collector, path = self.collector, module.path
        is_test_file = collector.is_test_file(module)
        has_tests = is_test_file or (is_test_code(path) and b"def test" in module.data)
        suite = Suite(module, list(collector.collect(module)) if has_tests else [], collector, self._usage)
        groups = suite.groups if is_test_file else []
        found: list[Lost | None] = []
        if not _SAMPLES.search(path):
            is_dropped, flaw = self._whole_file(suite, is_test_file) if _has_any(suite) else (False, None)
            found.append(flaw)
            if is_dropped:
                found += (test for group in suite.groups for test in passed_over(group.tests.items()))
                groups = []
            elif is_test_file:
                found += self._in_test_file(suite)
            found += commented_entries(module, groups, collector.project.tree)
        live = {test for group in groups for test in group.tests}
        tests = {each.id: each for each in found if isinstance(each, Test) and each.id not in live}
        return groups, Scan(
            sites=tuple(each for each in found if isinstance(each, Site)),
            flaws=tuple(each for each in found if isinstance(each, Flaw)),
            tests=tuple(tests.values()),
        )

    def is_sample(self, module: Module) -> bool:
        """Whether the tests of a file that is not collected are there to be read, or fed to a tool."""
        path = module.path
        if not (_SAMPLES.search(path) or _DOCUMENTATION.search(path)) or path.endswith("conftest.py"):
            return False
        has_tests = any(name.startswith(("test", "Test")) for name in module.bindings)
        if not has_tests or b"_ci(" in module.data or self._left_out.lists.is_named(path):
            return False
        return not (_MAY_SKIP.search(module.data) and self._usage.is_imported(module))

    def _whole_file(self, suite: Suite, is_test_file: bool) -> tuple[bool, Flaw | None]:
        """Tell whether nothing collects the file, and return what to say about that."""
        if not self._knows_names(suite):
            return False, None
        if not is_test_file or self._left_out.has_another_runners_name(suite):
            flaw = self._left_out.by_name(suite)
            return flaw is not None, flaw
        is_dropped, flaw = self._left_out.by_settings(suite)
        return is_dropped and not is_script(suite.module), flaw

    def _knows_names(self, suite: Suite) -> bool:
        return not self.collector.namings.of(suite.module.path).settings.unread

    def _in_test_file(self, suite: Suite) -> Iterator[Lost | None]:
        module = suite.module
        yield from switched_off(suite)
        if not suite.groups:
            return
        yield from replaced_tests(suite)
        yield from nested_tests(suite)
        if self._knows_names(suite):
            yield from passed_over_classes(suite)
            yield from misnamed_tests(suite)
        yield from generators(suite)
        if _has_any(suite):
            yield self._left_out.by_list(suite)
        last = module.classes[-1].start if module.classes else 0
        if module.data.find(b"if __name__", 0, last) >= 0 and self._left_out.lists.is_bazel_script(
            module.path
        ):
            yield from below_the_runner(module.path, module.skeleton())


def _has_any(suite: Suite) -> bool:
    return any(group.tests for group in suite.groups)
