"""What the names of one JavaScript file are bound to."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Language, Node

from bot.errors import UnreadableError
from bot.scan.braces.branches import FUNCTIONS
from bot.scan.braces.files import page_of
from bot.snapshot import Tree
from bot.syntax.braces import around, parts, unwrapped
from bot.versions.packages import NPM

_SIGNS = re.compile(r"\.(?:skip|only|todo|fixme|runIf)|\b[xf](?:it|describe|test)\b|\b(?:skip|only):")
_MODULE = re.compile(r"""(?:\bfrom|\brequire\(|\bimport\(?)\s*['"]([^'"\n]+)['"]""")
_REQUIRE = re.compile(r"""(?:require|await import)\(['"]([^'"]+)['"]\)(?:\.(\w+))?""")
_EXPORT = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")


class Binding(NamedTuple):
    node: Node
    """Where it is declared: for a parameter, its function."""
    value: Node | None = None
    """Left out for a variable that is assigned again."""
    module: str = ""
    key: str = ""
    """What it is taken from its value, its module or its parameter as: a property, or an index."""
    position: int | None = None
    """Which parameter it is."""


class JsModule:
    def __init__(self, path: str, text: str, tree: Tree) -> None:
        self.path, self._tree = path, tree
        self.page = page_of(path, text, _language(posixpath.splitext(path)[1]), _SIGNS)
        self.source = self.page.source
        self.imports: list[str] = _MODULE.findall(text)
        self._scopes: dict[int, dict[str, Binding]] = {}
        self._others: dict[str, JsModule | None] = {}

    def binding(self, name: Node) -> Binding | None:
        """Return None for a global."""
        text = self.source.text(name)
        for scope in around(name):
            if scope.type in ("program", "statement_block", "for_in_statement") or scope.type in FUNCTIONS:
                if scope.id not in self._scopes:
                    self._scopes[scope.id] = dict(self._declared(scope))
                if found := self._scopes[scope.id].get(text):
                    return found
        return None

    def name_of(self, function: Node) -> str:
        is_value = function.parent and function.parent.type == "variable_declarator"
        return self.source.field(function.parent if is_value and function.parent else function, "name")

    def uses_of(self, function: Node) -> Iterator[Node]:
        """Find its name where it is called, or handed to a call."""
        name = re.compile(rb"(?<![\w$.])%b(?![\w$])" % re.escape(self.name_of(function)).encode())
        for use in (self.source.node_at(match.start()) for match in self.source.find(name)):
            is_used = use.parent and use.parent.type in ("call_expression", "arguments")
            if is_used and (binding := self.binding(use)) and binding.value == function:
                yield use

    def definition(self, name: Node) -> "tuple[JsModule, Binding] | None":
        binding = self.binding(name) if name.type in ("identifier", "shorthand_property_identifier") else None
        if binding is None:
            return None
        return self._exporter(binding) if binding.module else (self, binding)

    def _exporter(self, imported: Binding) -> "tuple[JsModule, Binding] | None":
        """Follow an import into a file of the project."""
        if imported.module not in self._others:
            self._others[imported.module] = self._open(imported.module)
        other = self._others[imported.module]
        found = other and other._top_level.get(imported.key)
        return (other, found) if other and found else None

    @cached_property
    def _top_level(self) -> dict[str, Binding]:
        """With what is written only in `module.exports = { … }`, or given to `exports.name`."""
        found = dict(self._declared(self.source.root))
        for each in (node for statement in parts(self.source.root) for node in parts(statement)):
            value = each.child_by_field_name("right") if each.type == "assignment_expression" else None
            if value and (match := _EXPORT.fullmatch(self.source.field(each, "left"))):
                pairs = (pair for pair in parts(value) if pair.type == "pair")
                named = [(self.source.field(pair, "key"), parts(pair)[-1]) for pair in pairs]
                for name, written in [(match[1], value)] if match[1] else named:
                    found.setdefault(name, Binding(written, bare(written)))
        return found

    def _open(self, module: str) -> "JsModule | None":
        if not module.startswith("."):
            return None
        written = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), module))
        # TypeScript imports `./a.js` for `a.ts`.
        stems = (re.sub(r"\.[cm]?js$", "", written), f"{written}/index")
        for path in (
            stem + ending for stem in ("", *stems) for ending in (NPM.endings if stem else [written])
        ):
            if path.endswith(NPM.endings) and path in self._tree and (text := self._tree.text(path)):
                with suppress(UnreadableError):
                    return JsModule(path, text, self._tree)
        return None

    def _declared(self, scope: Node) -> Iterator[tuple[str, Binding]]:
        if scope.type in FUNCTIONS:
            for position, parameter in enumerate(parameters(scope)):
                for name, key in self._pattern(parameter):
                    yield name, Binding(scope, key=key, position=position)
        elif scope.type == "for_in_statement":
            yield from (
                (name, Binding(scope)) for name, _ in self._pattern(scope.child_by_field_name("left"))
            )
        else:
            for statement in parts(scope):
                yield from self._declared_by(statement.child_by_field_name("declaration") or statement)

    def _declared_by(self, statement: Node) -> Iterator[tuple[str, Binding]]:
        source = self.source
        if statement.type in FUNCTIONS:
            yield source.field(statement, "name"), Binding(statement, statement)
        elif statement.type == "import_statement":
            module = source.field(statement, "source")[1:-1]
            for part in (part for clause in parts(statement)[:-1] for part in parts(clause)):
                for each in parts(part) if part.type == "named_imports" else [part]:
                    key = source.field(each, "name")
                    yield source.text(each).split()[-1], Binding(each, module=module, key=key)
        elif statement.type in ("lexical_declaration", "variable_declaration"):
            for each in parts(statement):
                value = each.child_by_field_name("value")
                required = _REQUIRE.fullmatch(source.text(value)) if value else None
                for name, key in self._pattern(each.child_by_field_name("name")):
                    if required:
                        yield name, Binding(each, module=required[1], key=key or required[2] or "")
                    else:
                        is_fixed = statement.children[0].type == "const" or self._assignments.count(name) < 2
                        yield name, Binding(each, bare(value) if value and is_fixed else None, key=key)

    @cached_property
    def _assignments(self) -> list[str]:
        return re.findall(r"(?<![\w$.])([\w$]+)\s*(?:\|\||&&|\?\?|\+)?=(?![=>])", self.source.data.decode())

    def _pattern(self, pattern: Node | None) -> Iterator[tuple[str, str]]:
        """Yield each name that it binds, with the property or index that the name is given."""
        while pattern and (
            inner := pattern.child_by_field_name("pattern") or pattern.child_by_field_name("left")
        ):
            pattern = inner
        if pattern and pattern.type in _NAMES:
            yield self.source.text(pattern), ""
        elif pattern and pattern.type in ("object_pattern", "array_pattern"):
            for index, part in enumerate(parts(pattern)):
                for name, _ in self._pattern(part.child_by_field_name("value") or part):
                    is_listed = pattern.type == "array_pattern"
                    yield name, str(index) if is_listed else self.source.field(part, "key") or name


def parameters(function: Node) -> list[Node]:
    single = function.child_by_field_name("parameter")
    listed = [single] if single else parts(function.child_by_field_name("parameters"))
    # TypeScript gives `this` its type in the first place.
    return [each for each in listed if not (parts(each) and parts(each)[0].type == "this")]


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [bare(each) for each in parts(listed)] if listed and listed.type == "arguments" else []


def bare(node: Node) -> Node:
    """See through brackets, and what only TypeScript reads."""
    while (node := unwrapped(node)).type in ("as_expression", "satisfies_expression", "non_null_expression"):
        node = parts(node)[0]
    return node


def returned(function: Node) -> Node | None:
    """Return the expression that is all that a function does."""
    body = function.child_by_field_name("body") if function.type in FUNCTIONS else None
    if body is None or body.type != "statement_block":
        return bare(body) if body else None
    only = parts(body)
    is_one_return = len(only) == 1 and only[0].type == "return_statement" and parts(only[0])
    return bare(parts(only[0])[0]) if is_one_return else None


@cache
def _language(ending: str) -> Language:
    if "ts" not in ending:
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as typescript

    return Language(typescript.language_tsx() if ending == ".tsx" else typescript.language_typescript())
