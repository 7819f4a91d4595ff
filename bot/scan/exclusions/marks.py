"""The tests that carry a mark which `addopts` deselects."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bot.evidence.runners import PYTEST
from bot.model import Selector, Site, TestId
from bot.scan.exclusions.places import holds
from bot.snapshot import Tree
from bot.syntax.expressions import dotted
from bot.syntax.python import statements_in
from bot.syntax.script import assignment


def marks_of(site: Site) -> list[str]:
    return [f"mark.{name}" for name in site.scope.split(" and ")]


def with_marked_tests(site: Site, paths: Iterable[str], tree: Tree) -> Site:
    """Narrow a site from the folder of its configuration to what is marked in these files."""
    marks = marks_of(site)
    selectors: list[Selector] = []
    for path in paths:
        whole = next((each for each in site.selectors if holds(each.place.path, path)), None)
        text = (tree.text(path) or "") if whole else ""
        if whole and all(mark in text for mark in marks):
            marked = _marked(statements_in(text) or [], TestId(PYTEST.name, path), set(marks))
            selectors += (whole._replace(place=place) for place in marked)
    return replace(site, selectors=tuple(selectors), is_indirect=True)


def _marked(body: list[ast.stmt], place: TestId, lacking: set[str]) -> Iterator[TestId]:
    assigned = (found[1] for found in map(assignment, body) if found and found[0] == "pytestmark")
    lacking = lacking - _marks_in(item for value in assigned for item in getattr(value, "elts", [value]))
    if not lacking:
        yield place
        return
    for node in body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            inner = node.body if isinstance(node, ast.ClassDef) else []
            yield from _marked(inner, place.inner(node.name), lacking - _marks_in(node.decorator_list))


def _marks_in(nodes: Iterable[ast.expr]) -> set[str]:
    names = (dotted(node.func if isinstance(node, ast.Call) else node) or "" for node in nodes)
    return {".".join(name.split(".")[-2:]) for name in names}
