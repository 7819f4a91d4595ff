"""Whether anything uses a definition that no runner collects. A helper is used, and a lost test is not."""

import re
from functools import cache
from posixpath import basename

from bot import limits
from bot.errors import NotFetchedError, UnreadableError
from bot.scan.python.layout import folders_above, is_python, is_test_code
from bot.scan.python.outline import Definition, Module
from bot.scan.python.project import Project

_NOT_A_USE = re.compile(rb"(?:\bdef|\bclass) +$|^\s*#|  #")
_LOOKS_NAMES_UP = re.compile(rb"globals\(\)\.(?:items|values)|in globals\(\)|__subclasses__|def load_tests")
_FIRST_WORD = re.compile(r"_*[^_]+")


def uses_in(data: bytes, name: str, start: int = 0, end: int | None = None, *, bare: bool = False) -> int:
    """Count a name outside comments and definitions; with `bare`, not as an attribute either."""
    word, count = name.encode(), 0
    while (at := data.find(word, start, end)) >= 0:
        start = at + len(word)
        before = data[at - 1 : at] if at else b""
        if _is_in_word(before) or _is_in_word(data[start : start + 1]) or (bare and before == b"."):
            continue
        count += not _NOT_A_USE.search(data[data.rfind(b"\n", 0, at) + 1 : at])
    return count


def _is_in_word(character: bytes) -> bool:
    return character.isalnum() or character == b"_"


class Usage:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._read = cache(self._read_file)
        self._near = cache(self._files_near)
        self._importers = cache(self._read_importers)

    def is_used(self, definition: Definition) -> bool:
        """Where in doubt, it is."""
        return self.is_used_here(definition) or self.is_used_elsewhere(definition)

    def is_used_here(self, definition: Definition) -> bool:
        name, owner, data = definition.name, definition.owner, definition.module.data
        if uses_in(data, name, bare=not owner):
            return True
        lineage = self._project.lineage(owner) if owner else []
        if any(name in base.bindings for base in lineage[1:]):
            return True
        others = {base.module for base in lineage} - {definition.module}
        return any(uses_in(other.data, name) for other in others) or _may_be_looked_up(definition)

    def is_used_elsewhere(self, definition: Definition) -> bool:
        importers = self._importers(definition.module)
        return importers is None or any(uses_in(data, definition.name) for data in importers)

    def is_imported(self, module: Module) -> bool:
        importers = self._importers(module)
        return importers is None or bool(importers)

    def _read_importers(self, module: Module) -> list[bytes] | None:
        """Return the nearby test files that import a module, or None where some could not be read."""
        stem = basename(module.path.removesuffix(".py").removesuffix("/__init__"))
        files = [
            self._read(path) for path in self._near(folders_above(module.path)[0]) if path != module.path
        ]
        word = stem.encode(errors="replace")
        imports = re.compile(rb"(?:import|from)\b(?:[^\n(]*|[^\n(]*\([^)]*)\b%b\b" % re.escape(word))
        found = [data for data in files if data and word in data and imports.search(data)]
        return None if None in files else found

    def _files_near(self, folder: str) -> list[str]:
        found: dict[str, None] = {}
        paths = [path for path in self._project.tree.entries if is_python(path) and is_test_code(path)]
        for above in folders_above(folder):
            inside = (path for path in paths if path.startswith(above))
            found |= dict.fromkeys(sorted(inside, key=lambda path: path.count("/")))
            if len(found) >= limits.NEARBY_FILES:
                break
        return list(found)[: limits.NEARBY_FILES]

    def _read_file(self, path: str) -> bytes | None:
        try:
            return self._project.tree.read(path)
        except NotFetchedError:
            return None
        except UnreadableError:
            return b""


def _may_be_looked_up(definition: Definition) -> bool:
    """Look for `getattr(self, "check_" + kind)`, or a search of the names around it."""
    data, first = definition.module.data, _FIRST_WORD.match(definition.name)
    prefix = re.escape(first[0].encode()) if first else b"_"
    if re.search(rb"""["']%b_(?:\w*[{%%]|\w*["'] *\+|["'])""" % prefix, data):
        return True
    return not definition.owner and bool(_LOOKS_NAMES_UP.search(data))
