"""`cargo test` names a test by its modules, under the root file of the program that holds it."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname
from shlex import quote

from bot.evidence.commands import MAX_NAMED, Command, as_a_path
from bot.evidence.languages.homes import by_home, from_home, home_of
from bot.evidence.languages.naming import Fit, Names, NamingScheme, folders
from bot.evidence.model import Address, Language
from bot.evidence.selections import Selection, UserCommand
from bot.model import TestId
from bot.table import Table

PROGRAMS = r"(?:cargo|cross)(?:\.exe)?"
_TOPS = ("src", "tests", "benches", "examples")
_ROOT_FILES = ("lib.rs", "main.rs")
_PRINTED = re.compile(r"((?:\w++:)?[\w/-]++\.rs) ([\w:#]++)")
_TEST_MODULES = {"test", "tests"}


class RustNaming(NamingScheme):
    """A result's `where` is its root file, after its crate if that is known: `shop:tests/till.rs`."""

    language = Language.RUST
    has_subtests = True

    def fit(self, test: TestId, where: str) -> Fit:
        crate, _, root = where.rpartition(":")
        if not root:
            return Fit.UNSAID
        if not (found := _under(test.path, root)):
            return Fit.NO
        home = found[0]
        return Fit.EXACT if home and f"_{crate}".endswith(f"_{home[-1].replace('-', '_')}") else Fit.LIKELY

    def written(self, test: TestId, where: str) -> Names:
        found = _under(test.path, where.rpartition(":")[2] or _likely_root(test.path))
        return (*(found[1] if found else ()), *test.names)

    def plain(self, name: str) -> str:
        return name.removeprefix("r#")

    def is_nested_otherwise(self, written: Names, printed: Names) -> bool:
        """A macro may put a test into modules of its own. One called `tests` is another file's."""
        added = printed[len(written) - 1 : -1]
        is_inside = printed[: len(written) - 1] == written[:-1]
        return is_inside and bool(added) and not _TEST_MODULES.intersection(added)

    def words(self, test: TestId) -> Sequence[str]:
        return [self.plain(test.names[-1]) if test.names else ""]

    def address_in(self, name: str) -> Address | None:
        match = _PRINTED.fullmatch(name)
        return Address(Language.RUST, match[1], tuple(match[2].split("::"))) if match else None


def _under(path: str, root: str) -> tuple[list[str], Names] | None:
    """The folder of the file's crate, and its modules if it is part of the program with this root file."""
    parts, (*top, file) = folders(path), folders(root) or [""]
    for at in reversed(range(len(parts) - len(top))):
        if parts[at : at + len(top)] == top:
            inner = parts[at + len(top) :]
            if inner[1:] and top == ["tests"] and f"{inner[0]}.rs" == file:
                inner, file = inner[1:], "main.rs"  # nextest does not say which of the two is the root.
            if inner == [file]:
                return parts[:at], ()
            if not inner[1:] and top == ["tests"] and file != "main.rs":
                return None  # It is a program of its own.
            modules = inner[:-1] if inner[-1] == "mod.rs" else [*inner[:-1], inner[-1].removesuffix(".rs")]
            return parts[:at], tuple(modules)
    return None


def _likely_root(path: str) -> str:
    parts = folders(path)
    top = parts[max((at for at, part in enumerate(parts[:-1]) if part in _TOPS), default=-1) :]
    depth = 2 if top[:2] == ["src", "bin"] else 1
    if top[0] == "src" and depth == 1:
        return f"src/{top[1] if top[1] in _ROOT_FILES else 'lib.rs'}"
    return "/".join([*top[: depth + 1], "main.rs"] if top[depth + 1 :] else top)


def _targets(tests: Sequence[TestId], home: str) -> list[str]:
    """A module's path does not say which program includes it."""
    options = []
    for test in tests:
        match folders(from_home(test.path, home)):
            case ["src", "lib.rs"]:
                options.append("--lib")
            case ["src", "main.rs"] | ["src", "bin", *_]:
                options.append("--bins")
            case ["tests", file] | ["tests", file, "main.rs"]:
                options.append(f"--test={file.removesuffix('.rs')}")
            case ["benches" | "examples" as kind, *_]:
                options.append(f"--{kind}")
            case _:
                options.append("--tests")
    return list(dict.fromkeys(options))


def _filters(tests: Sequence[TestId]) -> list[str]:
    """Only the function's name, since a macro may add modules before it."""
    is_named = all(test.names for test in tests)
    return ["--", *dict.fromkeys(test.last_name.removeprefix("r#") for test in tests)] if is_named else []


def commands(tests: Sequence[TestId], table: Table) -> Iterator[Command]:
    for home, own in by_home(tests, table).items():
        manifest = [f"--manifest-path {quote(as_a_path(home))}"] if dirname(home) else []
        words = [*_targets(own, home), *(_filters(own) if len(tests) <= MAX_NAMED else ())]
        yield ["cargo test --no-fail-fast", *manifest, *map(quote, words)]


def select(tests: Sequence[TestId], table: Table, command: UserCommand) -> Selection:
    home = home_of(tests[0], table)
    typed = {word.partition("=")[0] for word in command.words}
    is_chosen = not home or typed.intersection(("-p", "--package", "--workspace", "--manifest-path"))
    options = [] if is_chosen else [f"--manifest-path={command.path(home)}"]
    # Cargo refuses an option that is given twice.
    options += (each for each in ("--no-fail-fast", *_targets(tests, home)) if each not in typed)
    filters = _filters(tests)
    return Selection(filters[1:] if "--" in typed else [*options, *filters])
