"""A project's own pytest marks, which mean a skip because a hook or a fixture reads them."""

import ast
import re
from collections.abc import Iterable

from bot.conditions import Atom, Unknown, When
from bot.logic import simplify
from bot.model import Selector
from bot.scan.python.collection import file_id
from bot.scan.python.drafts import Draft
from bot.scan.python.forms import Skip, spell_use
from bot.scan.python.layout import folders_above
from bot.scan.python.outline import Assignment, Module
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Guard, Step
from bot.syntax.expressions import message_text, source_of, string_in
from bot.syntax.python import parse_expression

PREFIX = "pytest.mark."

_MARK_TEST = re.compile(
    r"""(?<!not )["'](\w+)["'] in [\w.]*keywords"""
    r"""|(?:get_closest_marker|iter_markers|get_marker)\((?:name=)?["'](\w+)"""
)
_NAME_TEST = re.compile(r"'([^']+)' in \w+\.(?:name|nodeid|originalname)")
_NAMED_AS_A_SKIP = re.compile(r"(skip|xfail)_(\w{4,})")


def marks_tested(step: Step, scope: Scope) -> list[str]:
    """Name the marks that must be there for a statement to be reached."""
    texts = []
    for guard in step.guards:
        spelled = _spelled_out(guard, scope)
        is_absent = spelled.startswith("not ") or spelled.endswith(" is None") or " not in " in spelled
        if guard.holds != is_absent or " and " in spelled:
            texts.append(spelled if guard.holds else spelled.replace(" not in ", " in "))
    return [first or second for text in texts for first, second in _MARK_TEST.findall(text)]


def select_by_name(drafts: Iterable[Draft]) -> None:
    """Give a hook's skip the tests that its guard picks by name, as in `"slow" in item.name`."""
    for draft in drafts:
        words = tuple(match[1] for term in draft.site.terms if (match := _NAME_TEST.fullmatch(term)))
        if words:
            folder = file_id(folders_above(draft.site.path)[0])
            draft.selectors[folder] = Selector(folder, words=words)


def _spelled_out(guard: Guard, scope: Scope) -> str:
    """Hooks reuse one variable for several marks, so take the assignment that is nearest above."""
    node = parse_expression(guard.text) if guard.kind in ("if", "exit") else None
    nearest = {}
    for name, bindings in scope.variables.items():
        above = [b for b in bindings if isinstance(b, Assignment) and b.value and b.value.line <= guard.line]
        nearest[name] = above[-1:] or bindings
    spelled = source_of(scope._replace(variables=nearest).qualify(node)) if node else guard.text
    # A loop over the marks binds its variable to one that is there.
    return spelled.partition(" in ")[2] if spelled.startswith("for ") else spelled


def as_read_by(name: str, node: ast.expr, reader: Draft) -> Skip:
    """The use of a mark, with the guard of the statement that skips for it."""
    site = reader.site
    return Skip(
        name,
        "decorator",
        When((name,), simplify(site.guard, lambda atom: _with_the_mark(atom, name))),
        reader.skip.effect if reader.skip else "skip",
        site.reason if site.reason and "{" not in site.reason else _own_reason(node) or site.reason,
        is_mark=True,
        is_indirect=True,
        definition=(site.path, site.line),
    )


def _with_the_mark(atom: Atom, name: str) -> bool | None:
    """Settle the reader's plain tests for this mark, which leaves what else it asks for."""
    mark = rf"""["']{re.escape(name.removeprefix(PREFIX))}["']"""
    there = rf"{mark} in [\w.]*keywords|[\w.]*get_closest_marker\((?:name=)?{mark}\)"
    match = re.fullmatch(f"(?:{there})( is None)?", atom.text) if isinstance(atom, Unknown) else None
    return not match[1] if match else None


def is_put_together(name: str, conftests: list[Module]) -> bool:
    """Tell whether a conftest file builds the name, as in `get_closest_marker(f"{how}_backends")`."""
    ending = f"}}_{name.partition('_')[2]}".encode()
    return any(ending in each.data and b"marker" in each.data and b"skip" in each.data for each in conftests)


def by_its_name(name: str, node: ast.expr) -> Skip | None:
    """Read a mark such as `skip_backends`, for when a conftest file gives cause to believe its name."""
    match = _NAMED_AS_A_SKIP.fullmatch(name.removeprefix(PREFIX))
    if not match:
        return None
    when = When((spell_use(node, without="reason"),), Unknown(spell_use(node, without="reason")))
    reason = _own_reason(node, by_keyword=True)
    return Skip(name, "decorator", when, "skip" if match[1] == "skip" else "xfail", reason, False, True, True)


def _own_reason(node: ast.expr, by_keyword: bool = False) -> str | None:
    if not isinstance(node, ast.Call):
        return None
    given = [keyword.value for keyword in node.keywords if keyword.arg == "reason"]
    given += [] if by_keyword else [each for each in node.args if " " in (string_in(each) or "")]
    return message_text(given[0], lambda _: None) if given else None
