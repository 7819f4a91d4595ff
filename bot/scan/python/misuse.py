"""Real skips that are used so that the runner raises, or passes over them."""

import ast
import re
from collections.abc import Iterator
from posixpath import basename

from bot.model import Flaw, Suggestion
from bot.scan.python.fixtures import as_fixture
from bot.scan.python.forms import Skip
from bot.scan.python.layout import is_named_as_test
from bot.scan.python.mistakes import flaw_in
from bot.scan.python.outline import Assignment, Class, Definition, Function, Module
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Step
from bot.syntax.expressions import dotted, last_name, parameter_names, string_in
from bot.syntax.python import parse_expression
from bot.text import quote

_SET_UP = re.compile(
    r"(?:async)?(?:set_?up|tear_?down)(?:_?(?:class|method|module|function))?", re.IGNORECASE
)
_LAST_STRING = re.compile(r"""[(,]\s*("[^"\n]*"|'[^'\n]*')[,\s]*\)\Z""")
_CONDITIONAL_MARKS = ("pytest.mark.skipif", "pytest.mark.xfail")
# What pytest puts in sight of a condition that is a string.
_GIVEN_NAMES = ("os", "sys", "platform", "config", "True", "False")


def raising_mark(skip: Skip, node: ast.expr, step: Step, scope: Scope) -> Flaw | None:
    """The test does not run, so it is still a site, but it ends in an error and not in a skip."""
    if skip.is_indirect or not isinstance(node, ast.Call) or not node.args:
        return None
    has_reason = any(keyword.arg in ("reason", None) for keyword in node.keywords)
    name, first, last = quote(skip.kind), node.args[0], node.args[-1]
    if skip.kind == "pytest.mark.skip" and len(node.args) + any(k.arg == "reason" for k in node.keywords) > 1:
        return flaw_in(
            node, f"{name} takes no condition, so pytest raises a TypeError here.", "Use `skipif`."
        )
    if skip.kind not in _CONDITIONAL_MARKS:
        return None
    if not has_reason and _is_prose(last, scope.module):
        message = f"{name} evaluates a positional string as a condition, so pytest reports an error here."
        return flaw_in(node, message, "Pass it as `reason=`.", _as_reason(last, step, scope.module))
    if text := _text_condition(scope.qualify(first), scope):
        message = (
            f"{quote(text)} is a string where it is set. pytest evaluates that as code, and reports an error."
        )
        return flaw_in(node, message, f"Write {quote(f'{text} is not None')}.")
    return None


def _is_prose(node: ast.expr, module: Module) -> bool:
    text = string_in(node)
    parsed = parse_expression(text) if text else None
    # Some English is also Python, such as "not supported".
    if parsed and text and text.replace(" ", "_").isidentifier():
        names = {part.id for part in ast.walk(parsed) if isinstance(part, ast.Name)}
        return bool(names) and names.isdisjoint((*_GIVEN_NAMES, *module.bindings)) and not module.star_imports
    return bool(text) and parsed is None


def _as_reason(argument: ast.expr, step: Step, module: Module) -> Suggestion | None:
    written = module.text().excerpt(step.line, step.value.end_line)
    text = match[1] if (match := _LAST_STRING.search(step.value.text)) else None
    if not text or written.count(text) != 1 or string_in(parse_expression(text)) != string_in(argument):
        return None
    return Suggestion(step.line, step.value.end_line, written.replace(text, f"reason={text}"))


def _text_condition(node: ast.expr, scope: Scope) -> str | None:
    if isinstance(node, ast.BoolOp):
        results = node.values if isinstance(node.op, ast.Or) else node.values[-1:]
        return next(filter(None, (_text_condition(each, scope) for each in results)), None)
    name = dotted(node)
    return name if name in scope.project.vocabulary.text_values else None


def idle_decorator(skip: Skip, node: ast.expr, definition: Definition, scope: Scope) -> Flaw | None:
    name = quote(skip.kind)
    if skip.is_mark and isinstance(definition, Function) and _SET_UP.fullmatch(definition.name):
        message = (
            f"{name} is on {quote(definition.name)}, where pytest reads no marks, so nothing is skipped."
        )
        return flaw_in(node, message, "Put it on the class, or call `pytest.skip(...)` inside.")
    is_unittests = not skip.is_indirect and scope.resolve(_callee(node, scope)).name.startswith("unittest.")
    owner = definition if isinstance(definition, Class) else definition.owner
    needs_a_case = is_unittests and (owner is definition or skip.effect == "xfail")
    if needs_a_case and owner and _is_plain_class(owner) and not _is_bare_skip(skip, node):
        message = f"{name} has no effect here, since {quote(owner.name)} is no `TestCase`."
        return flaw_in(node, message, "Use the pytest mark.")
    factory = scope.resolve(_callee(node, scope)).only
    if isinstance(factory, Function) and not isinstance(node, ast.Call) and _takes_no_test(factory):
        message = f"{name} makes a decorator and is not called. It replaces the test, whose body never runs."
        return flaw_in(node, message, "Call it, with its arguments.")
    return None


def hiding_decorator(skip: Skip, node: ast.expr, definition: Definition) -> Flaw | None:
    if not isinstance(definition, Class) or not _is_bare_skip(skip, node):
        return None
    message = (
        "A bare `unittest.skip` turns a class into a function, so its tests are not even counted as skipped."
    )
    return flaw_in(node, message, "Call it, with a reason.")


def _is_bare_skip(skip: Skip, node: ast.expr) -> bool:
    return skip.kind == "skip" and not skip.is_indirect and not isinstance(node, ast.Call)


def _callee(node: ast.expr, scope: Scope) -> str:
    return scope.project.qualify(
        dotted(node.func if isinstance(node, ast.Call) else node) or "", scope.module
    )


def _is_plain_class(cls: Class) -> bool:
    """A class with no bases may still be a mixin, which its name or a subclass gives away."""
    is_base = any(cls.name in other.bases for other in cls.module.classes) or re.search(
        "Base|Mixin", cls.name
    )
    return cls.name.startswith("Test") and set(cls.bases) <= {"object"} and not is_base


def _takes_no_test(factory: Function) -> bool:
    """Its first parameter is put into the skip's reason, and is never treated as a function."""
    first = next(iter(parameter_names(factory.parameters)), None)
    if not first or first in ("self", "cls") or f"*{first}" in factory.parameters:
        return False
    text = factory.body.decode(errors="replace")
    uses = re.findall(rf"[^\n]*\b{first}\b[^\n]*", text)
    as_function = rf"\b{first}[(.]|\)\({first}\)|(?:callable|wraps|isinstance)\({first}\b|return {first}\b"
    in_the_skip = rf"(?i:skip|xfail)\w*\(.*\b{first}\b"
    return (
        bool(uses) and all(re.search(in_the_skip, use) for use in uses) and not re.search(as_function, text)
    )


def idle_statement(skip: Skip, node: ast.expr, step: Step, inside: Function | None) -> Flaw | None:
    name = quote(skip.kind)
    is_applied = isinstance(node, ast.Call) and (dotted(node.func) or "").startswith("request.")
    if is_applied and skip.is_mark and skip.effect == "skip" and inside and _runs_after_marks(inside):
        message = f"{name} is applied after pytest has read the test's marks, so nothing is skipped."
        return flaw_in(node, message, "Call `pytest.skip(...)` here.")
    caught = next((guard for guard in step.guards if guard.kind == "caught"), None)
    if caught and skip.kind in ("skipTest", "SkipTest") and not skip.is_indirect:
        message = (
            f"{quote(caught.text)} on line {caught.line} swallows the `SkipTest`, so no skip is reported."
        )
        return flaw_in(node, message, "Move it out of the `try`, or catch less.")
    return None


def _runs_after_marks(function: Function) -> bool:
    """A fixture of a wider scope marks its class or module, in time for the tests that follow."""
    if as_fixture(function):
        return not any("scope" in decorator.text for decorator in function.decorators)
    return function.name.startswith("test")


def raising_statement(skip: Skip, node: ast.expr, inside: Function | None, module: Module) -> Flaw | None:
    if skip.is_indirect or not isinstance(node, ast.Call):
        return None
    is_allowed = any(keyword.arg in ("allow_module_level", None) for keyword in node.keywords)
    is_at_top = inside is None and is_named_as_test(module.path) and last_name(node) == "skip"
    if is_at_top and skip.kind == "pytest.skip" and not is_allowed:
        message = "Outside a test, `pytest.skip` is an error that stops the whole run at collection."
        return flaw_in(node, message, "Pass `allow_module_level=True`.")
    is_class_method = inside and any(decorator.text == "classmethod" for decorator in inside.decorators)
    if is_class_method and dotted(node.func) == "cls.skipTest" and len(node.args) + len(node.keywords) == 1:
        message = "`skipTest` needs an instance, so on `cls` it raises a TypeError."
        return flaw_in(node, message, "Raise `unittest.SkipTest(...)`.")
    return None


def unread_pytestmark(node: ast.expr, step: Step, owner: Module | Class | Function) -> Iterator[Flaw]:
    advice = "Put it at the top of the test file."
    if isinstance(owner, Function):
        if b"global pytestmark" not in owner.body and owner.body.count(b"pytestmark") == 1:
            yield flaw_in(
                node, "pytest reads no `pytestmark` inside a function, so nothing is skipped.", advice
            )
    elif isinstance(owner, Module) and basename(owner.path) == "conftest.py":
        yield flaw_in(node, "pytest reads no `pytestmark` in `conftest.py`, so nothing is skipped.", advice)
    elif isinstance(owner, Module):
        bindings = owner.bindings.get("pytestmark", ())
        last = bindings[-1].value if bindings and isinstance(bindings[-1], Assignment) else None
        is_later = last and last.line > step.line and "pytestmark" not in last.text
        if last and is_later and owner.text().lines[last.line - 1].startswith("pytestmark"):
            message = f"The `pytestmark` on line {last.line} replaces this one, so nothing is skipped."
            yield flaw_in(node, message, "Put both marks into one list.")
