"""Tell a test that can only pass, because nothing in it runs any code that could fail."""

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from bot.model import TestId
from bot.syntax.python import statements_in

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_ByName = Mapping[str, Sequence[tuple[str, _Function]]]
_MAX_DEPTH = 3


def checks_nothing(test: TestId, text: str) -> bool:
    functions = _functions(text)
    named = functions.get(test.last_name, ())
    owner = test.names[-2] if test.names[1:] else ""
    # An inherited test is written in another class.
    own = [function for cls, function in named if cls == owner] or [function for _, function in named]
    return _are_idle(own, functions, _MAX_DEPTH)


@lru_cache(maxsize=2)
def _functions(text: str) -> _ByName:
    """Return each function with the name of its class."""
    found = defaultdict(list)
    waiting = [("", statement) for statement in statements_in(text) or ()]
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, ast.ClassDef):
            waiting += ((node.name, statement) for statement in node.body)
        elif isinstance(node, _Function):
            found[node.name].append((owner, node))
    return dict(found)


def _are_idle(candidates: Sequence[_Function], functions: _ByName, depth: int) -> bool:
    return bool(candidates) and all(_is_idle(function.body, functions, depth) for function in candidates)


def _is_idle(body: Sequence[ast.stmt], functions: _ByName, depth: int) -> bool:
    for statement in body:
        match statement:
            case ast.Return(None | ast.Constant()):
                return True
            case ast.Pass() | ast.Delete() | ast.Expr(ast.Constant()) | ast.Assign(value=ast.Constant()):
                pass
            case ast.Assert(ast.Constant(value)) if value:
                pass
            case ast.Expr(
                ast.Call(ast.Name("print") | ast.Attribute(attr="assertTrue"), [ast.Constant(x)])
            ) if x:
                pass
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(ast.Name("self"), name))) if depth:
                if not _are_idle([each for _, each in functions.get(name, ())], functions, depth - 1):
                    return False
            case ast.Try(_, handlers, orelse, finalbody) if any(map(_catches_assertions, handlers)):
                rest = (*(handler.body for handler in handlers), orelse, finalbody)
                if not all(_is_idle(each, functions, depth) for each in rest):
                    return False
            case _:
                return False
    return True


def _catches_assertions(handler: ast.ExceptHandler) -> bool:
    names = {
        node.id for node in ast.walk(handler.type or ast.Name("Exception")) if isinstance(node, ast.Name)
    }
    return not names.isdisjoint(("AssertionError", "Exception", "BaseException"))
