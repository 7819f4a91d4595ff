"""Which file or folder of the tree a path in a command or a list means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property

from bot.conditions import ALWAYS, Unknown
from bot.evidence.runners import PYTEST
from bot.model import Selector, TestId
from bot.snapshot import Tree
from bot.syntax.shell import COMPUTED, inside

NAMES_TESTS = re.compile(r"(?<![a-z])(?:unit|py)?test", re.IGNORECASE)
ANYWHERE = f"{COMPUTED}start"
"""The working folder of a command that does not say where it runs."""


class Places:
    """A folder is spelled with a slash at its end, and the root as the empty string."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _folders(self) -> set[str]:
        found = {""}
        for folder in {path.rpartition("/")[0] for path in self.tree.entries}:
            while folder and f"{folder}/" not in found:
                found.add(f"{folder}/")
                folder = folder.rpartition("/")[0]
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in (*(path for path in self.tree.entries if path.endswith(".py")), *self._folders):
            index[path.rstrip("/").rpartition("/")[2]].append(path)
        return index

    def exact(self, path: str) -> str | None:
        path = posixpath.normpath(path)
        folder = "" if path == "." else f"{path}/"
        return path if path in self.tree else folder if folder in self._folders else None

    def folder(self, working: str) -> str | None:
        """Return None for a folder that is not in the tree, such as the checkout of another project."""
        if not working.startswith(COMPUTED):
            return self.exact(working)
        parts = working.split("/")[1:]
        found = (self.exact("/".join(parts[start:])) for start in range(len(parts)))
        # `cd $ROOT` and `cd /work/project` may well lead to the root, and `cd upstream` leads away from it.
        unmatched = None if working.startswith(f"{ANYWHERE}/") else ""
        return next((folder for folder in found if folder and folder.endswith("/")), unmatched)

    def find(self, path: str, working: str) -> str | None:
        joined = inside(working, path)
        if not joined.startswith(COMPUTED):
            return self.exact(joined)
        if path.startswith("/") and COMPUTED not in path:
            # A container holds the tree at a path of its own.
            parts = path.strip("/").split("/")
            return next(filter(None, (self.exact("/".join(parts[n:])) for n in range(1, len(parts)))), None)
        if COMPUTED in path:
            working, path = COMPUTED, joined.partition("/")[2]
        start = self.folder(working)
        if start is None:
            return self.exact(joined.partition("/")[2] or ".")
        if not path or start:
            return self.exact(f"{start}{path}") if path else None
        found = self.exact(path)
        return self._ending_in(posixpath.normpath(path)) if found is None else found

    def _ending_in(self, path: str) -> str | None:
        """A bare word is too common to be looked for, and two matches are no answer."""
        if "/" not in path and not path.endswith(".py"):
            return None
        near = self._by_name.get(posixpath.basename(path), ())
        found = [each for each in near if each.rstrip("/").endswith(f"/{path}")]
        return found[0] if len(found) == 1 else None

    def find_from_root(self, path: str, working: str, targets: Iterable[str]) -> str | None:
        """Node ids start at pytest's rootdir, which is at or above the working folder or the targets."""
        start = self.folder(working)
        for place in () if start is None else (start, *targets):
            parts = place.split("/")[:-1]
            for depth in range(len(parts), -1, -1):
                if found := self.exact("/".join((*parts[:depth], path))):
                    return found
        return self.find(path, working)

    def matching(self, pattern: str, working: str) -> list[str]:
        """As in `--ignore-glob`, a `*` crosses slashes, and a folder that matches takes all in it."""
        start = self.folder(working)
        if start is None:
            return []
        matches = re.compile(translate(posixpath.normpath(f"/{start}{pattern}"))).match
        folders = [folder for folder in self._folders if folder and matches(f"/{folder[:-1]}")]
        files = [path for path in self.tree.entries if path.endswith(".py") and matches(f"/{path}")]
        return sorted(place for place in (*folders, *files) if place.startswith(start))


def selector_of(place: str, rest: str = "", *, is_prefix: bool = False) -> Selector:
    """`rest` is what follows the file in a node id, such as `Sums::test_wide[int8]`."""
    names, bracket, parameters = rest.partition("[")
    test = TestId(PYTEST.name, place, tuple(filter(None, names.split("::"))))
    when = Unknown(f"the parameters are [{parameters}", in_words="for some parameters") if bracket else ALWAYS
    return Selector(test, when, is_prefix=is_prefix and not bracket)


def holds(place: str, path: str) -> bool:
    return path == place or (place[-1:] in ("", "/") and path.startswith(place))
