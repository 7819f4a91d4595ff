"""The statements of one body that could matter, each with the guards that lead to it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tree_sitter import Node

from bot.scan.python.folding import statement_end
from bot.scan.python.outline import (
    COMPOUND,
    DEFINITIONS,
    IMPORTS,
    Assignment,
    Class,
    Function,
    Import,
    Module,
    Snippet,
    bindings_in,
    blocks_of,
    check_syntax,
    snippet,
)
from bot.syntax.python import PythonSource, first_line, last_line, parse_parts

# A test of skipping itself: the skip is expected, and caught.
_CATCHES_SKIP = re.compile(r"raises\w*\(\s*[\w.]*skip", re.IGNORECASE)
_CATCHES_ALL = re.compile(r"except(?: +(?:Base)?Exception\b|(?=:))")
_PASSES_IT_ON = re.compile(r"\braise\b|skip|fail|assert|exit", re.IGNORECASE)
_HANDLES_SKIP = re.compile(r"except\b([^:]*(?:skip|xfail)[^:]*):", re.IGNORECASE)
_ENDS_THE_TEST = re.compile(r"\b(?:raise|return)\b|(?:skip|xfail)\w*\(", re.IGNORECASE)
_WORD = re.compile(r"\w+")


class Guard(NamedTuple):
    text: str
    line: int
    holds: bool = True
    kind: Literal["if", "exit", "except", "maybe", "nested", "caught", "handled"] = "if"
    """`exit` is an earlier `if` that leaves; `maybe` a loop or the like; `nested` an inner function.

    The last two are no conditions, but handlers around the statement: `caught` swallows every `Exception`,
    and `handled` a skip that it names.
    """

    @property
    def is_handler(self) -> bool:
        return self.kind in ("caught", "handled")


GuardChain = tuple[Guard, ...]


class Step(NamedTuple):
    kind: Literal["statement", "raise", "return", "assignment", "decorator", "operand"]
    value: Snippet
    guards: GuardChain
    line: int
    target: str = ""
    """What an assignment assigns to."""
    removable: tuple[int, int] | None = None
    """The lines that can go with it: itself, and the `if`s that hold nothing else."""
    lead_in: str = ""
    """For a return, the statements before it in its block."""

    @property
    def is_nested(self) -> bool:
        return any(guard.kind == "nested" for guard in self.guards)


@dataclass
class Body:
    steps: list[Step] = field(default_factory=list)
    variables: dict[str, list[Import | Assignment]] = field(default_factory=dict)
    does_other_work: bool = False
    """It asserts, yields or calls something for its effect, apart from its steps."""


class Mentions(NamedTuple):
    """Where the words of interest stand in one file."""

    offsets: tuple[int, ...] = ()

    def within(self, start: int, end: int) -> "Mentions":
        return Mentions(self.offsets[bisect_left(self.offsets, start) : bisect_left(self.offsets, end)])

    def any_in(self, start: int, end: int) -> bool:
        return bisect_left(self.offsets, start) < bisect_left(self.offsets, end)


def read_body(function: Function, mentions: Mentions, *, to_the_end: bool = True) -> Body:
    """List every return, and the other statements that mention something of interest.

    Without `to_the_end`, it may stop after the last mention.
    """
    mentions = mentions.within(function.body_start, function.end)
    data, end = function.module.data, function.end
    is_cut = mentions.offsets and not to_the_end
    stop = statement_end(data, function.body_start, mentions.offsets[-1], end) if is_cut else end
    source = parse_parts(data, [(function.start, stop)], function.line)
    if stop < end and source.root.has_error:
        source, stop = parse_parts(data, [(function.start, end)], function.line), end
    check_syntax(source)
    walk = _Walk(source, mentions, enters_definitions=True)
    definition = source.root.named_child(0)
    if block := definition and definition.child_by_field_name("body"):
        walk.block(block, (), None, has_more=stop < end)
    return walk.body


def read_top_level(owner: Module | Class, mentions: Mentions) -> Body:
    """The same for the statements of a module or a class, without their definitions."""
    if not any(mentions.any_in(*span) for span in owner.statements):
        return Body()
    source = (owner if isinstance(owner, Module) else owner.module).skeleton()
    block: Node | None = source.root
    if isinstance(owner, Class):
        keyword = source.root.descendant_for_byte_range(owner.start, owner.start + 1)
        block = keyword.parent.child_by_field_name("body") if keyword and keyword.parent else None
    walk = _Walk(source, mentions, enters_definitions=False)
    if block:
        walk.block(block, (), None)
    return walk.body


class _Walk:
    def __init__(self, source: PythonSource, mentions: Mentions, enters_definitions: bool) -> None:
        self.body = Body()
        self._source = source
        self._words = mentions
        self._enters_definitions = enters_definitions

    def block(
        self, block: Node, guards: GuardChain, removable: tuple[int, int] | None, has_more: bool = False
    ) -> None:
        """`removable` are the lines that could go if this block were left empty."""
        statements = [node for node in block.named_children if node.type != "comment"]
        for statement in statements:
            kind = statement.type
            if not (self._enters_definitions or (kind not in DEFINITIONS and self._mentions(statement))):
                continue
            lines = self._own_lines(statement) if has_more or len(statements) > 1 else removable
            if kind == "if_statement":
                guards += self._branches(statement, guards, lines)
            elif kind in COMPOUND:
                steps = len(self.body.steps)
                self._compound(statement, guards)
                if any(step.kind == "return" and not step.is_nested for step in self.body.steps[steps:]):
                    guards += (Guard("an earlier return", first_line(statement), False, "maybe"),)
            elif kind in DEFINITIONS:
                self._definition(statement, guards)
            elif kind == "return_statement":
                self._return(statement, guards, block)
            else:
                self._simple(statement, guards, lines)

    def _own_lines(self, node: Node) -> tuple[int, int] | None:
        data, start = self._source.data, node.start_byte
        if (
            data[start - node.start_point[1] : start].strip()
            or data[node.end_byte : node.end_byte + 1] == b";"
        ):
            return None
        return first_line(node), last_line(node)

    def _mentions(self, node: Node) -> bool:
        return self._words.any_in(node.start_byte, node.end_byte)

    def _bind_opaquely(self, names: str) -> None:
        for name in _WORD.findall(names):
            self.body.variables.setdefault(name, []).append(Assignment(None))

    def _branches(self, statement: Node, guards: GuardChain, lines: tuple[int, int] | None) -> GuardChain:
        """Walk an `if`, and return what must be false for the code after it to be reached."""
        clauses = [statement, *statement.children_by_field_name("alternative")]
        passed: GuardChain = ()
        exits: GuardChain = ()
        for clause in clauses:
            test = clause.child_by_field_name("condition")
            block = clause.child_by_field_name("consequence") or clause.child_by_field_name("body")
            if block is None:
                continue
            if test is None:
                self.block(block, guards + passed, None)
                if len(passed) == 1 and _leaves(block):
                    exits += (passed[0]._replace(holds=True, kind="exit"),)
                continue
            guard = Guard(self._source.text(test), first_line(clause))
            is_whole = len(clauses) == 1 and ":=" not in guard.text
            self.block(block, (*guards, *passed, guard), lines if is_whole else None)
            if _leaves(block):
                exits += (guard._replace(holds=False, kind="exit" if len(exits) == len(passed) else "maybe"),)
            passed += (guard._replace(holds=False),)
        return exits

    def _compound(self, statement: Node, guards: GuardChain) -> None:
        for block in blocks_of(statement):
            clause = block.parent or statement
            header = self._source.data[clause.start_byte : block.start_byte].decode(errors="replace")
            header = " ".join(re.sub(r"#.*", "", header).split()).removesuffix(":")
            if clause.type == "with_statement":
                self._with(clause, header, guards)
                if not _CATCHES_SKIP.search(header):
                    self.block(block, guards, None)
            elif clause.type == "try_statement":
                self.block(block, (*guards, *self._swallowing(clause)), None)
            elif clause.type == "finally_clause":
                self.block(block, guards, None)
            elif clause.type == "match_statement":
                self._compound(block, guards)
            else:
                if target := clause.child_by_field_name("left"):
                    self._bind_opaquely(self._source.text(target))
                kind: Literal["except", "maybe"] = "except" if header.startswith("except") else "maybe"
                self.block(
                    block, (*guards, Guard(header.partition(" as ")[0], first_line(clause), kind=kind)), None
                )

    def _swallowing(self, statement: Node) -> Iterator[Guard]:
        handlers = [node for node in statement.named_children if node.type == "except_clause"]
        texts = [self._source.text(handler) for handler in handlers]
        for handler, text in zip(handlers, texts, strict=True):
            if (match := _HANDLES_SKIP.match(text)) and not _ENDS_THE_TEST.search(text, match.end()):
                yield Guard(match[1], first_line(handler), kind="handled")
        if not any(_PASSES_IT_ON.search(text) for text in texts):
            for handler, text in zip(handlers, texts, strict=True):
                if match := _CATCHES_ALL.match(text):
                    yield Guard(match[0], first_line(handler), kind="caught")

    def _with(self, statement: Node, header: str, guards: GuardChain) -> None:
        self._bind_opaquely(" ".join(re.findall(r" as (\w+)", header)))
        clause = statement.named_children[0]
        for item in clause.named_children if self._mentions(clause) else ():
            value = item.child_by_field_name("value")
            if value and value.type == "as_pattern":
                value = value.named_children[0]
            if value:
                self.body.steps.append(
                    Step("operand", snippet(self._source, value), guards, first_line(value))
                )

    def _definition(self, node: Node, guards: GuardChain) -> None:
        *above, inner = node.named_children if node.type == "decorated_definition" else [node]
        name, block = inner.child_by_field_name("name"), inner.child_by_field_name("body")
        if name:
            self._bind_opaquely(self._source.text(name))
        if not (name and block and self._mentions(node)):
            return
        inside = (*guards, Guard(self._source.text(name), first_line(inner), kind="nested"))
        for decorator in above:
            if decorator.type == "decorator" and self._mentions(decorator):
                value = snippet(self._source, decorator.named_children[0])
                self.body.steps.append(Step("decorator", value, inside, value.line))
        self.block(block, inside, None)

    def _return(self, statement: Node, guards: GuardChain, block: Node) -> None:
        line = first_line(statement)
        returned = statement.named_child(0) if statement.named_child_count else None
        value = (
            snippet(self._source, returned) if returned else Snippet("None", line, line, statement.start_byte)
        )
        lead_in = self._source.data[block.start_byte : statement.start_byte].decode(errors="replace")
        self.body.steps.append(Step("return", value, guards, line, lead_in=lead_in))

    def _simple(self, statement: Node, guards: GuardChain, lines: tuple[int, int] | None) -> None:
        kind = statement.type
        if kind in IMPORTS or kind == "expression_statement":
            for name, binding in bindings_in(self._source, statement):
                self.body.variables.setdefault(name, []).append(binding)
        elif kind in ("global_statement", "nonlocal_statement"):
            self._bind_opaquely(self._source.text(statement))
        if kind not in ("expression_statement", "raise_statement", "assert_statement"):
            return
        value = statement.named_child(0) if statement.named_child_count else None
        if value is None or value.type == "string":
            return
        if self._mentions(value):
            self._add(statement, value, guards, lines)
        elif kind == "assert_statement" or value.type in ("call", "yield", "await"):
            self.body.does_other_work |= kind != "raise_statement"

    def _add(self, statement: Node, value: Node, guards: GuardChain, lines: tuple[int, int] | None) -> None:
        line = first_line(statement)
        targets = list(_assignment_chain(value))
        if targets:
            left, right = targets[0].child_by_field_name("left"), targets[-1].child_by_field_name("right")
            if left and right:
                found = snippet(self._source, right)
                self.body.steps.append(
                    Step("assignment", found, guards, line, self._source.text(left), lines)
                )
        elif statement.type == "raise_statement":
            self.body.steps.append(Step("raise", snippet(self._source, value), guards, line, removable=lines))
        elif statement.type == "assert_statement" or value.type == "yield":
            self.body.steps.append(Step("operand", snippet(self._source, value), guards, line))
        else:
            self.body.steps.append(
                Step("statement", snippet(self._source, value), guards, line, removable=lines)
            )


def _assignment_chain(node: Node | None) -> Iterator[Node]:
    while node is not None and node.type in ("assignment", "augmented_assignment"):
        yield node
        node = node.child_by_field_name("right")


def _leaves(block: Node) -> bool:
    last = next((node for node in reversed(block.named_children) if node.type != "comment"), None)
    return last is not None and last.type in ("return_statement", "continue_statement", "break_statement")
