"""A Python file that configures tests, such as a collector, as a syntax tree."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from bot.errors import UnreadableError
from bot.syntax.expressions import strings_in
from bot.syntax.python import parse_module, read_python

_MUTATORS = frozenset({"add", "append", "extend", "insert", "setdefault", "update"})


class Script:
    def __init__(self, path: str, module: ast.Module) -> None:
        self.path = path
        self.module = module
        self.parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
        self.values: defaultdict[str, list[ast.expr]] = defaultdict(list)
        """All that is assigned to each name, in any scope."""
        for node in self.parents:
            if assigned := assignment(node):
                self.values[assigned[0]].append(assigned[1])
        raised = (node for node in self.parents if isinstance(node, ast.Raise))
        self._errors = "\n".join(text for node in raised for text in strings_in(node))

    def raises(self, words: str) -> bool:
        return bool(re.search(words, self._errors))

    def tables(self, names: str) -> Iterator[tuple[str, ast.expr]]:
        """Yield the top-level assignments to names that match."""
        for statement in self.module.body:
            if (assigned := assignment(statement)) and re.fullmatch(names, assigned[0]):
                yield assigned

    def is_changed_later(self, name: str) -> bool:
        """Whether anything adds to a table after its assignment, so that the literal is not all of it."""
        for node in self.parents:
            target: ast.AST | None = None
            if isinstance(node, ast.AugAssign):
                target = node.target
            elif isinstance(node, ast.Subscript | ast.Attribute) and (
                isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in _MUTATORS
            ):
                target = node.value
            if target and any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(target)):
                return True
        return len(self.values[name]) > 1

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node


@lru_cache(maxsize=8)
def read_script(path: str, data: bytes) -> Script:
    return Script(path, module_in(read_python(data)))


def module_in(clean: bytes) -> ast.Module:
    try:
        return parse_module(clean.decode())
    except SyntaxError as error:
        raise UnreadableError(f"a syntax error on line {error.lineno}") from None


def assignment(node: ast.AST) -> tuple[str, ast.expr] | None:
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        return node.targets[0].id, node.value
    if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
        return node.target.id, node.value
    return None


def items_of(node: ast.expr) -> list[ast.expr] | None:
    """Return the items of a literal collection, bare or as in `frozenset({...})`; of a dict, its keys."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("set", "frozenset", "tuple", "list"):
        return items_of(node.args[0]) if node.args else []
    if isinstance(node, ast.Dict):
        return None if None in node.keys else [key for key in node.keys if key]
    return node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else None


def plain_strings(node: ast.expr) -> tuple[str, ...] | None:
    """Return None unless the node is a collection of string literals and nothing else."""
    items = items_of(node)
    texts = tuple(i.value for i in items or () if isinstance(i, ast.Constant) and isinstance(i.value, str))
    return texts if items is not None and len(texts) == len(items) else None
