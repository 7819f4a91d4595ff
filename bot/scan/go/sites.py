"""One Go file's skips, as sites."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import ALWAYS
from bot.model import Form, NotUnderstood, Selector, Site, Suggestion
from bot.scan.braces.branches import Branch
from bot.scan.braces.edits import with_its_guards, with_text
from bot.scan.braces.silent import TestTalk
from bot.scan.braces.systems import Systems
from bot.scan.go.guards import GOOS, GoBranches
from bot.scan.go.outline import GoFile, GoFunction
from bot.scan.go.reach import GoPackage
from bot.scan.silent_forms import EARLY_RETURN
from bot.syntax.braces import around, is_text, parts, spelled, written_text

_SKIP = re.compile(rb"(?<=\.)Skip(?:f|Now)?\(")
_MAY_SKIP = re.compile(rb"\b\w++\((?=[^()\n]*\b(?:t|tb|b|T)\b)")
_WORD = re.compile(rb"(?<![.\w])\w+")
_EXIT = re.compile(rb"(?<=os\.)Exit\(0\)")
_RUN = re.compile(rb"\.Run\(\)|\(m\b|, m\b")
_SKIP_FIELD = re.compile(rb'\b([sS]kip\w*):(?!=|\s*(?:false\b|""))')
_NO_RUN = Form(harm="`TestMain` ends without calling `m.Run()`, so the package is `ok` with no test run.")
_GINKGO = re.compile(rb"\b(?:Skip|[FPX](?:It|Specify|Describe|DescribeTable|Context|When|Entry))\(")
_TALK = TestTalk(
    # Whatever is handed `t` may fail the test.
    check=re.compile(rb"\.(?:Error|Fatal|Fail|Run\(|Require\(|Equal|NoError)|(?i:assert|require\.)|\(t[,)]"),
    talk=re.compile(rb"[\w.()]+\.(?:Log|Print|Fprint|Parallel)\w*\("),
)


class GoSites:
    def __init__(self, file: GoFile, package: GoPackage) -> None:
        self._file, self._source, self._package = file, file.source, package
        self.not_understood: list[NotUnderstood] = []

    def find(self) -> list[Site]:
        if b"onsi/ginkgo" in self._source.data:
            for match in self._source.find(_GINKGO):
                self.not_understood.append(
                    self._file.page.not_understood(match[0][:-1].decode(), match.start())
                )
        return [*self._skips(), *self._helper_calls(), *self._early_ends(), *self._skipped_cases()]

    def _skips(self) -> Iterator[Site]:
        for call in self._statements(_SKIP):
            receiver, _, kind = self._source.field(call, "function").rpartition(".")
            arguments = self._file.arguments(call)
            function = self._file.function_at(call.start_byte)
            if kind == "Skip" and not self._file.is_handle(receiver.strip(), call):
                if arguments and self._source.text(arguments[0]).startswith('"'):
                    self.not_understood.append(
                        self._file.page.not_understood(f"{receiver}.Skip", call.start_byte)
                    )
                continue
            site = self._site(kind, call, function)
            told = arguments[:1] if kind == "Skipf" else arguments
            reason = " ".join(self._message(each) for each in told).strip() or None
            is_idle = function and site.guard == ALWAYS and self._is_all_there_is(call, function)
            # Under a guard, the guard is the reason. `SkipNow` has no place for one.
            lacks_reason = reason is None and kind == "Skip" and site.guard == ALWAYS and not is_idle
            yield replace(site, reason=reason, lacks_reason=lacks_reason, is_placeholder=bool(is_idle))

    def _is_all_there_is(self, call: Node, function: GoFunction) -> bool:
        return function.is_test and self._file.does_nothing(
            self._package.way_to(call, function).body, call.parent
        )

    def _message(self, argument: Node) -> str:
        """Follow a constant of the package, and see through `fmt.Sprintf`."""
        text = self._source.text(argument)
        if text.startswith("fmt.Sprintf(") and (inner := self._file.arguments(argument)):
            return written_text(inner[0], self._source)
        if argument.type == "identifier":
            definition = re.compile(rb"\b%b[ \t]*=[ \t]*(?=[\"`])" % text.encode())
            for source in (file.source for file in self._package.files):
                for match in source.find(definition):
                    spec = source.node_at(match.start()).parent
                    if spec and spec.type == "const_spec" and (value := spec.child_by_field_name("value")):
                        return written_text(value.named_children[0], source)
        return written_text(argument, self._source)

    def _helper_calls(self) -> Iterator[Site]:
        """Helpers of this package are followed instead."""
        own = {function.name for function in self._package.functions}
        for call in self._statements(_MAY_SKIP):
            name, arguments = self._source.field(call, "function"), self._file.arguments(call)
            is_helper = any(re.fullmatch(each, name) for each in self._package.vocabulary.go_skip_helpers)
            if (
                is_helper
                and name not in own
                and not self._is_own_method(name)
                and any(self._file.is_handle(self._source.text(a), call) for a in arguments)
            ):
                guard = Branch.unknown(spelled(call, self._source), call.start_byte)
                site = self._site(name, call, self._file.function_at(call.start_byte), guard)
                yield replace(site, is_indirect=True)

    def _is_own_method(self, name: str) -> bool:
        owner, _, method = name.rpartition(".")
        is_method = any(each.receiver and each.name == method for each in self._package.functions)
        return is_method and owner not in self._file.imports.values()

    def _early_ends(self) -> Iterator[Site]:
        for function in self._file.functions:
            if function.name == "TestMain" and not function.is_test:
                ends = self._before_the_run(function)
                if not any(self._source.find(_RUN, function.body)) and not self._hands_on(function):
                    site = self._site("TestMain", function.body.children[0], function)
                    yield replace(site, effect="silent", form=_NO_RUN, removal=None)
            # A test may start its own binary, whose "test" then plays another program.
            elif function.is_test and not re.search("Helper|^Example", function.name):
                bodies = [function.body, *(each.body for each in self._file.subtests(function))]
                ends = [end for body in bodies for end in _TALK.early_returns(body, self._source)]
            else:
                continue
            for end in ends:
                form = _NO_RUN if function.name == "TestMain" else EARLY_RETURN
                yield replace(self._site("early-return", end, function), effect="silent", form=form)

    def _hands_on(self, main: GoFunction) -> bool:
        """Tell whether it does anything with its `*testing.M`, whatever that is called."""
        taken = parts(main.node.child_by_field_name("parameters"))
        name = self._source.field(taken[0], "name") if taken else ""
        return not taken or any(
            self._source.find(re.compile(rb"\b%b\b" % re.escape(name or "_").encode()), main.body)
        )

    def _skipped_cases(self) -> Iterator[Site]:
        """Find `skip: true` in the table of a test that obeys it."""
        for match in self._source.find(_SKIP_FIELD):
            function = self._file.function_at(match.start())
            pair = next(
                (n for n in around(self._source.node_at(match.start())) if n.type == "keyed_element"), None
            )
            if not (function and pair and pair.start_byte == match.start()):
                continue
            obeys = re.compile(rb"\.%b\b[^\n]*\{\s*[\w.()]+\.Skip" % match[1])
            if any(self._source.find(obeys, function.body)):
                value = parts(parts(pair)[-1])[0]
                meaning = GoBranches(self._source, self._package.vocabulary, lambda _: None).of(value)
                guards = [] if value.type == "true" or is_text(value) else [meaning]
                case = Branch.doubt("in one case of its table", pair.start_byte)
                site = self._site(f"{match[1].decode()}:", pair, function, *guards, case)
                yield replace(
                    site, reason=written_text(value, self._source) if is_text(value) else None, removal=None
                )

    def _before_the_run(self, main: GoFunction) -> list[Node]:
        """Find where `TestMain` ends well without having run a test."""
        talk = _TALK._replace(check=_RUN)
        run = next(self._source.find(_RUN, main.body), None)
        exits = (call.parent or call for call in self._file.calls(_EXIT, main.body))
        early = [each for each in exits if run and each.start_byte < run.start()]
        return [
            *talk.early_returns(main.body, self._source),
            *(e for e in early if talk.follows_only_talk(e, self._source)),
        ]

    def _statements(self, name: re.Pattern[bytes]) -> Iterator[Node]:
        """A call whose value is used is some other `Skip`."""
        return (c for c in self._file.calls(name) if c.parent and c.parent.type == "expression_statement")

    def _site(self, kind: str, node: Node, function: GoFunction | None, *own: Branch) -> Site:
        if function is None:
            doubt = Branch.doubt("its function is called", node.start_byte)
            return self._file.page.site(kind, node.byte_range, [doubt, *own], ())
        way = self._package.way_to(node, function)
        reached = self._package.reaching(function, way.subtest)
        guards = [*way.guards, *own]
        if not reached and not function.name.startswith(("Test", "Benchmark")):
            guards.append(Branch.doubt(f"calls {function.name}", node.start_byte))
        tests = self._package.ids_of(function)
        names = tests[0].names if tests else (function.receiver, function.name)
        scope = "::".join(filter(None, (*names, *way.subtest)))
        selectors = (Selector(test, when) for test, when in reached.items())
        site = self._file.page.site(kind, node.byte_range, guards, selectors, scope)
        systems = Systems(GOOS, self._package.vocabulary.go_systems, self._package.vocabulary)
        outermost = (test for test in reached if test._replace(names=test.names[:-1]) not in reached)
        return replace(
            site,
            covers=tuple(map(str, outermost)) or site.covers,
            removal=self._removal(
                node.parent if node.type == "call_expression" and node.parent else node, function
            ),
            flaws=tuple(systems.flaw(each, site, self._source) for each in way.wrong_systems),
        )

    def _removal(self, statement: Node, function: GoFunction) -> Suggestion | None:
        """Go refuses to compile a variable that nothing reads."""
        if not (whole := with_its_guards(statement)):
            return None
        before, after = (
            self._source.data[function.body.start_byte : whole.start_byte],
            self._source.data[whole.end_byte : function.body.end_byte],
        )
        words = self._source.find(_WORD, whole)
        for name in {each[0] for each in words if self._source.node_at(each.start()).type == "identifier"}:
            word = rb"(?<![.\w])%b\b" % name
            is_local = re.search(word + rb"[\w, ]*:=|var " + name + rb"\b", before)
            if is_local and len(re.findall(word + rb"(?![\w, ]*:?=[^=])", before + after)) < 1:
                return None
        return with_text(whole.byte_range, "", self._source)
