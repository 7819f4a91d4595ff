"""Which words in a file could have to do with a skip. Only code that holds one is read closely."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from bot.scan.python.layout import is_test_code
from bot.scan.python.outline import Function, Import, Module
from bot.scan.python.project import Project
from bot.scan.python.steps import Mentions
from bot.syntax.expressions import last_part

# All in lower case, as is the text that they are sought in.
_DIRECT = ("skip", "xfail", "expectedfailure", "pytestmark", "collect_ignore", "applymarker", "add_marker")
# Calls whose target depends on the class that the test runs in.
_DISPATCH = ("super(", ".setup", "test.test", "self.test")
_NAME_CHARACTER = re.compile(rb"\w")
_DOCSTRING_OR_COMMENT = re.compile(rb"\A\s*r?(\"\"\"|''')(?s:.*?)\1|\n[ \t]*#.*")
# Imported from product code, which is not searched, these may still skip.
_GATE_PREFIXES = ("require_", "requires_", "needs_")
_ALIAS = re.compile(rb"\w+ as (\w+)")

_lowered = lru_cache(maxsize=4)(bytes.lower)


class SkipWords:
    def __init__(self, project: Project) -> None:
        self._project = project
        vocabulary = project.vocabulary
        self._implicit = {last_part(name) for name in vocabulary.implicit_skips}
        self._known = {last_part(name) for name, form in vocabulary.skips.items() if form.use != "decorator"}
        self._names: dict[Module, set[str]] = {}
        self._searched: dict[Module, dict[str, list[int]]] = {}
        self._mentions: dict[Module, Mentions] = {}

    def mentions(self, module: Module) -> Mentions:
        if module not in self._mentions:
            self._mentions[module] = self._find(module, self._skipping_names(module), _DISPATCH)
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
                origin = last_part(binding.target) if isinstance(binding, Import) else name
                is_gate = isinstance(binding, Import) and origin.startswith(_GATE_PREFIXES)
                if (is_gate and not self._is_harmless(name, module)) or (
                    origin != name and (origin in names or _is_direct(origin))
                ):
                    names.add(name)
        # An import inside a function is not in the outline.
        aliases = (_ALIAS.match(module.data, offset) for offset in self._find(module).offsets)
        names.update(alias[1].decode() for alias in aliases if alias)
        helpers = [
            function
            for function in module.functions
            if not function.name.startswith(("test", "__")) and function.name not in self._implicit
        ]
        while helpers:
            mentions = self._find(module, names)
            found = {function.name for function in helpers if _is_in_code(mentions, function)}
            helpers = (
                [function for function in helpers if function.name not in found] if found - names else []
            )
            names |= found
        return names

    def _is_harmless(self, name: str, module: Module) -> bool:
        """Tell a question such as `needs_conversion(dtype)` from a gate, where its code is in sight."""
        function = self._project.lookup(name, module).only
        if not isinstance(function, Function) or is_test_code(function.module.path):
            return False
        return not _is_in_code(self._find(function.module, self._skipping_names(function.module)), function)

    def _find(self, module: Module, called: Iterable[str] = (), words: Iterable[str] = ()) -> Mentions:
        """Find the words that always count, some more words, and the calls of some functions."""
        known = self._searched.setdefault(module, {})
        found: set[int] = set()
        for word in (*_DIRECT, *words):
            if word not in known:
                known[word] = list(_offsets(word.encode(), _lowered(module.data)))
            found.update(known[word])
        for name in called:
            if not _is_direct(name):
                if (call := f"{name}(") not in known:
                    known[call] = [
                        offset
                        for offset in _offsets(call.encode(), module.data)
                        if not _NAME_CHARACTER.match(module.data[offset - 1 : offset])
                    ]
                found.update(known[call])
        return Mentions(tuple(sorted(found)))


@lru_cache(maxsize=4096)
def _is_direct(name: str) -> bool:
    return any(word in name.lower() for word in _DIRECT)


def _is_in_code(mentions: Mentions, helper: Function) -> bool:
    """One "skip" in the docstring of a common helper would have every test that calls it read closely."""
    position = helper.body_start
    if not mentions.any_in(position, helper.end):
        return False
    for prose in _DOCSTRING_OR_COMMENT.finditer(helper.body):
        if mentions.any_in(position, helper.body_start + prose.start()):
            return True
        position = helper.body_start + prose.end()
    return mentions.any_in(position, helper.end)


def _offsets(word: bytes, text: bytes) -> Iterator[int]:
    """One plain search for each word is many times faster than a regular expression for all."""
    offset = -1
    while (offset := text.find(word, offset + 1)) >= 0:
        yield offset
