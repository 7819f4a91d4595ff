"""What ends a Java test while it runs: assumptions, the exceptions behind them, and early returns."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import ALWAYS
from bot.model import Flaw, FlawKind, Selector, Site
from bot.scan.braces.branches import Branch, Branches
from bot.scan.braces.callers import Callers, Use
from bot.scan.braces.edits import without_statement
from bot.scan.braces.silent import TestTalk
from bot.scan.java.annotations import text_of
from bot.scan.java.guards import JavaMeaning
from bot.scan.java.outline import JUNIT_4, JavaFile, Member
from bot.scan.silent_forms import EARLY_RETURN
from bot.syntax.braces import around, is_text, parts, spelled

_CALLED = re.compile(rb"\b\w++(?=\()")
_THROW = re.compile(
    rb"\bthrow\s+new\s+[\w.]*\b(SkipException|AssumptionViolatedException|TestAbortedException)\("
)
_OF_THE_RUNNER = re.compile(r"assume(?:True|False|That\w*|NotNull|NoException)|assumingThat|abort")
_SET_UP = ("Before", "BeforeClass", "BeforeEach", "BeforeAll", "BeforeMethod", "BeforeTest", "BeforeSuite")
_TALK = TestTalk(
    check=re.compile(rb"\b(?:assert|verify|fail|check|expect|Assert)\w*[(. ]"),
    talk=re.compile(rb"(?:System\.(?:out|err)|(?i:log(?:ger)?))\."),
)


class Assumptions:
    def __init__(self, file: JavaFile) -> None:
        self._file, self._source = file, file.source
        self._branches = Branches(file.source, JavaMeaning(file))
        self._callers = Callers(self._uses)

    def find(self) -> Iterator[Site]:
        own = {member.names[-1] for member in self._file.members}
        helpers = self._file.vocabulary.java_skip_helpers
        for name in sorted({each.decode() for each in _CALLED.findall(self._source.data)}):
            if _OF_THE_RUNNER.fullmatch(name) or any(re.fullmatch(each, name) for each in helpers):
                for call in self._calls(name):
                    # The methods of this file are followed instead.
                    if name not in own or call.child_by_field_name("object"):
                        yield from self._assumption(name, call)
        for match in self._source.find(_THROW):
            if statement := self._source.node_at(match.start()).parent:
                given = parts(parts(statement)[0].child_by_field_name("arguments"))
                yield self._site(match[1].decode(), statement, statement, given[0] if given else None)
        for test in (each for each in self._file.members if each.framework is not None and not each.is_class):
            for end in _TALK.early_returns(test.body, self._source) if test.body else ():
                site = replace(self._site("early-return", end, end, None), effect="silent", form=EARLY_RETURN)
                yield replace(site, still_runs="other parameters") if self._picks_cases(site, test) else site

    def _picks_cases(self, site: Site, test: Member) -> bool:
        taken = {
            self._source.field(each, "name") for each in parts(test.node.child_by_field_name("parameters"))
        }
        return not taken.isdisjoint(re.findall(r"\w+", site.condition or ""))

    def _calls(self, name: str) -> Iterator[Node]:
        for match in self._source.find(re.compile(rb"\b%b\(" % name.encode())):
            if (call := self._source.node_at(match.start()).parent) and call.type == "method_invocation":
                yield call

    def _assumption(self, name: str, call: Node) -> Iterator[Site]:
        owner = self._source.field(call, "object")
        meant = " ".join(self._file.meanings(f"{owner}.{name}" if owner else name))
        if name == "abort" and "jupiter.api.Assumptions.abort" not in meant:
            return
        given = parts(call.child_by_field_name("arguments"))
        whole = call  # AssertJ goes on, as in `assumeThat(size).isPositive()`.
        while whole.parent and whole.parent.child_by_field_name("object") == whole:
            whole = whole.parent
        statement = whole.parent if whole.parent and whole.parent.type == "expression_statement" else None
        if name == "abort":
            site = self._site(name, call, statement, given[0] if given else None)
        elif name in ("assumeTrue", "assumeFalse", "assumingThat") and 0 < len(given) <= 2:
            is_message_first = len(given) == 2 and (self._is_message(given[0]) or "junit.Assume." in meant)
            test, *message = reversed(given) if is_message_first else given
            branch = self._branches.of(test.child_by_field_name("body") or test, call.start_byte)
            guard = branch if name == "assumeFalse" else branch.negated()
            guards = [] if guard.when.meaning == ALWAYS else [guard]
            if name == "assumingThat":  # The test goes on without that part.
                site = replace(self._site(name, call, None, None, *guards), still_runs="its first part")
            else:
                site = self._site(name, call, statement, message[0] if message else None, *guards)
        elif statement:
            guard = Branch.unknown(spelled(whole, self._source), call.start_byte).negated()
            site = replace(self._site(name, whole, statement, None, guard), is_indirect=True)
        else:
            return
        yield replace(site, flaws=tuple(self._of_another_runner(call, meant)))

    def _is_message(self, node: Node) -> bool:
        return is_text(node) or self._source.field(node, "operator") == "+"

    def _of_another_runner(self, call: Node, meant: str) -> Iterator[Flaw]:
        method = self._file.member_at(call)
        is_junit_5 = "jupiter.api.Assumptions." in meant and "junit.Assume." not in meant
        if method and method.framework == JUNIT_4 and is_junit_5:
            message = (
                "This assumption is JUnit 5's. In a JUnit 4 test it fails the test instead of skipping it."
            )
            yield Flaw(FlawKind.SKIPS_NOTHING, "assumption", message, "Use `org.junit.Assume`.")

    def _site(
        self, kind: str, node: Node, statement: Node | None, message: Node | None, *own: Branch
    ) -> Site:
        method = self._file.member_at(node)
        guards = [*self._branches.reached(node, method.node), *own] if method else [*own]
        selectors = self._reaching(method) if method else []
        if not selectors and not (method and _sets_up(method)):
            guards.append(Branch.doubt(f"calls {method.names[-1] if method else 'it'}", node.start_byte))
        scope = "::".join(method.names) if method else ""
        site = self._file.page.site(kind, node.byte_range, guards, selectors, scope)
        return replace(
            site,
            reason=text_of(message, self._file) or None if message else None,
            covers=(str(self._file.id_of(method.owner)),)
            if method and method.owner and _sets_up(method)
            else site.covers,
            is_placeholder=bool(
                method and method.framework is not None and parts(method.body) == [statement]
            ),
            removal=without_statement(statement, self._source) if statement else None,
        )

    def _reaching(self, method: Member) -> list[Selector]:
        file = self._file
        if method.is_class or method.framework is not None:
            return file.tests.selectors(file.reached_from(method))
        if method.owner and _sets_up(method):
            return file.tests.selectors(file.reached_from(method.owner))
        return self._callers.reaching(method)

    def _uses(self, method: Member) -> Iterator[Use]:
        for call in self._calls(method.names[-1]):
            is_ours = self._source.field(call, "object") in ("", "this") and not _is_checked(call)
            if is_ours and (caller := self._file.member_at(call)):
                yield self._reaching(caller), self._branches.reached(call, caller.node)


def _sets_up(method: Member) -> bool:
    is_constructor = method.node.type == "constructor_declaration"
    return bool(method.annotation(*_SET_UP)) or method.names[-1] == "setUp" or is_constructor


def _is_checked(call: Node) -> bool:
    """A lambda, as in `assertThrows`, may never hand the exception on."""
    return any(node.type == "lambda_expression" for node in around(call))
