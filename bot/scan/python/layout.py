"""What a path says about a Python file, and which file an import means."""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from posixpath import basename, dirname

from bot.snapshot import Tree

_TEST_PATH = re.compile(r"(?<![a-z])(?:unit|conf|py)?test", re.IGNORECASE)
_TEST_FILE = re.compile(r"(?:^|/)(?:(?:unit)?test(?:_[^/]*|s|[A-Z][^/]*)?|[^/]*_(?:unit)?tests?)\.py$")


def is_python(path: str) -> bool:
    return path.endswith(".py")


@lru_cache(maxsize=8192)
def is_test_code(path: str) -> bool:
    """Tests, or the helpers beside them."""
    return bool(_TEST_PATH.search(path))


def is_named_as_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


@lru_cache(maxsize=8192)
def folders_above(path: str) -> Sequence[str]:
    """Return the prefixes of the folders that hold a file, nearest first: `a/b/`, `a/` and the root."""
    parts = path.split("/")[:-1]
    return ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts), -1, -1)]


def nearness(path: str, other: str) -> int:
    """Count the folders that hold both files."""
    return sum(other.startswith(folder) for folder in folders_above(path))


class Packages:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_stem = cache(self._read_by_stem)
        self._split = cache(self._split_from)

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._tree.entries:
            if is_python(path):
                index[basename(_stem(path))].append(path)
        return index

    def name_of(self, path: str) -> str:
        """Name a module from its topmost package."""
        packages = [folder for folder in folders_above(path) if folder and self._is_package(folder)]
        root = dirname(packages[-1].rstrip("/")) if packages else dirname(path)
        return _stem(path)[len(root) :].strip("/").replace("/", ".")

    def absolute(self, target: str, importer: str) -> str:
        """Spell a relative import in full."""
        name = target.lstrip(".")
        levels = len(target) - len(name)
        if not levels:
            return target
        folder = folders_above(importer)[:levels][-1]
        package = (
            self.name_of(f"{folder}__init__.py") if self._is_package(folder) else folder.replace("/", ".")
        )
        return f"{package.strip('.')}.{name}".strip(".")

    def split(self, qualified: str, importer: str) -> tuple[str, str] | None:
        """Return the file of the longest module that a dotted name starts with, and the rest of the name."""
        return self._split(qualified, folders_above(importer)[0])

    def _split_from(self, qualified: str, folder: str) -> tuple[str, str] | None:
        parts = qualified.split(".")
        if parts[0] in sys.stdlib_module_names and parts[0] != "test":
            return None
        for length in range(len(parts), 0, -1):
            if path := self._file_of("/".join(parts[:length]), folder):
                return path, ".".join(parts[length:])
        return None

    def _file_of(self, stem: str, folder: str) -> str | None:
        # A module inside a package is imported through it, except by scripts that lie beside it.
        candidates = [
            path
            for path, root in self._by_stem(stem)
            if not root or not self._is_package(root) or root == folder
        ]
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        return max(candidates, key=lambda path: (nearness(path, folder), -len(path)))

    def _read_by_stem(self, stem: str) -> list[tuple[str, str]]:
        """List the files that `a/b` may mean, each with the folder that it would be imported from."""
        roots = (
            (path, _stem(path).removesuffix(stem)) for path in self._by_last_name.get(basename(stem), ())
        )
        return [(path, root) for path, root in roots if root != _stem(path) and root[-1:] in ("", "/")]

    def _is_package(self, folder: str) -> bool:
        return f"{folder}__init__.py" in self._tree


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
