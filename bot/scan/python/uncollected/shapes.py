"""Tests whose shape keeps their checks from running: one inside another function, or a generator."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.model import Flaw, Test
from bot.scan.main_block import named_few
from bot.scan.python.bodies import code_in
from bot.scan.python.collection import digest_of, id_of
from bot.scan.python.outline import Function
from bot.scan.python.uncollected.lost import ASSERTS, PLAIN_DECORATOR, Lost, Suite, has_plain_decorators
from bot.scan.python.uncollected.usage import uses_in
from bot.syntax.python import PythonSource, first_line, parse_parts
from bot.text import quote

_INNER_TEST = re.compile(rb"def (test\w*)\(")
_OWN_SCOPES = ("function_definition", "lambda", "class_definition")
_YIELD = re.compile(rb"\n( +)(?:[\w, ]+= )?yield\b")


def nested_tests(suite: Suite) -> Iterator[Lost]:
    data = suite.module.data
    for outer in suite.module.functions:
        if data.find(b"def test", outer.body_start, outer.end) < 0:
            continue
        body = outer.body
        unused = {name for name in map(bytes.decode, _INNER_TEST.findall(body)) if not uses_in(body, name)}
        if not unused or b"locals()" in body or outer.name.startswith("describe"):
            continue
        source, block = _parsed(outer)
        inner = [(name, node) for name, node in _inner_tests(source, block) if name in unused]
        if not inner:
            continue
        names = [name for name, _ in inner]
        verb, pronoun = ("is", "it") if len(names) == 1 else ("are", "them")
        yield suite.flaw(
            first_line(inner[0][1]),
            outer.scope,
            f"nested {' '.join(sorted(names))}",
            f"{named_few(names)} {verb} defined inside {quote(outer.name)}, "
            f"where nothing collects or calls {pronoun}.",
            f"Move {pronoun} out of that function, or call {pronoun} there.",
        )
        for name, node in inner:
            code = data[node.children[-1].start_byte : node.end_byte]
            yield Test(id_of(outer).inner(name), digest_of(code), is_collected=False)


def _inner_tests(source: PythonSource, block: Node | None) -> Iterator[tuple[str, Node]]:
    for statement in block.named_children if block else ():
        node = statement.child_by_field_name("definition") or statement
        name, parameters = node.child_by_field_name("name"), node.child_by_field_name("parameters")
        if node.type != "function_definition" or not name or not parameters:
            continue
        marks = [source.text(child)[1:] for child in statement.children if child.type == "decorator"]
        is_method = source.text(parameters).startswith("(self")
        if all(map(PLAIN_DECORATOR.match, marks)) and (
            is_method or ASSERTS.search(code_in(source.data[node.children[-1].start_byte : node.end_byte]))
        ):
            yield source.text(name), node


def generators(suite: Suite) -> Iterator[Flaw]:
    module, collector = suite.module, suite.collector
    data = module.data
    functions = module.functions if b"yield" in data else ()
    waiting = {each for each in functions if data.find(b"yield", each.body_start, each.end) >= 0}
    if not waiting or collector.has_hook(module, b"pytest_pyfunc_call"):
        return
    has_hook = collector.has_hook(module)
    # nose, which older projects use, runs what a plain function yields.
    uses_pytest = b"pytest" in module.data or bool(collector.namings.of(module.path).settings.path)
    for group in suite.groups:
        is_case = group.cls is not None and collector.ancestry(group.cls) == "case"
        if not (is_case or (uses_pytest and not has_hook)) or (group.cls and group.cls.decorators):
            continue
        for test in group.tests.values():
            if test in waiting and has_plain_decorators(test) and is_generator(test):
                waiting.remove(test)
                result = "it passes without running its body" if is_case else "pytest refuses to run it"
                yield suite.flaw(
                    test.line,
                    test.scope,
                    f"generator {test.name}",
                    f"The {quote('yield')} makes {quote(test.name)} a generator, so {result}.",
                    "Call the checks in a loop, or parametrise the test.",
                )


def is_generator(function: Function) -> bool:
    data = function.module.data
    if data.find(b"yield", function.body_start, function.end) < 0:
        return False
    return _YIELD.search(data, function.body_start, function.end) is not None and holds(function, "yield")


def holds(function: Function, kind: str) -> bool:
    """Whether a function's own code has a node of some kind with anything in it, inner functions aside."""
    block = _parsed(function)[1]
    waiting = [block] if block else []
    while waiting:
        node = waiting.pop()
        if node.type == kind and (kind == "yield" or node.named_child_count):
            return True
        waiting += (child for child in node.named_children if child.type not in _OWN_SCOPES)
    return False


def _parsed(function: Function) -> tuple[PythonSource, Node | None]:
    """Parse one function alone, and return its body if that is free of errors."""
    data = function.module.data
    start = data.rfind(b"\n", 0, function.start) + 1
    source = parse_parts(data, [(start, function.end)], function.line)
    node = source.root.named_child(0)
    return source, node.child_by_field_name("body") if node and not node.has_error else None
