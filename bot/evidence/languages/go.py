"""`go test` names a test by its import path, its function and its subtests."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname
from shlex import quote

from bot.evidence.commands import MAX_NAMED, Command
from bot.evidence.languages.homes import at_home, by_home, escaped, from_home, home_of
from bot.evidence.languages.naming import Fit, Names, NamingScheme, ends_alike, folders
from bot.evidence.model import Address, Language
from bot.evidence.selections import Selection, UserCommand
from bot.model import TestId
from bot.table import Table

PROGRAMS = r"go(?:\.exe)? test|gotestsum"
_FUNCTION = r"(?:Test|Benchmark|Fuzz|Example)\w*+"
_PRINTED = re.compile(rf"(?:(\S+?)\.)??({_FUNCTION}(?:/\S*)?)")
# Where a repository's own path has three parts, and not two as in `k8s.io/api`.
_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org")
_MAJOR_VERSION = re.compile(r"v(?:[2-9]|[1-9]\d+)")
_REPEAT = re.compile(r"#\d\d+$")


class GoNaming(NamingScheme):
    language = Language.GO
    has_subtests = has_one_place = True

    def fit(self, test: TestId, where: str) -> Fit:
        """The module's own path is not at hand, so it is taken to be that of a repository."""
        if not where or where == "command-line-arguments":
            return Fit.UNSAID
        package, folder = where.split("/"), folders(dirname(test.path))
        root = 3 if package[0] in _HOSTS else 2 if "." in package[0] else 1
        inside = package[root:]
        # A module's path ends in its major version, for which there need be no folder.
        version = next((at for at, part in enumerate(inside) if _MAJOR_VERSION.fullmatch(part)), len(inside))
        unversioned = inside[:version] + inside[version + 1 :]
        if folder == inside or folder[-len(package) :] == package or (folder == unversioned and not version):
            return Fit.EXACT
        if not unversioned:
            return Fit.LIKELY if folder[-1:] == package[:root][-1:] else Fit.DOUBTFUL
        if not folder:
            return Fit.NO if package[0] in _HOSTS else Fit.DOUBTFUL
        return Fit.LIKELY if ends_alike(folder, inside) or ends_alike(folder, unversioned) else Fit.NO

    def written(self, test: TestId, _where: str) -> Names:
        return _levels(test)

    def plain(self, name: str) -> str:
        return _REPEAT.sub("", name)

    def address_in(self, name: str) -> Address | None:
        match = _PRINTED.fullmatch(name)
        return Address(Language.GO, match[1] or "", tuple(match[2].split("/"))) if match else None


def _levels(test: TestId) -> Names:
    return tuple(level for name in test.names for level in name.split("/"))


def commands(tests: Sequence[TestId], table: Table) -> Iterator[Command]:
    for home, own in by_home(tests, table).items():
        packages = defaultdict(list)
        for test in own:
            packages[_package(from_home(dirname(test.path), home))].append(test)
        for package, wanted in packages.items():
            pattern = _pattern(wanted) if len(tests) <= MAX_NAMED else ""
            yield at_home(
                home, ["go test -v", *([f"-run {quote(pattern)}"] if pattern else []), quote(package)]
            )


def select(tests: Sequence[TestId], table: Table, command: UserCommand) -> Selection:
    folder, home, start = dirname(tests[0].path), home_of(tests[0], table), []
    package, module = command.path(folder), command.path(dirname(home))
    # Go takes -C only as the first flag.
    if home and module != "." and list(command.words[-2:]) == ["go", "test"]:
        start, package = ["-C", module], from_home(folder, home)
    pattern = _pattern(tests)
    return Selection([*start, "-v", "-count=1", *([f"-run={pattern}"] if pattern else []), _package(package)])


def _package(folder: str) -> str:
    return folder if folder.partition("/")[0] in (".", "..") else f"./{folder}"


def _pattern(tests: Sequence[TestId]) -> str:
    """Empty for the whole package: -run knows no files, nor the suites of gocheck."""
    wanted = dict.fromkeys(map(_levels, tests))
    if not all(names and re.fullmatch(_FUNCTION, names[0]) for names in wanted):
        return ""
    outermost = (names for names in wanted if not any(names[:n] in wanted for n in range(len(names))))
    return "|".join("/".join(f"^{escaped(name)}$" for name in names) for names in outermost)
