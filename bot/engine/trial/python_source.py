"""What only the source shows of why a pass without a skip may prove nothing."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from bot.model import Site
from bot.syntax.python import statements_in

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_ANY_FIXTURE = re.compile(r"getfixturevalue\((?!\s*[\"']\w+[\"']\s*\))|lazy_?fixture")
_OWN_MARK = re.compile(r"\bmarks\s*=(?!\s*(?:pytest\.)?mark\.(?:skip|xfail|filterwarnings))")


def asks_for_any_fixture(text: str) -> bool:
    return bool(_ANY_FIXTURE.search(text))


def marks_single_cases(text: str) -> bool:
    """Whether `-m` could choose among the cases of one test."""
    return bool(_OWN_MARK.search(text))


def is_in_a_fixture(site: Site, text: str) -> bool:
    function = _function_around(site, text) if "fixture" in text else None
    return function is not None and any("fixture" in ast.unparse(each) for each in function.decorator_list)


def guards_a_result(site: Site, text: str) -> bool:
    """Whether its guard looks at what the test has computed, so that the guard is itself the check."""
    function = _function_around(site, text)
    if function is None:
        return False
    guards = [node for node in ast.walk(function) if isinstance(node, ast.If) and _holds(node, site)]
    asked = [node for guard in guards for node in ast.walk(guard.test)]
    read = {ast.unparse(node) for node in asked if isinstance(node, ast.Name | ast.Attribute)}
    if not read.isdisjoint(_computed(function, site.line)):
        return True
    # A call may as well ask about the machine. It counts where it is compared, or is what the test checks.
    compared = (part for node in asked if isinstance(node, ast.Compare) for part in ast.walk(node))
    if not (called := _called(compared)):
        return False
    checks = [node for node in ast.walk(function) if _is_a_check(node)]
    checked = _called(part for check in checks for part in ast.walk(check))
    return site.effect == "xfail" or not checks or not called.isdisjoint(checked)


@lru_cache(maxsize=2)
def _functions(text: str) -> list[_Function]:
    nodes = (node for statement in statements_in(text) or () for node in ast.walk(statement))
    return [node for node in nodes if isinstance(node, _Function)]


def _function_around(site: Site, text: str) -> _Function | None:
    return next((function for function in _functions(text) if _holds(function, site)), None)


def _holds(node: ast.stmt, site: Site) -> bool:
    return node.lineno <= site.line <= (node.end_lineno or node.lineno)


def _computed(function: _Function, line: int) -> set[str]:
    """The variables above the line that hold more than a constant or a parameter."""
    bound: Counter[str] = Counter()
    computed: set[str] = set()
    above = (node for node in ast.walk(function) if isinstance(node, ast.stmt) and node.lineno < line)
    for node in sorted(above, key=lambda node: node.lineno):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            parts = list(ast.walk(node))
        elif isinstance(node, ast.With | ast.AsyncWith):
            parts = [part for item in node.items for part in ast.walk(item)]
        elif isinstance(node, ast.For) and _reads(node.iter, computed):
            parts = [*ast.walk(node.target), *ast.walk(node.iter)]
        else:
            continue
        named = (part for part in parts if isinstance(part, ast.Name | ast.Attribute))
        names = {ast.unparse(part) for part in named if isinstance(part.ctx, ast.Store)}
        bound.update(names)
        if _reads(node, computed) or any(isinstance(part, ast.Call | ast.List | ast.Dict) for part in parts):
            computed |= names
    return computed | {name for name, count in bound.items() if count > 1}


def _reads(node: ast.AST, names: set[str]) -> bool:
    return any(isinstance(part, ast.Name) and part.id in names for part in ast.walk(node))


def _called(nodes: Iterator[ast.AST]) -> set[str]:
    return {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)} - {"len", "int", "str"}


def _is_a_check(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Call) and "assert" in ast.unparse(node.func))
