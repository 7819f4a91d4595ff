"""The modules and tests of one Rust file. Inside a macro the grammar gives only tokens, so both are read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node

from bot import limits
from bot.errors import TooDeepError
from bot.evidence.runners import CARGO
from bot.model import TestId
from bot.scan.braces.files import page_of
from bot.scan.braces.namesakes import Namesakes
from bot.syntax.braces import is_comment, parts
from bot.vocabulary import Vocabulary, load_vocabulary

MAY_HOLD_TESTS = re.compile(r"#\[[^\]]{0,200}?(?:test|ignore|quickcheck)")
_WORTH_READING = re.compile(rf"{MAY_HOLD_TESTS.pattern}|\bmod\s+[\w#]+;")
_SIGNS = re.compile(r"[\[,]\s*ignore\b")
_HANDED_ON = re.compile(rb"\$\(\s*#\[\$\w+\]\s*\)[*?+]")
_BEFORE_AN_ITEM = ("pub", "async", "unsafe", "const", "extern")
_HOLDERS = (
    *("macro_invocation", "macro_definition", "macro_rule", "expression_statement"),
    *("token_tree", "token_repetition"),
)


class Meta(NamedTuple):
    """One `name`, `name = "value"` or `name(…)`, in an attribute."""

    name: str
    span: tuple[int, int]
    value: Node | None
    inner: Sequence["Meta"]


class Attribute(NamedTuple):
    meta: Meta
    span: tuple[int, int]


@dataclass(eq=False)
class RustItem:
    """A test, a module, a macro with tests in it, or the file."""

    start: Node
    names: tuple[str, ...]
    attributes: list[Attribute]
    body: Node | None = None
    is_test: bool = False
    is_elsewhere: bool = False
    """A module with a file of its own."""
    items: list["RustItem"] = field(default_factory=list)

    def inside(self) -> Iterator["RustItem"]:
        yield self
        for item in self.items:
            yield from item.inside()

    def tests(self) -> list["RustItem"]:
        return [each for each in self.inside() if each.is_test]

    @property
    def is_empty(self) -> bool:
        return self.is_test and self.body is not None and not parts(self.body)


class RustFile:
    def __init__(self, path: str, text: str, vocabulary: Vocabulary) -> None:
        self.path, self.vocabulary = path, vocabulary
        self.page = page_of(path, text, _language(), _SIGNS, b"///", b"//!", b"/**")
        self.source = self.page.source
        self.root = RustItem(self.source.root, (), [], self.source.root)
        self._read(self.source.root, self.root, 0)
        self.tests = Namesakes(self.root.tests(), self.id_of)

    def id_of(self, item: RustItem) -> TestId:
        return TestId(CARGO.name, self.path, item.names)

    def _read(self, holder: Node, owner: RustItem, depth: int) -> None:
        if depth > limits.NESTING_LEVELS:
            raise TooDeepError
        nodes = [node for node in holder.children if not is_comment(node)]
        attributes: list[Attribute] = []
        index, start = 0, None
        while index < len(nodes):
            start = start if attributes and start else nodes[index]
            attribute, is_inner, index = self._attribute(nodes, index)
            if attribute:
                (owner.attributes if is_inner else attributes).append(attribute)
            elif nodes[index].type in _BEFORE_AN_ITEM or self._is_visibility(nodes, index):
                index += 1
            else:
                index = self._item(nodes, index, RustItem(start, owner.names, attributes), owner, depth)
                attributes = []

    def _is_visibility(self, nodes: Sequence[Node], index: int) -> bool:
        """The `(crate)` after `pub`, or the `$(#[$attribute])*` by which a macro hands attributes on."""
        follows_pub = index > 0 and nodes[index - 1].type == "pub" and nodes[index].type == "token_tree"
        return follows_pub or bool(_HANDED_ON.fullmatch(self.source.data, *nodes[index].byte_range))

    def _attribute(self, nodes: Sequence[Node], index: int) -> tuple[Attribute | None, bool, int]:
        """Return the attribute that starts here, whether it is an inner one, and the index after it."""
        node = nodes[index]
        if node.type.endswith("attribute_item"):
            last, inside = index, parts(node)[0].children if parts(node) else []
        elif self.source.data[node.start_byte : node.start_byte + 1] == b"#" and node.child_count == 0:
            last = next((n for n in (index + 1, index + 2) if n < len(nodes) and nodes[n].child_count), index)
            inside = nodes[last].children[1:-1]
        else:
            return None, False, index
        if not (metas := self.metas(inside)):
            return None, False, index
        is_inner = self.source.data.startswith(b"#!", node.start_byte)
        return Attribute(metas[0], (node.start_byte, nodes[last].end_byte)), is_inner, last + 1

    def metas(self, nodes: Sequence[Node], depth: int = 0) -> list[Meta]:
        if depth > limits.NESTING_LEVELS:
            raise TooDeepError
        groups: list[list[Node]] = [[]]
        for node in nodes:
            if node.type == ",":
                groups.append([])
            elif not is_comment(node):
                groups[-1].append(node)
        metas = []
        for group in filter(None, groups):
            end = next((n for n, each in enumerate(group) if each.type in ("=", "token_tree")), len(group))
            name, last = "".join(map(self.source.text, group[:end])), group[-1]
            inner = self.metas(last.children[1:-1], depth + 1) if last.type == "token_tree" else ()
            value = last if end < len(group) - 1 and group[end].type == "=" else None
            metas.append(Meta(name, (group[0].start_byte, last.end_byte), value, inner))
        return metas

    def _item(self, nodes: Sequence[Node], index: int, item: RustItem, owner: RustItem, depth: int) -> int:
        """Read the item that starts here, and return the index after it."""
        node, end = nodes[index], index + 1
        kind, name = node.type.removesuffix("_item"), self.source.field(node, "name")
        item.body = node.child_by_field_name("body")
        if node.type in ("fn", "mod") and end < len(nodes):
            name = self.source.text(nodes[end])
            while end < len(nodes) and self.source.data[nodes[end].start_byte] not in b"{;":
                end += 1
            item.body, end = nodes[end] if end < len(nodes) and nodes[end].child_count else None, end + 1
        said = [meta.name for attribute in item.attributes for meta in given_by(attribute.meta)]
        is_marked = any(re.fullmatch(each, word) for each in self.vocabulary.rust_tests for word in said)
        if node.type == "token_tree" and "ignore" in said and parts(node):
            node = parts(node)[0]  # As in `cases! { #[ignore] (adds, "1 + 2") }`.
        if kind in ("fn", "function") or node.type == "identifier":
            # A macro may add `#[test]` itself, to a function or to a mere name.
            item.is_test = is_marked or ("ignore" in said and node.type != "function_item")
            item.names += (name.removeprefix("r#") or self.source.text(node),)
        elif kind == "mod":
            item.names += (name.removeprefix("r#"),)
            item.is_elsewhere = item.body is None
            if item.body:
                self._read(item.body, item, depth + 1)
        elif node.type in _HOLDERS and _WORTH_READING.search(self.source.text(node)):
            self._read(node, item, depth + 1)
        if item.is_test or item.items or kind == "mod":
            owner.items.append(item)
        return end


def given_by(meta: Meta) -> Sequence[Meta]:
    """List what an attribute applies, be it only under a condition."""
    return meta.inner[1:] if meta.name == "cfg_attr" else [meta]


def is_idle(test: TestId, text: str) -> bool:
    written = RustFile(test.path, text, load_vocabulary()).tests.by_id.get(test, [])
    return bool(written) and all(each.is_empty for each in written)


@cache
def _language() -> Language:
    import tree_sitter_rust

    return Language(tree_sitter_rust.language())
