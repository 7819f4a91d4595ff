"""One Python file's registrations, as sites, flaws and a test."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256

from bot.conditions import NEVER, Unknown, all_of
from bot.model import Flaw, NotAnalysed, Registration, Scan, Site, Test
from bot.scan.registration.calls import Call, find_calls, has_main_block, without_argument
from bot.scan.registration.checks import Problem, ignored_arguments, rejection, unknown_suite
from bot.scan.registration.contract import Contract
from bot.scan.registration.estimates import ADVICE, message_for, only_wants_an_estimate
from bot.syntax.python import PythonSource, parse_module
from bot.text import join_words, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_any, platforms_named, title_of

_DEFINITION = re.compile(rb"\b(?:class|def) +(\w+)")


class RegisteredFile:
    def __init__(self, path: str, source: PythonSource, contract: Contract, vocabulary: Vocabulary) -> None:
        self._path, self._source, self._contract, self._vocabulary = path, source, contract, vocabulary
        self._calls = list(find_calls(source, contract))
        self._seen = [call for call in self._calls if not call.overlooked]
        self._enabled = [call for call in self._seen if not call.is_disabled]
        self._folder = contract.strict_folder(path)
        self._implied = contract.implied_backend(path) if contract.may_collect(path) else None

    def scan(self) -> Scan:
        if self._contract.never_collects(self._path):
            return Scan(flaws=tuple(self._flaw(self._misplaced(), call.lines) for call in self._enabled[:1]))
        if broken := self._syntax_error():
            return broken
        backends = [call.backend for call in self._seen] or filter(None, [self._implied])
        platforms = tuple(dict.fromkeys(map(self._platform, backends)))
        sites = tuple(self._site(call) for call in self._seen if call.is_disabled)
        return Scan(
            sites=sites,
            flaws=(*self._file_flaws(), *self._call_flaws(), *self._estimate_flaws(sites)),
            tests=(Test(self._path, self._digest(), platforms, "device"),) if platforms else (),
        )

    def _syntax_error(self) -> Scan | None:
        """Either grammar alone rejects some valid files, so a syntax error needs both."""
        if not any(True for _ in self._source.errors()):
            return None
        try:
            parse_module(self._source.data.decode())
        except SyntaxError as error:
            line = max(1, min(error.lineno or 1, self._source.data.rstrip().count(b"\n") + 1))
            message = f"The collector cannot parse this file: {quote(error.msg)}."
            flaw = self._flaw(Problem("syntax", message, "Fix the syntax error."), (line, line))
            return Scan(
                flaws=(flaw,) if self._folder else (),
                not_analysed=(NotAnalysed(self._path, f"a syntax error on line {line}"),),
            )
        return None

    def _site(self, call: Call) -> Site:
        platform = self._platform(call.backend)
        guard = on_any([platform], self._vocabulary)
        if self._twin(call):
            guard = NEVER
        elif any(other.backend == call.backend for other in self._enabled):
            guard = all_of([guard, Unknown(f"in the suite of a disabled {call.function}")])
        reason, seconds = call.text("disabled") or "", call.literal("est_time")
        running = dict.fromkeys(self._platform(other.backend) for other in self._enabled)
        return Site(
            path=self._path,
            line=call.lines[0],
            end_line=call.lines[1],
            kind=call.function,
            # The suite stays out: suites are renamed in bulk, and that changes no skip.
            condition=f"backend == {platform!r}",
            guard=guard,
            reason=reason if reason.strip() else None,
            lacks_reason=not reason.strip(),
            covers=(self._path,),
            tests=(self._path,),
            comments=tuple(self._source.comments(*call.lines)),
            source=self._source.excerpt(*call.lines),
            removal=None if self._lacks_main() else without_argument(self._source, call.named["disabled"]),
            registration=Registration(
                platform, call.suite, seconds if isinstance(seconds, int | float) else None, tuple(running)
            ),
        )

    def _twin(self, call: Call) -> Call | None:
        """Return an enabled call that the same jobs select."""

        def selector(each: Call) -> object:
            labels = each.named.get("labels")
            text = "".join(self._source.text(labels.value).split()) if labels else ""
            return each.backend, each.suite, bool(each.literal("nightly")), text

        return next((other for other in self._enabled if selector(other) == selector(call)), None)

    def _lacks_main(self) -> bool:
        return self._contract.needs_main and not has_main_block(self._source)

    def _file_flaws(self) -> Iterator[Flaw]:
        if not self._folder:
            return
        if not self._seen and not self._implied:
            yield self._flaw(self._unregistered(self._folder.pattern), (1, 1))
        name = f"register_{self._implied}_ci"
        if (
            not self._calls
            and self._contract.forbids_mention
            and (at := self._source.data.find(name.encode())) >= 0
        ):
            line = self._source.data.count(b"\n", 0, at) + 1
            message = f"The collector raises on this file: it mentions {quote(name)} and never calls it."
            yield self._flaw(Problem("mention", message, "Remove the name, or add the call."), (line, line))
        if self._enabled and self._lacks_main():
            problem = Problem(
                "main",
                "The collector raises on this file: it has an enabled registration, but no top-level "
                '`if __name__ == "__main__":` that calls anything.',
                "Add that block, calling `unittest.main()` or `sys.exit(pytest.main([__file__]))`.",
            )
            yield self._flaw(problem, self._enabled[0].lines)

    def _unregistered(self, pattern: str) -> Problem:
        message = f"Every file that matches {quote(pattern)} must be registered, and this one is not."
        advice = "Add a `register_*_ci(...)` call at the top level, or move the file out of that folder."
        if self._calls:
            call = self._calls[0]
            message += f" The collector overlooks the call on line {call.lines[0]}: {call.overlooked}."
        return Problem("unregistered", message, advice, rule="missing-registration")

    def _misplaced(self) -> Problem:
        patterns = join_words([quote(folder.pattern) for folder in self._contract.folders], "or")
        return Problem(
            "misplaced",
            "The runner does not collect this file, so the test never runs in spite of its registration.",
            f"Move the file so that it matches {patterns}, or remove the call.",
        )

    def _call_flaws(self) -> Iterator[Flaw]:
        for call in self._calls:
            problems = self._overlooked(call) if call.overlooked else self._problems(call)
            for problem in problems:
                yield self._flaw(problem._replace(key=f"{call.function} {problem.key}"), call.lines)

    def _estimate_flaws(self, sites: Iterable[Site]) -> Iterator[Flaw]:
        for site in sites:
            reason, seconds = site.reason or "", site.registration and site.registration.seconds
            if seconds and site.guard != NEVER and only_wants_an_estimate(reason, self._vocabulary):
                key, message = f"{site.kind} {reason}", message_for(reason, seconds)
                problem = Problem(key, message, ADVICE, suggestion=site.removal, rule="disabled-but-timed")
                yield self._flaw(problem, (site.line, site.end_line))

    def _overlooked(self, call: Call) -> Iterator[Problem]:
        # Inside a function it is a test of the collector, more likely than a registration.
        if call.is_in_function or not self._contract.is_found:
            return
        if self._seen or self._implied or not self._folder:
            yield Problem(
                "overlooked",
                f"The collector overlooks this call to {quote(call.function)}: {call.overlooked}.",
                "Make it a plain top-level call to one of the collector's own functions.",
            )

    def _problems(self, call: Call) -> Iterator[Problem]:
        title = title_of(self._platform(call.backend), self._vocabulary)
        if problem := rejection(call, self._contract, self._source):
            yield problem
            return
        if self._implied not in (None, call.backend) and self._contract.one_backend_folder:
            only = title_of(self._platform(self._implied or ""), self._vocabulary)
            yield Problem(
                "folder",
                f"The collector raises on this call: this folder is for {only} tests only.",
                f"Move the file to a folder for {title} tests.",
            )
        yield from ignored_arguments(call, self._source)
        if problem := unknown_suite(call, self._contract, self._source, title):
            yield problem
        if call.is_disabled and (twin := self._twin(call)):
            yield Problem(
                "twin",
                f"The test still runs: line {twin.lines[0]} registers it for the same backend and suite.",
                "Remove that call, or this one.",
                rule="ineffective-skip",
            )

    def _flaw(self, problem: Problem, lines: tuple[int, int]) -> Flaw:
        return Flaw(
            rule=problem.rule,
            path=self._path,
            line=lines[0],
            end_line=lines[1],
            key=problem.key,
            message=problem.message,
            advice=problem.advice,
            suggestion=problem.suggestion,
            comments=tuple(self._source.comments(*lines)),
            source=self._source.excerpt(*lines),
        )

    def _platform(self, backend: str) -> str:
        named = platforms_named(backend, self._vocabulary)
        return named[0] if len(named) == 1 else backend

    def _digest(self) -> str:
        """Its classes and functions name a file, so that it is known again after a move with edits."""
        names = sorted(_DEFINITION.findall(self._source.data))
        return sha256(b" ".join([b"registered", *names])).hexdigest()[:16] if names else ""
