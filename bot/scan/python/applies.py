"""Read from a test's structure that it does not apply somewhere, and goes on running for the rest."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from bot.conditions import Unknown, atoms, is_always
from bot.model import Site
from bot.reasons.failure_words import FAILS
from bot.scan.python.bodies import is_empty, only_delegates, opening_remarks
from bot.scan.python.drafts import Draft
from bot.scan.python.fixtures import parametrised
from bot.scan.python.guards import settled
from bot.scan.python.outline import Assignment, Function
from bot.scan.python.project import Project
from bot.scan.python.scope import SELF, Scope
from bot.scan.python.steps import Step
from bot.syntax.expressions import last_name, parameter_names, replace_names, string_in
from bot.syntax.python import parse_expression

_FEEDS_ARGUMENTS = re.compile(r"(?!pytest\.mark\.)[\w.]*(?:param|product|combinations|given)")
# Any other call may run the code under test, and a guard on its outcome hides a failure.
_ONLY_LOOKS = re.compile(
    r"(?:has|get)attr|is_?\w+|type|len|str|any|all|callable|signature|dtype|get|(?:start|end)swith|lower"
)
# Left uncompiled: that is slow, and most runs never need it.
_FAILURE = rf"\b(?:{FAILS}|xfail\w*|skip(?:ped|ping))\b"
STATES_THE_SUBJECT = re.compile(r"(?:test|check|ensure|verif|make sure|regression)", re.IGNORECASE)
_MAX_DEPTH = 3


def by_guard(
    site: Site, step: Step, test: Function, scope: Scope
) -> Literal["other parameters", "other classes"] | None:
    """Tell whether nothing but the test's parameters, or the class that runs it, decides on a statement."""
    if any(guard.kind == "except" for guard in step.guards):
        return None
    tests = [parse_expression(guard.text) for guard in step.guards if guard.kind == "if"]
    leaves = [leaf for node in tests if node for leaf in _leaves(node)]
    found = atoms(site.guard)
    if not (leaves and found and all(isinstance(atom, Unknown) for atom in found)):
        return None
    parameters = _parameters(test, scope.project)
    if all(_rests_on(leaf, parameters.__contains__, scope) for leaf in leaves):
        return None if _takes_every_value(site, test, scope.project) else "other parameters"
    if _is_shared(test, scope.project) and all(
        _rests_on(leaf, {*parameters, *SELF}.__contains__, scope) for leaf in leaves
    ):
        return "other classes"
    return None


def note_shape(drafts: Sequence[Draft], test: Function, project: Project) -> None:
    """Add to the skips on and in a test what its body says of them."""
    for draft in drafts:
        site = draft.site
        if site.lacks_reason and site.line < test.line and (remarks := _explanation(test)):
            site = site.completed(comments=tuple(dict.fromkeys([*site.comments, *remarks])))
        if is_always(site.guard) and site.effect != "silent":
            is_stub = is_empty(test, apart_from=site.source)
            if (is_stub and _overrides(test, project)) or only_delegates(test, apart_from=site.source):
                site = site.completed(still_runs="other classes")
            elif is_stub:
                site = site.completed(is_placeholder=True)
            elif draft.skip and draft.skip.is_mark and _is_helper(test, project):
                site = site.completed(still_runs="its callers")
        draft.site = site


def _explanation(test: Function) -> list[str]:
    """Return what is written at the head of a test, if it says that the test does not work."""
    remarks = opening_remarks(test)
    text = " ".join(remarks)
    return remarks if re.search(_FAILURE, text.lower()) and not STATES_THE_SUBJECT.match(text) else []


def _is_helper(test: Function, project: Project) -> bool:
    """Only its name makes it a test: other functions call it, with arguments that nothing else would give."""
    if test.owner or not parameter_names(test.parameters) or _parameters(test, project):
        return False
    call = re.compile(rb"(?<![\w.])%b\(" % re.escape(test.name.encode()))
    return any(call.search(other.body) for other in test.module.functions if other is not test)


def _overrides(test: Function, project: Project) -> bool:
    return bool(test.owner and project.method(test.owner, test.name, after=test.owner))


def _is_shared(test: Function, project: Project) -> bool:
    """Whether more than one class has a test of this name."""
    owner = test.owner
    if owner is None:
        return False
    is_mixin = not owner.name.startswith("Test") and set(owner.bases) <= {"object"}
    return (
        is_mixin or _overrides(test, project) or any(owner.name in cls.bases for cls in test.module.classes)
    )


def _parameters(test: Function, project: Project) -> set[str]:
    """Name the arguments that take several values. Any other is a fixture that has one."""
    names = set(parameter_names(test.parameters)).difference(SELF)
    if any(_FEEDS_ARGUMENTS.match(decorator.text) for decorator in test.decorators):
        return names
    given = {name for holder in filter(None, [test, test.owner]) for name in parametrised(holder)}
    fixtures = {name: project.lookup(name, test.module).only for name in names - given}
    return given | {
        name
        for name, fixture in fixtures.items()
        if isinstance(fixture, Function) and any("params=" in each.text for each in fixture.decorators)
    }


def _leaves(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BoolOp(_, values):
            yield from (leaf for value in values for leaf in _leaves(value))
        case ast.UnaryOp(ast.Not(), operand):
            yield from _leaves(operand)
        case _:
            yield node


def _rests_on(node: ast.expr, varies: Callable[[str], bool], scope: Scope, depth: int = 0) -> bool:
    parts = list(ast.walk(node))
    if any(isinstance(part, ast.Call) and not _ONLY_LOOKS.fullmatch(last_name(part)) for part in parts):
        return False
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    values = filter(None, map(scope.variable, names)) if depth < _MAX_DEPTH else ()
    return any(map(varies, names)) or any(_rests_on(value, varies, scope, depth + 1) for value in values)


def _takes_every_value(site: Site, test: Function, project: Project) -> bool:
    """Such a guard leaves the test nothing to run with."""

    def listed(name: str) -> ast.expr | None:
        bound = project.lookup(name, test.module).only
        return parse_expression(bound.value.text) if isinstance(bound, Assignment) and bound.value else None

    terms = list(filter(None, map(parse_expression, site.terms)))
    for decorator in test.decorators:
        call = parse_expression(decorator.text)
        arguments = call.args if isinstance(call, ast.Call) else []
        match [replace_names(each, listed) for each in arguments]:
            case [name, ast.List(values) | ast.Tuple(values)] if spelled := string_in(name):
                given = ({spelled: value} for value in values)
                if all(settled(replace_names(term, each.get)) for each in given for term in terms):
                    return True
    return False
