"""One file while it is read: its lines and comments, and the sites and flaws found so far."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from bot.conditions import Unknown, all_of
from bot.model import Flaw, FlawKind, Form, Selector, Site
from bot.reasons.failure_words import TROUBLE
from bot.scan.exclusions.places import Places, holds
from bot.table import Scan

EXCLUSION = Form(noun="exclusion")
BY_DESIGN = Form(noun="exclusion", gate="collection")

_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#]|(?<=[^\s`])#)*+#+(.*)""")
# Entries and commands that are commented out, rulers, and notes to tools.
_NO_PROSE = re.compile(
    r"""[\W_]*$|!|shellcheck |-{1,2}[\w@/]|["'][^"']*["'],|\S+\.py(?:::.*)?$"""
    r"|(?:- )?(?:run|name): |(?:- )?(?:\w+=\S+ )*(?:python\S* -m )?pytest (?:-|\S*[/.])"
)
_EXCUSES = rf"\b(?:{TROUBLE}|(?:ignor|exclu|deselect)\w*|except|todo|fixme|not?|\w+n't|https?)\b|#[0-9]"
_MAX_VALUE_LINES = 2000
_RUN_APART = Unknown("no other command of the file runs it")


class LiveCommand(NamedTuple):
    """A live command that may run tests, or a variable or a row of a matrix that narrows one."""

    entries: Sequence[Site] = ()
    targets: Sequence[Selector] | None = None
    """None where it may run any test."""
    is_exact: bool = False
    """It is sure to run all of `targets` that `entries` leave."""
    is_run: bool = True
    task: str = ""


class Sheet:
    def __init__(self, path: str, text: str, places: Places, *, is_thorough: bool = False) -> None:
        self.path, self.text, self.places = path, text, places
        self.is_thorough = is_thorough
        """Commands that leave nothing out are read too, which is too slow for a whole tree."""
        self.commands: list[LiveCommand] = []
        self.task = ""
        """What starts the commands that are being read: a target, a section, or the `if`s of a step."""
        self.missing: set[str] = set()
        """The entries for a file that is not in its folder of this tree."""
        self.lines = text.split("\n")
        self.runs: list[Selector] = []
        """What the live commands of this file ask for by name."""
        self.sites: list[Site] = []
        self._flaws: list[Flaw] = []
        self._taken: set[tuple[int, str]] = set()
        self._comment_signs = ("#", ";") if path.endswith((".ini", ".cfg")) else ("#",)

    def excerpt(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def comments(self, first: int, last: int) -> list[str]:
        return self.above(first) + self.beside(last)

    def is_comment(self, line: int) -> bool:
        return self.lines[line - 1].lstrip().startswith(self._comment_signs)

    def beside(self, line: int) -> list[str]:
        text = self.lines[line - 1]
        found = _COMMENT.match(text) if "#" in text else None
        return prose([found[1].rstrip(" `\\")]) if found else []

    def above(self, line: int) -> list[str]:
        first = line
        while first > 1 and self.is_comment(first - 1):
            first -= 1
        return prose(text.strip().lstrip("#;") for text in self.lines[first - 1 : line - 1])

    def locate(self, text: str, start: int) -> int:
        """Find the line of an entry in a value that was folded, escaped or spread over several lines."""
        start = min(start, len(self.lines))
        for line in range(start, len(self.lines) + 1):
            before, found, after = self.lines[line - 1].partition(text)
            while found and re.search(r"[\w/.-]\0|\0[\w/.:]", f"{before[-1:]}\0{after[:1]}"):
                before, found, after = after.partition(text)
            if found and not self.is_comment(line) and (line, text) not in self._taken:
                self._taken.add((line, text))
                return line
            if line - start > _MAX_VALUE_LINES:
                break
        return start

    def add(
        self,
        kind: str,
        entry: str,
        line: int,
        selectors: Iterable[Selector],
        *,
        form: Form = EXCLUSION,
        conditions: Sequence[str] = (),
        comments: Sequence[str] | None = None,
        headings: Sequence[int] = (),
        effect: Literal["skip", "xfail"] = "skip",
    ) -> None:
        """`headings` are the first lines of the command and the step, whose comments may concern it."""
        if comments is None:
            own = self.beside(line) if line in headings else self.comments(line, line)
            about = (each for each in map(self.above, headings) if _explains(" ".join(each).lower(), entry))
            comments = own or next(about, [])
        selectors = tuple(selectors)
        # An entry is known again by its tests after a rename. Where they do not tell it apart, its text must.
        is_vague = not selectors or selectors[0].words or (form.gate and not conditions)
        own = [entry] if is_vague else re.findall(r"\[.*", entry)
        self.sites.append(
            Site(
                path=self.path,
                line=line,
                end_line=line,
                kind=kind,
                form=form,
                effect=effect,
                scope=entry,
                condition=" and ".join(conditions) or None,
                terms=(*conditions, *own),
                guard=all_of(map(Unknown, conditions)),
                reason=" ".join(each for each in comments if not each.startswith("skipwarden:")) or None,
                left_out_of=self.path,
                selectors=selectors,
                comments=tuple(comments),
                source=self.lines[line - 1],
            )
        )

    def add_useless(self, entry: str, line: int, message: str, advice: str) -> None:
        flaw = Flaw(FlawKind.STALE_EXCLUSION, f"useless {entry}", message, advice)
        self._flaws.append(flaw.at(self.path, self, line, line, entry))

    def finish(self) -> Scan:
        return Scan(sites=tuple(map(self._unless_moved, self.sites)), flaws=tuple(self._flaws))

    def _unless_moved(self, site: Site) -> Site:
        """An exclusion often only hands its tests to the next command, which runs them in another way."""
        if not any(_overlap(selector, run) for run in self.runs for selector in site.selectors):
            return site
        selectors = tuple(each._replace(when=all_of([each.when, _RUN_APART])) for each in site.selectors)
        return replace(site, form=site.form._replace(gate="collection"), selectors=selectors)


def _explains(comment: str, entry: str) -> bool:
    """A comment above a command more often says what it runs than why it leaves something out."""
    name = re.split(r"[/:]", entry.partition("[")[0].rstrip("/"))[-1].removesuffix(".py").lower()
    return bool(comment) and (name in comment or bool(re.search(_EXCUSES, comment)))


def _overlap(left_out: Selector, run: Selector) -> bool:
    if left_out.words:
        return set(left_out.words) <= set(run.words) or left_out.words == run.place.names[-1:]
    names = left_out.place.names
    is_inside = holds(left_out.place.path, run.place.path) and run.place.names[: len(names)] == names
    return is_inside or (bool(names) and names[-1] in run.words)


def prose(comments: Iterable[str]) -> list[str]:
    return [text for comment in comments if not _NO_PROSE.match(text := comment.strip())]
