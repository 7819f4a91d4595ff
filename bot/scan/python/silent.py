"""Tests that are switched off without a skip, and so are reported as passed or not at all."""

import re
from collections.abc import Iterator

from bot.conditions import Uncalled, Unknown, When, atoms
from bot.model import Form, Site
from bot.scan.python.drafts import Draft, site_at
from bot.scan.python.guards import read_guards
from bot.scan.python.outline import Assignment, Class, Function, Module, Snippet
from bot.scan.python.project import Project
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Body, Step
from bot.scan.silent_forms import COMMENTED_OUT, EARLY_RETURN

BARE_RETURN = re.compile(rb"return(?: None)?[ \t]*(?:#|\n|$)")

CHECK = re.compile(
    rb"assert|(?:\b|_)(?:check(?!point)|verify|compare|raises|warns|fail|test|equal|allclose)\w*\(",
    re.IGNORECASE,
)
_COMMENT = re.compile(rb"#.*")
_DOCSTRING = re.compile(rb"\s*r?(\"\"\"|'''|\"|').*?\1", re.DOTALL)
_EMPTY = re.compile(rb"\s*(?:(?:pass|\.\.\.|return(?: None)?|del [\w, ]+)\s*)*")
_ONLY_TALK = re.compile(r"\s*(?:(?:print|[\w.]*\.(?:warn|warning|info|debug|log))\(.*\)\s*)?", re.DOTALL)
_COMMENTED_DEFINITION = re.compile(rb"#[ \t#]*(?:class (\w+)[(:]|(?:async )?def (test\w*)\((self\b)?)")
_FORMS = {
    "early-return": EARLY_RETURN,
    "empty-override": Form(
        harm="This override empties an inherited test, which no report will list as skipped."
    ),
    "commented-out": COMMENTED_OUT,
    "renamed": Form(harm="This name keeps the test from being collected, so no report will mention it."),
    "__test__": Form(harm="This keeps tests from being collected, so no report will list them as skipped."),
    "commented-entry": Form(harm="This case is commented out of its list, so no report will mention it."),
}


def early_returns(test: Function, body: Body, scope: Scope) -> Iterator[Draft]:
    """Find the returns that come before the test has checked anything, with checks still to come."""
    data = test.module.data
    idioms = scope.project.vocabulary.return_idioms
    for step in body.steps:
        if step.kind != "return" or step.value.text != "None" or step.is_nested:
            continue
        before, after = (
            code_in(data[test.body_start : step.value.offset]),
            code_in(data[step.value.offset : test.end]),
        )
        is_only_return = _ONLY_TALK.fullmatch(code_in(step.lead_in.encode()).decode())
        if CHECK.search(before) or not CHECK.search(after) or not is_only_return:
            continue
        when = read_guards(step.guards, scope)
        tested = [atom.text for atom in atoms(when.meaning) if isinstance(atom, Unknown | Uncalled)]
        if not any(idiom in text for text in tested for idiom in idioms):
            yield Draft(
                site_at(
                    test.module,
                    test.scope,
                    step,
                    "early-return",
                    when,
                    effect="silent",
                    form=_FORMS["early-return"],
                )
            )


def empty_override(test: Function, project: Project) -> Draft | None:
    if not test.owner or test.decorators:
        return None
    inherited = project.method(test.owner, test.name, after=test.owner)
    if inherited is None or not is_empty(test) or is_empty(inherited):
        return None
    return _silent(test.module, test.scope, test.line, "empty-override")


def blanked_tests(cls: Class, project: Project) -> Iterator[tuple[str, Draft]]:
    """Find `test_sum = None` in a subclass."""
    for name, bindings in cls.bindings.items():
        last = bindings[-1]
        value = last.value if isinstance(last, Assignment) else None
        if (
            value
            and value.text == "None"
            and name.startswith("test")
            and project.method(cls, name, after=cls)
        ):
            yield name, _silent(cls.module, f"{cls.scope}::{name}", value.line, "empty-override")


def commented_out(module: Module) -> Iterator[Draft]:
    commented_class: tuple[int, str] = (-1, "")
    for match in _COMMENTED_DEFINITION.finditer(module.data):
        start = match.start()
        node = module.skeleton().root.descendant_for_byte_range(start, start + 1)
        indent = module.data[module.data.rfind(b"\n", 0, start) + 1 : start]
        if node is None or node.type != "comment" or indent.strip():
            continue
        if match[1]:
            commented_class = (start, match[1].decode())
            continue
        if not match[3] and (indent or match[0].startswith(b"#   ")):
            continue  # A function inside a test.
        classes = [(cls.start, cls.scope) for cls in module.classes if cls.start < start]
        owner = max([commented_class, *classes])[1] if match[3] else ""
        scope = f"{owner}::{match[2].decode()}".removeprefix("::")
        yield _silent(module, scope, module.data.count(b"\n", 0, start) + 1, "commented-out")


def silent_site(module: Module, scope: str, line: int, kind: str, end_line: int | None = None) -> Site:
    step = Step("statement", Snippet("", line, end_line or line, 0), (), line)
    return site_at(module, scope, step, kind, When(), effect="silent", form=_FORMS[kind])


def _silent(module: Module, scope: str, line: int, kind: str) -> Draft:
    return Draft(silent_site(module, scope, line, kind))


def code_in(data: bytes) -> bytes:
    docstring = _DOCSTRING.match(data)
    return _COMMENT.sub(b"", data[docstring.end() :] if docstring else data)


def is_empty(function: Function) -> bool:
    return function.end - function.body_start < 2000 and bool(
        _EMPTY.fullmatch(code_in(function.body).strip())
    )
