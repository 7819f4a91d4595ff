"""Which words in a file could have to do with a skip. Only code that holds one is read closely."""

import re

from bot.scan.python.outline import Import, Module
from bot.scan.python.project import Project

_ALWAYS = r"[sS][kK][iI][pP]|xfail|expectedFailure|pytestmark|collect_ignore|(?:apply|add_)marker"
_DIRECT = re.compile(_ALWAYS.encode())
# Calls whose target depends on the class that the test runs in.
_DISPATCH = r"super\(|\.set[uU]p|\.test_?\w*\(self|self\.test|getfixturevalue"


class Interest:
    def __init__(self, project: Project) -> None:
        self._project = project
        vocabulary = project.vocabulary
        self._implicit = {_last(name) for name in vocabulary["implicit_skips"]}
        self._known = {
            _last(name) for name, form in vocabulary["skips"].items() if form["use"] != "decorator"
        }
        self._names: dict[Module, set[str]] = {}
        self._patterns: dict[Module, re.Pattern[bytes]] = {}

    def pattern(self, module: Module) -> re.Pattern[bytes]:
        if module not in self._patterns:
            self._patterns[module] = _any_of(self._skipping_names(module), module, _DISPATCH)
        return self._patterns[module]

    def _skipping_names(self, module: Module) -> set[str]:
        """Name the functions that may skip, here or in the test code that this module imports."""
        if module in self._names:
            return self._names[module]
        names = self._names[module] = set(self._known)
        for other in self._project.test_imports(module):
            names |= self._skipping_names(other)
        for name, bindings in module.bindings.items():
            for binding in bindings:
                origin = _last(binding.target) if isinstance(binding, Import) else ""
                if origin in names or _DIRECT.search(origin.encode()):
                    names.add(name)
        helpers = [
            function
            for function in module.functions
            if not function.name.startswith(("test", "__")) and function.name not in self._implicit
        ]
        while True:
            pattern = _any_of(names, module)
            found = {f.name for f in helpers if pattern.search(module.data, f.body_start, f.end)}
            if found <= names:
                return names
            names |= found
            helpers = [function for function in helpers if function.name not in names]


def _any_of(names: set[str], module: Module, *more: str) -> re.Pattern[bytes]:
    present = sorted(
        name for name in names if not _DIRECT.search(name.encode()) and name.encode() in module.data
    )
    return re.compile("|".join([_ALWAYS, *more, *(rf"{re.escape(name)}\(" for name in present)]).encode())


def _last(name: str) -> str:
    return name.rpartition(".")[2]
