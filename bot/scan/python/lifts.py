"""The edit that takes a skip out of Python code, so that what it kept from running runs."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from bot.model import Site, Suggestion
from bot.scan.python.drafts import without_lines
from bot.syntax.python import PythonSource, first_line, last_line, parse_python
from bot.syntax.python_edits import replaced, without_item

_STATEMENTS = ("expression_statement", "raise_statement", "return_statement")
_CLAUSES = ("if_statement", "elif_clause", "else_clause")
_SKIPS = re.compile(r"skip|xfail", re.IGNORECASE)


def lift(site: Site, text: str) -> Suggestion | None:
    if site.effect == "silent" and site.kind != "early-return":
        return None
    source = _parsed(text)
    nodes = list(_starting_on(source.root, site.line))
    marks = [node for node in nodes if _is_listed_mark(node, site, source)]
    if site.form.is_mark and marks and not site.removal:
        return _without_mark(marks[0], source) if len(marks) == 1 else None
    statements = [node for node in nodes if _is_the_skip(node, site, source)]
    if len(statements) == 1:
        return _without_statement(statements[0], source)
    return None if statements else site.removal


@lru_cache(maxsize=2)
def _parsed(text: str) -> PythonSource:
    return parse_python(text.encode())


def _starting_on(node: Node, line: int) -> Iterator[Node]:
    for child in node.named_children:
        if first_line(child) <= line <= last_line(child):
            yield from [child] * (first_line(child) == line)
            yield from _starting_on(child, line)


def _names_it(node: Node, site: Site, source: PythonSource) -> bool:
    name = source.text(node.child_by_field_name("function") or node)
    return bool(re.fullmatch(r"[\w.]+", name)) and bool(_SKIPS.search(name) or name.endswith(site.kind))


def _is_listed_mark(node: Node, site: Site, source: PythonSource) -> bool:
    holder = node.parent
    if holder is None or not _names_it(node, site, source):
        return False
    return holder.type in ("list", "tuple") or _gives_marks(holder, source)


def _gives_marks(node: Node, source: PythonSource) -> bool:
    return node.type == "keyword_argument" and source.text(node.children[0]) == "marks"


def _without_mark(mark: Node, source: PythonSource) -> Suggestion:
    holder = mark.parent or mark
    if holder.type != "keyword_argument" and len(_code_in(holder)) == 1 and holder.parent:
        holder = holder.parent
    return without_item(source, holder if _gives_marks(holder, source) else mark)


def _is_the_skip(node: Node, site: Site, source: PythonSource) -> bool:
    """A statement that also does something else, such as an assertion around a skip, has to stay."""
    if node.type not in _STATEMENTS:
        return False
    if site.effect == "silent":
        return node.type == "return_statement"
    values = (_marked_with(value, source) or value for value in _code_in(node))
    return bool(site.removal) or any(_names_it(value, site, source) for value in values)


def _marked_with(node: Node, source: PythonSource) -> Node | None:
    is_marking = node.type == "assignment" and source.text(node.children[0]) == "pytestmark"
    return node.child_by_field_name("right") if is_marking else None


def _code_in(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _without_statement(skip: Node, source: PythonSource) -> Suggestion | None:
    # Without its skip, a handler would swallow the failure.
    if any(node.type in ("except_clause", "case_clause") for node in _around(skip)):
        return None
    statement = skip
    while (clause := _clause_of(statement)) and _is_alone(statement) and _is_plain_if(clause, source):
        statement = clause
    clause = _clause_of(statement)
    is_last = statement.parent is not None and _code_in(statement.parent)[-1] == statement
    # A branch that ends in the skip stands in for the test's other branches, and would check nothing.
    if statement == skip and is_last and clause and not _is_plain_if(clause, source):
        return _without_branch(clause, source) if _is_alone(statement) else None
    if _is_alone(statement):
        return replaced(source, {statement.byte_range: "pass"})
    lines = source.excerpt(first_line(statement), last_line(statement))
    before, _, after = lines.partition(source.text(statement))
    has_own_lines = not before.strip() and not after.partition("#")[0].strip()
    return without_lines(source, first_line(statement), last_line(statement)) if has_own_lines else None


def _around(node: Node) -> Iterator[Node]:
    while node.parent and node.type != "function_definition":
        node = node.parent
        yield node


def _clause_of(statement: Node) -> Node | None:
    clause = statement.parent and statement.parent.parent
    return clause if clause and clause.type in _CLAUSES else None


def _is_alone(statement: Node) -> bool:
    block = statement.parent
    return block is not None and block.type == "block" and len(_code_in(block)) == 1


def _is_plain_if(clause: Node, source: PythonSource) -> bool:
    test = clause.child_by_field_name("condition")
    is_plain = clause.type == "if_statement" and not clause.child_by_field_name("alternative")
    return is_plain and test is not None and ":=" not in source.text(test)


def _without_branch(clause: Node, source: PythonSource) -> Suggestion | None:
    whole = clause if clause.type == "if_statement" else clause.parent
    if whole is None or whole.type != "if_statement":
        return None
    others = [each for each in (whole, *whole.children_by_field_name("alternative")) if each != clause]
    if clause.type == "elif_clause":
        is_covered = others[-1].type == "else_clause"
        return Suggestion(first_line(clause), last_line(clause), "") if is_covered else None
    if clause == whole and others and others[-1].type == "else_clause" and others[1:]:
        return replaced(source, {(whole.start_byte, others[0].start_byte + len("el")): ""})
    if len(others) != 1 or others[0].type == "elif_clause":
        return None
    return _unwrapped(others[0], whole, source)


def _unwrapped(kept: Node, whole: Node, source: PythonSource) -> Suggestion | None:
    """Put one branch in the place of its whole `if`."""
    block = kept.child_by_field_name("consequence") or kept.child_by_field_name("body")
    colon = next(child for child in kept.children if child.type == ":")
    # To indent a long string anew would change its text.
    if block is None or first_line(block) == first_line(colon) or re.search("\"{3}|'{3}", source.text(block)):
        return None
    outer, inner = whole.start_point[1], block.start_point[1]
    lines = source.lines[first_line(colon) : last_line(block)]
    moved = (line[:outer] + line[inner:] if line[:inner].isspace() else line for line in lines)
    return Suggestion(first_line(whole), last_line(whole), "\n".join(moved))
