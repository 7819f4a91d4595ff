"""Modules that stand in files of their own, as after `#[cfg(unix)] mod pipes;`."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, dirname, join, normpath

from bot.errors import UnreadableError
from bot.scan.rust.outline import RustFile, RustItem
from bot.snapshot import Snapshot, Tree
from bot.syntax.braces import written_text
from bot.text import decode
from bot.vocabulary import Vocabulary

_COMMENTED = r"// ?(?:#\[cfg\(test\)\] )?(?:pub )?mod (\w+);"
MAY_GATE_A_MODULE = re.compile(rf"#!?\[cfg\((?!test\)\])[^;]{{0,1000}}?\bmod\s+[\w#]+;|{_COMMENTED}")
_TEST = re.compile(r"#\[(?:\w+::)*\w*(?:test|quickcheck)\w*[\](]")
_ROOTS = ("mod.rs", "lib.rs", "main.rs")


def gated_modules(file: RustFile, tree: Tree) -> dict[RustItem, list[str]]:
    """For each item with a condition, the files with tests of the modules that it is or declares."""
    places = {item: _file_of(item, file, tree) for item in file.root.inside() if item.is_elsewhere}
    # One that is declared twice is public under one condition, and private under the other.
    times, found = Counter(places.values()), {}
    for item in file.root.inside():
        conditions = (each.meta.inner for each in item.attributes if each.meta.name == "cfg")
        if any(each and each[0].name != "test" for each in conditions):
            own = (place for each in item.inside() if (place := places.get(each)) and times[place] == 1)
            if paths := [path for place in own for path in _with_tests(place, tree)]:
                found[item] = paths
    return found


def commented_modules(file: RustFile, tree: Tree) -> dict[tuple[int, int], list[str]]:
    """For each `// mod name;`, the files with tests that nothing builds any longer."""
    live, found = {item.names for item in file.root.inside()}, {}
    for match in re.finditer(f"^{_COMMENTED}".encode(), file.source.data, re.MULTILINE):
        item = RustItem(file.root.start, (match[1].decode(),), [])
        place = _file_of(item, file, tree) if file.source.in_comment(match.start()) else None
        if place and item.names not in live and (paths := _with_tests(place, tree)):
            found[match.span()] = paths
    return found


def _with_tests(module: str, tree: Tree) -> list[str]:
    folder = module.removesuffix(".rs").removesuffix("/mod") + "/"
    inside = (path for path in tree.entries if path.startswith(folder) and path.endswith(".rs"))
    return [path for path in dict.fromkeys((module, *inside)) if _TEST.search(tree.text(path) or "")]


def _file_of(item: RustItem, file: RustFile, tree: Tree) -> str | None:
    here, inner = dirname(file.path), "/".join(item.names)
    for meta in (each.meta for each in item.attributes):
        if meta.name == "path" and meta.value:
            named = normpath(join(here, written_text(meta.value, file.source)))
            return named if named in tree else None
    # The root of a crate may have any name, as `tests/all.rs` has.
    folders = [here] if basename(file.path) in _ROOTS else [file.path.removesuffix(".rs"), here]
    paths = (join(folder, inner + ending) for folder in folders for ending in (".rs", "/mod.rs"))
    return next((path for path in paths if path in tree and path != file.path), None)


def declarers(path: str, tree: Tree) -> Iterator[str]:
    """Name the files that may declare this one, or a module around it."""
    while path := dirname(path):
        yield from (each for each in (f"{path}.rs", *(join(path, root) for root in _ROOTS)) if each in tree)


def regated(changed: str, snapshot: Snapshot, vocabulary: Vocabulary) -> set[str]:
    """Name the files that are built under other conditions after an edit of this one."""
    before, after = (_conditions(changed, tree, vocabulary) for tree in (snapshot.base, snapshot.head))
    return {path for path, _ in before ^ after}


def _conditions(path: str, tree: Tree, vocabulary: Vocabulary) -> set[tuple[str, bytes]]:
    with suppress(UnreadableError):
        if path in tree and MAY_GATE_A_MODULE.search(text := decode(tree.read(path))):
            file = RustFile(path, text, vocabulary)
            commented = {(each, b"//") for paths in commented_modules(file, tree).values() for each in paths}
            return commented | {
                (each, file.source.data[slice(*attribute.span)])
                for item, paths in gated_modules(file, tree).items()
                for each in paths
                for attribute in item.attributes
            }
    return set()
