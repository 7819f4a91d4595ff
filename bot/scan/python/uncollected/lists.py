"""Build files, scripts and workflows that name test files one by one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from bot.scan.python.layout import folders_above
from bot.snapshot import Tree

_BAZEL = ("BUILD", "BUILD.bazel")
_BUILD_FILES = (*_BAZEL, "meson.build", "CMakeLists.txt", "Makefile.am")
_COMMAND_FILE = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:sh|bash|ps1|bat)|Makefile|[jJ]ustfile|Jenkinsfile|tox\.ini|noxfile\.py|run[\w-]*\.py"
    r"|\.?(?:gitlab-ci|travis|azure-pipelines|cirrus)\.ya?ml)$"
    r"|^(?:\.(?:github/(?:workflows|actions)|buildkite|circleci|gitlab|azure[\w-]*)|\.?ci)/.*\.ya?ml$"
)
_PYTHON_FILE = re.compile(r"(?<![\w./*-])[\w./-]++(?<=\.py)")
_LEAVES_OUT = re.compile("--(?:ignore|deselect)")
_COMMENT = re.compile("#.*")
_WILDCARD = re.compile(r"\*[\w*]*\.py")
# A list of fewer files, or one that lacks a larger share, is a choice of some tests and no roll of all.
_MIN_LISTED = 3
_MAX_MISSING = 0.25


class Roll(NamedTuple):
    """A list that is meant to name all the test files of a folder."""

    path: str
    listed: int
    missing: frozenset[str]


def may_list(path: str) -> bool:
    name = path.rpartition("/")[2]
    # This is asked of every path of a tree, and only a YAML file is told by its folder.
    return name in _BUILD_FILES or bool(_COMMAND_FILE.search(path if name.endswith("ml") else name))


class Lists:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._text = cache(self._read)
        self.files_in = cache(self._files_in)
        self.roll = cache(self._roll)

    def is_named(self, path: str) -> bool:
        """Whether any command or build rule may name a file or a folder. Where in doubt, one does."""
        name = re.escape(posixpath.basename(path).removesuffix(".py"))
        word = re.compile(rf"{name}(?<![\w-]{name})(?![\w-])")
        commands = (each for each in self._listers if _COMMAND_FILE.search(each))
        texts = [self._text(each) for each in (*commands, *self._near(path))]
        return any(text is None or word.search(text) for text in texts)

    def is_bazel_script(self, path: str) -> bool:
        """Bazel starts a test as a script."""
        rules = (each for each in self._near(path) if posixpath.basename(each) in _BAZEL)
        return any(path in self.files_in(each) for each in rules)

    def _files_in(self, lister: str) -> set[str]:
        """Return the Python files of the tree that a list names."""
        folder = posixpath.dirname(lister)
        named = (each for path in self._paths_in(lister) for each in (posixpath.join(folder, path), path))
        return {path for path in map(posixpath.normpath, named) if path in self._tree}

    def _roll(self, folder: str, siblings: frozenset[str]) -> Roll | None:
        if len(siblings) <= _MIN_LISTED:
            return None
        workflows = (each for each in self._listers if each.startswith(".") and _COMMAND_FILE.search(each))
        listers = list(dict.fromkeys([*self._near(folder), *workflows]))
        texts = [self._text(each) for each in listers]
        if None in texts or not listers:
            return None
        best = max(listers, key=lambda each: len(siblings & self.files_in(each)))
        listed = siblings & self.files_in(best)
        if len(listed) < _MIN_LISTED or 2 * len(listed) <= len(siblings):
            return None
        if posixpath.basename(best) in _BUILD_FILES:
            if _WILDCARD.search(self._text(best) or ""):
                return None
        elif any(text and _runs_folder(text, folder) for text in texts):
            return None
        stems = {path: posixpath.basename(path).removesuffix(".py") for path in siblings - listed}
        missing = frozenset(
            path
            for path, stem in stems.items()
            if not any(text and stem in text and re.search(rf"\b{re.escape(stem)}\b", text) for text in texts)
        )
        return Roll(best, len(listed), missing) if len(missing) <= _MAX_MISSING * len(siblings) else None

    @cached_property
    def _listers(self) -> list[str]:
        return list(filter(may_list, self._tree.entries))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._listers:
            index[folders_above(path)[0]].append(path)
        return index

    def _near(self, path: str) -> Iterator[str]:
        return (each for folder in folders_above(path) for each in self._by_folder.get(folder, ()))

    def _read(self, lister: str) -> str | None:
        """In a command, a name that is commented out is a site, and so was not forgotten."""
        if self._tree.entries[lister].is_symlink:
            return ""
        text = self._tree.text(lister)
        return _COMMENT.sub("", text) if text and posixpath.basename(lister) in _BUILD_FILES else text

    def _paths_in(self, lister: str) -> list[str]:
        text = self._text(lister) or ""
        lines = (line for line in text.split("\n") if ".py" in line and not _LEAVES_OUT.search(line))
        return [path for line in lines for path in _PYTHON_FILE.findall(line)]


def _runs_folder(text: str, folder: str) -> bool:
    commands = (line for line in text.replace("\\\n", " ").split("\n") if "pytest" in line)
    words = (word.strip("\"'").removeprefix("./").rstrip("/") for line in commands for word in line.split())
    return any(word and folder.startswith(f"{word}/") for word in words)
