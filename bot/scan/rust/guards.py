"""What the conditions of `cfg` say of the platform."""

from tree_sitter import Node

from bot.conditions import ALWAYS, NEVER, Condition, Unknown, When, all_of, any_of, negate
from bot.scan.braces.branches import Branch
from bot.scan.rust.outline import Meta, RustFile
from bot.syntax.braces import parts, written_text
from bot.vocabulary.platforms import on_system, on_unix

# By custom nobody sets these.
_NEVER_SET = ("false", "FALSE", "ignore", "never", "disabled")


class RustMeaning:
    def __init__(self, file: RustFile) -> None:
        self._file, self._source, self._vocabulary = file, file.source, file.vocabulary
        self.mistaken: dict[Node, None] = {}
        """The strings that were given for `target_os`, and are none of its values."""

    def __call__(self, node: Node) -> Condition | None:
        is_cfg = node.type == "macro_invocation" and self._source.field(node, "macro") == "cfg"
        metas = self._file.metas(parts(node)[-1].children[1:-1]) if is_cfg else []
        return self._of(metas[0]) if metas else None

    def branch(self, meta: Meta) -> Branch:
        return Branch(When((self.spelled(meta),), self._of(meta)), meta.span[0])

    def spelled(self, meta: Meta) -> str:
        if meta.name in ("all", "any", "not"):
            return f"{meta.name}({', '.join(map(self.spelled, meta.inner))})"
        return f"{meta.name} = {self._source.text(meta.value)}" if meta.value else meta.name

    def _of(self, meta: Meta) -> Condition:
        if meta.name in ("all", "any", "not"):
            inner = [self._of(each) for each in meta.inner]
            return (
                any_of(inner)
                if meta.name == "any"
                else all_of(inner)
                if meta.name == "all"
                else negate(all_of(inner))
            )
        value = written_text(meta.value, self._source) if meta.value else meta.name
        if meta.name == "target_os" and meta.value and meta.value.type == "string_literal":
            if value in self._vocabulary.rust_systems:
                return on_system(value, self._vocabulary)
            self.mistaken[meta.value] = None
            return NEVER
        if meta.name == "target_family" or not meta.value:
            if value == "unix":
                return on_unix(self._vocabulary)
            if value in ("windows", "wasm") and (value == "windows" or meta.value):
                return on_system(value, self._vocabulary)
        if meta.name in ("test", "true"):
            return ALWAYS
        return NEVER if meta.name in _NEVER_SET else Unknown(self.spelled(meta))
