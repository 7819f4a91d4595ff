"""What happens to the tests of a Python file that is started as a script."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.model import Flaw, FlawKind
from bot.syntax.python import PythonSource, first_line
from bot.text import join_words, quote

_IS_MAIN = re.compile(r"""\(?__name__ *== *["']__main__["']""")
# These run what is defined so far, and exit. `pytest.main` imports the whole file anew.
_RUNS_AND_EXITS = re.compile(
    r"\b(?:unittest|absltest|googletest|test)\.main\((?!.*exit *= *False)", re.DOTALL
)
_MAY_FIND_TESTS = re.compile(
    r"(?:unittest|pytest|absltest|test)\.main\b|Test(?:Runner|Loader|Suite|Program)|\b(?:globals|locals|vars|dir)\("
    r"|sys\.modules|getmembers|__file__|__subclasses__"
)
_MAY_BE_A_RUNNER = re.compile(r"(?<![\w.])(\w+)[\w.]*\(")
_RUNNER_NAME = re.compile("main|run|test|launch|spawn", re.IGNORECASE)
_TEST_METHOD = re.compile(r"\n\s+(?:async )?def test")
_COMMENT = re.compile(r"(?m)(?:^|\s)#.*")
_NAMED = 3


def main_block(source: PythonSource) -> Node | None:
    for node in source.root.children:
        condition = node.child_by_field_name("condition") if node.type == "if_statement" else None
        if condition and _IS_MAIN.match(source.text(condition)):
            return node
    return None


def named_few(names: list[str], conjunction: str = "and") -> str:
    rest = [f"{len(names) - _NAMED} more"] if names[_NAMED:] else []
    return join_words([*map(quote, names[:_NAMED]), *rest], conjunction)


def below_the_runner(path: str, source: PythonSource) -> Iterator[Flaw]:
    """Find the test classes that do not exist yet when the file's runner starts."""
    block = main_block(source)
    if block is None or not _RUNS_AND_EXITS.search(_code(source, block)):
        return
    for name, node in _definitions(source).items():
        if node.start_byte > block.start_byte and _is_test_class(source, name, node):
            flaw = Flaw(
                FlawKind.UNCOLLECTED,
                f"below main {name}",
                f"This file is run as a script, and the block on line {first_line(block)} runs its tests "
                f"and exits before {quote(name)} is defined.",
                f"Move the {quote('__main__')} block to the end of the file.",
            )
            yield flaw.at(path, source, first_line(node), first_line(node), name)


def never_started(path: str, source: PythonSource) -> Iterator[Flaw]:
    """Find the tests that the file's top-level code neither calls nor hands to a runner."""
    definitions = _definitions(source)
    tests = [
        name
        for name, node in definitions.items()
        if (name.startswith("test") and node.type == "function_definition" and not _is_fixture(source, node))
        or (node.type == "class_definition" and _TEST_METHOD.search(source.text(node)))
    ]
    block = main_block(source)
    reached = _reached(source, definitions, block) if tests else None
    if reached is None:
        return
    lost = [name for name in tests if name not in reached and not _wraps(source, definitions[name], reached)]
    if not lost:
        return
    cause = f"its {quote('__main__')} block does not run" if block else "nothing in it runs"
    flaw = Flaw(
        FlawKind.UNCOLLECTED,
        f"never started {' '.join(sorted(lost))}",
        f"CI runs this file as a script, and {cause} {named_few(lost, 'or')}.",
        f"Call {quote('unittest.main()')} or {quote('sys.exit(pytest.main([__file__]))')} "
        f"in a {quote('__main__')} block.",
    )
    line = first_line(block or definitions[lost[0]])
    yield flaw.at(path, source, line, line)


def _reached(source: PythonSource, definitions: dict[str, Node], block: Node | None) -> set[str] | None:
    """Name the definitions that starting the file may get to, or return None if it may get to any."""
    # Other top-level code counts for what it calls. A class that it only names, as a base, is not run.
    calls = (node for node in source.root.children if node.type == "expression_statement")
    waiting = [_code(source, node) for node in calls if node.children[0].type in ("call", "await")]
    if any(_RUNS_AND_EXITS.search(code) or "pytest.main" in code for code in waiting):
        return None
    waiting = [code for code in waiting if code.partition("(")[0] in (*definitions, "asyncio.run")]
    blocks = [node for node in source.root.children if node.type == "if_statement"]
    waiting += [code for node in blocks if "__main__" in (code := _code(source, node))]
    if block and _calls_a_foreign_runner(_code(source, block), definitions):
        return None
    reached: set[str] = set()
    while waiting:
        code = waiting.pop()
        if _MAY_FIND_TESTS.search(code):
            return None
        named = definitions.keys() & set(re.findall(r"\w+", code)) - reached
        reached |= named
        waiting += (_code(source, definitions[name]) for name in named)
    return reached


def _wraps(source: PythonSource, test: Node, reached: set[str]) -> bool:
    """Whether a test only offers pytest what the script does anyway, as one that calls `main()` does."""
    code = _code(source, test)
    is_bare = test.type == "function_definition" and "assert" not in code
    return is_bare and not reached.isdisjoint(re.findall(r"(\w+)\(", code))


def _calls_a_foreign_runner(code: str, definitions: dict[str, Node]) -> bool:
    calls = _MAY_BE_A_RUNNER.finditer(code)
    return any(call[1] not in (*definitions, "asyncio") and _RUNNER_NAME.search(call[0]) for call in calls)


def _definitions(source: PythonSource) -> dict[str, Node]:
    nodes = (node.child_by_field_name("definition") or node for node in source.root.children)
    return {
        source.text(name): node
        for node in nodes
        if node.type.endswith("_definition") and (name := node.child_by_field_name("name"))
    }


def _is_test_class(source: PythonSource, name: str, node: Node) -> bool:
    bases = node.child_by_field_name("superclasses")
    return bases is not None and "Test" in source.text(bases) + name


def _is_fixture(source: PythonSource, node: Node) -> bool:
    marks = node.parent.children if node.parent and node.parent.type == "decorated_definition" else []
    return any("fixture" in source.text(mark) for mark in marks if mark.type == "decorator")


def _code(source: PythonSource, node: Node) -> str:
    return _COMMENT.sub("", source.text(node))
