"""What looks like a way to skip and cannot be followed. It is judged by its name alone."""

import ast
import re
from collections.abc import Iterator

from bot.model import NotUnderstood
from bot.scan.python.custom_marks import PREFIX
from bot.scan.python.forms import Forms
from bot.scan.python.outline import Assignment, Class, Function, Module
from bot.scan.python.project import Target
from bot.scan.python.scope import Scope
from bot.syntax.expressions import callee_of, dotted, last_part, source_of, string_in

_GATE_WORD = (
    r"skip(?!_?(?:checks?|validation)\b)|xfail|expected_?fail|(?:requires?|needs)(?:_(?!grad)|\b|(?-i:[A-Z]))"
    r"|only(?:_(?:on|if|with|for)|(?-i:[A-Z]))|fails_(?:on|if)"
)
_GATE = re.compile(rf"(?:^|[._])(?:{_GATE_WORD})", re.IGNORECASE)
_SKIPPING_CALL = re.compile(r"_?(?:skip_?(?:test|if|unless|when)\w*|xfail\w*)", re.IGNORECASE)
_DROPPING = {
    "pytest_ignore_collect": re.compile(rb"return (?!None|False)"),
    "pytest_collection_modifyitems": re.compile(
        rb"pytest_deselected\(|items\.remove\(|items\[:\] *= *\[[^\]]*\bif\b"
    ),
}
_GATE_ATTRIBUTE = re.compile(r"__\w*(?:only|skip|requires|excluded|unsupported)\w*__")


def is_named_as_a_gate(name: str) -> bool:
    """The object before the last name counts too, as in `requires.savepoints`."""
    owner, last = ("", *name.split("."))[-2:]
    return bool(_GATE.search(last) or owner in ("requires", "needs", "requirements"))


def unclear_decorator(
    node: ast.expr, line: int, name: str, scope: Scope, forms: Forms
) -> Iterator[NotUnderstood]:
    """`node` is a decorator in which no skip was found."""
    target = forms.target(node, scope)
    shown = target.name or dotted(callee_of(node)) or ""
    if not is_named_as_a_gate(shown) or shown in scope.project.vocabulary.implicit_skips:
        return
    if shown.startswith(PREFIX) or _may_hide_a_skip(node, target, scope, forms):
        yield NotUnderstood(scope.module.path, line, shown, "decorator", name, source_of(node))


def _may_hide_a_skip(node: ast.expr, target: Target, scope: Scope, forms: Forms) -> bool:
    if isinstance(alias := target.only, Assignment) and alias.value:
        return "usefixtures" not in alias.value.text  # The fixture is followed.
    if not isinstance(function := target.only, Function):
        return True
    # Where the bare name has skips, it is these arguments that rule them out.
    return forms.may_skip(function) and not forms.decorators(callee_of(node), scope)


def unclear_call(node: ast.expr, line: int, name: str, scope: Scope, forms: Forms) -> Iterator[NotUnderstood]:
    """`node` is a whole statement in which no skip was found."""
    if not isinstance(node, ast.Call) or not (written := dotted(node.func)):
        return
    has_reason = len(node.args) == 1 and " " in (string_in(node.args[0]) or "")
    if _SKIPPING_CALL.fullmatch(last_part(written)) or (last_part(written) == "skip" and has_reason):
        target = forms.target(node, scope)
        if (
            not isinstance(target.only, Function)
            and target.name not in scope.project.vocabulary.implicit_skips
        ):
            yield NotUnderstood(
                scope.module.path, line, target.name or written, "call", name, source_of(node)
            )


def unclear_attributes(cls: Class) -> Iterator[NotUnderstood]:
    """Plugins read attributes of a test class, such as `__only_on__`."""
    for name, bindings in cls.bindings.items():
        value = bindings[-1].value if isinstance(bindings[-1], Assignment) else None
        if value and _GATE_ATTRIBUTE.fullmatch(name) and value.text not in ("None", "False", "()", "[]"):
            spelled = "".join(value.text.split())
            yield NotUnderstood(cls.module.path, value.line, name, "value", cls.scope, spelled)


def unclear_hooks(module: Module) -> Iterator[NotUnderstood]:
    """Which tests such a hook drops is decided by code that we do not run."""
    for function in module.functions:
        drops = _DROPPING.get(function.name)
        if drops and drops.search(function.body):
            code = re.sub(rb"#.*|\s", b"", function.body).decode(errors="replace")
            yield NotUnderstood(module.path, function.line, function.name, "value", source=code)
