"""The tests that a runner would collect from a file, inherited ones included."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from bot.evidence.runners import PYTEST
from bot.model import TestId
from bot.scan.python.fixtures import as_fixture
from bot.scan.python.layout import is_named_as_test, is_test_code
from bot.scan.python.outline import Assignment, Class, Function, Module
from bot.scan.python.project import Project

_RUNS_ITSELF = re.compile(rb"\.main\(|run_tests\(")
_FORMATTING = b" \t\n\\()'\","


class Group(NamedTuple):
    """The tests of one class, or those at the top of a file."""

    id: TestId
    cls: Class | None
    tests: dict[TestId, Function]


def collect(module: Module, project: Project) -> Iterator[Group]:
    if not (is_named_as_test(module.path) or _is_script(module)):
        return
    functions = [function for function in module.functions if not function.owner and _is_test(function)]
    file = file_id(module.path)
    yield Group(file, None, {file.inner(function.name): function for function in functions})
    for cls in module.classes:
        if _is_collected(cls, project):
            name = file.inner(*cls.scope.split("::"))
            methods = _test_methods(cls, project)
            yield Group(name, cls, {name.inner(method): function for method, function in methods.items()})


def file_id(path: str) -> TestId:
    return TestId(PYTEST.name, path)


def digest(function: Function) -> str:
    return blake2b(function.body.translate(None, _FORMATTING), digest_size=8).hexdigest()


def _is_script(module: Module) -> bool:
    return is_test_code(module.path) and b"__main__" in module.data and bool(_RUNS_ITSELF.search(module.data))


def _is_test(function: Function) -> bool:
    return function.name.startswith("test") and not as_fixture(function)


def _is_collected(cls: Class, project: Project) -> bool:
    switch = project.member(cls, "__test__")
    if switch and isinstance(switch[-1], Assignment) and switch[-1].value:
        return switch[-1].value.text != "False"
    lineage = project.lineage(cls)
    known = {base.name for base in lineage[1:]}
    outside = (name.rpartition(".")[2] for base in lineage for name in base.bases)
    is_case = any("Test" in name and (name not in known or name.endswith("TestCase")) for name in outside)
    return is_case or cls.name.startswith("Test")


def _test_methods(cls: Class, project: Project) -> dict[str, Function]:
    """`test_sum = None` leaves the test listed: it is switched off, not deleted."""
    methods = {}
    for base in reversed(project.lineage(cls)):
        for name, bindings in base.bindings.items():
            if isinstance(function := bindings[-1], Function) and _is_test(function):
                methods[name] = function
    return methods
