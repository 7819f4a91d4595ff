"""Skips that code handles as its subject, as a runner or a test of one does. They switch nothing off."""

import ast
import re

from bot.scan.python.forms import Skip
from bot.scan.python.outline import Assignment
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Step
from bot.syntax.expressions import dotted

_OWN_ITEM = re.compile(r"\b(?:request|self)\b")
# Each of these passes through a handler for one of the others.
_RAISED_BY = {
    "pytest.skip": re.compile(r"skip\.Exception|\bSkipped\b"),
    "pytest.importorskip": re.compile(r"skip\.Exception|\bSkipped\b"),
    "pytest.xfail": re.compile(r"xfail\.Exception|\bXFailed\b"),
    "skipTest": re.compile(r"\bSkipTest\b"),
    "SkipTest": re.compile(r"\bSkipTest\b"),
}


def is_handled(skip: Skip, step: Step) -> bool:
    """Whether a handler around the statement catches this very skip by name, and keeps it."""
    raised = _RAISED_BY.get(skip.kind)
    return bool(
        raised and any(guard.kind == "handled" and raised.search(guard.text) for guard in step.guards)
    )


def marks_another_item(node: ast.expr, scope: Scope) -> bool:
    """Whether a test puts a mark on an item that it has made, and not on its own."""
    match node:
        case ast.Call(ast.Attribute(receiver, name)) if name in scope.project.vocabulary.mark_appliers:
            bindings = scope.variables.get((dotted(receiver) or "").partition(".")[0], ())
            values = [each.value.text for each in bindings if isinstance(each, Assignment) and each.value]
            return bool(values) and not _OWN_ITEM.search(
                " ".join([*values, ast.unparse(scope.qualify(receiver))])
            )
    return False
