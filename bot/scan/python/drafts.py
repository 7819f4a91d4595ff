"""Sites in the making: first where they stand and what they say, then the tests that they reach."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from bot.conditions import ALWAYS, Condition, When, any_of
from bot.model import Flaw, Form, Selector, Site, Suggestion, TestId
from bot.reasons.failure_words import HIDES_FAILURE
from bot.scan.python.forms import Skip
from bot.scan.python.outline import Module
from bot.scan.python.steps import Step
from bot.syntax.expressions import spell
from bot.syntax.python import Text

# A guard further above than this has its own business, and its comments are not about the skip.
_ASSERTION = re.compile(r"except\s+AssertionError(?:\s+as\s+\w+)?")
_NEAR_LINES = 12
_OPENS_A_BLOCK = re.compile(r"^[^#]*:\s*(?:#.*)?$")


@dataclass(eq=False)
class Draft:
    site: Site
    skip: Skip | None = None
    selectors: dict[TestId, Selector] = field(default_factory=dict)

    def reach(self, place: TestId, when: Condition = ALWAYS) -> None:
        """Note that the site affects a file, a test, or the tests of a class but not of those inside it."""
        if earlier := self.selectors.get(place):
            when = any_of([earlier.when, when])
        self.selectors[place] = Selector(place, when, only_members=bool(place.names))

    def finish(self) -> Site:
        return self.site.completed(selectors=tuple(self.selectors.values()))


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
    if any(
        guard.kind == "except" and guard.holds and _ASSERTION.fullmatch(guard.text) for guard in step.guards
    ):
        details["details"] = {HIDES_FAILURE: True}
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
        removal=without_lines(source, *step.removable) if step.removable else None,
        **details,
    )


def draft_of(module: Module, scope: str, step: Step, skip: Skip, when: When) -> Draft:
    site = site_at(
        module,
        scope,
        step,
        skip.kind,
        when & skip.when,
        form=Form(
            "import" if skip.kind.endswith("importorskip") else None,
            takes_only_a_reason=skip.kind.endswith("skip"),
            requires_reason=skip.kind == "pytest.mark.skipif",
            is_mark=skip.is_mark,
        ),
        effect=skip.effect,
        reason=skip.reason,
        lacks_reason=skip.lacks_reason,
        is_indirect=skip.is_indirect,
    )
    return Draft(site, skip)


def flaw_at(module: Module, scope: str, step: Step, flaw: Flaw) -> Flaw:
    site = site_at(module, scope, step, "", When())
    # A waiver may stand on a guard above it.
    return replace(
        flaw.at(module.path, module.text(), site.line, site.end_line, scope), comments=site.comments
    )


def without_lines(source: Text, first: int, last: int) -> Suggestion:
    """Where the lines open a block, the blank ones after them go too."""
    if first > 1 and _OPENS_A_BLOCK.search(source.lines[first - 2]):
        while last + 1 < len(source.lines) and not source.lines[last].strip():
            last += 1
    return Suggestion(first, last, "")
