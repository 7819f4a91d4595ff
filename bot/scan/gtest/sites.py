"""One C++ file's disabled and skipping tests, as sites."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import ALWAYS, NEVER, Unknown, all_of
from bot.evidence.runners import GTEST
from bot.model import Flaw, FlawKind, NotUnderstood, Selector, Site, Suggestion, Test, TestId
from bot.scan.braces.branches import Branch
from bot.scan.braces.edits import without_statement
from bot.scan.braces.silent import commented_out
from bot.scan.braces.sites import Page
from bot.scan.gtest.guards import Guards
from bot.scan.gtest.outline import DISABLED, Case, Outline, plain
from bot.scan.gtest.signs import DEFINITION, RENAMING, SKIP, SKIP_CALL, signs_of_a_skip, statement_around
from bot.scan.gtest.silent import TALK, tests_in_comments
from bot.scan.silent_forms import EARLY_RETURN
from bot.syntax.braces import digest_of, spelled, written_text
from bot.syntax.cpp import CppSource
from bot.table import Scan
from bot.vocabulary import Vocabulary

_INSTANCES = re.compile(rb"\bINSTANTIATE_\w+_P\s*\(\s*(\w*)\s*,\s*(\w+)")
_RETURN = re.compile(rb"\breturn\b")
# In `DISABLE_CACHE` or `DisabledCache` the word is more likely the subject of the test.
_NEAR_MISS = re.compile(r"(?:DISABLE_|DISABLED|DISABELD_|DIABLED_)(?=[A-Z][a-z])")
_SET_UPS = ("SetUp", "SetUpTestSuite", "SetUpTestCase")


class GoogleTestFile:
    def __init__(
        self, path: str, source: CppSource, defines_a_test: Callable[[str], bool], vocabulary: Vocabulary
    ) -> None:
        self._path, self._source, self._defines_a_test = path, source, defines_a_test
        self._page = Page(path, source)
        self._taught_macros = [re.escape(name).encode() for name in vocabulary.gtest_skip_macros]
        self._outline = Outline(source, defines_a_test)
        self._guards = Guards(source, vocabulary)
        self._cases = [case for case in self._outline.cases if not self._is_cut_out(case.start)]
        self._copies = Counter(case.scope for case in self._cases)

    def scan(self, *, is_header: bool) -> Scan:
        tests = {self._id(case): digest_of(case.body, self._source) for case in self._outline.cases}
        # In a header, a test in a comment is documentation.
        commented = {} if is_header else dict(self._commented_out())
        sites = (*self._disabled(), *self._renamed(), *self._instances(), *self._cut_out())
        sites += (*self._skips(), *self._macro_uses(), *self._early_returns(), *commented.values())
        flaws = tuple(self._near_misses())
        written = tuple(Test(name, digest) for name, digest in tests.items())
        written += tuple(Test(name, is_collected=False) for name in commented if name not in tests)
        return Scan(sites, flaws, written, not_understood=tuple(self._not_understood(sites)))

    def _not_understood(self, sites: Sequence[Site]) -> Iterator[NotUnderstood]:
        placed = {(site.kind, line) for site in sites for line in range(site.line, site.end_line + 1)}
        for kind, name, offset in signs_of_a_skip(self._source, self._outline):
            line = self._source.line_of(offset)
            if (kind, line) not in placed and not self._is_cut_out(offset):
                case = self._outline.case_at(offset)
                source = "".join(self._source.excerpt(line, line).split())
                yield NotUnderstood(self._path, line, name, "macro", case.scope if case else "", source)

    def _early_returns(self) -> Iterator[Site]:
        for case in self._cases:
            for statement in TALK.early_returns(case.body, self._source):
                if self._outline.case_at(statement.start_byte) is case and (
                    site := self._in_function("early-return", statement, ())
                ):
                    yield replace(site, effect="silent", form=EARLY_RETURN)

    def _commented_out(self) -> Iterator[tuple[TestId, Site]]:
        for span, suite, name in tests_in_comments(self._source, self._defines_a_test):
            test = TestId(GTEST.name, self._path, (plain(suite), plain(name)))
            if not self._copies[test.short_name] and not self._outline.case_at(span[0]):
                yield test, commented_out(self._page, span, test)

    def _near_misses(self) -> Iterator[Flaw]:
        for case in self._cases:
            if (match := _NEAR_MISS.match(case.name)) and not case.suite.startswith(DISABLED):
                first, last = self._source.line_of(case.start), self._source.line_of(case.heading_end - 1)
                source = self._source.excerpt(first, last)
                mended = source.replace(case.name, DISABLED + case.name[match.end() :])
                yield Flaw(
                    FlawKind.SKIPS_NOTHING,
                    case.name,
                    f"GoogleTest does not know the prefix `{match[0]}`, so this test still runs.",
                    f"Start the name with `{DISABLED}`.",
                    Suggestion(first, last, mended),
                ).at(self._path, self._source, first, last, case.scope)

    def _disabled(self) -> Iterator[Site]:
        for case in self._cases:
            if case.suite.startswith(DISABLED) or case.name.startswith(DISABLED):
                site = self._site(DISABLED, (case.start, case.heading_end), self._variant(case), [case])
                # People explain a disabled test on the first lines of its body, too.
                inside = next(iter(case.body.named_children), None)
                if inside and inside.type == "comment":
                    last = self._source.line_of(inside.end_byte - 1)
                    site = replace(site, comments=tuple(self._source.comments(site.line, last)))
                yield replace(site, scope=case.scope, removal=self._enabling(case))

    def _variant(self, case: Case) -> Sequence[Branch]:
        """An `#if` around a whole test guards its skips only where another branch defines it too."""
        return self._guards.compiled(case.start) if self._copies[case.scope] > 1 else ()

    def _enabling(self, case: Case) -> Suggestion | None:
        has_fixture = not re.match(rb"TEST\s*\(", self._source.data[case.start : case.heading_end])
        if (case.suite.startswith(DISABLED) and has_fixture) or self._copies[case.scope] > 1:
            return None  # The fixture, or the other definition, would have to change too.
        first, last = (self._source.line_of(start) for start, _ in case.name_spans)
        return Suggestion(first, last, self._source.excerpt(first, last).replace(DISABLED, ""))

    def _renamed(self) -> Iterator[Site]:
        """Find `#define MAYBE_Name DISABLED_Name`."""
        for match in self._source.find(RENAMING):
            name = match[1].decode()
            cases = [case for case in self._cases if name in (case.suite, case.name)]
            if cases and not self._is_cut_out(match.start()):
                shared = self._guards.compiled(cases[0].start)
                guards = [guard for guard in self._guards.compiled(match.start()) if guard not in shared]
                scope = cases[0].scope if name == cases[0].name else plain(name)
                yield replace(self._site(DISABLED, match.span(), guards, cases), scope=scope)

    def _instances(self) -> Iterator[Site]:
        found = [match for match in self._source.find(_INSTANCES) if not self._is_cut_out(match.start())]
        running = {match[2] for match in found if not match[1].startswith(DISABLED.encode())}
        for match in found:
            if match[1].startswith(DISABLED.encode()):
                prefix, suite = plain(match[1].decode()), match[2].decode()
                cases = [case for case in self._cases if case.suite == suite]
                only = f"instance == {prefix}"
                guards = [Branch.unknown(only, match.start())] if match[2] in running else []
                yield replace(self._site(DISABLED, match.span(), guards, cases), scope=suite)

    def _cut_out(self) -> Iterator[Site]:
        blocks: dict[int, list[Case]] = {}
        for case in self._outline.cases:
            never = [guard for guard in self._guards.compiled(case.start) if guard.when.meaning == NEVER]
            if never and not self._copies[case.scope]:
                blocks.setdefault(never[0].offset, []).append(case)
        for offset, cases in blocks.items():
            yield replace(self._site("#if 0", (offset, offset + 1), (), cases), effect="silent")

    def _skips(self) -> Iterator[Site]:
        for match in self._source.find(SKIP_CALL):
            name = self._source.node_at(match.start())
            is_call = name.start_byte == match.start() and not self._source.in_directive(match.start())
            if is_call and (site := self._in_function(SKIP, name, ())):
                reason = _message(name, self._source)
                # Under a guard, the guard is the reason.
                yield replace(site, reason=reason, lacks_reason=reason is None and site.guard == ALWAYS)

    def _macro_uses(self) -> Iterator[Site]:
        """Find the uses of macros that skip: this file's own, and those that the vocabulary names."""
        bodies = {m[1]: m[2] for m in self._source.find(DEFINITION) if SKIP_CALL.search(m[2])}
        names = b"|".join([*bodies, *self._taught_macros])
        for match in self._source.find(re.compile(rb"\b(?:%b)\b" % names)) if names else ():
            name = self._source.node_at(match.start())
            use = name.parent if name.parent and name.parent.type == "call_expression" else name
            if name.start_byte != match.start() or self._source.in_directive(match.start()):
                continue
            text = spelled(use, self._source)
            if site := self._in_function(match[0].decode(), name, [Branch.unknown(text, match.start())]):
                said = re.search(rb'<<[\s\\]*"((?:[^"\\]|\\.)*)"', bodies.get(match[0], b""))
                yield replace(site, reason=said[1].decode() if said else None, is_indirect=True)

    def _in_function(self, kind: str, node: Node, own: Sequence[Branch]) -> Site | None:
        if self._is_cut_out(node.start_byte):
            return None
        function, case = self._outline.function_around(node), self._outline.case_at(node.start_byte)
        body = case.body if case else function and function.child_by_field_name("body")
        if body is None:
            return None
        guards = [*self._guards.reached(node, body), *own]
        doubts = []
        if case:
            scope, cases, guards = case.scope, [case], [*self._variant(case), *guards]
        else:
            owner, name = self._outline.name_of(function or body)
            scope = "::".join(filter(None, (plain(owner), name)))
            if name in _SET_UPS:
                cases = self._outline.set_up_by(owner, name)
            else:
                cases, doubts = (
                    self._outline.callers_of(name),
                    [Unknown(f"calls {scope}", in_words="in some cases")],
                )
        returns = _RETURN.finditer(self._source.data, body.start_byte, node.start_byte)
        earlier = (self._source.node_at(each.start()) for each in returns)
        if any(each.type == "return" and each.parent != statement_around(node) for each in earlier):
            doubts.append(Unknown(f"no earlier return in {scope}", in_words="in some cases"))
        site = self._site(kind, (node.start_byte, statement_around(node).end_byte), guards, cases)
        removal = without_statement(statement_around(node), self._source)
        return replace(site, scope=scope, guard=all_of([site.guard, *doubts]), removal=removal)

    def _site(
        self, kind: str, span: tuple[int, int], guards: Sequence[Branch], cases: Iterable[Case]
    ) -> Site:
        return self._page.site(kind, span, guards, (Selector(self._id(case)) for case in cases))

    def _is_cut_out(self, offset: int) -> bool:
        return any(guard.when.meaning == NEVER for guard in self._guards.compiled(offset))

    def _id(self, case: Case) -> TestId:
        return TestId(GTEST.name, self._path, (plain(case.suite), plain(case.name)))


def _message(name: Node, source: CppSource) -> str | None:
    """Join what is streamed into the skip, with other values than strings in braces."""
    node, parts = name.parent, []
    if node and source.text(name).endswith("_") and (listed := node.child_by_field_name("arguments")):
        parts += listed.named_children[:1]
    while node and node.parent and node.parent.type == "binary_expression":
        node = node.parent
        parts += node.children_by_field_name("right")
    return "".join(written_text(part, source) for part in parts).strip() or None
