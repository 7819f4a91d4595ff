from collections.abc import Iterator

from bot.model import Finding, FlawKind, Site
from bot.reasons.debt import classify
from bot.rules.base import Example, Facts, Rule


def check(facts: Facts) -> Iterator[Finding]:
    silent = [site for site in facts.sites if site.effect == "silent" and not _is_focus(site)]
    ends = {(site.path, site.scope, site.kind, site.end_line) for site in silent}
    for site in silent:
        # One note is enough for a run of lines.
        if (site.path, site.scope, site.kind, site.line - 1) not in ends and not _is_meant(site):
            message = site.form.harm or "The test is switched off without a skip."
            yield RULE.finding(site, message, "Skip it with a reason, or delete it.")


def _is_focus(site: Site) -> bool:
    return any(flaw.kind is FlawKind.FOCUSED for flaw in site.flaws)


def _is_meant(site: Site) -> bool:
    """A return on an old version is a gate too, but there the whole test passes unchecked."""
    found = classify(site)
    return found.cause in ("design", "parameters") or bool(site.form.gate and not found.is_debt)


RULE = Rule(
    id="silent-skip",
    level="note",
    summary="A test is switched off without a skip: an early return, an empty override, comments, "
    "a name such as `_test_x`, or `__test__ = False`.",
    why="The test looks green, or vanishes, so nobody learns that it checks nothing.",
    details="""\
A return after an assertion is left alone, as is one that lets surplus processes leave.

So is a test that does not apply: a return for some of its parameters or subclasses, an empty override with
a comment or a docstring, and a test that a comment retires on purpose. A comment that speaks of breakage
or of work to do brings the note back.""",
    examples=(
        Example(
            "A return before any check",
            {
                "tests/test_sum.py": """
                     def test_sum(settings):
                    +    if settings.wide:
                    +        return
                         assert sum([1, 2]) == 3
                """
            },
        ),
        Example(
            "A return after a check",
            {
                "tests/test_sum.py": """
                     def test_sum(settings):
                         assert sum([]) == 0
                    +    if settings.wide:
                    +        return
                         assert sum([1, 2]) == 3
                """
            },
            fires=False,
        ),
    ),
    check=check,
)
