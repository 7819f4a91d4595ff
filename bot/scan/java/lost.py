"""Java tests that their runner does not see."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model import Flaw, FlawKind
from bot.scan.braces.silent import commented_test
from bot.scan.java.outline import JUNIT_5, JavaFile, Member
from bot.scan.silent_forms import EMPTY_OVERRIDE
from bot.table import Scan
from bot.text import quote

_COMMENTED = re.compile(
    rb"^[ \t]*(?://+|/\*)?[ \t]*(@(?:Parameterized)?Test)\b[^;{]{0,300}?\bvoid\s+(\w+)\(", re.MULTILINE
)
# An override that checks nothing is meant to switch the test off.
_CHECKS = re.compile(r"\b(?:assert|verify|super\b)")


def why_uncollected(member: Member, file: JavaFile) -> tuple[str, str] | None:
    """Return why JUnit 5 passes over a test, and what to do. JUnit 4 fails the run instead."""
    if member.hides_test and _CHECKS.search(file.source.text(member.body)):
        return "an override does not inherit `@Test`", "Repeat the annotation here."
    if member.framework != JUNIT_5 or not (owner := member.owner):
        return None
    if wrong := {"private", "static"} & member.modifiers:
        return f"it is {min(wrong)}", f"Take out `{min(wrong)}`."
    if member.annotation("Test") and file.source.field(member.node, "type") != "void":
        return "it returns a value", "Make it `void`."
    # Another annotation may bring `@Nested` with it, and a subclass may have it.
    is_inner = owner.owner and owner.node.type == owner.owner.node.type == "class_declaration"
    is_marked = any(each.name != "DisplayName" for each in owner.annotations)
    if is_inner and not (is_marked or {"static", "abstract"} & owner.modifiers):
        mentions = re.findall(rb"\b%b\b" % re.escape(owner.names[-1]).encode(), file.source.data)
        if len(mentions) == 1:
            return f"its class {quote(owner.names[-1])} has no `@Nested`", "Add that to the class."
    return None


def lost_tests(file: JavaFile) -> Iterator[Scan]:
    told = set()
    for member in file.members:
        name, scope = member.node.child_by_field_name("name") or member.node, "::".join(member.names)
        if (why := why_uncollected(member, file)) and not member.annotation("Disabled"):
            key = why[0] if "@Nested" in why[0] else scope
            message = f"JUnit 5 does not run {quote(member.names[-1])}, because {why[0]}."
            flaw = file.page.placed(Flaw(FlawKind.UNCOLLECTED, key, message, why[1]), name.byte_range, scope)
            yield Scan(flaws=() if key in told else (flaw,))
            told.add(key)
        elif member.framework == "" and member.is_empty and member.is_bare_override:
            site = file.page.site(
                "empty-override", name.byte_range, (), file.tests.selectors([member]), scope
            )
            comments = (
                *file.source.comments_above(member.node),
                *file.source.comments(site.line, _last(member, file)),
            )
            site = replace(
                site, effect="silent", form=EMPTY_OVERRIDE, comments=comments, still_runs="other classes"
            )
            yield Scan((site,))
    for match in _COMMENTED.finditer(file.source.data):
        owner = file.member_at(file.source.node_at(match.start(1)))
        owner = owner if not owner or owner.is_class else owner.owner
        if owner and file.source.in_comment(match.start(1)):
            test = file.id_of(owner).inner(match[2].decode())
            if test not in file.tests.by_id:
                yield commented_test(file.page, match.span(1), test)


def _last(member: Member, file: JavaFile) -> int:
    return file.source.line_of(member.node.end_byte - 1)
