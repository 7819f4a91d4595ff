from collections.abc import Iterator

from bot.model import Finding, FlawKind
from bot.rules.base import Example, Facts, Rule
from bot.text import quote


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if not site.left_out_of or site.tests:
            continue
        for place in (each.place for each in site.selectors if each.is_prefix and len(each.place.names) == 1):
            tests = (test for test in facts.table.by_id if test.path == place.path and len(test.names) > 1)
            if method := next((test for test in tests if test.last_name == place.last_name), None):
                message = f"{quote(site.scope)} leaves nothing out: a method's node id holds its class."
                yield RULE.finding(site, message, f"Write {quote(method.short_name)} after the file.")


_DESELECTING = "pytest tests --deselect tests/test_models.py::test_scores"

RULE = Rule(
    id="stale-exclusion",
    level="warning",
    summary="An exclusion no longer matches any test, or is written so that it cannot work.",
    why="The runner accepts such an entry in silence. The test is back in a job that was meant to "
    "leave it out, or the entry stays behind and misleads its readers.",
    details="""\
An entry is stale only if it matched a test at the base and matches none at the head. One that never
matched is left alone, since it may name the tests of another repository, or generated ones.

An entry cannot work if a later `-k` replaces it, if it gives a node id to `--ignore` or `-k`, if it
gives a pattern or a list to `--ignore` or `--deselect`, if it deselects a path that starts with `./` or
a method without its class, or if it ignores a path that the command also names. Arguments of a wrapper
are not judged by their spelling, since the wrapper may rewrite them.""",
    examples=(
        Example(
            "A test is renamed, and a script still deselects its old name",
            {
                "ci/run_slow_machine.sh": _DESELECTING,
                "tests/test_models.py": "-def test_scores():\n+def test_all_scores():\n     assert score()",
            },
        ),
        Example(
            "A second `-k` replaces the first",
            {"ci/run.sh": '-pytest -k "not test_wide"\n+pytest -k "not test_wide" -k "not test_deep"'},
        ),
        Example(
            "An entry names the tests of another repository",
            {"ci/run.sh": "-pytest upstream\n+pytest upstream --ignore=upstream/tests/test_mesh.py"},
            fires=False,
        ),
    ),
    check=check,
    reports=FlawKind.STALE_EXCLUSION,
)
