"""The limit on the tests of one review."""

import json

import pytest

from bot import limits
from bot.config.model import Config
from bot.engine.compare import compare
from bot.snapshot import Snapshot, Tree
from tests.operations.heavy import inherited
from tests.support import GitRepo, audit_files, run_cli

SMALL = "import pytest\n\n\n@pytest.mark.skip\ndef test_a():\n    f()\n"
GTEST = "".join(f"TEST(Suite, DISABLED_Case{n}) {{ f(); }}\n" for n in range(8))


def compared(before, after):
    base = Tree.of(before)
    return compare(Snapshot(base, Tree.of(after), base, Config()))


# Spelling out the second file's three million tests would take minutes.
@pytest.mark.parametrize(("tests", "subclasses"), [(50, 2000), (1000, 3000)])
def test_a_file_with_too_many_inherited_tests_is_listed_and_the_rest_is_reviewed(tmp_path, tests, subclasses):
    repo = GitRepo(tmp_path)
    repo.commit({"README.md": "Words\n"})
    repo.commit({"tests/test_heirs.py": inherited(tests, subclasses), "tests/test_small.py": SMALL})

    review = json.loads(run_cli("review", "--repo", tmp_path, "--base", "HEAD~", "--format", "json").stdout)

    why = "past the limit of 50,000 tests in one review"
    assert review["not_analysed"] == [{"path": "tests/test_heirs.py", "why": why}]
    assert [(each["path"], each["rule"]) for each in review["findings"]][:1] == [
        ("tests/test_small.py", "missing-reason")
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [("tests/test_b.py", inherited(2, 3)), ("tests/b_test.cc", GTEST)],
    ids=["python", "c++"],
)
def test_the_limit_is_for_all_files_and_runners_together(monkeypatch, path, text):
    files = {"tests/test_a.py": inherited(2, 3), path: text, "tests/test_c.py": SMALL}
    monkeypatch.setattr(limits, "REVIEW_TESTS", 17)
    assert compared({}, files).not_analysed == ()

    monkeypatch.setattr(limits, "REVIEW_TESTS", 12)
    for comparison in (compared({}, files), compared(files, {})):
        assert [each.path for each in comparison.not_analysed] == [path]
        assert {each.site.path for each in comparison.changes} == {"tests/test_a.py", "tests/test_c.py"}


def test_the_search_after_a_version_bump_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(limits, "REVIEW_TESTS", 1)
    monkeypatch.setattr(limits, "SEARCHED_TESTS", 10)
    tests = {"tests/test_a.py": inherited(2, 3), "tests/test_b.py": inherited(2, 3)}
    before, after = (
        {"pyproject.toml": f'[project]\nname = "a"\nversion = "{n}.0"\n', **tests} for n in (1, 2)
    )

    assert [each.path for each in compared(before, after).not_analysed] == ["tests/test_b.py"]


def test_an_audit_is_not_cut(monkeypatch):
    monkeypatch.setattr(limits, "REVIEW_TESTS", 1)
    found = audit_files({"tests/test_a.py": inherited(2, 3)}).survey.found

    assert (len(found.tests), found.not_analysed) == (6, ())
