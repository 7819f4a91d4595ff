"""Find the `register_*_ci` calls of one file."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from bot.scan.registration.contract import SUITE_JOINT, Contract, Signature
from bot.syntax.python import PythonSource, first_line, last_line, parse_expression, parse_python

_ALIAS = re.compile(rb"(register_\w+_ci)\s+as\s+(\w+)")
_COMMENTED_CALL = re.compile(r"#[# ]*(?=register_\w+_ci\()")
_LONGEST_CALL_LINES = 12
_SPLATS = ("list_splat", "dictionary_splat")


@dataclass(frozen=True)
class Argument:
    name: str | None
    """None for a splat, and for a positional argument too many."""
    node: Node
    value: Node
    expression: ast.expr | None

    @property
    def is_literal(self) -> bool:
        return isinstance(self.expression, ast.Constant)

    @property
    def literal(self) -> object:
        return self.expression.value if isinstance(self.expression, ast.Constant) else None

    @property
    def is_splat(self) -> bool:
        return self.node.type in _SPLATS


@dataclass(frozen=True)
class Call:
    function: str
    node: Node
    signature: Signature | None
    arguments: tuple[Argument, ...]
    overlooked: str | None
    """Why the collector does not see it, as the end of a sentence."""
    is_in_function: bool

    @cached_property
    def named(self) -> Mapping[str, Argument]:
        return {argument.name: argument for argument in self.arguments if argument.name}

    @property
    def backend(self) -> str:
        return self.signature.backend if self.signature else ""

    @property
    def lines(self) -> tuple[int, int]:
        return first_line(self.node), last_line(self.node)

    def literal(self, name: str) -> object:
        return self.named[name].literal if name in self.named else None

    def text(self, name: str) -> str | None:
        value = self.literal(name)
        return value if isinstance(value, str) else None

    @property
    def is_disabled(self) -> bool:
        return self.text("disabled") is not None

    @property
    def suite(self) -> str | None:
        stage, runner = self.text("stage"), self.text("runner_config")
        return self.text("suite") if stage is None or runner is None else f"{stage}{SUITE_JOINT}{runner}"


def find_calls(source: PythonSource, contract: Contract) -> Iterator[Call]:
    aliases = {match[2].decode(): match[1].decode() for match in _ALIAS.finditer(source.data)}
    names = "|".join([r"register_\w+_ci", *aliases]).encode()
    for match in re.finditer(rb"(%b)\s*\(" % names, source.data):
        name = source.root.descendant_for_byte_range(*match.span(1))
        if not name or name.type != "identifier" or name.byte_range != match.span(1):
            continue
        callee = name.parent if name.parent and name.parent.type == "attribute" else name
        node = callee.parent
        if not node or node.type != "call" or not (listed := node.child_by_field_name("arguments")):
            continue
        written = source.text(name)
        function = written if contract.signature(written) else aliases.get(written, written)
        signature = contract.signature(function)
        if signature is None:
            overlooked: str | None = "it knows no such backend"
        elif function != written:
            overlooked = "it does not follow aliases"
        elif callee != name:
            overlooked = "it looks for the bare name, without a module before it"
        else:
            overlooked = None if _is_statement(node) else "it reads only plain statements at the top level"
        arguments = tuple(_arguments(source, listed, signature or Signature("")))
        yield Call(function, node, signature, arguments, overlooked, _is_in_function(node))


def commented_calls(source: PythonSource, contract: Contract) -> Iterator[tuple[Call, int, int, str]]:
    """Yield each call that is commented out at the top level, its lines, and the comment after it."""
    for first, line in enumerate(source.lines, 1):
        leader = _COMMENTED_CALL.match(line)
        node = source.root.descendant_for_point_range((first - 1, 0), (first - 1, 1)) if leader else None
        if not leader or not node or node.type != "comment":
            continue
        code = ""
        for last, text in enumerate(source.lines[first - 1 : first + _LONGEST_CALL_LINES], first):
            if not text.startswith("#"):
                break
            code += text.lstrip("# ") + "\n"
            if parse_expression(code):
                restored = parse_python(code.encode())
                remark = " ".join(restored.comments(1, last - first + 1))
                yield from (
                    (c, first, last, remark) for c in find_calls(restored, contract) if not c.overlooked
                )
                break


def _is_statement(node: Node) -> bool:
    parent = node.parent
    while parent and parent.type == "parenthesized_expression":
        parent = parent.parent
    if parent and parent.type == "expression_statement" and parent.child_count == 1:
        parent = parent.parent
    return parent is not None and parent.type == "module"


def _is_in_function(node: Node | None) -> bool:
    while node and node.type not in ("function_definition", "lambda"):
        node = node.parent
    return node is not None


def _arguments(source: PythonSource, listed: Node, signature: Signature) -> Iterator[Argument]:
    positions = iter(signature.positional)
    for node in listed.named_children:
        if node.is_extra:
            continue
        name, value = None, node
        if node.type == "keyword_argument":
            name, value = source.text(node.children[0]), node.children[-1]
        elif node.type not in _SPLATS:
            name = next(positions, None)
        yield Argument(name, node, value, parse_expression(source.text(value)))


def has_main_block(source: PythonSource) -> bool:
    """Whether it has the one form that collectors accept, with some call in its body."""
    for node in source.root.children:
        test = node.child_by_field_name("condition") if node.type == "if_statement" else None
        expression = parse_expression(source.text(test)) if test else None
        if expression and ast.unparse(expression) == "__name__ == '__main__'":
            waiting = node.children_by_field_name("consequence")
            while waiting:
                if (inner := waiting.pop()).type == "call":
                    return True
                waiting += inner.named_children
    return False
