"""Maven and Gradle name a test by its package, its classes and its method."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, splitext
from shlex import quote

from bot.evidence.commands import MAX_NAMED, Command, as_a_path
from bot.evidence.languages.homes import by_home, home_of
from bot.evidence.languages.naming import Fit, Names, NamingScheme, folders
from bot.evidence.model import Address, Language
from bot.evidence.selections import Selection, UserCommand
from bot.model import TestId
from bot.table import Table

_MAVEN = r"mvn[wd]?(?:\.cmd)?"
_GRADLE = r"gradlew?(?:\.bat)?"
PROGRAMS = f"{_MAVEN}|{_GRADLE}"
_ROOTS = ("java", "kotlin", "groovy")
_PRINTED = re.compile(r"((?:[a-z_]\w*+\.)*+)([A-Z][\w$]*+)(?:[.#]([\w$]++)(?:[\[({].*)?)?")
# Surefire otherwise names only the tests that fail.
_EACH_TEST = ["-Dsurefire.reportFormat=plain", "-Dsurefire.useFile=false"]
# Gradle has no option for it.
_GRADLE_EVENTS = "allprojects { tasks.withType(Test) { testLogging.events 'passed', 'failed', 'skipped' } }"
_GRADLE_AGAIN = "allprojects { tasks.withType(Test) { outputs.upToDateWhen { false } } }"


def address_of(name: str) -> Address | None:
    """Read `shop.CartTest$Empty.rounds(int)[1]`, or the name of a class."""
    if not (match := _PRINTED.fullmatch(name)):
        return None
    return Address(Language.JAVA, match[1].rstrip("."), (*match[2].split("$"), *filter(None, [match[3]])))


class JavaNaming(NamingScheme):
    language = Language.JAVA

    def fit(self, test: TestId, where: str) -> Fit:
        if not where:
            return Fit.UNSAID
        package = where.split(".")
        if package == _package(test):
            return Fit.EXACT
        return Fit.LIKELY if folders(dirname(test.path))[-len(package) :] == package else Fit.NO

    def written(self, test: TestId, _where: str) -> Names:
        return _names(test)

    def is_nested_otherwise(self, written: Names, printed: Names) -> bool:
        """Surefire 2 lists the tests of inner classes under the outer one."""
        return len(written) > 2 and printed[:-1] == written[:1]

    def words(self, test: TestId) -> Sequence[str]:
        return _names(test)[:1]

    def address_in(self, name: str) -> Address | None:
        return address_of(name)


def _names(test: TestId) -> Names:
    return test.names or (splitext(basename(test.path))[0],)


def _package(test: TestId) -> list[str]:
    """Empty where the folders do not show where the sources start."""
    path = folders(dirname(test.path))
    starts = (at + 3 for at in range(len(path) - 2) if path[at] == "src" and path[at + 2] in _ROOTS)
    return path[next(starts, len(path)) :]


def _by_class(tests: Sequence[TestId], *, is_whole: bool = False) -> dict[str, list[str]]:
    """The wanted methods of each class, and none where all are wanted."""
    methods: dict[str, list[str]] = defaultdict(list)
    for test in tests:
        names = _names(test)
        if is_whole or not names[1:]:
            methods[".".join((*_package(test), f"{names[0]}*"))] = []
        else:
            methods[".".join((*_package(test), "$".join(names[:-1])))].append(names[-1])
    return methods


def _maven_filter(classes: dict[str, list[str]]) -> str:
    """JUnit 4 appends `[0]` to a method of a class with parameters, which only a wildcard matches."""
    tests = (
        f"{cls}#{'+'.join(f'{m}+{m}[*]' for m in each)}" if each else cls for cls, each in classes.items()
    )
    return ",".join(tests)


def _gradle_filters(classes: dict[str, list[str]]) -> list[str]:
    return [name for cls, methods in classes.items() for name in [f"{cls}.{m}" for m in methods] or [cls]]


def commands(tests: Sequence[TestId], table: Table) -> Iterator[Command]:
    for home, own in by_home(tests, table).items():
        classes, folder = _by_class(own, is_whole=len(tests) > MAX_NAMED), quote(as_a_path(dirname(home)))
        if "gradle" not in basename(home):
            start = f"mvn test -f {folder}" if dirname(home) else "mvn test"
            yield [start, f"-Dtest={quote(_maven_filter(classes))}", *_EACH_TEST]
            continue
        start = f"./gradlew -p {folder}" if dirname(home) else "./gradlew"
        filters = (f"--tests {quote(each)}" for each in _gradle_filters(classes))
        yield ["events=$(mktemp) &&", f'echo "{_GRADLE_EVENTS}"', '>"$events"']
        yield [f'{start} -I "$events" --no-build-cache cleanTest test', *filters]


def select(tests: Sequence[TestId], table: Table, command: UserCommand) -> Selection:
    classes = _by_class(tests)
    if command.names(_GRADLE) or (
        not command.names(_MAVEN) and "gradle" in basename(home_of(tests[0], table))
    ):
        script, filters = f"{command.scratch}/events.gradle", _gradle_filters(classes)
        arguments = [*(word for each in filters for word in ("--tests", each)), "--init-script", script]
        return Selection(arguments, files={script: f"{_GRADLE_EVENTS}\n{_GRADLE_AGAIN}\n"})
    # The other modules of a build have no such test.
    lenient = ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
    return Selection([f"-Dtest={_maven_filter(classes)}", *_EACH_TEST, *lenient])
