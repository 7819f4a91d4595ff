"""All that must hold for a place in a C++ file to be compiled and reached."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Node

from bot import limits
from bot.conditions import Condition
from bot.errors import TooDeepError
from bot.scan.braces.branches import Branch, Branches
from bot.syntax.braces import spelled
from bot.syntax.cpp import CppSource
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_any

_CONDITIONAL = re.compile(
    rb"#(?<![^\s]#)[ \t]*(if|ifdef|ifndef|elif|elifdef|elifndef|else|endif)\b((?:\\\n|[^\n])*)"
)
_PLAIN_STEPS = frozenset(
    {"compound_statement", "expression_statement", "else_clause", "attributed_statement"}
)
_PLAIN_STEPS |= {"do_statement", "try_statement", "return_statement", "call_expression", "binary_expression"}


class Guards:
    def __init__(self, source: CppSource, vocabulary: Vocabulary) -> None:
        self._source, self._vocabulary = source, vocabulary
        self._offsets = [0]
        self._in_force: list[tuple[Branch, ...]] = [()]
        self._read_conditionals()

    def compiled(self, offset: int) -> tuple[Branch, ...]:
        """Return the `#if` conditions around a place, outermost first."""
        return self._in_force[bisect_right(self._offsets, offset) - 1]

    def reached(self, node: Node, body: Node) -> list[Branch]:
        """Return the conditions between the start of a function's body and a node in it."""
        guards = [guard for guard in self.compiled(node.start_byte) if guard.offset > body.start_byte]
        for _ in range(10 * limits.NESTING_LEVELS):
            parent = node.parent
            if parent is None or node == body:
                return sorted(guards, key=lambda guard: guard.offset)
            guards += self._step(node, parent)
            node = parent
        raise TooDeepError

    def _step(self, node: Node, parent: Node) -> Iterator[Branch]:
        test = parent.child_by_field_name("condition")
        if parent.type == "if_statement" and test:
            guard = self._guard(test, self._source, parent.start_byte)
            yield guard.negated() if node.type == "else_clause" else guard
        elif parent.type not in _PLAIN_STEPS and not parent.type.startswith("preproc_"):
            # A loop, a case, a handler, a lambda, or a macro with a block.
            heading = [child for child in parent.children[:12] if child.end_byte <= node.start_byte]
            if parent.type == "case_statement":
                heading = heading[:2]
            text = " ".join(spelled(child, self._source)[:80] for child in heading) or parent.type
            yield Branch.unknown(text, parent.start_byte)
        elif (before := node.prev_named_sibling) and before.has_error and node.type == "compound_statement":
            text = spelled(before, self._source)[:80]
            yield Branch.unknown(text, before.start_byte)

    def _read_conditionals(self) -> None:
        # For each open `#if`, the conditions of its branches so far; None for `#else`.
        stack: list[list[Branch | None]] = []
        for match in self._source.find(_CONDITIONAL):
            word = match[1].decode()
            if word.startswith("if"):
                stack.append([])
            if len(stack) > limits.NESTING_LEVELS or (stack and len(stack[-1]) > limits.NESTING_LEVELS):
                raise TooDeepError
            if stack and word == "endif":
                stack.pop()
            elif stack:
                stack[-1].append(None if word == "else" else self._directive(word, match))
            self._offsets.append(match.end())
            self._in_force.append(
                tuple(
                    guard if guard is branches[-1] else guard.negated()
                    for branches in stack
                    for guard in branches
                    if guard
                )
            )

    def _directive(self, word: str, match: re.Match[bytes]) -> Branch:
        text = match[2].decode(errors="replace").replace("\\\n", " ")
        text = f"defined {text}" if word.endswith("def") else text
        text = re.sub(r"\bdefined\s+(\w+)", r"defined(\1)", text)
        wrapped = CppSource(f"int x = ({text}\n);")
        value = wrapped.node_at(len("int x = ")).parent
        if value is None or wrapped.root.has_error:
            text = " ".join(text.split())
            return Branch.unknown(text, match.start())
        guard = self._guard(value, wrapped, match.start())
        return guard.negated() if word.endswith("ndef") else guard

    def _guard(self, node: Node, source: CppSource, offset: int) -> Branch:
        def on_a_platform(test: Node) -> Condition | None:
            text = spelled(test, source) if test.type in ("identifier", "call_expression") else ""
            name = text[len("defined(") : -1] if text.startswith("defined(") else text
            platform = self._vocabulary.cpp_platform_macros.get(name)
            return on_any([platform], self._vocabulary) if platform else None

        return Branches(source, on_a_platform).of(node, offset)
