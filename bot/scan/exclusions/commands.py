"""Tell the commands that run tests from all others, behind wrappers too, and read their exclusions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from posixpath import basename

from bot.model import Selector
from bot.scan.exclusions import bazel
from bot.scan.exclusions.options import PytestCall
from bot.scan.exclusions.places import ANYWHERE, NAMES_TESTS
from bot.scan.exclusions.sheet import LiveCommand, Sheet
from bot.syntax.shell import ShellCommand, Word, commands_in

# Each alternative starts with the same character, which keeps the search fast.
EXCLUDES = re.compile(
    r"""-(?:-ignore(?:-glob)?(?![\w-])|-deselect|[qsvx]*k[\s=,\\"'].{0,500}?[\s"'(]{0,40}\bnot\b|@\w*//|//)"""
)

_MAY_MATTER = re.compile(r"test|TEST| -(?:-ignore|-deselect|[qsvx]*k|@|//)")
_PYTEST = re.compile(r"py\.?test(?:-?3|\.exe)?")
_PYTEST_WRAPPER = re.compile(r"[^=]*py_?test[^=]*", re.IGNORECASE)
_TEST_RUNNER = re.compile(r"tox|nox|ctest|(?:llvm-)?lit|unittest")
_LONG_OPTION = re.compile(r"--(?:group|extra|only-group|with|tag|name|file)")
_RUNS_NO_TESTS = re.compile(
    r"echo|printf|cat|[ef]?grep|rg|sed|awk|git|ls|cp|mv|rm|mkdir|cd|pushd|chmod|tar|curl|wget|test|which|find"
)
_OTHER_TOOL = re.compile(
    r"(?:^|[\W_])(?:install|ruff|flake8|\w*lint|mypy|pyright|black|isort|py(?:code|doc)style|codespell|rsync|nosetests)"
    r"(?:$|[\W_])",
    re.IGNORECASE,
)
# Reports, archives and addresses that are named after tests.
_DATA = re.compile(
    r".*(?:\.(?:xml|json|html|log|txt|info|csv|md|zip|gz|tar|whl)|test[._-]?pypi.*|://.*"
    r"|tests?[_-]?(?:results?|reports?|logs?|outputs?|data)/?\*?)",
    re.IGNORECASE,
)
_SHIPS = re.compile(
    r"codecov\S*|coveralls|twine|aws|gsutil|gh|scp|zip|unzip|upload|download|publish|push|pull|deploy"
)
_BACKTICK_AT_END = re.compile(r"^([^`\n]*[ \t])`[ \t]*$", re.MULTILINE)
_BAZEL_VERB = re.compile(r"bazel\S*\s+(?:(?:--\S+|\\)\s+)*(build|test|coverage)\b")
_MAX_NESTED_SCRIPTS = 3


def read_script(sheet: Sheet, script: str, line: int, folder: str, headings: tuple[int, ...] = ()) -> None:
    for command in _commands(script, line, folder):
        read_command(sheet, command, headings)


def read_arguments(
    sheet: Sheet, name: str, value: str, line: int, folder: str, headings: tuple[int, ...]
) -> None:
    """Read options that are kept in a variable or a key called `name`."""
    words = (Word(name, line), *split(value, line))
    read_command(sheet, ShellCommand(words, folder, is_assignment=True), headings)


def split(value: str, line: int) -> tuple[Word, ...]:
    """Split text into words as the shell splits the items of an array."""
    found = commands_in(f"words=({value}\n)", line, ANYWHERE, EXCLUDES)
    return found[0].words[1:] if found else ()


def read_command(sheet: Sheet, command: ShellCommand, headings: tuple[int, ...]) -> None:
    texts = [word.text for word in command.words]
    if not (sheet.is_thorough or _MAY_MATTER.search(" ".join(texts))):
        return
    headings = (min(command.words[0].line, len(sheet.lines)), *headings)
    known = len(sheet.sites)
    if invocation := _invocation(sheet, command):
        replace(invocation, headings=headings).read()
    negatives = [word for word in command.words if bazel.NEGATIVE_TARGET.fullmatch(word.text)]
    if negatives and _names_test_targets(sheet, command):
        for text, start, _ in negatives:
            line, selectors = sheet.locate(text, start), bazel.selectors_of(text, sheet.places)
            sheet.add(bazel.TARGET, text, line, selectors, conditions=command.conditions, headings=headings)
    if sheet.is_thorough and (invocation or _names_test_targets(sheet, command)):
        call = invocation if invocation and invocation.via == "pytest" else None
        is_exact = bool(call and call.is_plain)
        targets = call.chosen if call and (is_exact or call.named) else None
        entries, is_run = sheet.sites[known:], not command.is_assignment
        sheet.commands.append(LiveCommand(entries, targets, is_exact, is_run, sheet.task))


def _names_test_targets(sheet: Sheet, command: ShellCommand) -> bool:
    if command.is_assignment:  # It may hold targets that are merely not built.
        return set(_BAZEL_VERB.findall(sheet.text)) != {"build"}
    texts = [word.text for word in command.words]
    is_bazel = any("bazel" in text.lower() for text in texts) and not _RUNS_NO_TESTS.fullmatch(texts[0])
    return is_bazel and not {"test", "coverage"}.isdisjoint(texts)


def tests_run_by(sheet: Sheet, script: str, folder: str) -> list[Selector] | None:
    """Return None for a script that runs no tests, and no selectors where we cannot tell which it runs."""
    commands = [each for each in _commands(script, 1, folder) if not each.is_assignment and _runs_tests(each)]
    invocations = (_invocation(sheet, command) for command in commands)
    found = [target for each in invocations if each and each.via != "unknown" for target in each.targets]
    return found if commands else None


def pytest_calls_in(sheet: Sheet, script: str) -> Iterator[PytestCall]:
    calls = (_invocation(sheet, command) for command in _commands(script, 1, ANYWHERE))
    return (call for call in calls if call and call.via == "pytest")


def _commands(script: str, line: int, folder: str, depth: int = 0) -> Iterator[ShellCommand]:
    # PowerShell continues a line with a backtick.
    script = _BACKTICK_AT_END.sub(r"\1\\", script) if "`" in script else script
    for command in commands_in(script, line, folder, EXCLUDES):
        first, *rest = command.words
        if command.is_assignment and len(rest) == 1 and EXCLUDES.search(rest[0].text):
            yield command._replace(words=(first, *split(rest[0].text, rest[0].line)))
            continue
        yield command
        # As in `docker exec box bash -c "pytest …"`.
        for flag, word in zip(command.words, rest, strict=False):
            if " " in word.text and re.fullmatch(r"-[a-z]*c", flag.text) and depth < _MAX_NESTED_SCRIPTS:
                is_shell = any(re.fullmatch(r"(?:.*/)?(?:ba|z)?sh", each.text) for each in command.words)
                inner = _commands(word.text, word.line, command.folder, depth + 1) if is_shell else ()
                yield from (each._replace(conditions=command.conditions + each.conditions) for each in inner)


def _program(command: ShellCommand) -> list[str]:
    """Return the words in front of the first exclusion, which say what runs; none for another tool."""
    texts = [word.text for word in command.words]
    end = next((n for n, text in enumerate(texts) if text == "-k" or EXCLUDES.match(text)), len(texts))
    for n, text in enumerate(texts[:end]):
        if _PYTEST.fullmatch(basename(text)) and texts[n - 1 : n] not in (["--with"], ["-e"], ["-s"]):
            end = n + 1
            break
    is_other = _RUNS_NO_TESTS.fullmatch(texts[0]) or any(_OTHER_TOOL.search(basename(t)) for t in texts[:end])
    return [] if is_other else texts[:end]


def _runs_tests(command: ShellCommand) -> bool:
    texts = _program(command)
    # The value of an option, as in `uv sync --group test`, does not say what runs.
    plain = [
        t for before, t in pairwise(["", *texts]) if not (t.startswith("-") or _LONG_OPTION.fullmatch(before))
    ]
    if plain[:1] in (["make"], ["ninja"]) and any(text.partition("-")[0] == "check" for text in plain):
        return True
    if plain[:2] in (["docker", "build"], ["docker", "tag"]):
        return False
    plain = [
        text
        for text in takewhile(lambda t: not _SHIPS.fullmatch(basename(t)), plain)
        if not _DATA.fullmatch(text)
    ]
    is_script = (text.endswith((".py", ".sh")) for text in plain)
    names = [text if whole else basename(text) for text, whole in zip(plain[:4], is_script, strict=False)]
    return any(NAMES_TESTS.search(name) or _TEST_RUNNER.fullmatch(name) for name in names)


def _invocation(sheet: Sheet, command: ShellCommand) -> PytestCall | None:
    program, words = _program(command), command.words
    if not program:
        return None
    # A container has the tree at a path of its own.
    folder = ANYWHERE if {"docker", "podman", "ssh", "tox", "nox"} & set(program) else command.folder
    if _PYTEST.fullmatch(basename(program[-1])) and not command.is_assignment:
        return PytestCall(sheet, words[len(program) :], folder, "pytest", command.conditions)
    for start, text in enumerate(program, 1):
        if _PYTEST_WRAPPER.fullmatch(basename(text)) and not text.startswith("-"):
            return PytestCall(sheet, words[start:], folder, "wrapper", command.conditions)
    if command.is_assignment or _runs_tests(command) or any(map(NAMES_TESTS.search, program)):
        start = program.index("--") if "--" in program else 1 if command.is_assignment else len(program)
        return PytestCall(sheet, words[start:], folder, "unknown", command.conditions)
    return None
