"""How a Python test is started and named, for the command that we suggest."""

import re
from typing import Literal

from bot.model import Start
from bot.scan.python.collection import Collector
from bot.scan.python.layout import folders_above
from bot.scan.python.outline import Class, Function, Module

_KEEPS_NAME = re.compile(r"(?:pytest\.)?mark\.|[\w.]*(?:skip|expectedFailure|patch)", re.IGNORECASE)
_COPIED_CLASS = re.compile(rb"\(\s*(\w+),\s*globals\(\)|instantiate_\w+\(\s*(\w+)")
_MAIN = re.compile(rb"\b(unittest|absltest)\.main\((?![^\n]*argv)")


class Starts:
    def __init__(self, module: Module, collector: Collector) -> None:
        data, tree = module.data, collector.project.tree
        self._collector = collector
        self._main = _main_of(data)
        may_copy = b"globals()" in data or b"instantiate_" in data
        self._copied = {b"".join(names) for names in _COPIED_CLASS.findall(data)} if may_copy else set()
        self._has_pytest = (
            b"pytest" in data
            or bool(collector.namings.of(module.path).settings.path)
            or any(f"{folder}conftest.py" in tree for folder in folders_above(module.path))
        )

    def of(self, test: Function, cls: Class | None) -> Start:
        if cls is None:
            return Start(not any("parameterized" in each.text for each in test.decorators), self._main)
        keeps_name = cls.name.encode() not in self._copied and all(
            _KEEPS_NAME.match(each.text) for each in (*test.decorators, *cls.decorators)
        )
        return Start(keeps_name, self._main, self._has_pytest or self._collector.ancestry(cls) != "case")


def _main_of(data: bytes) -> Literal["unittest", "absltest", "other"] | None:
    at = data.rfind(b"\nif __name__")
    if at < 0:
        return None
    if not (call := _MAIN.search(data, at)):
        return "other"
    return "unittest" if call[1] == b"unittest" else "absltest"
