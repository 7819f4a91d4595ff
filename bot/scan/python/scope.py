"""Spell an expression so that it means the same anywhere: names qualified, variables inlined."""

import ast
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from bot.scan.python.outline import Assignment, Binding, Class, Function, Module
from bot.scan.python.project import Project, Target, import_target
from bot.syntax.constants import Constants
from bot.syntax.expressions import (
    Arguments,
    bind,
    dotted,
    parameter_names,
    parse_parameters,
    replace_names,
    with_attributes,
)
from bot.syntax.python import parse_expression

SELF = ("self", "cls")
# The bindings of a parameter, whose value we do not know.
OPAQUE = (Assignment(None),)
# Inlining can grow an expression exponentially.
_MAX_INLINE_DEPTH = 3
_MAX_INLINE_LENGTH = 600


class Scope(NamedTuple):
    project: Project
    module: Module
    owner: Class | None = None
    variables: Mapping[str, Sequence[Binding]] = MappingProxyType({})
    arguments: Arguments = MappingProxyType({})
    """Already qualified, by the caller's scope."""

    @classmethod
    def inside(
        cls,
        project: Project,
        function: Function,
        variables: Mapping[str, Sequence[Binding]],
        call: ast.Call | None = None,
    ) -> "Scope":
        names = parameter_names(function.parameters)
        is_method = bool(names) and names[0] in SELF
        bound = bind(parse_parameters(function.parameters), call, skip_first=is_method) if call else {}
        arguments = {name: value for name, value in bound.items() if name in names and name not in variables}
        local = {**variables, **dict.fromkeys(names, OPAQUE)}
        return cls(project, function.module, function.owner, local, arguments)

    def qualify(self, node: ast.expr, depth: int = 0) -> ast.expr:
        return replace_names(node, lambda name: self.qualify_name(name, depth))

    def qualify_name(self, name: str, depth: int = 0) -> ast.expr:
        root, dot, rest = name.partition(".")
        if root in self.arguments:
            return with_attributes(self.arguments[root], rest)
        if root not in self.variables:
            return ast.Name(self.project.qualify(name, self.module))
        bindings = self.variables[root]
        origin = next(filter(None, map(import_target, bindings)), None)
        if origin and (dot or len(bindings) == 1):
            return ast.Name(self.project.imported(origin + dot + rest, self.module))
        value = self.variable(root) if depth < _MAX_INLINE_DEPTH else None
        return with_attributes(self.qualify(value, depth + 1), rest) if value else ast.Name(name)

    def variable(self, name: str) -> ast.expr | None:
        """Return, as it is written, the one value that a local variable has."""
        bindings = self.variables.get(name, ())
        return assigned_value(bindings[0]) if len(bindings) == 1 else None

    def resolve(self, name: str) -> Target:
        """Find what a qualified name, or an attribute of `self`, is bound to."""
        root, _, attribute = name.partition(".")
        if root in SELF:
            bindings = self.project.member(self.owner, attribute) if self.owner else []
            return Target(name, self.module, tuple(bindings))
        if root in self.variables and not any(map(import_target, self.variables[root])):
            is_module = (
                name.startswith(f"{self.project.name_of(self.module.path)}.") or root in self.module.bindings
            )
            if not is_module:
                return Target(name)
        return self.project.resolve(name, self.module.path)

    def definition(self, name: str) -> ast.expr | None:
        """Return, qualified, the one value that a module assigns to a qualified name."""
        target = self.resolve(name)
        if name.partition(".")[0] in SELF:  # A subclass may set it otherwise.
            return None
        if target.name != name and not target.bindings:
            return ast.Name(target.name)
        value = assigned_value(target.only) if target.only else None
        return Scope(self.project, target.module).qualify(value) if value and target.module else None

    def constant_text(self, node: ast.expr) -> str | None:
        """Return the string that a name, as it is written here, stands for."""
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        value = Constants(self.module.path, lambda name: self.definition(dotted(name) or "")).string(
            self.qualify(node)
        )
        # Fingerprints hash the reason, where text that is put together has always stood as its name.
        return value.text if value and not value.parts else None


def assigned_value(binding: Binding) -> ast.expr | None:
    if not isinstance(binding, Assignment) or binding.value is None or binding.position is not None:
        return None
    value = parse_expression(binding.value.text) if len(binding.value.text) <= _MAX_INLINE_LENGTH else None
    return None if value is None or _is_starting_value(value) else value


def _is_starting_value(node: ast.expr) -> bool:
    """A switch, a counter or an empty container is there to be changed, often out of our sight."""
    if isinstance(node, ast.Constant):
        return not node.value or node.value is True
    return isinstance(node, ast.List | ast.Set) and not node.elts
