"""The commands of a shell script, each with its words, its working folder and the `if`s around it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node

from bot import limits
from bot.errors import TooDeepError, UnreadableError
from bot.syntax.parsing import parse_in_time

COMPUTED = "$"
"""A word or folder that holds this is known only when the script runs."""

# GitHub fills these in before the shell sees them, and the grammar cannot read them.
_TEMPLATE = re.compile(r"\$\{\{.{0,5000}?\}\}", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\`$\n])')
_EXPANSIONS = frozenset({"simple_expansion", "expansion", "command_substitution", "arithmetic_expansion"})


class Word(NamedTuple):
    text: str
    """Without its quotes. Expansions stay as they are written."""
    line: int
    is_quoted: bool = False


class ShellCommand(NamedTuple):
    words: tuple[Word, ...]
    """For an assignment, the variable's name and then its value, or the items of its array."""
    folder: str = "."
    conditions: tuple[str, ...] = ()
    is_assignment: bool = False


def commands_in(script: str, line: int, folder: str, vital: re.Pattern[str]) -> list[ShellCommand]:
    """Read a script that starts on `line`. A syntax error counts only where it hides a match of `vital`."""
    reader = _ScriptWalk(script, line, folder, vital)
    masked = _TEMPLATE.sub(lambda match: re.sub(r"[^\n]", "x", _as_bytes(match[0])), script)
    root = parse_in_time(_language(), masked.encode(errors="replace") + b"\n").root_node
    return list(reader.visit(root, (), 0))


def _as_bytes(text: str) -> str:
    """Give one character for each byte, so that a mask keeps every offset."""
    return text.encode(errors="replace").decode("latin-1")


class _ScriptWalk:
    def __init__(self, script: str, line: int, folder: str, vital: re.Pattern[str]) -> None:
        self._data, self._line, self._vital = script.encode(errors="replace"), line, vital
        self._folder = folder
        self._pushed: list[str] = []

    def visit(self, node: Node, conditions: tuple[str, ...], depth: int) -> Iterator[ShellCommand]:
        if depth > limits.NESTING_LEVELS:
            raise TooDeepError
        if node.type == "variable_assignment":
            yield self._assignment(node, conditions)
        elif node.is_error:
            self._check(node)
        folder = self._folder
        for child, inner in self._branches(node, conditions):
            if child.named_child_count:
                yield from self.visit(child, inner, depth + 1)
        if node.type in ("subshell", "function_definition", "command_substitution"):
            self._folder = folder
        elif node.type == "command" and (words := self._words(node)):
            yield ShellCommand(words, self._folder, conditions)
            self._follow(words)

    def _check(self, error: Node) -> None:
        loose = (child for child in error.children if not child.named_child_count and child.type != "comment")
        if self._vital.search(" ".join(map(self._source, loose))):
            raise UnreadableError(f"shell syntax that we cannot read on line {self._line_of(error)}")

    def _branches(self, node: Node, outer: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
        """Yield each child with the conditions under which it runs."""
        if node.type == "case_item" and node.parent:
            subject, patterns = node.parent.child_by_field_name("value"), node.children_by_field_name("value")
            outer += (f"{self._spelled(subject)} in {'|'.join(map(self._spelled, patterns))}",)
        if node.type not in ("if_statement", "elif_clause"):
            yield from ((child, outer) for child in node.named_children)
            return
        inner, failed = outer, outer
        for child in node.children:
            if child.type == "then":
                inner, failed = (
                    (*outer, _test_of(node, self._data)),
                    (*outer, f"! {_test_of(node, self._data)}"),
                )
            yield child, failed if child.type in ("elif_clause", "else_clause") else inner
            if child.type == "elif_clause":
                failed += (f"! {_test_of(child, self._data)}",)

    def _assignment(self, node: Node, conditions: tuple[str, ...]) -> ShellCommand:
        value = node.child_by_field_name("value")
        items = [] if value is None else value.named_children if value.type == "array" else [value]
        words = (self._word(item) for item in (node.children[0], *items) if item.type != "comment")
        return ShellCommand(tuple(words), self._folder, conditions, is_assignment=True)

    def _words(self, command: Node) -> tuple[Word, ...]:
        parts = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
        # The grammar takes the arguments after `2>&1` or `>log` for more of its destinations.
        if (parent := command.parent) and parent.type == "redirected_statement":
            for redirect in parent.children_by_field_name("redirect"):
                parts += redirect.children_by_field_name("destination")[1:]
        return tuple(map(self._word, parts))

    def _follow(self, words: tuple[Word, ...]) -> None:
        program, arguments = words[0].text, [w.text for w in words[1:] if w.text not in ("--", "-P", "-L")]
        if program == "popd" or (program == "cd" and arguments == ["-"]):
            self._folder = self._pushed.pop() if self._pushed else COMPUTED
        elif program in ("cd", "pushd"):
            self._pushed += [self._folder] * (program == "pushd")
            target = arguments[0] if arguments else COMPUTED
            self._folder = inside(self._folder, target)

    def _word(self, node: Node) -> Word:
        return Word(self._unquoted(node), self._line_of(node), node.type in ("string", "raw_string"))

    def _unquoted(self, node: Node) -> str:
        if node.type in ("concatenation", "command_name"):
            return "".join(map(self._unquoted, node.children))
        source = self._source(node)
        if node.type == "raw_string":
            return source[1:-1]
        if node.type == "string":
            return _ESCAPE_IN_QUOTES.sub(lambda match: match[1].strip("\n"), source[1:-1])
        if node.type in _EXPANSIONS:
            return source.replace("`", COMPUTED)
        return _ESCAPE.sub(lambda match: match[1].strip("\n"), source)

    def _source(self, node: Node) -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace")

    def _spelled(self, node: Node | None) -> str:
        return " ".join(self._source(node).split()) if node else ""

    def _line_of(self, node: Node) -> int:
        return self._line + node.start_point[0]


def inside(folder: str, target: str) -> str:
    """Return where `cd target` leads. What follows a computed part is kept, as in `$/tests`."""
    if COMPUTED in target or target.startswith(("/", "~")):
        known = re.split(r"^.*[$})][^/]*|^[/~]", target, maxsplit=1, flags=re.DOTALL)[-1]
        folder, target = COMPUTED, known.lstrip("/")
    joined = posixpath.normpath(posixpath.join(folder, target))
    return COMPUTED if folder.startswith(COMPUTED) and not joined.startswith(COMPUTED) else joined


def _test_of(branch: Node, data: bytes) -> str:
    end = next((child.start_byte for child in branch.children if child.type == "then"), branch.end_byte)
    text = data[branch.children[0].end_byte : end].decode(errors="replace")
    return " ".join(text.replace("\\\n", " ").split()).rstrip("; ")


@cache
def _language() -> Language:
    import tree_sitter_bash

    return Language(tree_sitter_bash.language())
