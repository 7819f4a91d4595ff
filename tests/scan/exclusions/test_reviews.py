"""Exclusions in a pull request: what changes, which untouched files are read, and what goes stale."""

import pytest

from tests.support import audit_files, found, review_diff, spelled

TESTS = "def test_read():\n    assert read()\ndef test_write():\n    assert write()"
RENAMED = "-def test_read():\n+def test_load():\n     assert read()\n def test_write():\n     assert write()"
DELETED = "".join(f"-{line}\n" for line in TESTS.split("\n"))
READ, WRITE = "tests/test_io.py::test_read", "tests/test_io.py::test_write"


def changes(files):
    review = review_diff({"tests/test_io.py": TESTS, **files})
    return [(each.change, *spelled(each.site.tests)) for each in review.comparison.changes]


def stale(files):
    return [finding for finding in review_diff(files).findings if finding.rule == "stale-exclusion"]


@pytest.mark.parametrize(
    ("option", "tests"),
    [(f"--deselect {READ}", [READ]), ("-k 'not write'", [WRITE]), ("--ignore tests", [READ, WRITE])],
)
def test_a_new_entry_brings_its_untouched_tests(option, tests):
    assert changes({"run.sh": f"-pytest\n+pytest {option}"}) == [("added", *tests)]


def test_reordering_and_new_neighbours_change_nothing():
    assert changes({"skips.txt": f"-{READ}\n {WRITE}\n+{READ}"}) == []
    script = "-pytest -k 'not read'\n+pytest -q \\\n+  -k 'not (write or read)'"
    assert changes({"run.sh": script}) == [("added", WRITE)]


def test_an_entry_that_follows_a_rename_changes_nothing():
    assert changes({"tests/test_io.py": RENAMED, "skips.txt": f"-{READ}\n+tests/test_io.py::test_load"}) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"{READ}[a]", f"{READ}[b]"),
        ("up/test_a.py::test_a", "up/test_a.py::test_b"),
        (f"{READ}_f32", f"{READ}_f64"),
    ],
)
def test_one_entry_does_not_pass_for_another(old, new):
    assert sorted(change for change, *_ in changes({"skips.txt": f"-{old}\n+{new}"})) == ["added", "removed"]


@pytest.mark.parametrize(
    ("path", "text", "tests"),
    [
        ("skips.txt", READ, RENAMED),
        ("run.sh", "pytest -k 'not test_read'", RENAMED),
        ("run.sh", "pytest --ignore tests/test_io.py", DELETED),
        ("run.sh", "cd tests/..\npytest --ignore tests", DELETED),
        ("run.sh", "pytest --ignore-glob '*_io.py'", DELETED),
    ],
)
def test_an_untouched_entry_goes_stale(path, text, tests):
    (finding,) = stale({path: text, "tests/test_io.py": tests})
    assert (finding.path, finding.level) == (path, "warning")
    assert ("test_load" in finding.message) == (tests == RENAMED)


@pytest.mark.parametrize(
    ("option", "tests", "other"),
    [
        ("--ignore tests", DELETED, "def test_other(): ..."),
        ("--ignore-glob '*_i?.py'", DELETED, "def test_other(): ..."),
        ("-k 'not test_read'", RENAMED, "def test_read_more(): ..."),
        (f"--deselect {READ}", RENAMED.replace("load", "read_all"), ""),
        (f"--deselect {READ}", "-def test_read(): ...\n+from shared import test_read", ""),
        ("--deselect tests/test_io.py::test_never_there", RENAMED, ""),
    ],
)
def test_an_entry_that_may_still_match_or_never_did_is_not_stale(option, tests, other):
    assert stale({"run.sh": f"pytest {option}", "tests/test_io.py": tests, "tests/test_it.py": other}) == []


def test_a_mark_is_not_stale_when_one_of_its_tests_goes():
    marked = "-import pytest\n-@pytest.mark.slow\n-def test_read(): ..."
    assert stale({"pytest.ini": "[pytest]\naddopts = -m 'not slow'", "tests/test_io.py": marked}) == []


def test_a_method_needs_its_class():
    files = {"tests/test_io.py": "class TestIo:\n    def test_read(self): ..."}
    (finding,) = stale({**files, "run.sh": f"+pytest --deselect {READ}"})
    assert "TestIo::test_read" in finding.advice


def test_a_wrapper_may_rewrite_what_pytest_could_not_use():
    assert stale({"run.sh": f"+run_pytest --ignore {READ} -k 'not a' -k 'not b'"}) == []


def test_only_own_tests_are_worth_a_note_and_one_serves_a_paragraph():
    files = {
        "tests/test_io.py": TESTS,
        "tests/BUILD": 'py_test(name = "io", srcs = ["test_io.py"], tags = ["noasan"])  # Flaky.',
        "skips.txt": f"# Flaky.\nup/test_a.py::test_a\n{READ}\n{WRITE}",
    }
    assert found(audit_files(files)) == [("untracked-skip", "note", 3)]
