"""Parameters, and entries of a list of tests, that are commented out."""

import ast
import builtins
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bot.conditions import Unknown
from bot.model import Selector, Site, TestId
from bot.scan.python.collection import Group, file_id, id_of
from bot.scan.python.fixtures import as_fixture, asked_by
from bot.scan.python.layout import is_named_as_test
from bot.scan.python.outline import Assignment, Class, Definition, Function, Module, Snippet
from bot.scan.python.silent import silent_site
from bot.snapshot import Tree
from bot.syntax.expressions import dotted, last_name, source_of, strings_in
from bot.syntax.python import Text, parse_expression

# A comment line that ends as an entry does, or starts as one.
_LIKE_CODE = re.compile(r"""\n[ \t]*#(?:.*,[ \t]*(?:#.*)?$|[ \t]*(?:["'(\[{]|[\w.]+\())""", re.MULTILINE)
_GIVES_PARAMETERS = re.compile(r"[\w.]*(?:parametrize|parameters|product|expand|combinations|fixture)\w*\(")
_TAKES_EACH = ("parameters", "named_parameters", "combinations")
_OF_TESTS = re.compile(r"(?:^|_)(?:tests|test_?cases|suites?)$", re.IGNORECASE)
_OF_EXCEPTIONS = re.compile(
    "skip|fail|ignore|exclu|block|deny|disable|broken|unsupported|flaky", re.IGNORECASE
)
_LEADER = re.compile(r"\s*#+")
_MAX_ENTRY_LINES = 60

Container = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Call


class _Entry(NamedTuple):
    first: int
    last: int
    node: ast.expr
    remark: str
    is_outermost: bool
    """It is a case in itself, and no part of one."""


def commented_entries(module: Module, groups: list[Group], tree: Tree) -> Iterator[Site]:
    definitions: list[Definition] = [*module.functions, *module.classes]
    for definition in definitions:
        for mark in definition.decorators:
            if "#" in mark.text and _GIVES_PARAMETERS.match(mark.text):
                for entry in _entries(mark, module):
                    if entry.is_outermost and (tests := _tests_of(definition, groups)):
                        yield _site(module, definition.scope, entry, tests)
    owners: list[Module | Class] = [module, *module.classes]
    for owner in owners:
        for name, bindings in owner.bindings.items():
            value = bindings[-1].value if isinstance(bindings[-1], Assignment) else None
            if value and "#" in value.text and not _OF_EXCEPTIONS.search(name):
                scope = f"{owner.scope}::{name}" if isinstance(owner, Class) else name
                yield from _in_variable(module, scope, value, groups, tree)


def _in_variable(
    module: Module, scope: str, value: Snippet, groups: list[Group], tree: Tree
) -> Iterator[Site]:
    if not _LIKE_CODE.search(value.text):
        return
    name = scope.rpartition("::")[2]
    word = re.compile(rf"(?<![\w.]){re.escape(name)}\b")
    definitions: list[Definition] = [*module.functions, *module.classes]
    users = (
        definition
        for definition in definitions
        for mark in definition.decorators
        if name in mark.text and _GIVES_PARAMETERS.match(mark.text) and word.search(mark.text)
    )
    tests = list(dict.fromkeys(test for user in users for test in _tests_of(user, groups)))
    lists_tests = bool(_OF_TESTS.search(name))
    for entry in _entries(value, module) if tests or lists_tests else ():
        if not tests and (file := _file_named(entry.node, module.path, tree)):
            site = _site(module, scope, entry, [])
            yield replace(site, left_out_of=module.path, selectors=(Selector(file_id(file)),), covers=())
        elif entry.is_outermost:
            yield _site(module, scope, entry, tests)


def _tests_of(definition: Definition, groups: list[Group]) -> list[TestId]:
    if isinstance(definition, Class):
        return [id_of(definition)] if any(group.cls is definition for group in groups) else []
    fixture = as_fixture(definition) if isinstance(definition, Function) else None
    return [
        test
        for group in groups
        for test, function in group.tests.items()
        if function is definition
        or (fixture and (fixture.is_automatic or fixture.name in asked_by(function)))
    ]


def _file_named(node: ast.expr, lister: str, tree: Tree) -> str | None:
    for text in filter(is_named_as_test, strings_in(node)):
        for path in (posixpath.normpath(posixpath.join(posixpath.dirname(lister), text)), text):
            if path in tree:
                return path
    return None


def _site(module: Module, scope: str, entry: _Entry, tests: list[TestId]) -> Site:
    site = silent_site(module, scope, entry.first, "commented-entry", entry.last)
    lines = module.text().lines
    above = entry.first - 1
    # Only the prose just above: further up stand other entries and their remarks.
    while above > 0 and _LEADER.match(lines[above - 1]) and not _LIKE_CODE.match(f"\n{lines[above - 1]}"):
        above -= 1
    comments = [line.strip().lstrip("#").strip() for line in lines[above : entry.first - 1]]
    condition = f"case == {source_of(entry.node)}"
    return replace(
        site,
        condition=condition,
        terms=(condition,),
        guard=Unknown(condition),
        reason=entry.remark or None,
        comments=tuple(filter(None, [*comments, entry.remark])),
        selectors=tuple(map(Selector, tests)),
        covers=() if tests else (module.path,),
    )


def _entries(snippet: Snippet, module: Module) -> Iterator[_Entry]:
    root = parse_expression(snippet.text) if _LIKE_CODE.search(snippet.text) else None
    if root is None:
        return
    lines, at = snippet.text.split("\n"), 0
    while at < len(lines):
        at += 1
        if not _LEADER.match(lines[at - 1]) or not (around := _containers(root, at)):
            continue
        container = around[-1]
        is_call = isinstance(container, ast.Call)
        if is_call and (container is not root or last_name(root) not in _TAKES_EACH):
            continue
        if found := _read_entry(lines[at - 1 : at + _MAX_ENTRY_LINES], container, module):
            node, length, remark = found
            literals = [each for each in around if not isinstance(each, ast.Call)]
            is_outermost = len(literals) + (len(around) > 1 and _takes_several(root)) <= 1
            first = snippet.line + at - 1
            yield _Entry(first, first + length - 1, node, remark, is_outermost)
            at += length - 1


def _takes_several(root: ast.expr) -> bool:
    """Whether each argument of the call is a case."""
    return isinstance(root, ast.Call) and last_name(root) in _TAKES_EACH and len(root.args) > 1


def _containers(root: ast.expr, line: int) -> list[Container]:
    """Return the brackets around a comment line, outermost first; none where it is directly in no list."""
    around: list[Container] = []
    node: ast.AST | None = root
    innermost: ast.AST = root
    while node:
        innermost = node
        if isinstance(node, Container):
            around.append(node)
        children = _children(node)
        above = bisect_left(children, line, key=lambda child: child.lineno)
        node = children[above - 1] if above and line < (children[above - 1].end_lineno or 0) else None
    return around if around and around[-1] is innermost else []


@lru_cache(maxsize=16)
def _children(node: ast.AST) -> list[ast.expr]:
    """Return the expressions in a node by their lines, looking through keywords and `for` clauses."""
    nodes = (
        inner
        for child in ast.iter_child_nodes(node)
        for inner in ([child] if isinstance(child, ast.expr) else ast.iter_child_nodes(child))
    )
    return sorted((each for each in nodes if isinstance(each, ast.expr)), key=lambda each: each.lineno)


@lru_cache(maxsize=16)
def _live_items(container: Container) -> set[str]:
    return set(map(ast.dump, _items(container)))


def _read_entry(lines: list[str], container: Container, module: Module) -> tuple[ast.expr, int, str] | None:
    """Read the shortest run of comment lines that would be a new entry: its value, length and remark."""
    is_dict = isinstance(container, ast.Dict)
    live = _items(container)
    code = ""
    for length, line in enumerate(lines, 1):
        leader = _LEADER.match(line)
        if not leader:
            break
        code += line[leader.end() :] + "\n"
        if sum(map(code.count, "([{")) > sum(map(code.count, ")]}")):
            continue
        opening, closing = "{}" if is_dict else "[]"
        # Another item parses after it only where it ends with a comma.
        with_comma = parse_expression(f"{opening}{code}{'**_' if is_dict else '_'}{closing}")
        parsed = parse_expression(f"{opening}{code}{closing}")
        items = _items(parsed) if isinstance(parsed, ast.Dict if is_dict else ast.List) else []
        if not items or not all(_is_value(item, module) for item in items):
            return None
        is_like_others = len(items) == 1 and any(type(each) is type(items[0]) for each in live)
        if not (with_comma or is_like_others) or _live_items(container).issuperset(map(ast.dump, items)):
            return None
        remark = " ".join(Text(code.encode()).comments(1, length))
        return items[0] if len(items) == 1 else ast.Tuple(items), length, remark
    return None


def _items(container: Container) -> list[ast.expr]:
    if isinstance(container, ast.Dict):
        return [key for key in container.keys if key]
    return container.args if isinstance(container, ast.Call) else container.elts


def _is_value(node: ast.expr, module: Module) -> bool:
    """A heading such as `(batch, length)` parses too, but its words are nothing that the file knows."""
    if isinstance(node, ast.Tuple | ast.List):
        return all(_is_value(item, module) for item in node.elts)
    if isinstance(node, ast.Compare | ast.BoolOp) or (isinstance(node, ast.Constant) and node.value is ...):
        return False
    if isinstance(node, ast.BinOp):
        return _is_value(node.left, module) and _is_value(node.right, module)
    name = dotted(node.func if isinstance(node, ast.Call) else node)
    root = name.partition(".")[0] if name else None
    return root is None or root in module.bindings or hasattr(builtins, root) or bool(module.star_imports)
