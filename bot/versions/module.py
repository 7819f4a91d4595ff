"""What a Python file, such as setup.py or a version module, assigns at its top."""

import ast
from collections.abc import Callable

from bot.syntax.constants import UNKNOWN, Constants, Located
from bot.syntax.python import statements_in

NOT_PYTHON = "not Python that we can parse"
_MAX_DEPTH = 20


class VersionModule(Constants):
    def __init__(self, path: str, source: str, elsewhere: Callable[[str], Located | None] | None = None):
        """`elsewhere` gives the value of a name that is taken from another module."""
        self.path = path
        statements = statements_in(source)
        self.is_broken = statements is None
        self.module = ast.Module(statements or [], [])
        self.assigned = _assignments(self.module)
        self._elsewhere = elsewhere or (lambda _name: None)
        super().__init__(path, self._stands_for)

    def _stands_for(self, node: ast.expr) -> ast.expr | Located | None:
        match node:
            case ast.Name(name) if name in self.assigned:
                return self.assigned[name]
            case ast.Name(name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str(name))):
                return self._elsewhere(name)
        return None

    def named(self, name: str) -> Located | None:
        value = self.string(self.assigned.get(name))
        return value if value and UNKNOWN not in value.text else None

    def follow(self, node: ast.expr | None) -> ast.expr | None:
        """Return the expression behind a name."""
        for _ in range(_MAX_DEPTH):
            if isinstance(node, ast.Name):
                node = self.assigned.get(node.id)
        return node

    def mapping(self, node: ast.expr | None) -> dict[str, ast.expr]:
        """Return the entries of a dictionary, or the keywords of a call."""
        node = self.follow(node)
        if isinstance(node, ast.Call):
            return {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}
        return {}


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
