"""Recognise a skip in one expression: a form from the vocabulary, or a project's own wrapping of one."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from bot.conditions import NEVER, Condition, Unknown, When, all_of, any_of
from bot.scan.python.guards import read_guards, read_test, seen_from_outside
from bot.scan.python.outline import Assignment, Binding, Class, Function, Import
from bot.scan.python.project import Project, Target
from bot.scan.python.scope import Scope
from bot.scan.python.skip_words import SkipWords
from bot.scan.python.steps import Body, Step, read_body
from bot.syntax.expressions import (
    bind,
    callee_of,
    calls_in,
    dotted,
    fill,
    last_name,
    message_text,
    negated,
    parameter_names,
    parse_parameters,
    replace_names,
    source_of,
    string_in,
)
from bot.syntax.python import parse_expression
from bot.vocabulary.sections import Use

_MAX_DEPTH = 5
_LONG_BODY_BYTES = 1000
_GATE_NAME = re.compile(r"skip|xfail|(?:^|_)(?:requires?|needs?|ensure|only)(?:_|$)", re.IGNORECASE)
# A helper that is out of sight is believed only where its name leaves no doubt.
_SURE_NAME = re.compile(r"_?skip_?(?:if|unless)(?:_|[A-Z])|_?skip(?:If|Unless)[A-Z_]|_?skip_on_")
_SURE_EXCEPTION = re.compile(r"SkipTest\w*|_?skip_(?:test_)?(?:error|exception)")
_APPLIED_IN_A_LOOP = re.compile(r"for (\w+) in (?:reversed\()?([\w.]+(?:\([^\n]*?\))?)\)?:\s+\w+ = \1\(")
_TEMPLATE = re.compile(r"\{[^{}]*\}|%s")
_PARTIAL = "functools.partial"


class Skip(NamedTuple):
    kind: str
    use: Use
    when: When
    effect: Literal["skip", "xfail"] = "skip"
    reason: str | None = None
    lacks_reason: bool = False
    is_mark: bool = False
    """It only labels the function, and so does nothing where that is called directly."""
    is_indirect: bool = False
    definition: tuple[str, int] | None = None
    """The file and line of the marker that it uses."""
    is_incidental: bool = False
    """It comes from a decorator whose job is something else, so the site is inside that decorator."""


class Forms:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.skip_words = SkipWords(project)
        self._forms = project.vocabulary.skips
        self._implicit = set(project.vocabulary.implicit_skips)
        self.body = cache(self._body)
        self._is_gate = cache(self._skips_as_its_job)

    def _body(self, function: Function) -> Body:
        return read_body(function, self.skip_words.mentions(function.module))

    def may_skip(self, function: Function) -> bool:
        return self.skip_words.mentions(function.module).any_in(function.body_start, function.end)

    def target(self, node: ast.expr, scope: Scope) -> Target:
        """Resolve the name that an expression is, or calls."""
        name = dotted(callee_of(node))
        qualified = scope.qualify_name(name) if name else None
        return scope.resolve(qualified.id) if isinstance(qualified, ast.Name) else Target("")

    def direct(self, node: ast.expr, scope: Scope, unless: Use | None = None) -> Skip | None:
        """Recognise a form that the vocabulary knows, called or not."""
        name = self._form_name(node, scope)
        return self._apply(name, node, scope) if name and self._forms[name].use != unless else None

    def _form_name(self, node: ast.expr, scope: Scope) -> str | None:
        callee = callee_of(node)
        if isinstance(callee, ast.Attribute) and f"*.{callee.attr}" in self._forms:
            return f"*.{callee.attr}"
        target = self.target(node, scope)
        # An import with a fallback, for where the library is missing.
        imports = [b.target for b in target.bindings if isinstance(b, Import)] if target.module else []
        names = [target.name, *(self.project.respell(name) for name in imports)]
        return next((name for name in names if name in self._forms), None)

    def _apply(self, name: str, node: ast.expr, scope: Scope) -> Skip:
        form = self._forms[name]
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        arguments = bind(parse_parameters(f"({form.parameters})"), call)
        is_spelled_out = False
        if form.mark and (text := string_in(arguments.get("condition"))):
            # pytest evaluates a condition that is a string, and shows it as the reason.
            arguments["condition"] = parse_expression(text) or ast.Name(text)
            is_spelled_out = True
        test = fill(form.when, arguments) if form.when else None
        if test and form.mark and len(call.args) > 1 and "condition" in arguments:
            test = ast.BoolOp(ast.Or(), [test, *call.args[1:]])
        given = fill(form.reason, arguments) if form.reason else None
        if given and scope.arguments:
            given = replace_names(given, lambda name: _argument(name, scope))
        if isinstance(given, ast.BoolOp):
            texts = [message_text(value, scope.constant_text) for value in given.values]
        else:
            texts = [message_text(given, scope.constant_text)] if given else []
        reason = next((text for text in texts if text.strip()), None)
        explains_itself = is_spelled_out or "raises" in arguments
        return Skip(
            kind=name if name.startswith("pytest.") else name.rpartition(".")[2],
            use=form.use,
            when=read_test(test, scope) if test else When(),
            effect=form.effect,
            reason=reason,
            lacks_reason=form.needs_reason and not reason and not explains_itself,
            is_mark=form.mark,
        )

    def decorators(self, node: ast.expr, scope: Scope, depth: int = 0) -> list[Skip]:
        """Return the skips that an expression applies when it is used as a decorator or a mark."""
        match node:
            case ast.List(parts) | ast.Tuple(parts):
                return [skip for part in parts for skip in self.decorators(part, scope, depth)]
            case ast.BinOp(left, ast.Add(), right):
                return self.decorators(ast.List([left, right]), scope, depth)
            case ast.IfExp(test, first, second):
                return [
                    skip._replace(when=read_test(guard, scope) & skip.when)
                    for guard, branch in ((test, first), (negated(test), second))
                    for skip in self.decorators(branch, scope, depth)
                ]
            case ast.Call(ast.Call() as inner):
                return self.decorators(inner, scope, depth)
            case ast.Name(name) if depth < _MAX_DEPTH and name in scope.variables:
                return self._local_decorators(name, scope, depth)
        if skip := self.direct(node, scope):
            return [skip]
        return self._indirect(node, scope, depth) if depth < _MAX_DEPTH else []

    def class_marker(self, node: ast.expr, owner: Class) -> list[Skip]:
        """Follow a decorator that names a mark which the class keeps in an attribute."""
        bindings = owner.bindings.get(dotted(callee_of(node)) or "", ())
        given = bindings[0].value if len(bindings) == 1 and isinstance(bindings[0], Assignment) else None
        value = parse_expression(given.text) if given else None
        inner = self.decorators(value, Scope(self.project, owner.module), 1) if value else []
        if not inner or not given:
            return []
        skip = self._wrap(node, "decorator", inner, is_certain=True)
        return [skip._replace(definition=(owner.module.path, given.line))]

    def _local_decorators(self, name: str, scope: Scope, depth: int) -> list[Skip]:
        bindings = scope.variables[name]
        if any(isinstance(binding, Import) for binding in bindings):
            skip = self.direct(ast.Name(name), scope)
            return [skip] if skip else self._indirect(ast.Name(name), scope, depth)
        values = [parse_expression(b.value.text) for b in bindings if isinstance(b, Assignment) and b.value]
        skips = [skip for value in values if value for skip in self.decorators(value, scope, depth + 1)]
        if len(bindings) == 1:
            return skips
        return [skip._replace(when=skip.when & When((), Unknown(name))) for skip in skips[:1]]

    def _indirect(self, node: ast.expr, scope: Scope, depth: int) -> list[Skip]:
        target = self.target(node, scope)
        if target.name == _PARTIAL and isinstance(node, ast.Call) and node.args:
            partial = self.decorators(ast.Call(node.args[0], node.args[1:], node.keywords), scope, depth + 1)
            # The arguments that are still to come may hold the condition and the reason.
            return [
                s._replace(
                    lacks_reason=False, when=s.when & When((), Unknown("...", in_words="in some cases"))
                )
                for s in partial
            ]
        if target.name in self._implicit or not target.name:
            return []
        if not target.bindings:
            return self._by_name(node, "decorator")
        call, use = scope.qualify(node) if isinstance(node, ast.Call) else None, spell_use(node)
        inner = [
            skip
            for binding in target.bindings
            for skip in self._in_binding(
                binding, target, call if isinstance(call, ast.Call) else None, depth, use
            )
        ]
        if all(each.when.meaning == NEVER for each in inner) and (call or not inner):
            return []  # With these arguments, no path leads to a skip.
        inner = [each for each in inner if each.when.meaning != NEVER] or inner
        skip = self._wrap(node, "decorator", inner, is_certain=len(target.bindings) == 1)
        first = target.bindings[0]
        is_long = (
            isinstance(first, Function)
            and len(first.body) > _LONG_BODY_BYTES
            and self.body(first).does_other_work
        )
        if not _GATE_NAME.search(last_name(node)) and all(
            each.is_incidental or (is_long and each.use != "decorator") for each in inner
        ):
            return [skip._replace(is_incidental=True)]
        if isinstance(first, Assignment) and first.value and target.module:
            return [skip._replace(definition=(target.module.path, first.value.line))]
        return [skip]

    def _in_binding(
        self, binding: Binding, target: Target, call: ast.Call | None, depth: int, use: str
    ) -> list[Skip]:
        if isinstance(binding, Function):
            return list(self._in_decorator_function(binding, call, None, depth, use))
        if not (isinstance(binding, Assignment) and binding.value and target.module):
            return []
        value, there = parse_expression(binding.value.text), Scope(self.project, target.module)
        if value is None or binding.position is None:
            return self.decorators(value, there, depth + 1) if value else []
        factory, made = self.target(value, there).only, there.qualify(value)
        if isinstance(factory, Function) and isinstance(made, ast.Call):
            return list(self._in_decorator_function(factory, made, binding.position, depth, use))
        return self.decorators(_element(value, binding.position), there, depth + 1)

    def _in_decorator_function(
        self, function: Function, call: ast.Call | None, position: int | None, depth: int, use: str
    ) -> Iterator[Skip]:
        """Look into a factory that returns a mark, or a decorator whose wrapper skips."""
        body = self.body(function)
        inside = Scope.inside(self.project, function, body.variables, call)
        for _, listed in _APPLIED_IN_A_LOOP.findall(function.body.decode(errors="replace")):
            if marks := parse_expression(listed):
                yield from self.decorators(marks, inside, depth + 1)
        for step in body.steps:
            value = parse_expression(step.value.text)
            if value is None:
                continue
            skips = list(self.executed(step, inside, depth + 1)) if step.is_nested else []
            if skips and _hands_the_test_on(function):
                # A skip with no words of its own is then the test's, passed on from wherever that ran.
                skips = [skip._replace(is_incidental=not _best_reason([skip])) for skip in skips]
            applies = (
                step.kind == "assignment" and isinstance(value, ast.Call) and isinstance(value.func, ast.Call)
            )
            if not skips and (applies or step.kind in ("return", "decorator")):
                found = self.decorators(_element(value, position), inside, depth + 1)
                skips = [skip for skip in found if skip.use == "decorator"]
            if skips:
                when = read_guards([guard for guard in step.guards if guard.kind != "nested"], inside)
                yield from (
                    skip._replace(when=seen_from_outside(when & skip.when, inside, use)) for skip in skips
                )

    def executed(self, step: Step, scope: Scope, depth: int = 0) -> Iterator[Skip]:
        """Yield the skips that running one statement causes, apart from its guards."""
        value = parse_expression(step.value.text)
        if value is None or step.kind == "decorator":
            return
        raised = self.direct(value, scope) if step.kind == "raise" else None
        if raised and raised.use == "exception":
            yield raised
            return
        if step.kind == "raise" and not raised and _SURE_EXCEPTION.fullmatch(last_name(value)):
            given = value.args[:1] if isinstance(value, ast.Call) else []
            texts = [
                message_text(replace_names(each, lambda n: _argument(n, scope)), scope.constant_text)
                for each in given
            ]
            yield Skip(
                last_name(value), "exception", When(), reason=next(iter(texts), None), is_indirect=True
            )
            return
        for call, is_certain in calls_in(value):
            for skip in self._called(
                call, scope, depth, is_statement=call is value and step.kind == "statement"
            ):
                yield (
                    skip if is_certain else skip._replace(when=skip.when & When((), Unknown(step.value.text)))
                )

    def _called(self, call: ast.Call, scope: Scope, depth: int, is_statement: bool) -> list[Skip]:
        if last_name(call) in self.project.vocabulary.mark_appliers and call.args:
            return [skip for skip in self.decorators(call.args[0], scope, depth) if skip.is_mark]
        if skip := self.direct(call, scope):
            return [skip] if skip.use == "call" else []
        target = self.target(call, scope)
        if target.name in self._implicit or depth >= _MAX_DEPTH:
            return []
        helper = target.bindings[-1] if target.bindings else None
        if helper is None:
            return self._by_name(call, "call") if is_statement else []
        if not isinstance(helper, Function) or not self._is_gate(helper, is_statement):
            return []
        body, made = self.body(helper), scope.qualify(call)
        inside = Scope.inside(
            self.project, helper, body.variables, made if isinstance(made, ast.Call) else None
        )
        inner = [
            skip._replace(
                when=seen_from_outside(read_guards(step.guards, inside) & skip.when, inside, spell_use(call))
            )
            for step in body.steps
            if not step.is_nested
            for skip in self.executed(step, inside, depth + 1)
        ]
        return [self._wrap(call, "call", inner, is_certain=True)] if inner else []

    def _skips_as_its_job(self, helper: Function, is_statement: bool) -> bool:
        """A call of a helper is a site of its own where skipping is the helper's whole job."""
        if helper.name.lower().startswith(("test", "setup")) or not self.may_skip(helper):
            return False
        if _GATE_NAME.search(helper.name):
            return True
        body = self.body(helper)
        returns_value = any(step.kind == "return" and step.value.text != "None" for step in body.steps)
        direct = any(re.search("skip|xfail", step.value.text, re.IGNORECASE) for step in body.steps)
        return is_statement and direct and not body.does_other_work and not returns_value

    def _by_name(self, node: ast.expr, use: Use) -> list[Skip]:
        if not _SURE_NAME.match(last_name(node)):
            return []
        spelled = spell_use(node)
        return [Skip(last_name(node), use, When((spelled,), Unknown(spelled)), is_indirect=True)]

    def _wrap(self, node: ast.expr, use: Use, inner: list[Skip], is_certain: bool) -> Skip:
        spelled = spell_use(node)
        meaning: Condition = any_of(skip.when.meaning for skip in inner)
        return Skip(
            kind=last_name(node),
            use=use,
            when=When((spelled,), meaning if is_certain else all_of([meaning, Unknown(spelled)])),
            effect="xfail" if all(skip.effect == "xfail" for skip in inner) else "skip",
            reason=_best_reason(inner),
            is_mark=all(skip.is_mark for skip in inner),
            is_indirect=True,
        )


def spell_use(node: ast.expr, without: str = "") -> str:
    name = ast.Name(last_name(node))
    if not isinstance(node, ast.Call):
        return source_of(name)
    return source_of(ast.Call(name, node.args, [each for each in node.keywords if each.arg != without]))


def _hands_the_test_on(decorator: Function) -> bool:
    """Whether a decorator gives the test to something else to run, and never calls it."""
    names = parameter_names(decorator.parameters)
    test = re.escape(names[0]).encode() if len(names) == 1 else None
    return bool(
        test
        and re.search(rb"= *[\w.]+\(\s*%s\b" % test, decorator.body)
        and not re.search(rb"\b%s\(" % test, decorator.body)
    )


def _argument(name: str, scope: Scope) -> ast.expr | None:
    """Return the text that a caller gives for a parameter."""
    value = scope.arguments.get(name)
    return value if isinstance(value, ast.Constant | ast.JoinedStr | ast.BinOp) else None


def _best_reason(skips: list[Skip]) -> str | None:
    """A reason that is nothing but a placeholder says less than none."""
    live = [skip for skip in skips if skip.when.meaning != NEVER] or skips
    return next((skip.reason for skip in live if _TEMPLATE.sub("", skip.reason or "").strip(" .:")), None)


def _element(node: ast.expr, position: int | None) -> ast.expr:
    if position is None:
        return node
    fits = isinstance(node, ast.Tuple) and position < len(node.elts)
    return node.elts[position] if isinstance(node, ast.Tuple) and fits else ast.Constant(None)
