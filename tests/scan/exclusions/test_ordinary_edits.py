"""Edits of commands that change nothing for any test, beside their lookalikes that do."""

import pytest

from bot.report.review.headline import headline
from bot.report.review.summary import needs_summary
from tests.support import review_diff

TREE = {
    "tests/test_a.py": "def test_net(): ...\ndef test_disk(): ...",
    "tests/test_b.py": "def test_b(): ...",
}
CI, OTHER = ".github/workflows/ci.yml", ".github/workflows/other.yml"
IGNORE = "--ignore=tests/test_b.py"
NARROW = f"pytest tests {IGNORE}"


def steps(*lines, sign=" "):
    return f"{sign}steps:\n" + "".join(f"{line[0]}- run: {line[1:]}\n" for line in lines)


def review(files):
    return review_diff({**TREE, **files})


@pytest.mark.parametrize(
    "files",
    [
        {CI: steps(f"-{NARROW}", " ruff .")},
        {CI: steps(f"-{NARROW}", " pytest tests/test_a.py")},
        {CI: steps(f"-{NARROW}", sign="-")},
        {CI: " steps:\n - run: ruff .\n-- if: false\n-  run: pytest tests"},
        {CI: steps(f"-{NARROW}", sign="-"), OTHER: steps(f"+{NARROW}", sign="+")},
        {CI: steps(f"-{NARROW}", "+ci/test.sh"), "ci/test.sh": f"+{NARROW}"},
        {
            "pytest.ini": f"-[pytest]\n-addopts = {IGNORE}",
            "pyproject.toml": f" [tool.pytest.ini_options]\n+addopts = ['{IGNORE}']",
        },
        {"pytest.ini": "+[pytest]\n+addopts = --ignore=.venv --ignore=setup.py", "setup.py": "x = 1"},
        {CI: steps("-pytest tests --ignore=tests/test_gone.py", "+pytest tests")},
        {"skips.txt": " # Flaky.\n-tests/test_a.py::test_gone"},
        {CI: steps("-pytest tests", f"+{NARROW}", "+pytest tests/test_b.py")},
        {CI: steps("-pytest tests", "+pytest tests -k 'not net'", "+pytest tests -k net")},
        {"Makefile": f" test:\n \tpytest tests\n+test-fast:\n+\t{NARROW}"},
        {CI: steps(f" {NARROW}", f"+{NARROW}")},
    ],
)
def test_an_ordinary_edit_is_no_news(files):
    found = review(files)
    assert not needs_summary(found)
    assert not found.comparison.coverage.rows
    assert not found.comparison.needs_evidence


@pytest.mark.parametrize(
    "files",
    [
        {CI: steps(f"-{NARROW}", "+pytest tests")},
        {CI: steps(f"-{NARROW}", "+tox")},
        {CI: steps(f"-{NARROW}", sign="-"), OTHER: steps("+pytest tests", sign="+")},
        {CI: " steps:\n - run: pytest tests/test_b.py\n-  if: false"},
        {"run.sh": f"-FLAGS={IGNORE}\n pytest $FLAGS"},
        {"skips.txt": "-tests/test_b.py::test_b"},
        {"pytest.ini": f"-[pytest]\n-addopts = {IGNORE}"},
    ],
)
def test_a_test_is_let_back_in(files):
    assert [test.last_name for test in review(files).comparison.coverage.enabled] == ["test_b"]


@pytest.mark.parametrize(
    "files",
    [
        {CI: steps(" pytest tests", "-pytest tests", f"+{NARROW}")},
        {CI: steps("-pytest", "+pytest --ignore=tests", "+pytest tests/test_b.py")},
        {CI: steps("-pytest tests", f"+{NARROW}", "+pytest tests/test_b.py -m slow")},
        {CI: steps(f"+{NARROW}", sign="+")},
        {CI: steps("-pytest tests", f"+{NARROW}"), OTHER: steps("+pytest tests/test_b.py", sign="+")},
        {CI: steps("-pytest tests", f"+{NARROW}", "+pytest tests/test_b.py") + "+  if: inputs.nightly"},
        {"Makefile": f" test:\n-\tpytest tests\n+\t{NARROW}\n+test-all:\n+\tpytest tests"},
        {"skips/a.txt": " # A\n-tests/test_b.py::test_b", "skips/b.txt": " # A\n+tests/test_b.py::test_b"},
        {"run.sh": " cd upstream\n-pytest --ignore=tests/test_gone.py\n+pytest"},
    ],
)
def test_a_lookalike_is_news(files):
    assert needs_summary(review(files))


def test_an_entry_that_another_command_already_holds_knows_its_tests():
    found = review({CI: steps(f" {NARROW}", "-pytest tests", f"+{NARROW}")})
    assert [len(change.site.tests) for change in found.comparison.changes] == [1]
    assert headline(found) == "1 exclusion changed for tests that are also left out elsewhere."
