"""Skips that are called while a test runs: `this.skip()`, `t.skip()` and Playwright's `test.skip(…)`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import ALWAYS
from bot.evidence.runners import MOCHA, NODE_TEST, PLAYWRIGHT, VITEST
from bot.model import Flaw, FlawKind, Selector, Site, Suggestion
from bot.scan.braces.branches import BLOCKS, FUNCTIONS, Branch
from bot.scan.braces.callers import Callers, Use
from bot.scan.braces.edits import with_text, without_statement
from bot.scan.javascript.names import arguments, returned
from bot.scan.javascript.outline import Block, JsOutline
from bot.scan.javascript.sites import XFAILS, SiteMaker
from bot.syntax.braces import around, is_text, parts, spelled, written_text
from bot.text import quote
from bot.vocabulary import Vocabulary

_SKIP = re.compile(rb"(?<![\w$])(?:skip|todo|fixme|fail|pending)\(")
_USUAL_CONTEXT = re.compile(r"t|ctx|context|test(?:Info|Context)?")
_LEAVES = ("return_statement", "throw_statement", "continue_statement")
_ONLY_ENDS = re.compile(r"(?:\w+\.)?(?:end|done)\(\)|console\.")


class CalledSkips:
    def __init__(self, outline: JsOutline, vocabulary: Vocabulary) -> None:
        self._outline, self._source, self._vocabulary = outline, outline.source, vocabulary
        self._callers = Callers(self._uses)

    def find(self) -> Iterator[Site]:
        for statement, switch in self._outline.statements:
            if switch.word != "only":
                yield self._site(f"test.{switch.word}", statement)
        for match in self._source.find(_SKIP):
            name = self._source.node_at(match.start())
            callee = name.parent if name.type == "property_identifier" and name.parent else name
            call = callee.parent
            if call and call.child_by_field_name("function") == callee and (kind := self._kind(callee, call)):
                yield self._site(kind, call)

    def _kind(self, callee: Node, call: Node) -> str | None:
        outline = self._outline
        if callee.type == "identifier":
            binding = outline.module.binding(callee)
            if self._source.text(callee) == "pending":  # Jasmine's.
                return "pending" if binding is None and outline.block_at(call).role != "suite" else None
            return "context.skip" if outline.handed_by(callee) and binding and binding.key == "skip" else None
        owner, word = parts(callee)[0], self._source.field(callee, "property")
        if word == "pending" or (word in ("fail", "fixme") and outline.runner != PLAYWRIGHT.name):
            return None
        text = self._source.text(owner)
        if text == "this":
            is_method = any(each.type == "method_definition" for each in around(call))
            return f"context.{word}" if not is_method else None
        binding = outline.module.binding(owner) if owner.type == "identifier" else None
        is_handed_on = binding and binding.position is not None and _USUAL_CONTEXT.fullmatch(text)
        is_context = text == "test.info()" or outline.handed_by(owner) or is_handed_on
        # A fixture may be a query with a `skip(10)`.
        is_count = any(each.type == "number" for each in arguments(call)) or (binding and binding.key)
        return f"context.{word}" if is_context and not is_count else None

    def _site(self, kind: str, call: Node) -> Site:
        outline, maker = self._outline, SiteMaker(self._outline, self._vocabulary)
        function = outline.function_around(call)
        guards = maker.branches.reached(call, self._body_of(function))
        given = arguments(call)
        has_condition = outline.runner in (PLAYWRIGHT.name, VITEST.name) or kind.startswith("test.")
        if given and has_condition and not is_text(given[0]) and not self._is_joined_text(given[0]):
            test = given.pop(0)
            # Playwright calls a function, so naming one is no mistake.
            is_named = (
                test.type == "identifier" and (binding := outline.module.binding(test)) and binding.value
            )
            called = binding.value if is_named and binding and binding.value else test
            if called.type in FUNCTIONS:
                result = returned(called)
                guards.append(
                    maker.branches.of(result, call.start_byte)
                    if result
                    else Branch.unknown(spelled(test, self._source)[:200], call.start_byte)
                )
            elif test.type != "true":
                guards.append(maker.branches.of(test, call.start_byte))
        owners, selectors = self._owners(self._block_of(function)), self._reaching(function)
        if not (owners or selectors):
            guards.append(Branch.doubt("its function is called", call.start_byte))
        site = maker.site(kind, call.byte_range, guards, owners, selectors)
        word, statement = kind.rpartition(".")[2], _statement_of(call)
        body = self._body_of(function)
        return replace(
            site,
            effect="xfail" if word in XFAILS or word == "todo" else "skip",
            reason=written_text(given[0], self._source) or None if given else None,
            lacks_reason=not given and site.guard == ALWAYS and self._takes_a_reason(kind),
            is_placeholder=bool(owners) and owners[0].body == body and parts(body) == [statement],
            removal=self._removal(statement) if statement else None,
            flaws=(*site.flaws, *self._flaws(kind, call, function)),
        )

    def _is_joined_text(self, node: Node) -> bool:
        return node.type == "binary_expression" and self._source.field(node, "operator") == "+"

    def _takes_a_reason(self, kind: str) -> bool:
        """Playwright takes one only after a condition."""
        return kind.startswith("context.") and self._outline.runner in (VITEST.name, NODE_TEST.name)

    def _body_of(self, function: Node | None) -> Node:
        return (function.child_by_field_name("body") or function) if function else self._source.root

    def _owners(self, block: Block | None) -> list[Block]:
        """Return what a skip in its function acts on."""
        return [each.extent for each in self._outline.twins[block.call]] if block else []

    def _block_of(self, function: Node | None) -> Block | None:
        """A helper has none."""
        return self._outline.block_of(function) if function else self._outline.root

    def _selectors(self, block: Block) -> list[Selector]:
        return self._outline.tests.selectors(test for each in self._owners(block) for test in each.tests())

    def _reaching(self, function: Node | None) -> list[Selector]:
        if block := self._block_of(function):
            return self._selectors(block)
        return self._callers.reaching(function) if function else []

    def _uses(self, helper: Node) -> Iterator[Use]:
        outline = self._outline
        for use in outline.module.uses_of(helper):
            # As in `beforeEach(needsDatabase)`.
            call = use.parent.parent if use.parent and use.parent.type == "arguments" else None
            if call in outline.twins and call:
                yield self._selectors(outline.twins[call][0]), ()
            else:
                caller, branches = outline.function_around(use), SiteMaker(outline, self._vocabulary).branches
                yield self._reaching(caller), branches.reached(use, self._body_of(caller))

    def _removal(self, statement: Node) -> Suggestion | None:
        following, block = statement.next_named_sibling, statement.parent
        if not (following and block and following.type == "return_statement" and not parts(following)):
            return without_statement(statement, self._source)
        # The `return` after a skip goes with it.
        if len(parts(block)) == 2 and block.parent and block.parent.type == "if_statement":
            return without_statement(block.parent, self._source) if len(parts(block.parent)) == 2 else None
        return with_text((statement.start_byte, following.end_byte), "", self._source)

    def _flaws(self, kind: str, call: Node, function: Node | None) -> Iterator[Flaw]:
        block = self._outline.block_of(function) if function else None
        written, runner = self._source.field(call, "function"), self._outline.runner
        if kind != "context.skip" or not block or not block.body:
            return
        own_this = next((n for n in around(call) if n.type in FUNCTIONS and n.type != "arrow_function"), None)
        owner = self._outline.block_of(own_this) if own_this else self._outline.root
        if written == "this.skip" and runner == MOCHA.name and owner and owner.role == "suite":
            message = "In an arrow function `this` is not the test, so this throws instead of skipping."
            yield Flaw(FlawKind.SKIPS_NOTHING, "arrow", message, "Write the test as `function () { … }`.")
        elif runner == NODE_TEST.name and block.role == "test" and self._goes_on(call, block.body):
            message = (
                f"In node:test, {quote(written + '()')} only marks the test. "
                "The rest of it still runs, and a failure there is not counted."
            )
            is_mendable = (statement := _statement_of(call)) and parts(statement) == [call]
            mend = with_text(call.byte_range, f"return {self._source.text(call)}", self._source)
            yield Flaw(
                FlawKind.SKIPS_NOTHING, "goes on", message, "Return after it.", mend if is_mendable else None
            )

    def _goes_on(self, call: Node, body: Node) -> bool:
        statement = _statement_of(call)
        if not statement or statement.type != "expression_statement":
            return False
        is_followed = False
        for node in (statement, *around(statement)):
            if node == body or node.type in FUNCTIONS or node.type == "catch_clause":
                break
            later = [n for n in parts(node.parent) if n.start_byte > node.start_byte]
            if node.parent and node.parent.type in BLOCKS and later:
                if node == statement and any(each.type in _LEAVES for each in later):
                    return False
                is_followed |= any(
                    "(" in (text := self._source.text(each)) and not _ONLY_ENDS.match(text) for each in later
                )
        return is_followed and node == body


def _statement_of(call: Node) -> Node | None:
    outer = call.parent.parent if call.parent and call.parent.type == "await_expression" else call.parent
    return outer if outer and outer.type in ("expression_statement", "return_statement") else None
