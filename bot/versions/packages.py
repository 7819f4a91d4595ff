"""Outside Python, a test has the versions of the package around it, of which a tree may hold many."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from posixpath import basename, dirname, join
from typing import NamedTuple

from bot.snapshot import Snapshot, Tree
from bot.versions.model import Versions


class Ecosystem(NamedTuple):
    endings: tuple[str, ...]
    manifests: tuple[str, ...]
    reader: str
    """The name of a function in `bot.versions.ecosystems`, which few reviews need to import."""


GO_MODULES = Ecosystem((".go",), ("go.mod",), "read_go")
NPM = Ecosystem((".js", ".ts", ".mjs", ".cjs", ".mts", ".cts", ".jsx", ".tsx"), ("package.json",), "read_npm")
CARGO = Ecosystem((".rs",), ("Cargo.toml",), "read_cargo")
JVM = Ecosystem((".java",), ("pom.xml", "build.gradle.kts", "build.gradle", "gradle.properties"), "read_java")
_ECOSYSTEMS = (GO_MODULES, NPM, CARGO, JVM)


def ecosystem_of(path: str) -> Ecosystem | None:
    return next((each for each in _ECOSYSTEMS if path.endswith(each.endings)), None)


def manifests_above(path: str, ecosystem: Ecosystem, tree: Tree) -> tuple[str, ...]:
    """List them nearest first."""
    found: list[str] = []
    while path:
        path = dirname(path)
        found += (each for name in ecosystem.manifests if (each := join(path, name)) in tree)
    return tuple(found)


def home_of(path: str, ecosystem: Ecosystem, tree: Tree) -> str:
    return next(
        (each for each in manifests_above(path, ecosystem, tree) if not each.endswith(".properties")), ""
    )


def with_packages(versions: Versions, paths: Iterable[str], tree: Tree) -> Versions:
    """Add the versions of those of these files that are written in another language than Python or C++."""
    asked = dict.fromkeys(paths)
    homes = {p: (kind, manifests_above(p, kind, tree)) for p in asked if (kind := ecosystem_of(p))}
    if not homes:
        return versions
    read = {home: _settled(_read(*home, tree), home[1], versions) for home in dict.fromkeys(homes.values())}
    unread = dict.fromkeys(
        (*versions.unread, *(each for package in read.values() for each in package.unread))
    )
    found = replace(
        versions, packages={path: read[home] for path, home in homes.items()}, unread=tuple(unread)
    )
    # The ledger's heading and `--release` speak of the package that has most of the files.
    [(home, _)] = Counter(homes.values()).most_common(1)
    if versions.names or 2 * len(homes) <= len(asked):
        return found
    main = read[home]
    return replace(
        found, names=main.names, project=main.project, minimums={**versions.minimums, **main.minimums}
    )


def bumped_files(snapshot: Snapshot) -> list[str]:
    """Name the files under each manifest in which the pull request changes a version or a minimum."""
    bumped = [
        (kind, path.removesuffix(basename(path)))
        for path in snapshot.changed
        for kind in _ECOSYSTEMS
        if basename(path) in kind.manifests and path in snapshot.base and path in snapshot.head
        if _is_bumped(path, kind, snapshot)
    ]
    entries = snapshot.merged.entries if bumped else ()
    return [
        p for p in entries if any(p.startswith(start) and p.endswith(kind.endings) for kind, start in bumped)
    ]


def _is_bumped(path: str, kind: Ecosystem, snapshot: Snapshot) -> bool:
    was, now = (_read(kind, (path,), tree) for tree in (snapshot.base, snapshot.head))
    if kind is CARGO:  # A workspace declares for its members, and nothing for itself.
        shared = (tree.text(path) or "" for tree in (snapshot.base, snapshot.head))
        before, after = (text.partition("[workspace.package]")[2].partition("\n[")[0] for text in shared)
        return before != after or was.numbers != now.numbers
    return was.is_complete and now.is_complete and was.numbers != now.numbers


def _read(kind: Ecosystem, paths: tuple[str, ...], tree: Tree) -> Versions:
    from bot.versions import ecosystems
    from bot.versions.files import Files

    files = Files(tree)
    manifests = [ecosystems.ManifestText(path, text) for path in paths if (text := files.text(path))]
    if manifests and not files.faults:
        try:
            found: Versions = getattr(ecosystems, kind.reader)(manifests)
            return found
        # JSON and TOML raise the first, XML the second, and a value of another type than we expect the rest.
        except (ValueError, SyntaxError, AttributeError, TypeError, RecursionError):
            files.faults[paths[0]] = "it, or a manifest above it, is not valid"
    return Versions(is_complete=not files.faults, unread=files.unread)


def _settled(package: Versions, manifests: tuple[str, ...], whole: Versions) -> Versions:
    """What the configuration, a branch or a tag says is meant for Python's project, if there is one."""
    is_main = not whole.names and not any("/" in path for path in manifests)
    is_told = whole.project and not whole.names and whole.project.origin == "config"
    return (
        replace(package, project=whole.project) if is_told or (is_main and not package.project) else package
    )
