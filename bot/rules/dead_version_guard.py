from collections.abc import Iterator
from dataclasses import replace

from bot.conditions import VersionCheck
from bot.model import Finding, Site
from bot.rules.base import Example, Facts, Rule
from bot.text import quote
from bot.versions.citation import cite
from bot.versions.floors import floor_of, settled_value, silencing_checks
from bot.versions.order import ignores_equality
from bot.versions.quantities import describe, name_of


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if not site.is_indirect and (settled := silencing_checks(site, facts.versions)):
            yield _report(site, settled, facts)


def _report(site: Site, settled: dict[VersionCheck, bool], facts: Facts) -> Finding:
    versions, causes = facts.versions.at(site.path), []
    is_mistake = is_assumed = False
    for atom, value in settled.items():
        floor = floor_of(atom.quantity, versions)
        assert floor
        needed = quote(describe(atom, facts.vocabulary, not value))
        is_assumed |= floor.origin not in ("file", "config", "asked")
        if ignores_equality(atom) and settled_value(_as_meant(atom), versions) != value:
            is_mistake = True
            causes.append(f"it needs {needed}, but tuples of different lengths are never equal")
        elif floor is versions.project:
            causes.append(f"it needs {needed}, but the project is at {quote(floor.version)} ({cite(floor)})")
        elif floor.follows:
            minimum = f"the minimum, {quote(floor.follows)}, has {quote(floor.version)}"
            causes.append(f"it needs {needed}, but {minimum} ({cite(floor)})")
        else:
            minimum = quote(f"{name_of(atom.quantity, facts.vocabulary)} {floor.version}")
            causes.append(f"it needs {needed}, but the minimum is {minimum} ({cite(floor)})")
    message = f"This guard can never fire: {'; and '.join(causes)}."
    if is_mistake:
        return RULE.finding(
            site, message, "Compare as many parts as the bound has, as in `version_info[:2]`."
        )
    removal = replace(site.removal, is_safe=not is_assumed) if site.removal else None
    return RULE.finding(site, message, "Remove it, or correct the version if the test still fails.", removal)


def _as_meant(check: VersionCheck) -> VersionCheck:
    return replace(check, digits=len(check.bound))


_PROJECT = """
    [project]
    name = "meshlib"
    requires-python = ">=3.11"
"""

RULE = Rule(
    id="dead-version-guard",
    level="warning",
    summary="The declared minimums, or the project's own version, make the guard never fire.",
    why="A guard that cannot fire either has the wrong number or misleads readers about what is supported.",
    details=(
        "It leaves alone `<=` and `==` the minimum, a guard that can still fire for another cause, and a "
        "guard on a release of the project that is still to come. Optional extras, lock files and "
        "requirements for some platforms only are no minimums. A counter has one where the vocabulary says "
        "which release it follows."
    ),
    examples=(
        Example(
            "A Python that the project no longer supports",
            {
                "pyproject.toml": _PROJECT,
                "tests/test_io.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.version_info < (3, 10), reason="needs Python 3.10")
                     def test_load():
                         assert load("cube.obj")
                """,
            },
        ),
        Example(
            "The oldest supported Python",
            {
                "pyproject.toml": _PROJECT,
                "tests/test_io.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.version_info[:2] <= (3, 11), reason="needs Python 3.12")
                     def test_load():
                         assert load("cube.obj")
                """,
            },
            fires=False,
        ),
    ),
    check=check,
    follows_versions=True,
    topic="versions",
    is_due=lambda _finding: True,
)
