"""The names by which pytest picks files, classes and functions, as a project has set them."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property

from bot.scan.pytest_settings import PytestSettings, settings_for
from bot.scan.python.layout import folders_above
from bot.snapshot import Tree

_PROJECT_FILES = ("pyproject.toml", "setup.py")


class Naming:
    def __init__(self, settings: PytestSettings, tree: Tree) -> None:
        self.settings = settings
        self._tree = tree
        self.sets_files = "python_files" in settings.values
        self.files = settings.words("python_files", ("test_*.py", "*_test.py"))
        self.classes = settings.words("python_classes", ("Test",))
        self.functions = settings.words("python_functions", ("test",))
        self.choices = (
            self.sets_files,
            self.files,
            self.classes,
            self.functions,
            settings.words("testpaths"),
        )
        self.takes_class = _prefix_or_glob(self.classes).match
        self.takes_function = _prefix_or_glob(self.functions).match

    def takes_file(self, path: str) -> bool:
        name = posixpath.basename(path)
        return any(
            fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
            for pattern in self.files
        )

    def outside_testpaths(self, path: str) -> str | None:
        """Return the outermost folder, or else the file, that a bare `pytest` does not look into."""
        root = self.settings.folder
        parts = path.removeprefix(root).split("/")
        depth = max((_shared(parts, entry) for entry in self._testpaths), default=None)
        if depth is None or depth >= len(parts):
            return None
        # `testpaths` counts only where pytest is started beside it, and an inner project is started apart.
        inner = (folder for folder in folders_above(path) if len(folder) > len(root))
        if any(folder + name in self._tree for folder in inner for name in _PROJECT_FILES):
            return None
        return root + "/".join(parts[: depth + 1])

    @cached_property
    def _testpaths(self) -> list[list[str]]:
        """pytest falls back on the whole folder where none of the entries is there."""
        if "--pyargs" in self.settings.words("addopts"):
            return []
        entries = [posixpath.normpath(entry).split("/") for entry in self.settings.words("testpaths")]
        if not entries or any(entry[0] in (".", "..") for entry in entries):
            return []
        root = self.settings.folder
        inside = (path.removeprefix(root).split("/") for path in self._tree.entries if path.startswith(root))
        exists = any(_shared(parts, entry) == len(parts) for parts in inside for entry in entries)
        return entries if exists else []


class Namings:
    """The naming that governs each file of a tree."""

    def __init__(self, tree: Tree) -> None:
        by_settings = cache(lambda settings: Naming(settings, tree))
        self._by_folder = cache(lambda folder: by_settings(settings_for(tree, folder)))

    def of(self, path: str) -> Naming:
        return self._by_folder(path[: path.rfind("/") + 1])


def _prefix_or_glob(patterns: Sequence[str]) -> re.Pattern[str]:
    forms = [translate(each) if re.search(r"[*?\[]", each) else re.escape(each) for each in patterns]
    return re.compile("|".join(forms) or "(?!)")


def _shared(parts: Sequence[str], entry: Sequence[str]) -> int:
    """Count the first parts of a path that an entry of `testpaths` matches: all, if the path is inside it."""
    for depth, (name, pattern) in enumerate(zip(parts, entry, strict=False)):
        if pattern == "**":
            rest = entry[depth + 1 :]
            tails = (parts[start:] for start in range(depth, len(parts)))
            is_inside = any(_shared(tail, rest) == len(tail) for tail in tails)
            return len(parts) if is_inside else depth
        if not fnmatchcase(name, pattern):
            return depth
    return len(parts)
