"""Which words in a file could have to do with a skip. Only code that holds one is read closely."""

import re
from functools import lru_cache

from bot.scan.python.outline import Import, Module
from bot.scan.python.project import Project
from bot.scan.python.steps import Mentions

# All in lower case, as is the text that they are sought in.
_DIRECT = ("skip", "xfail", "expectedfailure", "pytestmark", "collect_ignore", "applymarker", "add_marker")
# Calls whose target depends on the class that the test runs in.
_DISPATCH = ("super(", ".setup", "test.test", "self.test")
_ALIAS = re.compile(rb"\w+ as (\w+)")


class Interest:
    def __init__(self, project: Project) -> None:
        self._project = project
        vocabulary = project.vocabulary
        self._implicit = {_last(name) for name in vocabulary["implicit_skips"]}
        self._known = {
            _last(name) for name, form in vocabulary["skips"].items() if form["use"] != "decorator"
        }
        self._names: dict[Module, set[str]] = {}
        self._mentions: dict[Module, Mentions] = {}

    def mentions(self, module: Module) -> Mentions:
        if module not in self._mentions:
            self._mentions[module] = _find(module, _calls(self._skipping_names(module), module) + _DISPATCH)
        return self._mentions[module]

    def _skipping_names(self, module: Module) -> set[str]:
        """Name the functions that may skip, here or in the test code that this module imports."""
        if module in self._names:
            return self._names[module]
        names = self._names[module] = set(self._known)
        for other in self._project.test_imports(module):
            names |= self._skipping_names(other)
        for name, bindings in module.bindings.items():
            for binding in bindings:
                origin = _last(binding.target) if isinstance(binding, Import) else name
                if origin != name and (origin in names or _is_direct(origin)):
                    names.add(name)
        # An import inside a function is not in the outline.
        aliases = (_ALIAS.match(module.data, offset) for offset in _find(module, _DIRECT).offsets)
        names.update(alias[1].decode() for alias in aliases if alias)
        helpers = [
            function
            for function in module.functions
            if not function.name.startswith(("test", "__")) and function.name not in self._implicit
        ]
        while helpers:
            mentions = _find(module, _calls(names, module))
            found = {
                function.name for function in helpers if mentions.any_in(function.body_start, function.end)
            }
            helpers = (
                [function for function in helpers if function.name not in found] if found - names else []
            )
            names |= found
        return names


@lru_cache(maxsize=4096)
def _is_direct(name: str) -> bool:
    return any(word in name.lower() for word in _DIRECT)


def _calls(names: set[str], module: Module) -> tuple[str, ...]:
    calls = (f"{name}(" for name in sorted(names) if not _is_direct(name))
    return tuple(call.lower() for call in calls if call.encode() in module.data)


@lru_cache(maxsize=1024)
def _find(module: Module, words: tuple[str, ...]) -> Mentions:
    """One plain search for each word is many times faster than a regular expression for all."""
    text = module.data.lower()
    offsets = [] if words is _DIRECT else list(_find(module, _DIRECT).offsets)
    for word in map(str.encode, words):
        offset = text.find(word)
        while offset >= 0:
            offsets.append(offset)
            offset = text.find(word, offset + 1)
    return Mentions(sorted(offsets))


def _last(name: str) -> str:
    return name.rpartition(".")[2]
