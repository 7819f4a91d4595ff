"""Code that looks like a skip and is none."""

import ast
import re

from bot.model import Flaw, FlawKind, Suggestion
from bot.scan.python.forms import Skip
from bot.scan.python.outline import Module
from bot.scan.python.steps import Step
from bot.syntax.expressions import last_name, source_of
from bot.syntax.python import Text
from bot.text import quote

_MISSPELT_MARK = re.compile(
    r"pytest\.mark\.(skip_if|skipIf|skipUnless|expectedFailure|Skip|xFail|XFAIL|SKIP)"
)
_MISSPELT_PYTESTMARK = re.compile(r"pytest_?marks|pytest_mark|pytestMark|PYTESTMARK")


def flaw_in(node: ast.expr, message: str, advice: str, suggestion: Suggestion | None = None) -> Flaw:
    return Flaw(FlawKind.SKIPS_NOTHING, source_of(node), message, advice, suggestion)


def _raised(step: Step, source: Text) -> Suggestion | None:
    written = source.excerpt(step.line, step.value.end_line)
    mended = written.replace(step.value.text, f"raise {step.value.text}", 1)
    return Suggestion(step.line, step.value.end_line, mended) if mended != written else None


def as_statement(skip: Skip, node: ast.expr, step: Step, in_test: bool, module: Module) -> Flaw | None:
    name = quote(skip.kind)
    is_discarded = step.kind == "statement" or (step.kind == "return" and in_test and not step.is_nested)
    if skip.use == "exception" and is_discarded:
        mended = _raised(step, module.text()) if step.kind == "statement" else None
        return flaw_in(
            node, f"{name} is created but never raised, so nothing is skipped.", "Raise it.", mended
        )
    if skip.use == "call" and step.kind == "statement" and not isinstance(node, ast.Call):
        return flaw_in(
            node, f"{name} is named but never called, so nothing is skipped.", "Call it, with a reason."
        )
    if skip.use != "decorator":
        return None
    instead = "`pytest.skip(...)`" if skip.is_mark else "`self.skipTest(...)`"
    if step.kind == "raise":
        message = f"{name} is a decorator, not an exception: raising it fails the test with a TypeError."
        return flaw_in(node, message, f"Call {instead} instead.")
    if is_discarded:
        message = f"{name} only makes a decorator. Nothing applies it here, so nothing is skipped."
        return flaw_in(
            node, message, f"Put it above the test with `@`, assign it to `pytestmark`, or call {instead}."
        )
    return None


def as_decorator(skip: Skip, node: ast.expr, on_fixture: bool) -> Flaw | None:
    name = quote(skip.kind)
    if skip.use == "exception":
        return flaw_in(
            node,
            f"{name} is an exception, not a decorator. It replaces the test, which is then never "
            "collected and is missing even from the count of skips.",
            'Use `@unittest.skip("reason")`.',
        )
    if skip.use == "call":
        return flaw_in(
            node,
            f"{name} is not a decorator. It runs when the file is imported, and so stops the whole file.",
            "Use the mark, such as `@pytest.mark.skip(reason=...)`, or call it inside the test.",
        )
    if skip.is_mark and on_fixture:
        return flaw_in(
            node,
            f"{name} is on a fixture, where marks skip nothing.",
            "Call `pytest.skip(...)` inside the fixture, or mark the tests that use it.",
        )
    return None


def misspelt_mark(qualified: str, node: ast.expr) -> Flaw | None:
    if not _MISSPELT_MARK.fullmatch(qualified):
        return None
    return flaw_in(
        node,
        f"pytest has no mark {quote(last_name(node))}, so nothing is skipped.",
        "Its marks are `skip`, `skipif` and `xfail`, in lower case.",
    )


def misspelt_pytestmark(name: str, node: ast.expr) -> Flaw | None:
    if not _MISSPELT_PYTESTMARK.fullmatch(name):
        return None
    return flaw_in(
        node, f"pytest does not read {quote(name)}, so nothing is skipped.", "Name it `pytestmark`."
    )
