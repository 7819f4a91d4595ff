"""JavaScript's runners name a test by its titles, and some also by its file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from posixpath import basename
from shlex import quote

from bot.evidence.commands import MAX_NAMED, Command
from bot.evidence.languages.homes import at_home, by_home, escaped, from_home
from bot.evidence.languages.naming import Fit, Names, NamingScheme, ends_alike, folders
from bot.evidence.model import Address, Language
from bot.evidence.selections import Selection, UserCommand
from bot.model import TestId
from bot.table import Table

_BLANK = re.compile(r"(%%)|%[sdifjoOpc#$]|\$\{(?:[^{}]|\{[^{}]*+\})*+\}|\$(?:#|\w++(?:\.\w++)*+)")
_TAGS = re.compile(r" @\S++")


@lru_cache(maxsize=8192)
def _pieces(title: str) -> tuple[str, ...]:
    pieces = [""]
    for at, part in enumerate(_BLANK.split(title)):
        if part is None:
            pieces.append("")
        else:
            pieces[-1] += "%" if at % 2 else part
    # Only `.each` reads "%%" as one sign.
    return tuple(pieces) if pieces[1:] else (title,)


class TitleNaming(NamingScheme):
    language = Language.JAVASCRIPT

    def __init__(self, runner: str = "") -> None:
        self._runner = runner

    def takes(self, address: Address) -> bool:
        """Titles with no file say nothing of another runner's tests."""
        is_anothers = address.runner and self._runner and address.runner != self._runner
        return super().takes(address) and not is_anothers

    def fit(self, test: TestId, where: str) -> Fit:
        if not where:
            return Fit.UNSAID
        printed, path = folders(where), folders(test.path)
        return Fit.EXACT if printed == path else Fit.LIKELY if ends_alike(printed, path) else Fit.NO

    def plain(self, name: str) -> str:
        return " ".join(name.split())

    def pieces(self, name: str) -> Sequence[str]:
        return _pieces(name)

    def is_nested_otherwise(self, written: Names, printed: Names) -> bool:
        """A function that declares tests may be called inside any `describe`."""
        return len(printed) > len(written)

    def words(self, test: TestId) -> Sequence[str]:
        titles = (_pieces(self.plain(name)) for name in test.names or ("",))
        longest = (max(" ".join(pieces).split(), key=len, default="") for pieces in titles)
        return [basename(test.path), *longest]


class NodeNaming(TitleNaming):
    has_subtests = True


class PlaywrightNaming(TitleNaming):
    def plain(self, name: str) -> str:
        """Its console appends a test's tags to the title."""
        return _TAGS.sub("", super().plain(name))


def _title(name: str) -> str:
    return ".*".join(map(escaped, _pieces(name))).replace("\n", r"\n")


def _any_of(patterns: Iterator[str], start: str = "", end: str = "$") -> str:
    first, *others = dict.fromkeys(patterns)
    return f"{start}({'|'.join((first, *others))}){end}" if others else f"{start}{first}{end}"


def _full_titles(tests: Sequence[TestId], _table: Table) -> str:
    """Open at its start, where a shared function's `describe` may stand."""
    return _any_of(" ".join(map(_title, test.names)) for test in tests)


def _tagged_titles(tests: Sequence[TestId], _table: Table) -> str:
    """Playwright's filter also sees the tags, after the title of whatever has them."""
    return _any_of(("( @\\S+)* ".join(map(_title, test.names)) for test in tests), end="( @|$)")


def _own_titles(tests: Sequence[TestId], table: Table) -> str:
    """Node 20 matches each title alone, and a subtest starts only if its parent does."""
    places = (test._replace(names=test.names[:n]) for test in tests for n in range(1, len(test.names) + 1))
    return _any_of((_title(each.last_name) for each in places if each in table.by_id or each in tests), "^")


@dataclass(frozen=True)
class JavaScriptProgram:
    start: str
    reporter: Sequence[str]
    """Options that have each result named."""
    filter_option: str
    pattern: Callable[[Sequence[TestId], Table], str] = _full_titles
    file: Callable[[str], str] = str
    in_a_trial: Sequence[str] = ()

    def commands(self, tests: Sequence[TestId], table: Table) -> Iterator[Command]:
        for home, own in by_home(tests, table).items():
            files = dict.fromkeys(quote(self.file(from_home(test.path, home))) for test in own)
            chosen = self._filter(own, table) if len(tests) <= MAX_NAMED else []
            options = (f"{self.filter_option}={quote(each)}" for each in chosen)
            yield at_home(home, [" ".join((self.start, *self.reporter)), *options, *files])

    def select(self, tests: Sequence[TestId], table: Table, command: UserCommand) -> Selection:
        chosen = (f"{self.filter_option}={each}" for each in self._filter(tests, table))
        # Node refuses a second reporter that has no destination.
        has_reporter = any(word.startswith("--test-reporter") for word in command.words)
        options = [*(() if has_reporter else self.reporter), *self.in_a_trial, *chosen]
        return Selection([*options, self.file(command.path(tests[0].path))])

    def _filter(self, tests: Sequence[TestId], table: Table) -> list[str]:
        is_whole = all(set(table.by_file.get(file, [file])) <= set(tests) for file in {t.file for t in tests})
        return [] if is_whole or not all(test.names for test in tests) else [self.pattern(tests, table)]


def package_script(tests: Sequence[TestId], table: Table) -> Iterator[Command]:
    return (at_home(home, ["npm test"]) for home in by_home(tests, table))


def whole_file(tests: Sequence[TestId], _table: Table, command: UserCommand) -> Selection:
    return Selection([command.path(tests[0].path)])


# Jest and Playwright take a file's path for a regular expression.
JEST = JavaScriptProgram("npx jest", ["--verbose"], "--testNamePattern", in_a_trial=["--ci"], file=escaped)
VITEST = JavaScriptProgram(
    "npx vitest run", ["--reporter=verbose"], "--testNamePattern", in_a_trial=["--run"]
)
MOCHA = JavaScriptProgram("npx mocha", ["--reporter=spec"], "--grep")
PLAYWRIGHT = JavaScriptProgram(
    "npx playwright test", ["--reporter=list"], "--grep", _tagged_titles, escaped, ["--retries=0"]
)
NODE = JavaScriptProgram("node --test", ["--test-reporter=spec"], "--test-name-pattern", _own_titles)
