"""One Python file's registrations, as lanes, sites and flaws."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from bot.conditions import NEVER, Unknown, all_of
from bot.evidence.runners import PYTEST
from bot.model import Flaw, FlawKind, Form, Lane, NotAnalysed, Selector, Site, TestId
from bot.scan.main_block import below_the_runner, never_started
from bot.scan.registration.calls import Call, commented_calls, find_calls, has_main_block
from bot.scan.registration.checks import ignored_arguments, rejected, rejection, unknown_suite
from bot.scan.registration.contract import Contract
from bot.scan.registration.estimates import cost_of
from bot.scan.registration.lanes import lane_of, platform_of
from bot.syntax.python import PythonSource, parse_module
from bot.syntax.python_edits import without_item
from bot.table import Placement, Scan
from bot.text import join_words, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_any, title_of

_DEFINITION = re.compile(rb"\b(?:class|def) +(\w+)")
_DISABLED = Form(noun="disabled registration", verbs=("Disabled", "Removed `disabled` from"))
_COMMENTED_OUT = Form(harm="This registration is commented out, so no report will list the file as skipped.")


class RegisteredFile:
    def __init__(self, path: str, source: PythonSource, contract: Contract, vocabulary: Vocabulary) -> None:
        self._path, self._source, self._contract, self._vocabulary = path, source, contract, vocabulary
        self._file = TestId(PYTEST.name, path)
        self._calls = list(find_calls(source, contract))
        self._seen = [call for call in self._calls if not call.overlooked]
        self._enabled = [call for call in self._seen if not call.is_disabled]
        self._folder = contract.strict_folder(path)
        self._implied = contract.implied_backend(path) if contract.may_collect(path) else None

    def scan(self) -> Scan:
        if self._contract.never_collects(self._path):
            flaws = tuple(self._flaw(self._misplaced(), call.lines) for call in self._enabled[:1])
            return Scan(flaws=flaws, placements=(Placement(self._file),) if self._seen else ())
        if broken := self._syntax_error():
            return broken
        lanes = [*map(self._lane, self._seen)]
        if self._implied and not lanes:
            lanes = [Lane(platform_of(self._implied, self._vocabulary), "pull-request")]
        commented = list(self._commented_out(lanes))
        lanes += [site.lane for site in commented if site.lane]
        disabled = [self._site(call) for call in self._seen if call.is_disabled]
        # Filling in the estimate changes no site, so that mistake is a flaw in its own right too.
        needless = [flaw for site in disabled for flaw in site.flaws if not flaw.is_mild]
        placement = Placement(self._file, tuple(dict.fromkeys(lanes)), self._digest())
        return Scan(
            sites=(*disabled, *commented),
            flaws=(*self._file_flaws(), *self._call_flaws(), *self._script_flaws(), *needless),
            placements=(placement,) if lanes or self._folder else (),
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
            flaw = self._flaw(rejected("syntax", message, "Fix the syntax error."), (line, line))
            return Scan(
                flaws=(flaw,) if self._folder else (),
                not_analysed=(NotAnalysed(self._path, f"a syntax error on line {line}"),),
            )
        return None

    def _site(self, call: Call) -> Site:
        lane, reason, estimate = self._lane(call), call.text("disabled") or "", call.literal("est_time")
        seconds = estimate if isinstance(estimate, int | float) else None
        running = [*map(self._lane, self._enabled)]
        site = self._off_lane(lane, call.function, _DISABLED, call.lines)
        guard = site.guard
        if self._twin(call):
            guard = NEVER
        elif lane in running:
            guard = all_of([guard, Unknown(f"in the suite of a disabled {call.function}")])
        details = {
            "backend": lane.platform,
            "suite": call.suite,
            "seconds": seconds,
            "still_runs_on": list(dict.fromkeys(other.platform for other in running)),
        }
        site = replace(
            site,
            guard=guard,
            reason=reason if reason.strip() else None,
            lacks_reason=not reason.strip(),
            removal=None if self._lacks_main() else without_item(self._source, call.named["disabled"].node),
            details={"registration": details},
        )
        if not seconds or guard == NEVER:
            return site
        cost = cost_of(site, call.suite, seconds, running, self._vocabulary)
        return replace(site, flaws=(self._flaw(cost, call.lines),))

    def _commented_out(self, lanes: Sequence[Lane]) -> Iterator[Site]:
        for call, first, last, remark in commented_calls(self._source, self._contract):
            # Beside a live call for the same lane, it is merely an old version.
            if (lane := self._lane(call)) not in lanes:
                site = self._off_lane(lane, "commented-out", _COMMENTED_OUT, (first, last))
                above = site.comments[: -(last - first + 1)]
                comments = (*above, remark) if remark else above
                yield replace(
                    site, effect="silent", scope=call.function, reason=remark or None, comments=comments
                )

    def _off_lane(self, lane: Lane, kind: str, form: Form, lines: tuple[int, int]) -> Site:
        return Site(
            path=self._path,
            line=lines[0],
            end_line=lines[1],
            kind=kind,
            form=form,
            # The suite stays out: suites are renamed in bulk, and that changes no skip.
            condition=f"backend == {lane.platform!r}",
            guard=on_any([lane.platform], self._vocabulary),
            lane=lane,
            selectors=(Selector(self._file),),
            comments=tuple(self._source.comments(*lines)),
            source=self._source.excerpt(*lines),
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
            yield self._flaw(rejected("mention", message, "Remove the name, or add the call."), (line, line))
        if self._enabled and self._lacks_main():
            problem = rejected(
                "main",
                "The collector raises on this file: it has an enabled registration, but no top-level "
                '`if __name__ == "__main__":` that calls anything.',
                "Add that block, calling `unittest.main()` or `sys.exit(pytest.main([__file__]))`.",
            )
            yield self._flaw(problem, self._enabled[0].lines)

    def _script_flaws(self) -> Iterator[Flaw]:
        is_script = any(self._contract.runs_as_script(call.backend) for call in self._enabled)
        # Without a main block the collector may raise, which is a flaw of its own.
        if is_script and self._contract.may_collect(self._path) and not self._lacks_main():
            yield from below_the_runner(self._path, self._source)
            yield from never_started(self._path, self._source)

    def _unregistered(self, pattern: str) -> Flaw:
        message = f"Every file that matches {quote(pattern)} must be registered, and this one is not."
        advice = "Add a `register_*_ci(...)` call at the top level, or move the file out of that folder."
        if self._calls:
            call = self._calls[0]
            message += f" The collector overlooks the call on line {call.lines[0]}: {call.overlooked}."
        return Flaw(FlawKind.UNREGISTERED, "unregistered", message, advice)

    def _misplaced(self) -> Flaw:
        patterns = join_words([quote(folder.pattern) for folder in self._contract.folders], "or")
        return rejected(
            "misplaced",
            "The runner does not collect this file, so the test never runs in spite of its registration.",
            f"Move the file so that it matches {patterns}, or remove the call.",
        )

    def _call_flaws(self) -> Iterator[Flaw]:
        for call in self._calls:
            problems = self._overlooked(call) if call.overlooked else self._problems(call)
            for problem in problems:
                yield self._flaw(replace(problem, key=f"{call.function} {problem.key}"), call.lines)

    def _overlooked(self, call: Call) -> Iterator[Flaw]:
        # Inside a function it is a test of the collector, more likely than a registration.
        if call.is_in_function or not self._contract.is_found:
            return
        if self._seen or self._implied or not self._folder:
            yield rejected(
                "overlooked",
                f"The collector overlooks this call to {quote(call.function)}: {call.overlooked}.",
                "Make it a plain top-level call to one of the collector's own functions.",
            )

    def _problems(self, call: Call) -> Iterator[Flaw]:
        title = title_of(platform_of(call.backend, self._vocabulary), self._vocabulary)
        if problem := rejection(call, self._contract, self._source):
            yield problem
            return
        if self._implied not in (None, call.backend) and self._contract.one_backend_folder:
            only = title_of(platform_of(self._implied or "", self._vocabulary), self._vocabulary)
            yield rejected(
                "folder",
                f"The collector raises on this call: this folder is for {only} tests only.",
                f"Move the file to a folder for {title} tests.",
            )
        yield from ignored_arguments(call, self._source)
        if problem := unknown_suite(call, self._contract, self._source, title):
            yield problem
        if call.is_disabled and (twin := self._twin(call)):
            yield Flaw(
                FlawKind.SKIPS_NOTHING,
                "twin",
                f"The test still runs: line {twin.lines[0]} registers it for the same backend and suite.",
                "Remove that call, or this one.",
            )

    def _flaw(self, flaw: Flaw, lines: tuple[int, int]) -> Flaw:
        return flaw.at(self._path, self._source, *lines)

    def _lane(self, call: Call) -> Lane:
        return lane_of(call, self._contract, self._vocabulary)

    def _digest(self) -> str:
        """Its classes and functions name a file, so that it is known again after a move with edits."""
        names = sorted(_DEFINITION.findall(self._source.data))
        return sha256(b" ".join([b"registered", *names])).hexdigest()[:16] if names else ""
