"""Make sites and flaws of places in a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.conditions import every
from bot.model import Flaw, NotUnderstood, Selector, Site
from bot.scan.braces.branches import Branch
from bot.syntax.braces import BraceSource
from bot.syntax.c_conditions import spell

Span = tuple[int, int]
_FEW_LINES = 10


@dataclass(frozen=True)
class Page:
    path: str
    source: BraceSource

    def lines(self, span: Span) -> tuple[int, int]:
        return self.source.line_of(span[0]), self.source.line_of(span[1] - 1)

    def site(
        self, kind: str, span: Span, guards: Sequence[Branch], selectors: Iterable[Selector], scope: str = ""
    ) -> Site:
        source, (first, last) = self.source, self.lines(span)
        guard_lines = sorted({source.line_of(guard.offset) for guard in guards} - {first})
        comments = [comment for line in guard_lines for comment in source.comments(line, line)]
        selected, when = tuple(dict.fromkeys(selectors)), every([guard.when for guard in guards])
        top = guard_lines[0] if guard_lines and guard_lines[0] < first else None
        return Site(
            path=self.path,
            line=first,
            end_line=last,
            kind=kind,
            scope=scope,
            condition=spell(when) or None,
            terms=when.terms,
            guard=when.meaning,
            selectors=selected,
            covers=() if selected else (self.path,),
            comments=tuple(dict.fromkeys([*comments, *source.comments(first, last)])),
            source=source.excerpt(first, last),
            guard_line=top,
            guard_source=source.excerpt(top, first - 1) if top and first - top <= _FEW_LINES else "",
        )

    def placed(self, flaw: Flaw, span: Span, scope: str = "") -> Flaw:
        return flaw.at(self.path, self.source, *self.lines(span), scope)

    def not_understood(self, name: str, offset: int, scope: str = "") -> NotUnderstood:
        line = self.source.line_of(offset)
        return NotUnderstood(
            self.path, line, name, "value", scope, "".join(self.source.excerpt(line, line).split())
        )
