"""The classes, methods and annotations of one Java file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Language, Node

from bot import limits
from bot.errors import TooDeepError
from bot.evidence.runners import JUNIT
from bot.model import TestId
from bot.scan.braces.files import page_of
from bot.scan.braces.namesakes import Namesakes
from bot.syntax.braces import around, parts
from bot.vocabulary import Vocabulary

JUNIT_4, JUNIT_5, TESTNG = "JUnit 4", "JUnit 5", "TestNG"
_SIGNS = re.compile(r"@(?:Ignore|Disabled|Enabled)|assum|SkipException|enabled")
_CLASSES = ("class_declaration", "interface_declaration", "record_declaration")
_METHODS = ("method_declaration", "constructor_declaration")


class Annotation(NamedTuple):
    node: Node
    name: str
    values: dict[str, Node]
    """A lone one stands under `value`."""


@dataclass(eq=False)
class Member:
    """A class or a method."""

    node: Node
    names: tuple[str, ...]
    annotations: list[Annotation]
    modifiers: set[str]
    owner: "Member | None"
    members: list["Member"] = field(default_factory=list)
    framework: str | None = None
    """Set for a test; empty where it cannot be told."""
    hides_test: bool = False
    """It overrides a test of JUnit 5, which does not hand its `@Test` down."""

    @property
    def is_class(self) -> bool:
        return self.node.type in _CLASSES

    @property
    def body(self) -> Node | None:
        return self.node.child_by_field_name("body")

    @property
    def is_empty(self) -> bool:
        return not self.is_class and not parts(self.body)

    @property
    def is_bare_override(self) -> bool:
        return [each.name for each in self.annotations] == ["Override"]

    def annotation(self, *names: str) -> Annotation | None:
        return next((each for each in self.annotations if each.name in names), None)

    def inside(self) -> Iterator["Member"]:
        yield self
        for member in self.members:
            yield from member.inside()


class JavaFile:
    def __init__(self, path: str, text: str, vocabulary: Vocabulary) -> None:
        self.path, self.vocabulary = path, vocabulary
        self.page = page_of(path, text, _language(), _SIGNS, b"/**")
        self.source = source = self.page.source
        declared = (node for node in parts(source.root) if node.type == "import_declaration")
        self.imports = {
            node: re.sub(r"^import\s+(?:static\s+)?|[\s;]", "", source.text(node)) for node in declared
        }
        self.members = [each for top in self._members(source.root, None) for each in top.inside()]
        self._by_node = {member.node.id: member for member in self.members}
        for member in self.members:
            member.framework = None if member.is_class else self._framework(member)
        for member in self.members:
            # Its tests are written in another file, so it stands for them.
            is_heir = member.node.child_by_field_name("superclass") and "abstract" not in member.modifiers
            # Inside another class, a name such as `TestReader` is that of a stand-in.
            is_named = re.search("(?:Tests?|TestCase|IT)$", member.names[-1]) or (
                member.names[-1].startswith("Test") and not member.owner
            )
            if is_heir and is_named and not self.written_in(member):
                member.framework = ""

    def _members(self, body: Node | None, owner: Member | None) -> Iterator[Member]:
        if owner and len(owner.names) > limits.NESTING_LEVELS:
            raise TooDeepError
        for node in parts(body):
            if node.type in (*_CLASSES, *_METHODS):
                listed = [
                    each for part in node.children if part.type == "modifiers" for each in part.children
                ]
                annotations = [self._annotation(each) for each in listed if each.type.endswith("annotation")]
                names = (*(owner.names if owner else ()), self.source.field(node, "name"))
                member = Member(node, names, annotations, {each.type for each in listed}, owner)
                member.members += self._members(member.body, member) if member.is_class else ()
                yield member

    def _annotation(self, node: Node) -> Annotation:
        given = parts(node.child_by_field_name("arguments"))
        values = {self.source.field(e, "key") or "value": e.child_by_field_name("value") or e for e in given}
        return Annotation(node, self.source.field(node, "name").rpartition(".")[2], values)

    def meanings(self, written: str) -> list[str]:
        """List the qualified names that a name may stand for: several, under imports with a `*`."""
        first, dot, rest = written.partition(".")
        named = [each + dot + rest for each in self.imports.values() if each.endswith(f".{first}")]
        return named or [
            written,
            *(each[:-1] + written for each in self.imports.values() if each.endswith("*")),
        ]

    def framework_of(self, annotation: Annotation, known: "dict[str, str] | None" = None) -> str | None:
        table = known or self.vocabulary.java_tests
        meant = self.meanings(self.source.field(annotation.node, "name"))
        return next((table[each] for each in meant if each in table), None)

    def _framework(self, method: Member) -> str | None:
        for annotation in method.annotations:
            if framework := self.framework_of(annotation):
                return framework
        names = [annotation.name for annotation in method.annotations]
        # JUnit 5 wants no `@Test` on an override that is only there to be disabled.
        is_override = "Override" in names and (
            method.names[-1].startswith("test") or {"Disabled", "Ignore"} & {*names}
        )
        if is_override or any(re.fullmatch(r"(?!Before|After)\w*Test", name) for name in names):
            return ""
        is_plain = "public" in method.modifiers and self.source.field(method.node, "type") == "void"
        if not (is_plain and method.owner) or any(re.match("Before|After", name) for name in names):
            return None
        if any(self.framework_of(each) == TESTNG for each in method.owner.annotations):
            return TESTNG
        is_junit_3 = method.owner.node.child_by_field_name("superclass") and b"@Test" not in self.source.data
        return "" if is_junit_3 and self.is_named_like_a_test(method) else None

    def is_named_like_a_test(self, method: Member) -> bool:
        takes = parts(method.node.child_by_field_name("parameters"))
        return method.names[-1].startswith("test") and not takes and "static" not in method.modifiers

    def written_in(self, member: Member) -> list[Member]:
        return [each for each in member.inside() if each.framework is not None]

    def reached_from(self, member: Member) -> list[Member]:
        """A static class inside is a test class of its own."""
        own = [member] if member.framework is not None else []
        inner = (each for each in member.members if not (each.is_class and "static" in each.modifiers))
        return own + [test for each in inner for test in self.reached_from(each)]

    def member_at(self, node: Node) -> Member | None:
        return next((self._by_node[each.id] for each in around(node) if each.id in self._by_node), None)

    def id_of(self, member: Member) -> TestId:
        return TestId(JUNIT.name, self.path, member.names)

    @cached_property
    def tests(self) -> Namesakes[Member]:
        return Namesakes((each for each in self.members if each.framework is not None), self.id_of)


@cache
def _language() -> Language:
    import tree_sitter_java

    return Language(tree_sitter_java.language())
