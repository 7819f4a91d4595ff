"""The suites, tests and hooks of one JavaScript file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from bot import limits
from bot.errors import TooDeepError
from bot.model import TestId
from bot.scan.braces.branches import FUNCTIONS
from bot.scan.braces.namesakes import Namesakes
from bot.scan.javascript.callees import WORDS, Callee, Callees, JsSwitch, Role
from bot.scan.javascript.names import JsModule, arguments
from bot.syntax.braces import around, is_text, parts, written_text
from bot.vocabulary import Vocabulary

_CHAIN = (
    "member_expression",
    "subscript_expression",
    "call_expression",
    "parenthesized_expression",
    "ternary_expression",
)
_SUBTEST = re.compile(rb"(?<![\w$.])[\w$]++(?=\.test\()")
_CALLED = re.compile(r"(?<![\w$.])[\w$]++(?=[.(])")
_RENAMED = (
    r"\b(?:{0})(?: as |: ?)([\w$]+)|(?<![\w$])([\w$]++)(?=\s*=[^;]{{0,200}}?\b(?:{0})\b)|function ([\w$]+)"
)


@dataclass(eq=False)
class Block:
    """A call that declares a suite, a test or a hook, or else the file itself."""

    role: Role
    call: Node
    switches: Sequence[JsSwitch] = ()
    title: Node | None = None
    function: Node | None = None
    """What it runs, where that is written in the call."""
    has_work: bool = True
    parent: "Block | None" = None
    names: tuple[str, ...] = ()
    children: list["Block"] = field(default_factory=list)
    via: tuple[Node, ...] = ()
    """The calls of functions of the file that lead from its parent to it."""

    @property
    def body(self) -> Node | None:
        return self.function.child_by_field_name("body") if self.function else None

    def inside(self) -> Iterator["Block"]:
        waiting = [self]
        while waiting:
            yield (block := waiting.pop())
            waiting += reversed(block.children)

    def tests(self) -> Iterator["Block"]:
        """Itself too: in node:test a test may hold others."""
        return (block for block in self.inside() if block.role == "test")

    def outward(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    @property
    def extent(self) -> "Block":
        """What a skip in its function acts on."""
        return self.parent if self.role == "hook" and self.parent else self


class JsOutline:
    def __init__(self, module: JsModule, vocabulary: Vocabulary) -> None:
        self.module, self.source, self._vocabulary = module, module.source, vocabulary
        self.callees = Callees(module, vocabulary)
        self.root = Block("suite", self.source.root)
        self.blocks: list[Block] = []
        self.statements: list[tuple[Node, JsSwitch]] = []
        """Calls that look like a declaration and skip what is around them, as `test.skip(isSlow)` does."""
        self.runner = ""
        self._by_function: dict[int, Block] = {}
        for call, callee in self._calls():
            self._add(call, callee)
        self._written = {block.call: block.names for block in self.blocks}
        self.twins = {block.call: [block] for block in (self.root, *self.blocks)}
        """What each call declares: one block, or one in each suite that shares it."""

    def replant(self, root: Block) -> None:
        self.root, *self.blocks = root.inside()
        self.twins = {}
        for block in root.inside():
            self.twins.setdefault(block.call, []).append(block)
        self._by_function = {block.function.id: block for block in reversed(self.blocks) if block.function}

    def scope_of(self, block: Block) -> str:
        """By where it is written, which one more caller does not change."""
        return "::".join(self._written.get(block.call, ()))

    def _calls(self) -> Iterator[tuple[Node, Callee]]:
        """In the order of the file, so that each finds the block around it."""
        known = "|".join(map(re.escape, self._vocabulary.js_test_functions))
        aliases = {"".join(each) for each in re.findall(_RENAMED.format(known), self.source.data.decode())}
        aliases.update(filter(self.callees.may_declare, set(_CALLED.findall(self.source.data.decode()))))
        names = "|".join([known, *WORDS, *map(re.escape, sorted(aliases))])
        starts = re.compile(rf"(?<![\w$.])[xf]?(?:{names})(?![\w$])(?=\s*[.(`<:)\[])".encode())
        subtests = {match.start() for match in self.source.find(_SUBTEST)}
        seen = set()
        for offset in sorted({match.start() for match in self.source.find(starts)} | subtests):
            name = self.source.node_at(offset)
            if (call := _outermost_call(name)) is None or call.id in seen:
                continue
            seen.add(call.id)
            callee = self.callees.of(call.child_by_field_name("function") or call)
            if callee is None and offset in subtests and self.handed_by(name) and name.parent:
                call, callee = name.parent.parent or call, Callee("test")
            if callee:
                yield call, callee

    def _add(self, call: Node, callee: Callee) -> None:
        given, parent = arguments(call), self.block_at(call)
        work = [
            each for each in given[callee.role != "hook" :] if each.type != "object" and each.type != "number"
        ]
        function = next((each for each in work if each.type in FUNCTIONS), None)
        is_titled = bool(given) and (is_text(given[0]) or bool(function) or len(work) > len(_texts(work)))
        if callee.role != "hook" and not is_titled:
            self.statements += ((call, switch) for switch in callee.switches[-1:] if switch.word in WORDS)
            return
        if len(parent.names) > limits.NESTING_LEVELS:
            raise TooDeepError
        title = given[0] if callee.role != "hook" else None
        names = (written_text(title, self.source, "${{{}}}"),) if title else ()
        switches = (*callee.switches, *self._options(given))
        block = Block(callee.role, call, switches, title, function, bool(work), parent, parent.names + names)
        parent.children.append(block)
        self.blocks.append(block)
        if function:
            self._by_function[function.id] = block

    def _options(self, given: Sequence[Node]) -> Iterator[JsSwitch]:
        """Read `{ skip: isWindows }`, and `{ skip }`."""
        for index, written in enumerate(given[1:3]):
            binding = self.module.binding(written) if written.type == "identifier" else None
            options = binding.value if binding and binding.value else written
            for pair in parts(options) if options.type == "object" else ():
                word = (self.source.field(pair, "key") or self.source.text(pair)).strip("'\"")
                if word in ("skip", "only", "todo", "fails"):
                    span = self._with_its_comma(pair)
                    if options == written and len(parts(options)) == 1:
                        span = (given[index].end_byte, written.end_byte)
                    value = pair.child_by_field_name("value") or pair
                    yield JsSwitch(
                        f"{{{word}}}", pair.byte_range, (span, ""), ((value, True),), options != written
                    )

    def _with_its_comma(self, pair: Node) -> tuple[int, int]:
        comma = pair.next_sibling
        return pair.start_byte, comma.end_byte if comma and comma.type == "," else pair.end_byte

    def block_at(self, node: Node) -> Block:
        return next((self._by_function[n.id] for n in around(node) if n.id in self._by_function), self.root)

    def block_of(self, function: Node) -> Block | None:
        return self._by_function.get(function.id)

    def function_around(self, node: Node) -> Node | None:
        """Return the closest function that a test runs or that has a name. A callback counts as called."""
        functions = (each for each in around(node) if each.type in FUNCTIONS)
        return next((each for each in functions if self.block_of(each) or self.module.name_of(each)), None)

    def handed_by(self, name: Node) -> Block | None:
        """Return the test or hook that has this name as a parameter."""
        binding = self.module.binding(name) if name.type == "identifier" else None
        block = self.block_of(binding.node) if binding and binding.position is not None else None
        return block if block and block.role != "suite" else None

    def id_of(self, block: Block) -> TestId:
        return TestId(self.runner, self.module.path, block.names)

    @cached_property
    def tests(self) -> Namesakes[Block]:
        return Namesakes(self.root.tests(), self.id_of)


def _texts(nodes: Sequence[Node]) -> list[Node]:
    """In `test.skip(isSlow, "takes " + time)` the second argument is a reason, and no work."""
    return [each for each in nodes if is_text(each) or each.type == "binary_expression"]


def _outermost_call(name: Node) -> Node | None:
    """Climb from `test` to the last call of `test.each(rows)(…)`, and not on to a `.timeout(9)` after it."""
    node, found = name, None
    # As in `onDocker(describe)(…)`.
    if name.parent and name.parent.type == "arguments" and name.parent.parent:
        node = name.parent.parent
    for outer in around(node):
        is_callee = outer.type == "call_expression" and outer.child_by_field_name("function") == node
        if outer.type not in _CHAIN or (outer.type == "call_expression" and not is_callee):
            break
        if is_callee:
            found = outer
            if any(each.type in FUNCTIONS for each in arguments(outer)[1:]):
                break
        node = outer
    return found
