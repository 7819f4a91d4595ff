"""The marks on single parameters: `pytest.param(..., marks=...)`."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator

from bot.conditions import Unknown, When
from bot.scan.python.drafts import Draft, draft_of
from bot.scan.python.forms import Forms, Skip
from bot.scan.python.guards import read_guards
from bot.scan.python.outline import Assignment, Definition, Function, Module, Snippet, expression_of
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Step
from bot.syntax.python import parse_expression

_CASE_BYTES = 400


def marked_parameters(
    module: Module, forms: Forms, skips_of: Callable[[ast.expr, Scope], list[Skip]]
) -> dict[Definition | str, list[Draft]]:
    """Return the sites by the definition or the variable that holds them, directly or through another."""
    drafts: dict[Definition | str, list[Draft]] = {}
    lists: set[tuple[Function, str]] = set()
    for mark in module.parameter_marks:
        node, holder = expression_of(mark), _holder(mark, module)
        scope = Scope(forms.project, module)
        if isinstance(holder, Function) and mark.offset > holder.body_start:
            scope = Scope.inside(forms.project, holder, forms.body(holder).variables)
        name = holder if isinstance(holder, str) else holder.scope
        some = When(
            (), Unknown(f"some parameters of {name.rpartition('::')[2]}", in_words="for some parameters")
        )
        given = [(Step("operand", mark, (), mark.line), node)]
        listed = node.id if isinstance(node, ast.Name) and scope.variables else None
        if listed and isinstance(holder, Function) and (holder, listed) not in lists:
            lists.add((holder, listed))
            given += _appended(listed, forms.body(holder).steps)
        for step, value in given:
            when = read_guards(step.guards, scope) & some
            for skip in skips_of(value, scope) if value else ():
                if skip.use == "decorator":
                    draft = draft_of(module, name, step, skip, when)
                    if skip.lacks_reason and not draft.site.comments:
                        draft.site = draft.site.completed(comments=_comments_of_case(mark, module))
                    drafts.setdefault(holder, []).append(draft)
    for name, bindings in module.bindings.items() if drafts else ():
        values = " ".join(b.value.text for b in bindings if isinstance(b, Assignment) and b.value)
        for other in dict.fromkeys(re.findall(r"\w+", values)):
            if other != name and other in drafts:
                drafts[name] = list(dict.fromkeys([*drafts.get(name, ()), *drafts[other]]))
    return drafts


def _comments_of_case(mark: Snippet, module: Module) -> tuple[str, ...]:
    """The comment may stand above the first line of the `param(...)`, or above the variable that lists it."""
    start = module.data.rfind(b"param(", max(0, mark.offset - _CASE_BYTES), mark.offset)
    lines = module.data.count(b"\n", start, mark.offset) if start >= 0 else 0
    text = module.text()
    above_list = (
        each
        for _, value in _variables_holding(mark, module)
        for each in text.comments(value.line, value.line)
    )
    return tuple(text.comments(mark.line - lines, mark.line) or above_list)


def _appended(name: str, steps: Iterable[Step]) -> Iterator[tuple[Step, ast.expr]]:
    """Yield the marks that a function adds to a list."""
    for step in steps:
        match parse_expression(step.value.text):
            case ast.Call(ast.Attribute(ast.Name(target), "append" | "extend"), [value]) if target == name:
                yield step, value


def _holder(mark: Snippet, module: Module) -> Definition | str:
    for function in module.functions:
        if function.outer_start <= mark.offset < function.end:
            return function
    for cls in module.classes:
        if cls.outer_start <= mark.offset < cls.start:
            return cls
    return next((name for name, _ in _variables_holding(mark, module)), "")


def _variables_holding(mark: Snippet, module: Module) -> Iterator[tuple[str, Snippet]]:
    for names in (module.bindings, *(cls.bindings for cls in module.classes)):
        for name, bindings in names.items():
            for binding in bindings:
                value = binding.value if isinstance(binding, Assignment) else None
                if value and value.line <= mark.line <= value.end_line:
                    yield name, value
