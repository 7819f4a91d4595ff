"""Tests that are switched off without a skip, and so are reported as passed or not at all."""

import re
from collections.abc import Iterator, Sequence

from bot.conditions import NEVER, Uncalled, Unknown, When, atoms
from bot.model import Form, Site, TestId
from bot.scan.python import applies
from bot.scan.python.bodies import code_in, is_empty, opening_remarks
from bot.scan.python.collection import Group
from bot.scan.python.drafts import Draft, site_at
from bot.scan.python.guards import read_guards
from bot.scan.python.outline import Assignment, Branches, Class, Definition, Function, Module, Snippet
from bot.scan.python.project import Project
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Body, Guard, Step
from bot.scan.silent_forms import COMMENTED_OUT, CONDITIONAL_DEFINITION, EARLY_RETURN, EMPTY_OVERRIDE, RENAMED
from bot.syntax.python import statements_in

BARE_RETURN = re.compile(rb"return(?: None)?[ \t]*(?:#|\n|$)")

CHECK = re.compile(
    rb"assert|(?:\b|_)(?:check(?!point)|verify|compare|raises|warns|fail|test|equal|allclose)\w*\(",
    re.IGNORECASE,
)
_CALL_STATEMENT = re.compile(rb"^[ \t]*(?:await )?(?!print\b|[\w.]*(?:skip|xfail))[\w.]+\(", re.MULTILINE)
_ONLY_TALK = re.compile(r"\s*(?:(?:print|[\w.]*\.(?:warn|warning|info|debug|log))\(.*\)\s*)?", re.DOTALL)
_COMMENTED_DEFINITION = re.compile(rb"#[ \t#]*(?:class (\w+)[(:]|(?:async )?def (test\w*)\((self\b)?)")
_ONLY_FAILS = re.compile(rb"raise AssertionError|assert (?:False|0)\b|(?:pytest|self)\.fail\(")
_SIGNATURE_END = re.compile(rb"\)(?: *-> *\w+)?:(.*)")
_NEXT_IS_A_COMMENT = re.compile(rb".*\n\s*+#")
_FORMS = {
    "empty-override": EMPTY_OVERRIDE,
    "commented-out": COMMENTED_OUT,
    "conditional-definition": CONDITIONAL_DEFINITION,
    "renamed": RENAMED,
    "__test__": Form(harm="This keeps tests from being collected, so no report will list them as skipped."),
    "commented-entry": Form(harm="This case is commented out of its list, so no report will mention it."),
}


def early_returns(test: Function, body: Body, scope: Scope) -> Iterator[Draft]:
    """Find the returns that come before the test has checked anything, with checks still to come."""
    data = test.module.data
    idioms = scope.project.vocabulary.return_idioms
    for step in body.steps:
        if step.kind != "return" or step.value.text != "None" or step.is_nested:
            continue
        before, after = (
            code_in(data[test.body_start : step.value.offset]),
            code_in(data[step.value.offset : test.end]),
        )
        is_only_return = _ONLY_TALK.fullmatch(code_in(step.lead_in.encode()).decode())
        has_run = b"(" in (before.rpartition(step.guards[0].text.encode())[0] if step.guards else before)
        # Where nothing has run yet, the checks may as well be in what the test goes on to call.
        has_more = CHECK.search(after) or (not has_run and _CALL_STATEMENT.search(after))
        if CHECK.search(before) or not has_more or (step.guards and not is_only_return):
            continue
        # With nothing but a failure below it, the return is how the test passes.
        if step.guards and _fails_outright(after):
            continue
        when = read_guards(step.guards, scope)
        tested = [atom.text for atom in atoms(when.meaning) if isinstance(atom, Unknown | Uncalled)]
        if not any(idiom in text for text in tested for idiom in idioms):
            site = site_at(
                test.module, test.scope, step, "early-return", when, effect="silent", form=EARLY_RETURN
            )
            is_partial = has_run and step.guards
            rest = applies.by_guard(site, step, test, scope) or ("its first part" if is_partial else None)
            yield Draft(site.completed(still_runs=rest))


def _fails_outright(after: bytes) -> bool:
    """Whether the next check is a failure that stands under no condition of its own."""
    lines = [line.strip() for line in after.split(b"\n") if line.strip()]
    place = next((index for index, line in enumerate(lines) if CHECK.search(line)), 0)
    is_guarded = any(line.endswith(b":") and line != b"else:" for line in lines[:place])
    return bool(_ONLY_FAILS.match(lines[place])) and not is_guarded


def empty_override(test: Function, project: Project) -> Draft | None:
    if not test.owner or test.decorators:
        return None
    inherited = project.method(test.owner, test.name, after=test.owner)
    if inherited is None or not is_empty(test) or is_empty(inherited):
        return None
    site = silent_site(test.module, test.scope, test.line, "empty-override")
    remarks = tuple(each for each in opening_remarks(test) if not applies.STATES_THE_SUBJECT.match(each))
    return Draft(site.completed(still_runs="other classes", comments=remarks))


def blanked_tests(cls: Class, project: Project) -> Iterator[tuple[str, Draft]]:
    """Find `test_sum = None` in a subclass."""
    for name, bindings in cls.bindings.items():
        last = bindings[-1]
        value = last.value if isinstance(last, Assignment) else None
        if (
            value
            and value.text == "None"
            and name.startswith("test")
            and project.method(cls, name, after=cls)
        ):
            site = silent_site(cls.module, f"{cls.scope}::{name}", value.line, "empty-override")
            yield name, Draft(site.completed(still_runs="other classes"))


def conditional_definitions(groups: Sequence[Group], project: Project) -> Iterator[Draft]:
    """Find the `if`s under which tests are written, which do not exist where the `if` is not taken."""
    drafts: dict[tuple[Module, Branches], Draft] = {}
    for group in groups:
        defined: list[tuple[TestId, Definition]] = (
            [(group.id, group.cls)] if group.cls and group.tests else []
        )
        for place, definition in (*defined, *group.tests.items()):
            module, branches, owner = definition.module, definition.branches, definition.owner
            # With a second definition, each branch has its own.
            if not branches or len((owner or module).bindings[definition.name]) > 1:
                continue
            if (module, branches) not in drafts:
                taken = (f"({test.text})" if holds else f"not ({test.text})" for test, holds in branches)
                first = branches[-1][0]
                when = read_guards([Guard(" and ".join(taken), first.line, False)], Scope(project, module))
                step, kind = Step("statement", first, (), first.line), "conditional-definition"
                scope = owner.scope if owner else ""
                drafts[module, branches] = Draft(
                    site_at(module, scope, step, kind, when, effect="silent", form=_FORMS[kind])
                )
            drafts[module, branches].reach(place)
    return (draft for draft in drafts.values() if draft.site.guard != NEVER)


def commented_out(module: Module) -> Iterator[Draft]:
    commented_class: tuple[int, str] = (-1, "")
    for match in _COMMENTED_DEFINITION.finditer(module.data):
        start = match.start()
        node = module.skeleton().root.descendant_for_byte_range(start, start + 1)
        indent = module.data[module.data.rfind(b"\n", 0, start) + 1 : start]
        if node is None or node.type != "comment" or indent.strip():
            continue
        if match[1]:
            commented_class = (start, match[1].decode())
            continue
        if not match[3] and (indent or match[0].startswith(b"#   ")):
            continue  # A function inside a test.
        if not _has_a_body(module.data, start):
            continue
        classes = [(cls.start, cls.scope) for cls in module.classes if cls.start < start]
        owner = max([commented_class, *classes])[1] if match[3] else ""
        scope = f"{owner}::{match[2].decode()}".removeprefix("::")
        yield Draft(silent_site(module, scope, module.data.count(b"\n", 0, start) + 1, "commented-out"))


def _has_a_body(data: bytes, start: int) -> bool:
    """A comment may merely spell a signature, alone or in a sentence."""
    end = data.find(b"\n", start)
    signature = _SIGNATURE_END.search(data, start, end if end >= 0 else len(data))
    rest = code_in(signature[1]).strip() if signature else b""
    if rest:
        return bool(statements_in(rest.decode(errors="replace")))
    return bool(_NEXT_IS_A_COMMENT.match(data, start))


def silent_site(module: Module, scope: str, line: int, kind: str, end_line: int | None = None) -> Site:
    step = Step("statement", Snippet("", line, end_line or line, 0), (), line)
    return site_at(module, scope, step, kind, When(), effect="silent", form=_FORMS[kind])
