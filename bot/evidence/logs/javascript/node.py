"""TAP, as node:test, Mocha and Vitest print it, and node:test's own console."""

import re
from dataclasses import dataclass

from bot.evidence.logs.javascript.mocha import without_hook
from bot.evidence.logs.javascript.titles import IS_FILE, titled
from bot.evidence.model import Status
from bot.evidence.tally import MAX_LEVELS, OpenRun, Tally

_COUNT = re.compile(r"([#ℹ]) (pass|fail|cancelled|skipped|todo) ++(\d{1,9})")
_COUNTED = {"pass": Status.PASSED, "fail": Status.FAILED, "cancelled": Status.FAILED}
_SPEC = re.compile(r"([✔✖﹣▶⚠]) (.*) \(\d+\.\d+ms\)(?: # (.*))?")
_POINT = re.compile(r"(not )?ok (\d{1,9})(?: (- )?((?:[^\\#]|\\.)*+)(?:#(.*))?)?")
_DIRECTIVE = re.compile(r"(?i) *(?:skip|todo)\w*+(?: -$)? *(.*)")
_PLAN = re.compile(r"1\.\.(\d{1,9})(?: #.*)?")
_IS_TAP = re.compile(r"(?:not )?ok \d|1\.\.\d|# pass \d").match
_FILTERED = ("test name does not match pattern", "'only' option not set")


@dataclass
class _Parent:
    indent: int
    title: str
    status: Status = Status.PASSED
    has_children: bool = False
    has_failure: bool = False


class _NestedRun:
    """A suite, or a test with subtests, is named before its parts and judged after them."""

    def __init__(self, tally: Tally, runner: str) -> None:
        self._tally = tally
        self.draft = OpenRun(runner)
        self.parents: list[_Parent] = []

    def open(self, indent: int, title: str, status: Status = Status.PASSED) -> None:
        self.parents = [each for each in self.parents[:MAX_LEVELS] if each.indent < indent]
        self.parents.append(_Parent(indent, title, status))

    def close(
        self, indent: int, title: str, status: Status, reason: str = "", *, is_flat: bool = False
    ) -> None:
        own = next((each for each in self.parents if each.indent == indent), _Parent(indent, title))
        self.parents = [each for each in self.parents if each.indent < indent]
        for parent in self.parents:
            parent.has_children = True
            parent.has_failure |= status is Status.FAILED
        if own.has_failure or (own.has_children and status is Status.PASSED):
            self.draft.named_passes += 1
            return
        self.draft.counts[status] += 1
        first, *rest = [*(each.title for each in self.parents), title]
        if not rest and IS_FILE(first.partition(" > ")[0]):  # Vitest's flat TAP
            first, *rest = first.split(" > ")
        runner = "mocha" if is_flat else "node-test"
        address = titled(first, rest) if IS_FILE(first) else titled("", [first, *rest], runner)
        if is_flat and address.names:
            address = without_hook(address)._replace(is_flat=True)
        if reason not in _FILTERED and (address.names or status is not Status.PASSED):
            self._tally.add_another(self.draft, address, status, reason)

    def count(self, word: str, number: int) -> None:
        """Its counts replace ours. It prints "fail" before "cancelled", and "skipped" before "todo"."""
        status = _COUNTED.get(word, Status.SKIPPED)
        self.draft.counts[status] = number + self.draft.counts[status] * (word in ("cancelled", "todo"))
        self._tally.summarise(self.draft)


class NodeReader:
    STARTS = r"[✔✖﹣▶⚠ℹ] "

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._run = _NestedRun(tally, "node-test")
        self._lists_again = False

    def read(self, indent: int, line: str) -> None:
        if line == "✖ failing tests:":
            self._lists_again = True
        elif match := _SPEC.fullmatch(line):
            mark, title, note = match.groups()
            self._lists_again &= mark in "✖⚠"
            status = (
                Status.SKIPPED if note or mark in "﹣⚠" else Status.FAILED if mark == "✖" else Status.PASSED
            )
            if not self._lists_again:
                self._run.close(indent, title, status, "" if note in ("SKIP", "TODO") else note or "")
        elif line.startswith("▶ "):
            self._lists_again = False
            self._run.open(indent, line[2:])
        elif (match := _COUNT.fullmatch(line)) and match[1] == "ℹ":
            self._run.count(match[2], int(match[3]))
            if match[2] == "todo":
                self._run = _NestedRun(self._tally, "node-test")


class TapReader:
    STARTS = r"not ok \d|ok \d|1\.\.\d|TAP version|# (?:Subtest|pass|fail|cancelled|skipped|todo)|Bail out!"

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._begin()

    def _begin(self) -> None:
        self._run = _NestedRun(self._tally, "tap")
        self._planned = self._points = 0
        self._yaml: int | None = None  # the indentation of the details being passed over
        self._is_after_a_point = self._has_begun = False
        self._held: tuple[int, re.Match[str]] | None = None

    def read(self, indent: int, line: str) -> None:
        is_after_a_point, self._is_after_a_point = self._is_after_a_point, False
        if self._yaml is not None and indent >= self._yaml:
            self._yaml = None if line == "..." and indent == self._yaml else self._yaml
            return
        self._yaml = indent if line == "---" and is_after_a_point else None
        if self._held and _IS_TAP(line):
            held, self._held, self._has_begun = self._held, None, True
            self._point(*held, opens=False)
        if line.startswith("TAP version "):
            self._begin()
            self._has_begun = True
        elif line.startswith("# Subtest: "):
            self._next().open(indent, _unescaped(line.removeprefix("# Subtest: ")))
        elif match := _POINT.fullmatch(line.removesuffix(" {")):
            self._point(indent, match, opens=line.endswith(" {"))
        elif line == "}" and self._run.parents and self._run.parents[-1].indent == indent:
            parent = self._run.parents[-1]
            self._run.close(indent, parent.title, parent.status)
            self._after_a_point()
        elif match := _PLAN.fullmatch(line):
            self._plan(int(match[1]))
        elif self._points and (match := _COUNT.fullmatch(line)) and match[1] == "#":
            self._run.count(match[2], int(match[3]))
        elif self._points and line.startswith("Bail out!"):
            self._run.draft.stopped_early = True
            self._tally.summarise(self._run.draft)

    def _next(self) -> _NestedRun:
        if self._run.draft.summarised:
            self._begin()
        return self._run

    def _point(self, indent: int, match: re.Match[str], *, opens: bool) -> None:
        run, directive = self._next(), _DIRECTIVE.match(match[5] or "")
        status = Status.SKIPPED if directive else Status.FAILED if match[1] else Status.PASSED
        if not (self._has_begun or self._planned or match[3]):
            self._held = indent, match  # "ok 2 more to go" is TAP only if more of it follows.
            return
        # Mocha does not escape the sign.
        rest = f"#{match[5]}" if match[5] and not directive and not match[5].startswith(" time=") else ""
        title = _unescaped(f"{match[4] or ''}{rest}".strip())
        if opens:
            run.open(indent, title, status)
        else:
            run.close(indent, title, status, directive[1] if directive else "", is_flat=not match[3])
            self._after_a_point()

    def _after_a_point(self) -> None:
        self._is_after_a_point = True
        self._points += not self._run.parents
        if self._points == self._planned > 0:
            self._tally.summarise(self._run.draft)

    def _plan(self, number: int) -> None:
        """It stands before a run's tests or after them."""
        if self._run.parents:
            return
        if self._points and not self._planned:
            self._tally.summarise(self._run.draft)
        else:
            self._begin()
        self._planned = number


def _unescaped(title: str) -> str:
    return re.sub(r"\\([\\#])", r"\1", title)
