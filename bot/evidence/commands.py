"""The commands that run just some tests. Where a runner cannot be exact they run more, never fewer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from shlex import quote

from bot.model import Start, TestId
from bot.table import Table

# Past this many tests a command names their files, which stays readable.
MAX_NAMED = 20
_WIDTH = 80

Command = Sequence[str]
"""Quoted for the shell, in the pieces between which a line may break."""


def wrapped(command: Command) -> str:
    lines = [command[0]]
    for piece in command[1:]:
        # To break after a bare program would make the line no shorter.
        if len(f"{lines[-1]} {piece} \\") <= _WIDTH or lines[-1].isalnum():
            lines[-1] += f" {piece}"
        else:
            lines.append(f"  {piece}")
    return " \\\n".join(lines)


def lit(tests: Sequence[TestId], _table: Table) -> Iterator[Command]:
    yield ["lit -v", *(_argument(test.path) for test in tests)]


def gtest(tests: Sequence[TestId], _table: Table) -> Iterator[Command]:
    """The source does not say which binary holds a test, so the filter goes to all through CTest."""
    patterns = gtest_patterns(tests)
    if len(tests) > MAX_NAMED or "*.*" in patterns:
        yield ["ctest --verbose"]
    else:
        yield [f"GTEST_FILTER={quote(':'.join(patterns))}", "ctest --verbose"]


def gtest_patterns(tests: Sequence[TestId]) -> list[str]:
    patterns = []
    for test in tests:
        suite, name, *_ = (*test.names, "*", "*")
        # Plain, with values, with types, and with types under a prefix.
        patterns += [f"{suite}.{name}", f"*/{suite}.{name}/*", f"{suite}/*.{name}", f"*/{suite}/*.{name}"]
    return list(dict.fromkeys(patterns))


def python(tests: Sequence[TestId], table: Table) -> Iterator[Command]:
    by_file = defaultdict(list)
    for test in tests:
        by_file[test.file].append(test)
    files = [PythonFile(file, wanted, table) for file, wanted in by_file.items()]
    if sum(len(file.places) for file in files) > MAX_NAMED:
        files = [PythonFile(file, [file], table) for file in by_file]
    node_ids = []
    for file in files:
        if file.is_script or not file.has_pytest:
            yield _by_unittest(file)
        elif file.keeps_names:
            node_ids += [_argument(str(place)) for place in file.places]
        else:
            yield ["pytest -v", _argument(file.id.path), *_keyword_option(keywords(file))]
    if node_ids:
        yield ["pytest -v", *node_ids]


class PythonFile:
    """The wanted tests of one Python file."""

    def __init__(self, file: TestId, wanted: Sequence[TestId], table: Table) -> None:
        self.id = file
        known, chosen = table.by_file.get(file, ()), set(wanted)
        self.others = [] if file in chosen else [test for test in known if test not in chosen]
        self.is_whole = file in chosen or bool(known and not self.others)
        partial = {_around(test, depth) for test in self.others for depth in range(len(test.names))}
        classes = (_around(test, -1) if len(test.names) > 1 else test for test in wanted)
        places = (
            test if cls in partial or not known else cls for test, cls in zip(wanted, classes, strict=True)
        )
        # A class or the file stands for its tests, where all of them are wanted.
        self.places = [file] if self.is_whole else list(dict.fromkeys(places))

        starts = [
            table.by_id[test].start for test in (known if self.is_whole else wanted) if test in table.by_id
        ]
        starts = starts or [Start(main="other")]
        self.keeps_names = self.is_whole or all(start.keeps_name for start in starts)
        self.has_pytest = any(start.has_pytest for start in starts)
        self.main = starts[0].main
        # CI starts a registered file as a script, and absl parses its flags only there.
        # Any other script could import neither its own package nor the project.
        is_registered = bool(table.lanes_of(file))
        self.is_script = self.main is not None and (
            is_registered or (not self.has_pytest and self.main == "absltest")
        )
        self.classes = set(self.places) - chosen


def _around(test: TestId, depth: int) -> TestId:
    return test._replace(names=test.names[:depth])


def as_a_path(word: str) -> str:
    # Runners would take a leading "-" for an option, and "@" for a file of arguments.
    return f"./{word}" if word.startswith(("-", "@")) else word


def _argument(word: str) -> str:
    return quote(as_a_path(word))


def _by_unittest(file: PythonFile) -> Command:
    path = _argument(file.id.path)
    if file.is_script and file.main == "other":
        return ["python3", path]  # It may well ignore its arguments.
    if not file.is_script:
        start = ["python3 -m unittest -v", path]
    else:
        start = ["python3", f"{path} -v" if file.main == "unittest" else path]
    if file.is_whole:
        return start
    if file.is_script and file.keeps_names:
        return [*start, *(quote(".".join(place.names)) for place in file.places)]
    # absl would take -k for a flag of its own.
    start += ["--"] if file.is_script and file.main == "absltest" else []
    return [*start, *(f"-k {quote(unittest_pattern(place, file))}" for place in file.places)]


def unittest_pattern(place: TestId, file: PythonFile) -> str:
    """unittest matches it against `module.Class.method`, and has no way to leave a match out."""
    names = [*place.names, "*"] if place in file.classes else list(place.names)
    if not file.keeps_names:
        cls = names[0]
        is_prefix = any(other.names[0] != cls and other.names[0].startswith(cls) for other in file.others)
        names = [cls if is_prefix else f"{cls}*", *(f"{name.rstrip('*')}*" for name in names[1:])]
    return ".".join(["*", *names])


def keywords(file: PythonFile) -> str:
    """A node id finds nothing once `test_dot` has become `test_dot0`, and -k matches inside names."""
    terms = []
    by_class = defaultdict(list)
    for place in file.places:
        unwanted = [other for other in file.others if all(_holds(other, word) for word in place.names)]
        names = (other.names[: -1 if place in file.classes else None] for other in unwanted)
        words = (next((word for word in each if not _holds(place, word)), "") for each in names)
        vetoes = [word for word in dict.fromkeys(words) if word][:MAX_NAMED]
        # "not test_dot_general" also leaves out `test_dot_general_grad`.
        vetoes = [word for word in vetoes if not any(other != word and other in word for other in vetoes)]
        if len(place.names) == 2 and not vetoes:
            by_class[place.names[0]].append(place.last_name)
        else:
            terms.append(" and ".join([*place.names, *(f"not {word}" for word in vetoes)]))
    for cls, methods in by_class.items():
        terms.append(f"{cls} and ({' or '.join(methods)})" if methods[1:] else f"{cls} and {methods[0]}")
    return " or ".join(terms)


def _keyword_option(expression: str) -> Command:
    """A line can be continued only inside double quotes, which are safe only around plain words."""
    if not re.fullmatch(r"[\w ()]+", expression):
        return [f"-k {quote(expression)}"]
    option = f'-k "{expression}"'
    return [option] if len(option) < _WIDTH - 4 else re.split(r" (?=(?:or|and) )", option)


def _holds(test: TestId, word: str) -> bool:
    return word.lower() in str(test).lower()
