"""Ways to switch a test off that leave no decorator and no skip in it."""

import pytest

from bot.reasons.debt import classify
from tests.support import audit_files

HEAD = "import os, sys, pytest, unittest\n"
TEST = "def test_a(): assert f()\n"


def sites(code, **others):
    result = audit_files({"tests/test_a.py": HEAD + code, **others})
    return [
        (site.kind, site.condition, [test.short_name for test in site.tests], classify(site).is_debt)
        for site in result.survey.found.sites
    ]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("if slow: return; run_all(1)", 1),
        ("run_all(0); if slow: return; run_all(1)", 0),
        ("if slow: return; print('done')", 0),
        ("x = load(); return; assert x", 1),
        ("x = load(); if slow:;     tidy();     return; assert x", 0),
    ],
)
def test_a_return_before_the_work(body, count):
    assert len(sites("def test_a():\n    " + body.replace("; ", "\n    ") + "\n")) == count


@pytest.mark.parametrize(
    ("code", "found"),
    [
        (f"if os.name == 'nt':\n    {TEST}", [("not os.name == 'nt'", ["test_a"], False)]),
        (f"if old:\n    pass\nelif wide:\n    {TEST}", [("not (not old and wide)", ["test_a"], False)]),
        (f"if False:\n    {TEST}", [("not False", ["test_a"], True)]),
        (f"if wide:\n  class TestB:\n    {TEST}", [("not wide", ["TestB::test_a"], False)]),
        (f"if wide:\n    {TEST}else:\n    {TEST}", []),
        (f"if True:\n    {TEST}", []),
        (f"if wide:\n    def helper(): pass\n{TEST}", []),
    ],
)
def test_a_test_that_is_defined_under_a_condition(code, found):
    assert [site[1:] for site in sites(code)] == found
    notes = [f for f in audit_files({"test_a.py": HEAD + code}).findings if f.rule == "silent-skip"]
    assert len(notes) == sum(is_debt for *_, is_debt in found)


def test_a_mark_that_is_applied_by_assignment():
    code = f"{TEST}test_a = pytest.mark.skip(reason='hangs')(test_a)\n"
    assert sites(code) == [("pytest.mark.skip", None, ["test_a"], True)]
    assert sites(f"{TEST}test_a = pytest.mark.slow(test_a)\n") == []


def test_a_hook_that_picks_tests_by_name():
    hook = """
        import pytest
        def pytest_collection_modifyitems(items):
            for item in items:
                if "_wet" in item.name:
                    item.add_marker(pytest.mark.skip(reason="hangs"))
    """
    [site] = sites(f"{TEST}def test_wet(): assert 1\n", **{"tests/conftest.py": hook})
    assert site[2] == ["test_wet"]


@pytest.mark.parametrize(("line", "count"), [("from data.cases import *\n", 1), ("", 0)])
def test_a_sample_that_a_test_file_imports_is_none(line, count):
    sample = f"import pytest\n@pytest.mark.skip\n{TEST}"
    assert len(sites(line + "def test_b(): assert 1\n", **{"tests/data/cases.py": sample})) == count


@pytest.mark.parametrize(
    ("statement", "is_debt"),
    [
        ("try: check()\n    except AssertionError: pytest.skip('not supported')", True),
        ("try: check()\n    except AssertionError as e: pytest.skip('not supported')", True),
        ("try: check()\n    except OSError: pytest.skip('not supported')", False),
        ("try: check()\n    except OSError: pytest.skip('OSError')", False),
    ],
)
def test_a_skip_for_a_failed_assertion_hides_breakage(statement, is_debt):
    assert [site[3] for site in sites(f"def test_a():\n    {statement}\n")] == [is_debt]
