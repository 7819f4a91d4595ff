"""The folders at which a lit suite starts."""

import posixpath
import re

from bot.snapshot import Tree

_ROOT = re.compile(r"lit(\.site)?\.cfg(\.py)?(\.in)?")


def suite_roots(tree: Tree) -> set[str]:
    named = (posixpath.split(path) for path in tree.entries if "lit." in path)
    return {folder for folder, name in named if _ROOT.fullmatch(name)}
