"""The functions, calls and subtests of one Go file."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from posixpath import basename

from tree_sitter import Language, Node

from bot.scan.braces.files import page_of
from bot.syntax.braces import around, is_text, parts, written_text

SIGNS = re.compile(r"\.Skip|go:build")
_HANDLE_TYPE = re.compile(r"\*?(?:\w+\.)?(?:T|TB|B|F|C|TestingT|GinkgoTInterface)")
_USUAL_HANDLE = re.compile(r"(?:.*\.)?(?:t|tb|T|TB|T\(\)|GinkgoT\(\))")
_RUN = re.compile(rb"(?<=\.)Run\(")
_ONLY_SETS_UP = re.compile(r"[\w.()]+\.(?:Parallel|Helper|Logf?)\(")
# What follows the prefix must not be a lower-case letter, or `Testify` would be a test.
_TEST_NAME = re.compile(r"(?:Test|Fuzz)(?![a-z])")
_EXAMPLE_NAME = re.compile(r"Example(?![a-z])")
# Without it an example is compiled, and never run.
_OUTPUT = re.compile(r"(?://|/\*)\s*(?:unordered )?output:", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class GoFunction:
    file: "GoFile"
    node: Node
    body: Node
    name: str
    receiver: str
    """The type of a method."""

    @property
    def parameters(self) -> list[str]:
        """Their types."""
        listed = parts(self.node.child_by_field_name("parameters"))
        source = self.file.source
        return [source.field(p, "type") for p in listed for _ in p.children_by_field_name("name") or [p]]

    @property
    def takes_only_a_test(self) -> bool:
        is_plain = not (
            self.node.child_by_field_name("result") or self.node.child_by_field_name("type_parameters")
        )
        return is_plain and [each.rpartition(".")[2].lstrip("*") for each in self.parameters] in (
            ["T"],
            ["F"],
        )

    @cached_property
    def is_test(self) -> bool:
        if not self.file.path.endswith("_test.go"):
            return False
        if _EXAMPLE_NAME.match(self.name) and not (self.receiver or self.parameters):
            return bool(_OUTPUT.search(self.file.source.text(self.body)))
        if not _TEST_NAME.match(self.name):
            return False
        if self.receiver:  # testify hands a method nothing, and gocheck a `*C`.
            takes = [each.rpartition(".")[2].lstrip("*") for each in self.parameters]
            return takes in ([], ["C"]) and not self.node.child_by_field_name("result")
        return self.takes_only_a_test


@dataclass(frozen=True)
class Subtest:
    call: Node
    body: Node
    name: str | None
    """As `go test` prints it; None where it is computed."""


class GoFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.page = page_of(path, text, _language(), SIGNS)
        self.source = self.page.source
        self.functions = [
            GoFunction(self, node, body, self.source.field(node, "name"), self._receiver(node))
            for node in self.source.root.named_children
            if node.type.endswith("_declaration") and (body := node.child_by_field_name("body"))
        ]

    def _receiver(self, node: Node) -> str:
        declared = parts(node.child_by_field_name("receiver"))
        return self.source.field(declared[0], "type").lstrip("*").partition("[")[0] if declared else ""

    @cached_property
    def package(self) -> str:
        """A folder may hold two: `sums` and `sums_test`."""
        clauses = (node for node in self.source.root.named_children if node.type == "package_clause")
        return next((self.source.text(node).split()[-1] for node in clauses), "")

    @cached_property
    def embedded(self) -> list[tuple[str, str]]:
        """Each struct with a type whose methods it takes over."""
        specs = (
            spec
            for node in parts(self.source.root)
            if node.type == "type_declaration"
            for spec in parts(node)
        )
        return [
            (self.source.field(spec, "name"), self.source.field(field, "type"))
            for spec in specs
            for listed in parts(spec.child_by_field_name("type"))
            for field in parts(listed)
            if field.type == "field_declaration" and not field.child_by_field_name("name")
        ]

    @property
    def imports(self) -> dict[Node, str]:
        """By the name that the code most likely knows each by."""
        found = {}
        for node in parts(self.source.root):
            listed = parts(node) if node.type == "import_declaration" else []
            specs = parts(listed[0]) if listed and listed[0].type == "import_spec_list" else listed
            for spec in specs:
                path = re.sub(r"[/.]v\d+$", "", self.source.field(spec, "path")[1:-1])
                found[node if len(specs) == 1 else spec] = self.source.field(spec, "name") or basename(path)
        return found

    def function_at(self, offset: int) -> GoFunction | None:
        index = bisect_right(self.functions, offset, key=lambda function: function.node.start_byte) - 1
        return self.functions[index] if index >= 0 and offset < self.functions[index].node.end_byte else None

    def calls(self, name: re.Pattern[bytes], inside: Node | None = None) -> Iterator[Node]:
        """Find calls by the last name before their brackets."""
        for match in self.source.find(name, inside):
            callee = self.source.node_at(match.start())
            if callee.type == "field_identifier" and callee.parent:
                callee = callee.parent
            if (call := callee.parent) and call.child_by_field_name("function") == callee:
                yield call

    def arguments(self, call: Node) -> list[Node]:
        return parts(call.child_by_field_name("arguments"))

    def is_handle(self, text: str, at: Node) -> bool:
        """Tell whether an expression is what a test is handed, such as `t` or `s.T()`."""
        owner = self._declarer(text, at)
        return bool(_HANDLE_TYPE.fullmatch(owner[1]) if owner else _USUAL_HANDLE.fullmatch(text))

    def _declarer(self, name: str, at: Node) -> tuple[Node, str] | None:
        for node in around(at):
            for parameter in parts(node.child_by_field_name("parameters")):
                if name in map(self.source.text, parameter.children_by_field_name("name")):
                    return node, self.source.field(parameter, "type")
        return None

    def subtests(self, function: GoFunction) -> list[Subtest]:
        return self._subtests.get(function, [])

    @cached_property
    def _subtests(self) -> dict[GoFunction, list[Subtest]]:
        found: dict[GoFunction, list[Subtest]] = {}
        for call in self.calls(_RUN):
            function, arguments = self.function_at(call.start_byte), self.arguments(call)
            runner = self.source.field(call, "function").removesuffix(".Run")
            if function and len(arguments) == 2 and (function.receiver or self.is_handle(runner, call)):
                title, work = arguments
                if is_text(title) or work.type == "func_literal" or self.is_handle(runner, call):
                    name = re.sub(r"\s", "_", written_text(title, self.source)) if is_text(title) else None
                    subtest = Subtest(call, work.child_by_field_name("body") or work, name or None)
                    found.setdefault(function, []).append(subtest)
        return found

    def subtests_around(self, node: Node, function: GoFunction) -> list[Subtest]:
        """List them from the outside in."""
        by_body = {each.body.id: each for each in self.subtests(function)}
        return (
            [by_body[each.id] for each in (node, *around(node)) if each.id in by_body][::-1]
            if by_body
            else []
        )

    def is_idle(self, names: Sequence[str]) -> bool:
        """Tell whether a test or subtest does nothing that could fail."""
        bodies = [f.body for f in self.functions if f.name == names[-1]]
        bodies += [
            s.body for f in self.functions if f.name in names for s in self.subtests(f) if s.name == names[-1]
        ]
        return bool(bodies) and all(self.does_nothing(body) for body in bodies)

    def does_nothing(self, body: Node, but: Node | None = None) -> bool:
        statements = [each for listed in parts(body) for each in parts(listed) if each != but]
        return body.type == "block" and all(
            _ONLY_SETS_UP.match(self.source.text(each)) for each in statements
        )


@cache
def _language() -> Language:
    import tree_sitter_go

    return Language(tree_sitter_go.language())
