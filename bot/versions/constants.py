"""The strings that a Python file assigns, as far as they can be known without running it."""

import ast
import warnings
from collections.abc import Callable, Iterator

from bot.versions.files import Located

UNKNOWN = "\0"
"""Stands in a string for a part that is computed."""

_MAX_DEPTH = 20
_MAX_STEPS = 20_000
_MAX_LENGTH = 20_000


class Constants:
    def __init__(self, path: str, source: str, elsewhere: Callable[[str], Located | None] | None = None):
        """`elsewhere` gives the value of a name that is taken from another module."""
        self.path = path
        module = _parse(source)
        self.is_broken = module is None
        self.module = module or ast.Module([], [])
        self.assigned = _assignments(self.module)
        self._elsewhere = elsewhere or (lambda _name: None)
        self._steps = 0

    def named(self, name: str) -> Located | None:
        value = self.string(self.assigned.get(name))
        return value if value and UNKNOWN not in value.text else None

    def follow(self, node: ast.expr | None) -> ast.expr | None:
        """Return the expression behind a name."""
        for _ in range(_MAX_DEPTH):
            if isinstance(node, ast.Name):
                node = self.assigned.get(node.id)
        return node

    def string(self, node: ast.expr | None, depth: int = 0) -> Located | None:
        if node is None or self._is_spent(depth):
            return None
        match node:
            case ast.Constant(str(value)):
                return Located(value, self.path, node.lineno)
            case ast.Constant(int(number)) if number < 10**9:
                return Located(str(number), self.path, node.lineno)
            case ast.Name(name) if name in self.assigned:
                return self.string(self.assigned[name], depth + 1)
            case ast.Name(name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str(name))):
                return self._elsewhere(name)
            case ast.FormattedValue(inner) | ast.Call(ast.Name("str"), [inner]):
                return self.string(inner, depth + 1)
        pieces = self._pieces(node)
        return self._concatenate(node, pieces, depth + 1) if pieces else None

    def strings(self, node: ast.expr | None, depth: int = 0) -> Iterator[Located]:
        """Yield the items of a list that are certain to be in it."""
        node = self.follow(node)
        if self._is_spent(depth):
            return
        match node:
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                for item in items:
                    yield from self.strings(item, depth + 1)
            case ast.BinOp(left, ast.Add(), right) if self._holds_list(node):
                yield from self.strings(left, depth + 1)
                yield from self.strings(right, depth + 1)
            case ast.Starred(inner) | ast.Call(ast.Name("list" | "tuple" | "sorted"), [inner]):
                yield from self.strings(inner, depth + 1)
            case _:
                if value := self.string(node, depth + 1):
                    yield value

    def mapping(self, node: ast.expr | None) -> dict[str, ast.expr]:
        """Return the entries of a dictionary, or the keywords of a call."""
        node = self.follow(node)
        if isinstance(node, ast.Call):
            return {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}
        return {}

    def _is_spent(self, depth: int) -> bool:
        self._steps += 1
        return depth > _MAX_DEPTH or self._steps > _MAX_STEPS

    def _holds_list(self, node: ast.expr) -> bool:
        parts = (part for part in ast.walk(node) if isinstance(part, ast.expr))
        return any(isinstance(self.follow(part), ast.List | ast.Tuple) for part in parts)

    def _pieces(self, node: ast.expr) -> list[ast.expr | str]:
        """Split an f-string, a sum, a `%`, a `format` or a `join` into what it strings together."""
        match node:
            case ast.JoinedStr(values):
                return [*values]
            case ast.BinOp(left, ast.Add(), right):
                return [left, right]
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), right):
                given = self.follow(right)
                values = given.elts if isinstance(given, ast.Tuple) else [right]
                return _interleave(template.replace("%d", "%s").split("%s"), values)
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values):
                return _interleave(template.split("{}"), values)
            case ast.Call(ast.Attribute(ast.Constant("."), "join"), [items]):
                if isinstance(items, ast.GeneratorExp | ast.ListComp):
                    items = items.generators[0].iter
                elif isinstance(items, ast.Call) and items.args:
                    items = items.args[-1]
                if isinstance(given := self.follow(items), ast.Tuple | ast.List):
                    return _interleave(["", *["."] * (len(given.elts) - 1), ""], given.elts)
        return []

    def _concatenate(self, node: ast.expr, pieces: list[ast.expr | str], depth: int) -> Located | None:
        text, parts = "", []
        for piece in pieces:
            if isinstance(piece, str):
                text += piece
            elif value := self.string(piece, depth):
                text += value.text
                parts += [*value.parts, value]
            else:
                text += UNKNOWN
            if len(text) + len(parts) > _MAX_LENGTH:
                return None
        return Located(text, self.path, node.lineno, tuple(parts))


def _interleave(between: list[str], values: list[ast.expr]) -> list[ast.expr | str]:
    if len(between) != len(values) + 1:
        return []
    pieces: list[ast.expr | str] = [between[0]]
    for value, text in zip(values, between[1:], strict=True):
        pieces += [value, text]
    return pieces


def _parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _assignments(module: ast.Module) -> dict[str, ast.expr | None]:
    """Map each name to its value, or to None where that depends on which branch runs.

    `+=` is passed over: it adds a suffix to a version or an item to a list, and lowers no floor.
    """
    assigned: dict[str, ast.expr | None] = {}
    pending = [(statement, True) for statement in reversed(module.body)]
    while pending:
        statement, is_certain = pending.pop()
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for name in (target.id for target in targets if isinstance(target, ast.Name)):
                assigned[name] = statement.value if is_certain else None
        elif isinstance(statement, ast.If | ast.Try | ast.With | ast.For | ast.While):
            is_main = isinstance(statement, ast.If) and _is_main_test(statement.test)
            is_certain &= is_main or isinstance(statement, ast.With)
            handled = [inner for handler in getattr(statement, "handlers", ()) for inner in handler.body]
            body = [*statement.body, *handled, *getattr(statement, "orelse", ())]
            pending += [(inner, is_certain) for inner in reversed(body)]
    return assigned


def _is_main_test(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and isinstance(test.left, ast.Name) and test.left.id == "__name__"
