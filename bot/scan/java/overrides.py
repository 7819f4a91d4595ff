"""Whether an override without `@Test` is a test depends on the method that it overrides."""

from contextlib import suppress
from posixpath import dirname, join

from bot.errors import UnreadableError
from bot.scan.java.outline import JUNIT_5, JavaFile, Member
from bot.snapshot import Tree
from bot.syntax.braces import parts

_GENERATIONS = 5


def settle_overrides(file: JavaFile, tree: Tree) -> None:
    """Call it before the file's tests are listed."""
    opened: dict[str, JavaFile | None] = {}
    for method in file.members:
        if (
            method.framework == ""
            and method.is_bare_override
            and (first := _first(method, file, tree, opened))
        ):
            if first.framework is None:
                method.framework = None
            method.hides_test = first.framework == JUNIT_5 and not method.is_empty


def _first(method: Member, file: JavaFile, tree: Tree, opened: dict[str, JavaFile | None]) -> Member | None:
    """Find the method where it began, in the classes of this file and of its folder."""
    owner = method.owner
    for _ in range(_GENERATIONS):
        extended = parts(owner.node.child_by_field_name("superclass")) if owner else []
        name = file.source.text(extended[0]).partition("<")[0].strip() if extended else ""
        is_here = any(each.is_class and each.names[-1] == name for each in file.members)
        if not is_here:
            path = join(dirname(file.path), f"{name}.java")
            if path not in opened:
                opened[path] = _open(path, file, tree)
            is_imported = any(each.endswith(f".{name}") for each in file.imports.values())
            if is_imported or not (other := opened[path]):
                return None
            file = other
        owner = next((each for each in file.members if each.is_class and each.names[-1] == name), None)
        alike = [each for each in owner.members if _outline(each) == _outline(method)] if owner else []
        if alike and not alike[0].is_bare_override:
            return None if alike[1:] else alike[0]
    return None


def _outline(method: Member) -> tuple[str, int]:
    return method.names[-1], len(parts(method.node.child_by_field_name("parameters")))


def _open(path: str, beside: JavaFile, tree: Tree) -> JavaFile | None:
    with suppress(UnreadableError):
        if path in tree and (text := tree.text(path)):
            return JavaFile(path, text, beside.vocabulary)
    return None
