"""Files that pytest's settings or a hand-kept list leave out, and files that are run as scripts."""

import pytest

from tests.support import audit_files, review_diff

TEST = "def test_a():\n    assert 1\n"
FOUR = {f"kit/tests/test_{name}.py": TEST for name in "abcd"}
NAMES = "".join(f"'test_{name}.py',\n" for name in "abc")
CASE = "class TestA(unittest.TestCase):\n    def test_a(self):\n        assert 1\n"
MAIN = "if __name__ == '__main__':\n    "


def flagged(result):
    return [(f.level, f.path) for f in result.findings if f.rule == "uncollected-test"]


def collected(files):
    return sorted(str(test.id) for test in audit_files(files).survey.found.tests if test.is_collected)


def kept(files):
    return {path: "".join(f" {line}\n" for line in text.splitlines()) for path, text in files.items()}


def test_the_projects_names_are_honoured():
    files = {
        "pytest.ini": "[pytest]\npython_files = spec_*.py\npython_classes = *Spec\npython_functions = it_\n",
        "specs/spec_a.py": f"class DockSpec:\n    def it_lifts(self):\n        assert 1\n{CASE}",
        "specs/test_b.py": TEST,
    }
    assert collected(files) == ["specs/spec_a.py::DockSpec::it_lifts", "specs/spec_a.py::TestA::test_a"]


@pytest.mark.parametrize(
    "setting", ["python_files = *_test.py", "testpaths = unit", "python_functions = test_b*"]
)
def test_a_narrower_setting_reports_the_untouched_tests_that_it_drops(setting):
    files = kept({"slow/test_a.py": TEST, "unit/b_test.py": TEST.replace("_a", "_b")})
    review = review_diff({"tox.ini": f" [pytest]\n+{setting}\n", **files})
    assert flagged(review) == [("note", "slow/test_a.py")]
    rows = {(str(row.test), row.before, row.after) for row in review.comparison.coverage.rows}
    assert rows == {("slow/test_a.py::test_a", "runs", "skipped")}


@pytest.mark.parametrize(
    ("testpaths", "others", "notes"),
    [
        ("unit", {}, 1),
        ("unit", {"ci/slow.sh": "pytest slow/\n"}, 0),
        ("unit", {"slow/setup.py": ""}, 0),
        ("unit s*", {}, 0),
        ("gone", {}, 0),
        (".", {}, 0),
    ],
)
def test_a_folder_outside_testpaths_gets_one_note_unless_something_else_runs_it(testpaths, others, notes):
    tests = dict.fromkeys(["unit/test_a.py", "slow/test_b.py", "slow/test_c.py"], TEST)
    files = {"pytest.ini": f"[pytest]\ntestpaths = {testpaths}\n", **tests, **others}
    assert len(flagged(audit_files(files))) == notes
    assert len(collected(files)) == (1 if notes else 3)


@pytest.mark.parametrize(
    ("name", "sibling", "fires"),
    [("tset_dock", TEST, True), ("dock", "from .dock import *\n", False), ("dock_helpers", TEST, False)],
)
def test_a_file_of_tests_with_another_name(name, sibling, fires):
    files = {f"tests/{name}.py": TEST, "tests/test_b.py": sibling}
    assert flagged(audit_files(files)) == [("note", f"tests/{name}.py")] * fires


@pytest.mark.parametrize(
    ("lists", "fires"),
    [
        ({"kit/tests/meson.build": NAMES}, True),
        ({"kit/tests/meson.build": NAMES + "# 'test_d.py',\n"}, True),
        ({"kit/run_all.py": NAMES.replace("test_", "tests/test_")}, True),
        ({".github/workflows/ci.yml": NAMES.replace("test_", "kit/tests/test_")}, True),
        ({".github/workflows/ci.yml": NAMES.replace("'test_", "--ignore 'kit/tests/test_")}, False),
        ({"kit/tests/run.sh": NAMES, "all.sh": "pytest -x \\\n  kit/\n"}, False),
        ({"kit/tests/BUILD": NAMES + "kit_test(name = 'test_d')\n"}, False),
        ({"kit/tests/BUILD": NAMES + "glob(['test_*.py'])\n"}, False),
        ({"kit/tests/BUILD": NAMES, "run.sh": "pytest kit/tests/test_d.py\n"}, False),
        ({"kit/tests/BUILD": NAMES, "kit/tests/test_e.py": TEST}, False),
    ],
)
def test_a_list_that_names_all_the_siblings(lists, fires):
    assert flagged(audit_files(FOUR | lists)) == [("note", "kit/tests/test_d.py")] * fires


def test_a_file_that_is_renamed_and_edited_is_not_called_deleted():
    files = {"tests/test_a.py": "-def test_a():\n- assert 1\n", "tests/test_b.py": " size = 1\n"}
    review = review_diff({**files, "tests/a_off.py": "+import os\n+def test_a():\n+ assert 1\n"})
    assert {(row.before, row.after) for row in review.comparison.coverage.rows} == {("runs", "skipped")}


def test_names_are_not_judged_where_the_settings_cannot_be_read():
    code = TEST + TEST.replace("1", "2") + TEST.replace("test_", "should_")
    findings = audit_files({"pyproject.toml": "[tool.pytest", "test_a.py": code}).findings
    assert [finding.line for finding in findings] == [3]


def test_a_list_with_many_gaps_does_not_flood_an_audit():
    files = {f"tests/test_{number}.py": TEST for number in range(20)}
    findings = audit_files({**files, "BUILD": "\n".join(list(files)[5:])}).findings
    assert [finding.message.endswith("or 4 more.") for finding in findings] == [True] * 3


def test_a_file_that_drops_out_of_its_list_is_reported_though_untouched():
    files = kept(FOUR | {"kit/tests/meson.build": NAMES})
    files["kit/tests/meson.build"] += "-'test_d.py',\n"
    assert flagged(review_diff(files)) == [("note", "kit/tests/test_d.py")]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (f"{MAIN}unittest.main()\n{CASE}", "exits before `TestA`"),
        (f"{CASE}def bench(): ...\n{MAIN}bench()\n", "does not run `TestA`"),
        (f"{TEST}{TEST.replace('_a', '_b')}{MAIN}test_a()\n", "does not run `test_b`"),
        (f"{CASE}{MAIN}print(1)  # unittest.main()\n", "does not run `TestA`"),
        (f"{MAIN}pytest.main([__file__])\n{CASE}", None),
        (f"{CASE}def go():\n    unittest.main()\n{MAIN}go()\n", None),
        (f"{CASE}{MAIN}kit.run_all()\n", None),
        (f"def main(): ...\ndef test_a():\n    main()\n{MAIN}main()\n", None),
    ],
)
def test_a_registered_file_is_run_as_a_script(code, words):
    files = {
        "test/run_suite.py": "from ci_register import HW\nPER_COMMIT_SUITES = {HW.CUDA: ['quick']}\n",
        "test/registered/test_a.py": f"register_cuda_ci(est_time=2, suite='quick')\n{code}",
    }
    messages = [finding.message for finding in audit_files(files).findings]
    assert [words in message for message in messages] == [True] * bool(words)


@pytest.mark.parametrize(("rule", "fires"), [("py_test(srcs = ['a_test.py'])", True), ("", False)])
def test_a_class_below_the_runner_matters_only_in_a_script(rule, fires):
    files = {"tests/BUILD": rule, "tests/a_test.py": f"{MAIN}absltest.main()\n{CASE}"}
    assert flagged(audit_files(files)) == [("warning", "tests/a_test.py")] * fires
