"""A project's own annotations, which JUnit 5 takes to mean whatever annotates them."""

import re
from collections import defaultdict
from functools import cached_property
from posixpath import basename, dirname

from bot.scan.java.outline import JavaFile
from bot.snapshot import Tree

_SWITCH = re.compile(r"^[ \t]*(?:@\w+(?:\([^()]*\))?[ \t]+)*@(Disabled\w*|Enabled[A-Z]\w*)", re.MULTILINE)


class OwnAnnotations:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._switches: dict[str, str] = {}

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._tree.entries:
            if path.endswith(".java") and "test" in path.lower():
                found[basename(path).removesuffix(".java")].append(path)
        return found

    def switch_of(self, name: str, user: JavaFile) -> str:
        """Return the `Disabled` or other condition that annotates it, or an empty text."""
        imported = tuple(f"/{each.replace('.', '/')}.java" for each in user.meanings(name) if "." in each)
        for path in self._paths.get(name, ()):
            if path.endswith(imported) or dirname(path) == dirname(user.path):
                if path not in self._switches:
                    above, is_annotation, _ = (self._tree.text(path) or "").partition(f"@interface {name}")
                    match = _SWITCH.search(above) if is_annotation else None
                    self._switches[path] = match[1] if match else ""
                return self._switches[path]
        return ""
