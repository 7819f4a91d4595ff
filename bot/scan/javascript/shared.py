"""What a function of the file declares belongs to each suite that calls the function."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from bot import limits
from bot.scan.javascript.outline import Block, JsOutline
from bot.syntax.braces import around

# Functions that call each other can multiply their tests without end.
_MOST_STEPS = 20_000


def place_shared(outline: JsOutline) -> None:
    """Where that cannot be done for all, every test stays where it is written."""
    placer = _Placer(outline)
    if placer.has_helpers and (root := placer.placed()):
        outline.replant(root)


class _Placer:
    def __init__(self, outline: JsOutline) -> None:
        self._outline, self._steps = outline, 0
        self._inside: defaultdict[Node, list[tuple[Node, Block | Node]]] = defaultdict(list)
        """For each function and the file: the calls in it, each with what it declares or with its helper."""
        self._placed: set[Node] = set()
        self._followed: set[tuple[Block, Node]] = set()
        self._helpers: set[Node] = set()
        self._handed: dict[Node, Node] = {}
        waiting: list[tuple[Node, Block | Node]] = [(block.call, block) for block in outline.blocks]
        while waiting:
            call, what = waiting.pop()
            holder = outline.function_around(call) or outline.source.root
            self._inside[holder].append((call, what))
            if holder.parent and not outline.block_of(holder) and holder not in self._helpers:
                self._helpers.add(holder)
                waiting += ((each, holder) for each in self._calls(holder))
        self._times = Counter((holder, what) for holder, held in self._inside.items() for _, what in held)
        self.has_helpers = bool(self._helpers)

    def _calls(self, helper: Node) -> Iterator[Node]:
        """One that nothing here calls counts as called where it is written."""
        suites = {
            block.call for block in self._outline.blocks if block.role == "suite" and not block.function
        }
        is_used = False
        for use in self._outline.module.uses_of(helper):
            if use.parent and use.parent.type == "call_expression" and helper not in around(use):
                is_used = True
                yield use.parent
            elif use.parent and (call := use.parent.parent) and call in suites:  # `describe("x", shared)`
                is_used, self._handed[call] = True, helper
        if not is_used:
            yield helper

    def placed(self) -> Block | None:
        root = replace(self._outline.root, children=[])
        self._fill(root.call, root, (), 0)
        is_whole = all(block.call in self._placed for block in self._outline.blocks)
        return root if is_whole and self._steps <= _MOST_STEPS else None

    def _fill(self, function: Node, parent: Block, via: tuple[Node, ...], depth: int) -> None:
        if depth > limits.NESTING_LEVELS:
            self._steps = _MOST_STEPS + 1
        for call, what in sorted(self._inside[function], key=lambda each: each[0].start_byte):
            self._steps += 1
            if self._steps > _MOST_STEPS:
                return
            if isinstance(what, Block):
                names = parent.names + what.names[-1:] if what.title else parent.names
                block = replace(what, parent=parent, names=names, children=[], via=via)
                parent.children.append(block)
                self._placed.add(call)
                if inner := what.function or self._handed.get(call):
                    self._fill(inner, block, (), depth + 1)
            elif (parent, what) not in self._followed:
                # Several calls in one suite are the cases of its tests, and no one guard holds for all.
                self._followed.add((parent, what))
                is_alone = self._times[function, what] == 1
                self._fill(what, parent, (*via, call) if is_alone and call != what else via, depth + 1)
