"""The switches that a class sets for the guards it inherits, such as `INTERPRET = False`."""

import re
from functools import cache

from bot.model import Flags
from bot.scan.python.outline import Assignment, Binding, Class, Module
from bot.scan.python.project import Project
from bot.scan.python.scope import SELF


class ClassFlags:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._own = cache(
            lambda cls: [name for name, bound in cls.bindings.items() if _value(bound) is not None]
        )
        self._is_set_later = cache(_is_set_later)

    def of(self, cls: Class | None) -> Flags:
        lineage = self._project.lineage(cls) if cls else []
        flags = []
        for name in sorted({name for base in lineage for name in self._own(base)}):
            value = _value(self._project.member(lineage[0], name))
            if value is not None and not any(self._is_set_later(base.module, name) for base in lineage):
                flags += [(f"{receiver}.{name}", value) for receiver in sorted(SELF)]
        return tuple(flags)


def _value(bindings: list[Binding]) -> bool | None:
    match bindings:
        case [Assignment(position=None) as only]:
            return only.switch
    return None


def _is_set_later(module: Module, name: str) -> bool:
    """By an assignment, or by its name as a string or a keyword, as generators of classes do."""
    word = re.escape(name.encode())
    return bool(
        re.search(rb"""%b(?:(?<=\.%b)\s*(?:: *bool *)?[|&]?=(?!=)|["']|=(?!=))""" % (word, word), module.data)
    )
