"""Which runner a JavaScript test file is written for."""

import json
import re
from contextlib import suppress

from bot.evidence.runners import JAVASCRIPT, JEST, MOCHA, NODE_TEST, PLAYWRIGHT, VITEST
from bot.scan.javascript.names import JsModule
from bot.snapshot import Tree
from bot.versions.packages import NPM, manifests_above
from bot.vocabulary import Vocabulary

# How a file gives its runner away, where the package has several.
_HABITS = {
    PLAYWRIGHT.name: re.compile(
        rb"\btest\.(?:describe|use|step|before\w+)\b|\(\{[\w\s,]*\b(?:page|request)\b"
    ),
    VITEST.name: re.compile(rb"\bvi\.\w"),
    JEST.name: re.compile(rb"\bjest\.\w|\)\.(?:not\.)?to[A-Z]"),
    MOCHA.name: re.compile(rb"\bthis\.(?:skip|timeout)\(|\b(?:before|after)\(|\bchai\b"),
    JAVASCRIPT.name: re.compile(rb"\bcy\.\w"),
}
_NEED_AN_IMPORT = (PLAYWRIGHT.name, NODE_TEST.name)


class Frameworks:
    def __init__(self, tree: Tree, vocabulary: Vocabulary) -> None:
        self._tree, self._packages = tree, vocabulary.js_runners
        self._named: dict[str, list[str]] = {}

    def runner_of(self, module: JsModule, *, imports_test: bool) -> str:
        for imported in module.imports:
            if runner := self._packages.get(imported) or self._packages.get(imported.rpartition("/")[0]):
                return runner
        if _HABITS[JAVASCRIPT.name].search(module.source.data):
            return JAVASCRIPT.name
        named = self._named_above(module.path)
        possible = [each for each in named if imports_test or each not in _NEED_AN_IMPORT]
        sounds = (
            each for each, habit in _HABITS.items() if each in possible and habit.search(module.source.data)
        )
        return next(sounds, possible[0] if possible else JAVASCRIPT.name)

    def _named_above(self, path: str) -> list[str]:
        """Nearest first: a workspace often names the runner at its root."""
        manifests = manifests_above(path, NPM, self._tree)
        self._named |= {each: self._named_in(each) for each in manifests if each not in self._named}
        return [runner for each in manifests for runner in self._named[each]]

    def _named_in(self, manifest: str) -> list[str]:
        """What the `test` script starts comes before what is only installed."""
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            package = json.loads(self._tree.text(manifest) or "")
            scripts = package.get("scripts", {})
            words = re.findall(r"[\w@/-]+", " ".join([scripts.get("test", ""), *scripts.values()]))
            names = [*words, *package.get("devDependencies", ()), *package.get("dependencies", ())]
            return [self._packages[name] for name in names if name in self._packages]
        return []
