"""Scan one file as an edit would leave it, and refuse an edit that damages it."""

from dataclasses import dataclass

from bot.engine.edits import EditError, apply_edits
from bot.scan.scanners import scan, tidying_edits
from bot.snapshot import Blobs, Entry, Tree, blob_id
from bot.syntax.python import parse_python, read_python, statements_in
from bot.table import Table
from bot.text import decode
from bot.vocabulary import Vocabulary


@dataclass(frozen=True)
class _WithFile:
    rest: Blobs
    oid: str
    data: bytes

    def read(self, oid: str) -> bytes:
        return self.data if oid == self.oid else self.rest.read(oid)


@dataclass(frozen=True)
class EditedFile:
    tree: Tree
    path: str
    vocabulary: Vocabulary

    def scan(self, data: bytes) -> Table:
        oid = blob_id(data)
        tree = Tree({**self.tree.entries, self.path: Entry(oid)}, _WithFile(self.tree.blobs, oid, data))
        return scan(tree, [self.path], self.vocabulary)

    def tidied(self, before: bytes, after: bytes) -> bytes:
        edits = tidying_edits(self.path, decode(before), decode(after), self.tree, self.vocabulary)
        return apply_edits(after, edits) if edits else after

    def checked(self, before: bytes, after: bytes, was: Table) -> Table:
        now = self.scan(after)
        is_broken = self.path.endswith(".py") and _breaks(before, after)
        if is_broken or len(now.not_analysed) > len(was.not_analysed):
            raise EditError("the file would no longer parse")
        if lost := {test.id for test in was.tests}.difference(test.id for test in now.tests):
            raise EditError(f"the file would lose {min(lost)}")
        return now


def _breaks(before: bytes, after: bytes) -> bool:
    """Ask Python's own parser, unless the file's syntax is newer than this interpreter."""
    return not _parses(after) and (_parses(before) or _faults(after) > _faults(before))


def _parses(data: bytes) -> bool:
    return statements_in(read_python(data).decode()) is not None


def _faults(data: bytes) -> int:
    """Count syntax errors, and the empty blocks that tree-sitter accepts."""
    source = parse_python(data)
    count, waiting = sum(1 for _ in source.errors()), [source.root]
    while waiting:
        node = waiting.pop()
        children = [child for child in node.named_children if child.type != "comment"]
        count += node.type == "block" and not children
        waiting += children
    return count
