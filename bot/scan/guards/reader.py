"""Read a Python condition: which platforms and versions it tests, and what stays unknown."""

import ast

from bot.conditions import NEVER, Condition, Constant, InCI, Uncalled, Unknown, all_of, any_of, negate
from bot.scan.guards.ci import read_ci_guard
from bot.scan.guards.versions import read_version_guard
from bot.syntax.expressions import callee_of, dotted, fill, is_none, source_of, string_in
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, on_any, platforms_named

_MAX_DEPTH = 4
_OPPOSITES: dict[type[ast.cmpop], ast.cmpop] = {ast.NotEq: ast.Eq(), ast.NotIn: ast.In(), ast.IsNot: ast.Is()}


class ConditionReader:
    """It knows the vocabulary. A scanner overrides the first four methods to add what its files define.

    Each dotted name in an expression must be one `ast.Name` that holds the qualified name.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def known_as(self, name: str) -> str:
        """Return the name under which the vocabulary would list this one."""
        return name

    def definition(self, name: str) -> ast.expr | None:
        return None

    def own_name(self, name: str, depth: int) -> Condition | None:
        return None

    def own_call(self, name: str, call: ast.Call, depth: int) -> Condition | None:
        return None

    def read(self, node: ast.expr, depth: int = 0) -> Condition:
        match node:
            case ast.Constant(value):
                return Constant(bool(value))
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.read(operand, depth))
            case ast.BoolOp(operator, values):
                join = all_of if isinstance(operator, ast.And) else any_of
                return join([self.read(value, depth) for value in values])
            case ast.Call(ast.Name("bool"), [value]) | ast.NamedExpr(value=value):
                return self.read(value, depth)
            case ast.Call(ast.Name("any" | "all" as name), [ast.Tuple(values) | ast.List(values)]):
                return (any_of if name == "any" else all_of)([self.read(value, depth) for value in values])
        if depth < _MAX_DEPTH and (known := self._known(node, depth)):
            return known
        # As the negation of `a == b`, `a != b` is known to be its opposite.
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _OPPOSITES:
            return negate(
                self.read(ast.Compare(node.left, [_OPPOSITES[type(node.ops[0])]], node.comparators), depth)
            )
        return Unknown(source_of(node))

    def _known(self, node: ast.expr, depth: int) -> Condition | None:
        if version := read_version_guard(node, self.definition, self.vocabulary):
            return version
        if ci := read_ci_guard(node, self.vocabulary.ci_variables):
            return ci
        match node:
            case ast.Name(name):
                return self._name(name, depth)
            case ast.Compare(ast.Name(name), [ast.Is()], [right]) if is_none(right):
                flag = self.vocabulary.flags.get(name)
                return negate(self.read(fill(flag, {}), depth + 1)) if flag else None
            case ast.Compare(left, [ast.Eq() | ast.In() as operator], [right]):
                return self._platform_test(left, right, is_search=isinstance(operator, ast.In))
            case ast.Call(ast.Attribute(subject, "startswith"), prefixes):
                return self._prefix_test(subject, prefixes)
            case ast.Call(ast.Name(name)):
                return self._call(name, node, depth)
        return None

    def _name(self, name: str, depth: int) -> Condition | None:
        known = self.known_as(name)
        if flag := self.vocabulary.flags.get(known):
            return self.read(fill(flag, {}), depth + 1)
        return Uncalled(name) if known in self.vocabulary.predicates else self.own_name(name, depth)

    def _call(self, name: str, call: ast.Call, depth: int) -> Condition | None:
        if name == "on":
            return self._on_platforms(call.args)
        if name == "in_ci" and not call.args:
            return InCI()
        if name.endswith(".startswith"):
            return self._prefix_test(ast.Name(name.removesuffix(".startswith")), call.args)
        if predicate := self.vocabulary.predicates.get(self.known_as(name)):
            arguments = ast.Tuple([*call.args, *(keyword.value for keyword in call.keywords)])
            unknown = {"unknown": ast.Name(source_of(call))} if "unknown" in predicate else {}
            return self.read(fill(predicate, {"args": arguments, **unknown}), depth + 1)
        return self.own_call(name, call, depth)

    def _on_platforms(self, arguments: list[ast.expr], axis: str | None = None) -> Condition:
        """Read the vocabulary's `on("gpu", ["tpu"])`. A tag that names no known platform is unknown."""
        platforms, others = [], []
        waiting = list(arguments)
        while waiting:
            node = waiting.pop(0)
            if isinstance(node, ast.Tuple | ast.List | ast.Set):
                waiting += node.elts
                continue
            named = platforms_named(string_in(node) or "", self.vocabulary)
            named = [platform for platform in named if axis in (None, axis_of(platform, self.vocabulary))]
            platforms += named
            others += [] if named else [Unknown(f"on({source_of(node)})")]
        return any_of([on_any(platforms, self.vocabulary), *others])

    def _platform_axis(self, node: ast.expr, depth: int = 0) -> str | None:
        """Name the axis whose platform the expression gives, as `platform.system().lower()` does."""
        if isinstance(node, ast.Call) and not node.args:
            node = node.func
        if isinstance(node, ast.Attribute) and node.attr == "lower":
            return self._platform_axis(node.value, depth)
        if not isinstance(node, ast.Name):
            return None
        name = node.id.removesuffix(".lower")
        if axis := self.vocabulary.platform_values.get(name):
            return axis
        value = self.definition(name) if depth < 2 else None
        return self._platform_axis(value, depth + 1) if value else None

    def _prefix_test(self, subject: ast.expr, prefixes: list[ast.expr]) -> Condition | None:
        axis = self._platform_axis(subject)
        if axis is None:
            return None
        spellings = self.vocabulary.platform_spellings.get(dotted(callee_of(subject)) or "")
        if spellings is not None and len(prefixes) == 1 and (tag := string_in(prefixes[0])):
            is_never_so = not any(spelling.startswith(tag) for spelling in spellings)
            if is_never_so and platforms_named(tag, self.vocabulary):
                return NEVER
        return self._on_platforms(prefixes, axis)

    def _platform_test(self, left: ast.expr, right: ast.expr, *, is_search: bool) -> Condition | None:
        if tag := string_in(left):
            # "win" is in "darwin" too.
            if tag == "win" and is_search:
                left = ast.Tuple([left, ast.Constant("darwin")])
            left, right = right, left
        values = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
        axis = self._platform_axis(left) if string_in(right) or values != [right] else None
        if axis is None:
            return None
        spellings = self.vocabulary.platform_spellings.get(dotted(callee_of(left)) or "")
        if spellings is not None and not (is_search and (tag or string_in(right))):
            # Leave out a platform's name that this value never has, such as "windows" for `sys.platform`.
            tags = ((value, string_in(value) or "") for value in values)
            values = [
                value for value, tag in tags if tag in spellings or not platforms_named(tag, self.vocabulary)
            ]
        return self._on_platforms(values, axis)
