"""Sites in the making: first where they stand and what they say, then the tests that they reach."""

from dataclasses import dataclass, field, replace
from typing import Any

from bot.conditions import ALWAYS, Condition, When, any_of, is_always
from bot.model import Flaw, Site, Suggestion
from bot.scan.python.forms import Skip
from bot.scan.python.mistakes import Mistake
from bot.scan.python.outline import Module
from bot.scan.python.steps import Step
from bot.syntax.expressions import spell

# A guard further above than this has its own business, and its comments are not about the skip.
_NEAR_LINES = 12


@dataclass(eq=False)
class Draft:
    site: Site
    skip: Skip | None = None
    covers: dict[str, None] = field(default_factory=dict)
    tests: dict[str, Condition] = field(default_factory=dict)

    def reach(self, unit: str, tests: list[str], when: Condition = ALWAYS) -> None:
        """Note that the site affects a file, class or test, and so these single tests."""
        self.covers[unit] = None
        for test in tests:
            self.tests[test] = any_of([self.tests[test], when]) if test in self.tests else when

    def finish(self) -> Site:
        sometimes = {test: when for test, when in self.tests.items() if not is_always(when)}
        return replace(self.site, covers=tuple(self.covers), tests=tuple(self.tests), reached_when=sometimes)


def site_at(module: Module, scope: str, step: Step, kind: str, when: When, **details: Any) -> Site:
    """`details` are further fields of the site."""
    source, last = module.text(), step.value.end_line
    guard_lines = [guard.line for guard in step.guards if guard.kind in ("if", "except") and guard.holds]
    near = [line for line in guard_lines if step.line - line <= _NEAR_LINES]
    comments = [comment for line in near[:-1] for comment in source.comments(line, line)]
    start = near[-1] if near and step.removable and step.removable[0] <= near[-1] else step.line
    if near and start == step.line:
        comments += source.comments(near[-1], near[-1])
    comments += source.comments(start, last)
    top = min(guard_lines, default=step.line)
    return Site(
        path=module.path,
        line=step.line,
        end_line=last,
        kind=kind,
        scope=scope,
        condition=spell(when),
        terms=when.terms,
        guard=when.meaning,
        comments=tuple(dict.fromkeys(comments)),
        source=source.excerpt(step.line, last),
        guard_line=top if top < step.line else None,
        guard_source=source.excerpt(top, step.line - 1) if top in near else "",
        removal=Suggestion(*step.removable, "") if step.removable else None,
        **details,
    )


def draft_of(module: Module, scope: str, step: Step, skip: Skip, when: When) -> Draft:
    site = site_at(
        module,
        scope,
        step,
        skip.kind,
        when & skip.when,
        effect=skip.effect,
        reason=skip.reason,
        lacks_reason=skip.lacks_reason,
        is_indirect=skip.is_indirect,
    )
    return Draft(site, skip)


def flaw_of(module: Module, scope: str, step: Step, mistake: Mistake, spelled: str) -> Flaw:
    site = site_at(module, scope, step, "", When())
    mended = site.source.replace(step.value.text, mistake.prefix + step.value.text, 1)
    return Flaw(
        rule="ineffective-skip",
        path=module.path,
        line=site.line,
        end_line=site.end_line,
        key=spelled,
        message=mistake.message,
        advice=mistake.advice,
        scope=scope,
        suggestion=Suggestion(site.line, site.end_line, mended) if mended != site.source else None,
        comments=site.comments,
        source=site.source,
    )
