"""The conditions on the way from the start of a function to a place in it."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from bot import limits
from bot.conditions import Condition, Constant, Unknown, When, all_of, any_of, negate
from bot.errors import TooDeepError
from bot.syntax.braces import BraceSource, around, parts, spelled, unwrapped
from bot.syntax.c_conditions import outside_brackets

BLOCKS = frozenset({"block", "statement_block", "compound_statement", "statement_list"})
IFS = frozenset({"if_statement", "if_expression"})
FUNCTIONS = frozenset(
    {
        *("func_literal", "lambda_expression", "closure_expression", "arrow_function", "function_expression"),
        *("function_declaration", "function_definition", "function_item", "generator_function"),
        *("method_declaration", "method_definition"),
    }
)
_MAY_NOT_RUN = re.compile(
    r"(?:enhanced_)?for_|while_|catch_|match_arm|.*_case$|switch_(?:default|rule|block_s)"
)
# Each skip after many returns would repeat all their conditions.
_RETURNS = 20
_RETURN = re.compile(rb"\breturn\b")

Meaning = Callable[[Node], Condition | None]
"""What a language knows of an expression, such as a test of the platform."""


class Branch(NamedTuple):
    """One condition on the way to a place, and where it is written."""

    when: When
    offset: int

    @classmethod
    def unknown(cls, text: str, offset: int) -> "Branch":
        return cls(When((text,), Unknown(text)), offset)

    @classmethod
    def doubt(cls, text: str, offset: int) -> "Branch":
        """Something that we cannot follow may keep the test from the place. It is no part of the spelling."""
        return cls(When((), Unknown(text, in_words="in some cases")), offset)

    def negated(self) -> "Branch":
        (text,) = self.when.terms
        if re.search(r"[ +*/%&|^?]|-(?!>)", outside_brackets(text)):
            text = f"!({text})"
        else:
            text = text[1:] if text[:1] == "!" else f"!{text}"
            text = text[1:-1] if text.startswith("(") and not outside_brackets(text) else text
        return Branch(When((text,), negate(self.when.meaning)), self.offset)


class Branches:
    def __init__(self, source: BraceSource, meaning: Meaning) -> None:
        self._source, self._meaning = source, meaning

    def of(self, expression: Node, offset: int | None = None) -> Branch:
        node = unwrapped(expression)
        when = When((spelled(node, self._source),), self.condition(node))
        return Branch(when, node.start_byte if offset is None else offset)

    def condition(self, node: Node, depth: int = 0) -> Condition:
        if depth > limits.NESTING_LEVELS:
            raise TooDeepError
        node = unwrapped(node)
        if (known := self._meaning(node)) is not None:
            return known
        is_operation = node.type in ("unary_expression", "binary_expression")
        sign = next((child.type for child in node.children if not child.is_named), "") if is_operation else ""
        if sign in ("!", "not", "&&", "and", "||", "or"):
            operands = [self.condition(part, depth + 1) for part in parts(node)]
            if sign in ("!", "not"):
                return negate(operands[0])
            return (all_of if sign in ("&&", "and") else any_of)(operands)
        text = spelled(node, self._source)
        return Constant(text in ("true", "1")) if text in ("true", "1", "false", "0") else Unknown(text)

    def reached(self, node: Node, body: Node) -> list[Branch]:
        """Return the conditions between the start of `body` and a node in it, outermost first.

        A function on the way counts as called: it is for the scanner to say where a test starts.
        """
        found = list(islice(self._not_returned(node, body), _RETURNS + 1))
        found[_RETURNS:] = [Branch.doubt("no earlier return", node.start_byte)] * (len(found) > _RETURNS)
        for parent in around(node) if node != body else ():
            found += self.step(node, parent)
            if (node := parent) == body:
                break
        return sorted(found, key=lambda branch: branch.offset)

    def step(self, node: Node, parent: Node) -> Iterator[Branch]:
        """Yield what must hold to get from a node to its child."""
        field = parent.child_by_field_name
        if parent.type in (*IFS, "ternary_expression"):
            if node == field("consequence"):
                yield self._of_if(parent)
            elif node == field("alternative"):
                yield self._of_if(parent).negated()
        elif parent.type == "binary_expression" and node == field("right") and (left := field("left")):
            if (sign := self._source.field(parent, "operator")) in ("&&", "||"):
                yield self.of(left) if sign == "&&" else self.of(left).negated()
        elif parent.type == "let_declaration" and node == field("alternative"):
            pattern, value = (spelled(field(name) or parent, self._source) for name in ("pattern", "value"))
            yield Branch.unknown(f"let {pattern} = {value}", parent.start_byte).negated()
        elif parent.type == "match_arm" and parent.parent and (choice := parent.parent.parent):
            value = spelled(choice.child_by_field_name("value") or parent, self._source)
            pattern = spelled(field("pattern") or parent, self._source)
            yield Branch.unknown(f"let {pattern} = {value}", parent.start_byte)
        elif _MAY_NOT_RUN.match(parent.type):
            heading = self._source.data[parent.start_byte : node.start_byte].decode(errors="replace")
            yield Branch.unknown(
                " ".join(heading.split("\n")[0].split())[:80].rstrip(":{ "), parent.start_byte
            )

    def _of_if(self, statement: Node) -> Branch:
        branch = self.of(statement.child_by_field_name("condition") or statement, statement.start_byte)
        # Go's `err != nil` says nothing without the call before it.
        if (first := statement.child_by_field_name("initializer")) and isinstance(
            branch.when.meaning, Unknown
        ):
            return Branch.unknown(f"{spelled(first, self._source)}; {branch.when.terms[0]}", branch.offset)
        return branch

    def _not_returned(self, node: Node, body: Node) -> Iterator[Branch]:
        holders = {node, *around(node)}
        for match in self._source.find(_RETURN, body):
            if match.start() >= node.start_byte:
                return
            way = [self._source.node_at(match.start())]
            for outer in around(way[0]):
                way.append(outer)
                if outer in holders:
                    break
            if len(way) < 3 or way[-1].type not in BLOCKS or any(each.type in FUNCTIONS for each in way):
                continue
            choices = [each for each in way if each.type in IFS or _MAY_NOT_RUN.match(each.type)]
            if len(choices) == 1 and is_plain_if(choices[0]):
                yield self._of_if(choices[0]).negated()
            else:
                yield Branch.doubt("no earlier return", node.start_byte)


def is_plain_if(node: Node | None) -> bool:
    return node is not None and node.type in IFS and not node.child_by_field_name("alternative")


def is_loop(node: Node) -> bool:
    return node.type.startswith(("for_", "enhanced_for_", "while_", "loop_"))
