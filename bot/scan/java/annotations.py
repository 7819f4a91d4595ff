"""Annotations that switch a test or a class off."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import NEVER, When, negate
from bot.model import Flaw, FlawKind, Form, Site
from bot.scan.braces.branches import Branch
from bot.scan.braces.edits import with_text
from bot.scan.java.composed import OwnAnnotations
from bot.scan.java.guards import JavaMeaning
from bot.scan.java.outline import JUNIT_4, JUNIT_5, TESTNG, Annotation, JavaFile, Member
from bot.syntax.braces import spelled, written_text

_HEEDED_BY = {
    "org.junit.Ignore": JUNIT_4,
    "org.junit.jupiter.api.Disabled": JUNIT_5,
    "org.testng.annotations.Ignore": TESTNG,
}
# Spring, Quarkus and many projects name their own conditions as JUnit 5 does.
_CONDITION = re.compile(r"(En|Dis)abled[A-Z]\w*")
_NOT_ENABLED = "@Test(enabled)"
_MIGRATION = re.compile(rb"EnableJUnit4MigrationSupport|IgnoreCondition")


def annotated_sites(file: JavaFile, own: OwnAnnotations) -> Iterator[Site]:
    for member in file.members:
        if member.is_class or member.framework is not None:
            for annotation in member.annotations:
                if annotation.name in ("Disabled", "Ignore"):
                    yield from _unconditional(annotation, member, file)
                elif match := _CONDITION.fullmatch(annotation.name):
                    yield _conditional(annotation, member, file, enables=match[1] == "En")
                elif annotation.name == "Test" and (enabled := annotation.values.get("enabled")):
                    yield from _not_enabled(enabled, annotation, member, file)
                else:
                    yield from _composed(annotation, member, file, own)


def _composed(annotation: Annotation, member: Member, file: JavaFile, own: OwnAnnotations) -> Iterator[Site]:
    """Read one that brings a switch with it, as a project's `@Flaky` and Testcontainers' do."""
    is_told = any(
        key.startswith("disabled") and value.type == "true" for key, value in annotation.values.items()
    )
    brought = own.switch_of(annotation.name, file)
    if is_told or brought:
        text = spelled(annotation.node, file.source)
        is_always = brought == "Disabled"
        guards = [] if is_always else [Branch.unknown(text, annotation.node.start_byte)]
        site = _site(f"@{annotation.name}", annotation, member, file, *guards)
        # It may do more than skip, so it is not for us to take out.
        yield replace(site, is_indirect=True, removal=None)


def _site(kind: str, annotation: Annotation, member: Member, file: JavaFile, *guards: Branch) -> Site:
    source, span = file.source, annotation.node.byte_range
    tests = file.reached_from(member)
    if kind == _NOT_ENABLED:  # A method's own `@Test` wins over that of its class.
        tests = [each for each in tests if each == member or not each.annotation("Test")]
    site = file.page.site(kind, span, guards, file.tests.selectors(tests), "::".join(member.names))
    return replace(
        site,
        covers=(str(file.id_of(member)),),
        comments=tuple(dict.fromkeys([*source.comments_above(member.node), *site.comments])),
        is_placeholder=member.is_empty,
        removal=with_text(span, "", source),
    )


def _unconditional(annotation: Annotation, member: Member, file: JavaFile) -> Iterator[Site]:
    site, value = _site(f"@{annotation.name}", annotation, member, file), annotation.values.get("value")
    reason = (text_of(value, file) if value else "") or None
    if (
        member.is_class
        and "abstract" in member.modifiers
        and file.framework_of(annotation, _HEEDED_BY) != TESTNG
    ):
        # It is not inherited, and old runners needed it to pass over the base class itself.
        yield replace(site, reason=reason, form=Form(gate="collection"), selectors=(), removal=None)
    elif not (site.selectors or member.node.child_by_field_name("superclass")):
        yield replace(site, reason=reason, form=Form(gate="collection"))
    elif flaws := tuple(_of_another_runner(annotation, member, file)):
        yield replace(site, reason=reason, guard=NEVER, flaws=flaws)
    elif not _is_spare(annotation, member, file):
        yield replace(site, reason=reason, lacks_reason=reason is None and not member.is_empty)


def _runners(member: Member, file: JavaFile) -> set[str | None]:
    return {test.framework for test in file.reached_from(member)}


def _is_spare(annotation: Annotation, member: Member, file: JavaFile) -> bool:
    """While a project moves from one runner to another, a test may have the annotations of both."""
    heeded = {file.framework_of(each, _HEEDED_BY) for each in member.annotations}
    runners = _runners(member, file) - {"", None}
    return bool(runners) and runners <= heeded and file.framework_of(annotation, _HEEDED_BY) not in runners


def _of_another_runner(annotation: Annotation, member: Member, file: JavaFile) -> Iterator[Flaw]:
    heeded, runners = file.framework_of(annotation, _HEEDED_BY), list(_runners(member, file))
    if len(runners) != 1 or not (heeded and (runner := runners[0])) or runner == heeded:
        return
    if _is_spare(annotation, member, file) or (heeded == JUNIT_4 and _MIGRATION.search(file.source.data)):
        return
    right = next(name for name, framework in _HEEDED_BY.items() if framework == runner)
    subject = "these tests still run" if member.is_class else "this test still runs"
    message = f"This `@{annotation.name}` is {heeded}'s, which {runner} does not heed, so {subject}."
    yield Flaw(FlawKind.SKIPS_NOTHING, annotation.name, message, f"Use `{right}`, or take it out.")


def _conditional(annotation: Annotation, member: Member, file: JavaFile, *, enables: bool) -> Site:
    given = dict(annotation.values)
    reason = given.pop("disabledReason", None) or given.pop("reason", None)
    listed = (
        ("" if key == "value" else f"{key} = ") + spelled(each, file.source) for key, each in given.items()
    )
    text = f"{annotation.name}({', '.join(listed)})"
    matches = JavaMeaning(file).of_annotation(annotation, text)
    subject = re.sub("^(?:En|Dis)abled", "", text)
    when = When((f"!{subject}",), negate(matches)) if enables else When((subject,), matches)
    site = _site(f"@{annotation.name}", annotation, member, file, Branch(when, annotation.node.start_byte))
    return replace(site, reason=text_of(reason, file) if reason else None)


def _not_enabled(enabled: Node, annotation: Annotation, member: Member, file: JavaFile) -> Iterator[Site]:
    text, source = spelled(enabled, file.source), file.source
    if text == "true":
        return
    guards: Sequence[Branch] = [] if text == "false" else [Branch.unknown(text, enabled.start_byte).negated()]
    others = [source.text(each.parent) for key, each in annotation.values.items() if key != "enabled"]
    without = f"@{source.field(annotation.node, 'name')}" + (f"({', '.join(others)})" if others else "")
    site = _site(_NOT_ENABLED, annotation, member, file, *guards)
    yield replace(site, removal=with_text(annotation.node.byte_range, without, source))


def text_of(node: Node, file: JavaFile) -> str:
    """Read a message, through a lambda that gives it or a constant of this file."""
    source = file.source
    if node.type == "lambda_expression":
        node = node.child_by_field_name("body") or node
    if node.type == "identifier":
        for match in source.find(re.compile(rb"\b%b\s*=\s*\"" % re.escape(source.text(node)).encode())):
            declarator = source.node_at(match.start()).parent
            node = (declarator and declarator.child_by_field_name("value")) or node
    return " ".join(written_text(node, source).split())
