"""What a Python file defines. Bodies are read only on demand, and the tree is not kept."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from bot.errors import UnreadableError
from bot.scan.python.folding import Fold, folds
from bot.syntax.python import (
    PythonSource,
    Text,
    first_line,
    last_line,
    parse_expression,
    parse_parts,
    read_python,
)

COMPOUND = frozenset(
    {"if_statement", "try_statement", "with_statement", "for_statement", "while_statement", "match_statement"}
)
IMPORTS = frozenset({"import_statement", "import_from_statement"})
DEFINITIONS = frozenset({"decorated_definition", "function_definition", "class_definition"})

_DECLARATIONS = IMPORTS | DEFINITIONS | {"comment"}
_MARKS_ARGUMENT = re.compile(rb"marks\s*=")
# The grammar lags behind the language. An error on a line without these cannot hide or bend a skip.
_STRUCTURAL = re.compile(r"skip|xfail|@|\b(?:def|class|if|elif|else)\b", re.IGNORECASE)
_LAZY_IMPORT = re.compile(r"\s*lazy\s+(?:import|from)\b")

Span = tuple[int, int]


class Snippet(NamedTuple):
    """The text of one expression, and where it stands."""

    text: str
    line: int
    end_line: int
    offset: int


Branches = tuple[tuple[Snippet, bool], ...]
"""The tests of `if` statements, each with the value that it must have."""


class Import(NamedTuple):
    target: str
    """A dotted name; it starts with dots where the import is relative."""


class Assignment(NamedTuple):
    value: Snippet | None
    """None for a binding that cannot be followed, such as `+=`."""
    position: int | None = None
    """Its place in a tuple that is unpacked."""

    @property
    def switch(self) -> bool | None:
        """Its value, where that is a plain True or False."""
        return {"True": True, "False": False}.get(self.value.text) if self.value else None


@dataclass(eq=False, repr=False)
class Definition:
    name: str
    module: "Module"
    owner: "Class | None"
    decorators: list[Snippet]
    line: int
    start: int
    """The byte offset of `def` or `class`."""
    body_start: int
    end: int
    branches: Branches = field(default=(), kw_only=True)
    """Those around it in its module or class."""

    @property
    def scope(self) -> str:
        return f"{self.owner.scope}::{self.name}" if self.owner else self.name

    @property
    def body(self) -> bytes:
        return self.module.data[self.body_start : self.end]

    @property
    def outer_line(self) -> int:
        return self.decorators[0].line if self.decorators else self.line

    @property
    def outer_start(self) -> int:
        return self.decorators[0].offset if self.decorators else self.start


@dataclass(eq=False, repr=False)
class Function(Definition):
    parameters: str


@dataclass(eq=False, repr=False)
class Class(Definition):
    bases: list[str]
    bindings: dict[str, list["Binding"]] = field(default_factory=dict)
    statements: list[Span] = field(default_factory=list)


Binding = Import | Assignment | Function | Class


@dataclass(eq=False, repr=False)
class Module:
    path: str
    data: bytes
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    statements: list[Span] = field(default_factory=list)
    """Where its top-level code stands, apart from definitions and imports."""
    star_imports: list[str] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    """Methods too, but no function inside another."""
    classes: list[Class] = field(default_factory=list)
    parameter_marks: list[Snippet] = field(default_factory=list)
    """Each mark in a `marks=` argument."""

    @cached_property
    def speaks_of_fixtures(self) -> bool:
        return b"fixture" in self.data

    def skeleton(self) -> PythonSource:
        """Return the tree of the file without its folded bodies."""
        return _skeleton(self.data)[0]

    def text(self) -> Text:
        return _text(self.data)


# Trees and lines take many times the memory of their file, so few are kept.
_text = lru_cache(maxsize=4)(Text)


@lru_cache(maxsize=4)
def _skeleton(data: bytes) -> tuple[PythonSource, dict[int, Fold]]:
    folded = {fold.definition: fold for fold in folds(data)}
    edges = [0, *(edge for fold in folded.values() for edge in (fold.start, fold.end)), len(data)]
    source = parse_parts(data, list(zip(edges[::2], edges[1::2], strict=True)))
    if folded and source.root.has_error:
        source, folded = parse_parts(data), {}
    check_syntax(source)
    return source, folded


@lru_cache(maxsize=512)
def outline(path: str, saved: bytes) -> Module:
    """Raise UnreadableError for a file whose structure cannot be trusted."""
    module = Module(path, read_python(saved))
    source, folded = _skeleton(module.data)
    _index(source, source.root, module, None)
    for function in module.functions:
        if fold := folded.get(function.start):
            function.body_start, function.end = fold.start, fold.end
        owner = function.owner
        while owner:
            owner.end, owner = max(owner.end, function.end), owner.owner
    if b"marks" in module.data:
        module.parameter_marks = list(_parameter_marks(source))
    return module


def snippet(source: PythonSource, node: Node) -> Snippet:
    return Snippet(source.text(node), first_line(node), last_line(node), node.start_byte)


def blocks_of(statement: Node) -> Iterator[Node]:
    for child in statement.named_children:
        if child.type == "block":
            yield child
        elif child.type.endswith("_clause") and child.type != "with_clause":
            yield from blocks_of(child)


def bindings_in(source: PythonSource, statement: Node) -> Iterator[tuple[str, Import | Assignment]]:
    """Yield the names that an import or an expression statement binds; `*` for a star import."""
    if statement.type in IMPORTS:
        yield from _imports(source, statement)
        return
    node: Node | None = statement.named_child(0)
    targets = []
    is_plain = node is not None and node.type == "assignment"
    while node is not None and node.type in ("assignment", "augmented_assignment"):
        targets.append(node.child_by_field_name("left"))
        node = node.child_by_field_name("right")
    if node is None or not targets:
        return
    value = snippet(source, node) if is_plain else None
    for target in filter(None, targets):
        if target.type == "identifier":
            yield source.text(target), Assignment(value)
        elif target.type.endswith(("_pattern", "pattern_list")):
            for position, part in enumerate(target.named_children):
                yield source.text(part), Assignment(value, position)


def _imports(source: PythonSource, statement: Node) -> Iterator[tuple[str, Import]]:
    origin = statement.child_by_field_name("module_name")
    prefix = "".join(source.text(origin).split()) if origin else ""
    if statement.named_children[-1].type == "wildcard_import":
        yield "*", Import(prefix)
    prefix += "." if prefix.strip(".") else ""
    for name in statement.children_by_field_name("name"):
        target, *alias = source.text(name).replace("\\", " ").split()
        if alias or origin:
            yield (alias or [target])[-1], Import(prefix + target)
        else:
            package = target.partition(".")[0]
            yield package, Import(package)


def check_syntax(source: PythonSource) -> None:
    for error in source.errors():
        line = first_line(error)
        text = source.lines[line - 1]
        if _LAZY_IMPORT.match(text) or (error.parent and error.parent.type == "type_parameter"):
            continue
        if not error.is_error or last_line(error) > line or _STRUCTURAL.search(text):
            raise UnreadableError(f"syntax error at line {line}")


def _index(
    source: PythonSource, block: Node, module: Module, owner: Class | None, branches: Branches = ()
) -> None:
    bindings = owner.bindings if owner else module.bindings
    for statement in block.named_children:
        kind = statement.type
        if kind not in _DECLARATIONS:
            (owner or module).statements.append(statement.byte_range)
        if kind in DEFINITIONS:
            if definition := _define(source, statement, module, owner):
                definition.branches = branches
                bindings.setdefault(definition.name, []).append(definition)
        elif kind in COMPOUND:
            passed = branches
            for inner in blocks_of(statement):
                test = (
                    inner.parent.child_by_field_name("condition")
                    if kind == "if_statement" and inner.parent
                    else None
                )
                own = [snippet(source, test)] if test else []
                _index(source, inner, module, owner, (*passed, *((each, True) for each in own)))
                passed = (*passed, *((each, False) for each in own))
        elif kind in IMPORTS or kind == "expression_statement":
            for name, binding in bindings_in(source, statement):
                if name == "*" and isinstance(binding, Import):
                    module.star_imports.append(binding.target)
                elif binding not in bindings.setdefault(name, []):
                    bindings[name].append(binding)


def _define(source: PythonSource, node: Node, module: Module, owner: Class | None) -> Function | Class | None:
    decorators = []
    if node.type == "decorated_definition":
        *above, node = node.named_children
        decorators = [
            snippet(source, child.named_children[0]) for child in above if child.type == "decorator"
        ]
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or body is None:
        return None
    place = (first_line(node), node.start_byte, body.start_byte, node.end_byte)
    parameters = node.child_by_field_name("parameters")
    if parameters is not None:
        module.functions.append(
            Function(source.text(name), module, owner, decorators, *place, source.text(parameters))
        )
        return module.functions[-1]
    bases = node.child_by_field_name("superclasses")
    names = [
        name
        for base in (bases.named_children if bases else ())
        if base.type in ("identifier", "attribute", "subscript", "list_splat")
        for name in _unpacked(source.text(base).partition("[")[0], module)
    ]
    defined = Class(source.text(name), module, owner, decorators, *place, names)
    module.classes.append(defined)
    _index(source, body, module, defined)
    return defined


def _unpacked(base: str, module: Module) -> list[str]:
    """Spell out `*MIXINS`, where the module has listed them."""
    match module.bindings.get(base[1:]) if base.startswith("*") else None:
        case [Assignment(Snippet(text), None)]:
            if isinstance(listed := parse_expression(text), ast.Tuple | ast.List):
                return [ast.unparse(each) for each in listed.elts]
    return [base]


def _parameter_marks(source: PythonSource) -> Iterator[Snippet]:
    for match in _MARKS_ARGUMENT.finditer(source.data):
        name = source.root.descendant_for_byte_range(match.start(), match.start() + len("marks"))
        argument = name.parent if name and source.text(name) == "marks" else None
        value = argument.child_by_field_name("value") if argument else None
        if argument and value and argument.type == "keyword_argument":
            marks = value.named_children if value.type in ("list", "tuple") else [value]
            yield from (snippet(source, mark) for mark in marks if mark.type != "comment")


def expression_of(snippet: Snippet) -> ast.expr | None:
    """Parse a snippet. One that is a skip and cannot be parsed makes its file unreadable."""
    node = parse_expression(snippet.text)
    if node is None and re.match(r"[\w.]*(?:skip|xfail)", snippet.text, re.IGNORECASE):
        raise UnreadableError(f"the skip at line {snippet.line} is too deeply nested, or has a syntax error")
    return node
