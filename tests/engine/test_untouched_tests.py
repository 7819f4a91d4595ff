"""Tests that start, stop or go though none of their own skips changes, and skips that go to no effect."""

import pytest

from bot import limits
from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.read import read_text
from bot.report.json_report import review_json
from bot.report.review.check import check_output
from bot.report.review.headline import headline
from bot.report.review.summary import needs_summary, summary_comment
from tests.support import apply_suggestion, audit_files, found, review_diff, shifts

BASE = """
import sys, unittest
class Base(unittest.TestCase):
    def setUp(self):
        if sys.platform == "win32":
            self.skipTest("no such pipes")
"""
TESTS = "def test_a():\n    assert a()\ndef test_b():\n    assert b()"
NUMPY = {"pyproject.toml": '[project]\nname = "kit"\nversion = "1.0"\ndependencies = ["numpy>=2.1"]'}


def signed(sign, text):
    return "\n".join(sign + line for line in text.strip().split("\n"))


def described(text):
    return Evidence((read_text(text, Source("the description", Origin.DESCRIPTION)),))


@pytest.mark.parametrize(("sign", "sentence"), [("+", "no longer runs"), ("-", "now runs")])
def test_calling_the_set_up_of_a_base_class_brings_its_skip(sign, sentence):
    user = f"""
         from base import Base
         class T(Base):
             def setUp(self):
        {sign}        super().setUp()
                 self.size = 1
             def test_a(self): assert 1
    """
    review = review_diff({"tests/base.py": BASE, "tests/test_x.py": user})
    assert (review.comparison.changes, headline(review)) == ((), f"1 test {sentence} on Windows.")
    assert needs_summary(review)


@pytest.mark.parametrize(
    "middle",
    [
        " class Middle(Base):\n     def setUp(self):\n+        super().setUp()\n         self.x = 1",
        "-class Middle(unittest.TestCase):\n+class Middle(Base):\n     x = 1",
    ],
)
def test_a_shared_class_brings_it_to_files_that_are_untouched(middle):
    files = {
        "tests/base.py": BASE,
        "tests/middle.py": f" import unittest\n from base import Base\n{middle}",
        "tests/test_x.py": "from middle import Middle\nclass T(Middle):\n    def test_a(self): assert 1",
    }
    assert shifts(review_diff(files), -1) == {("tests/test_x.py::T::test_a", "windows")}


def test_a_skip_is_followed_through_any_number_of_helpers():
    steps = "".join(f"    def step{n}(self):\n        return self.step{n + 1}()\n" for n in range(20))
    last = "    def step20(self):\n        self.skipTest('deep')\n        return 1\n"
    code = f"class TestX:\n    def test_a(self):\n        assert self.step0()\n{steps}{last}"
    assert [site.covers for site in audit_files({"test_x.py": code}).survey.found.sites] == [
        ("test_x.py::TestX::test_a",)
    ]


def test_deleted_tests_are_counted_and_get_no_comment():
    review = review_diff({"tests/test_x.py": signed("-", TESTS)}, evidence=described(""))
    assert review_json(review)["deleted_tests"] == ["tests/test_x.py::test_a", "tests/test_x.py::test_b"]
    check = check_output(review)
    assert (check.title, check.conclusion) == ("No skips changed. 2 tests are deleted", "success")
    assert not needs_summary(review)


def test_deleted_tests_with_and_without_a_skip_are_one_sentence():
    text = signed("-", f"import pytest\n@pytest.mark.skip(reason='see #1')\n{TESTS}")
    assert headline(review_diff({"test_x.py": text})) == "2 tests are deleted, 1 of them along with its skip."


@pytest.mark.parametrize("moved", [TESTS, TESTS.replace("test_a", "test_c"), TESTS.replace("a()\n", "c()\n")])
def test_moved_tests_are_not_called_deleted(moved):
    review = review_diff({"tests/test_x.py": signed("-", TESTS), "other/test_y.py": signed("+", moved)})
    assert (headline(review), needs_summary(review)) == ("No skips changed.", False)


@pytest.mark.parametrize("name", ["tests/_test_x.py", "tests/test_x.py.off"])
def test_a_file_that_is_renamed_out_of_the_runners_sight(name):
    review = review_diff({"tests/test_x.py": signed("-", TESTS), name: signed("+", TESTS)})
    assert (headline(review), needs_summary(review)) == ("2 tests are no longer collected.", True)


def marker_with_users(count):
    marks = """
         import sys, pytest
        -portable = pytest.mark.skipif(sys.platform == "win32", reason="not ported")
        +portable = pytest.mark.skipif(sys.platform != "linux", reason="not ported")
    """
    user = "from marks import portable\n@portable\ndef test_a(): assert 1"
    return review_diff({"tests/marks.py": marks} | {f"tests/test_{n}.py": user for n in range(count)})


def test_all_the_users_of_a_marker_are_found():
    assert headline(marker_with_users(510)) == "510 tests no longer run on macOS."


def test_a_search_for_users_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_FILES", 3)
    review = marker_with_users(5)
    (item,) = review.comparison.not_analysed
    assert (item.path, item.why) == (
        "tests/marks.py",
        "its users were searched for in only 3 of 6 test files, which is the limit",
    )
    assert (len(review.comparison.changes), check_output(review).conclusion) == (1, "neutral")


def guarded(*lines):
    head = " import sys, unittest\n import numpy as np\n from packaging.version import Version\n"
    head += " class T(unittest.TestCase):\n   def test_a(self):\n"
    return {"tests/test_x.py": head + "\n".join([*lines, "     assert 1"])}


def older_than(version):
    return f"Version(np.__version__) < Version('{version}')"


@pytest.mark.parametrize("body", ["", "Test plan: tests/test_x.py::T::test_a"])
@pytest.mark.parametrize(("bound", "is_dead"), [("2.0", True), ("2.2", False)])
def test_removing_a_guard_that_could_never_fire_enables_nothing(bound, is_dead, body):
    files = guarded(f"-    if {older_than(bound)}:", "-      self.skipTest('too old')")
    review = review_diff(NUMPY | files, evidence=described(body))
    assert bool(review.comparison.coverage.enabled) == bool(found(review)) == (not is_dead)
    assert ("cause of each removed skip" in summary_comment(review)) == (not is_dead)


def test_so_does_removing_it_along_with_the_bump_that_ends_it():
    lines = [" [project]", ' name = "kit"', '-dependencies = ["numpy>=1"]', '+dependencies = ["numpy>=2"]']
    bump = {"pyproject.toml": "\n".join(lines)}
    files = guarded(f"-    if {older_than('2.0')}:", "-      self.skipTest('too old')")
    review = review_diff(bump | files, evidence=described(""))
    assert (headline(review), found(review)) == ("No test starts or stops running.", [])


def test_so_does_dropping_the_dead_half_of_a_guard():
    windows = "sys.platform == 'win32'"
    files = guarded(
        f"-    if {older_than('2.0')} or {windows}:", f"+    if {windows}:", "       self.skipTest('x')"
    )
    review = review_diff(NUMPY | files, evidence=described(""))
    assert (headline(review), found(review)) == ("No test starts or stops running.", [])


@pytest.mark.parametrize(
    ("before", "rest"), [([], "    assert 1"), (["     x = 1"], "    x = 1\n\n    assert 1")]
)
def test_deleting_a_guard_takes_the_blank_line_only_where_it_would_open_the_function(before, rest):
    (diff,) = guarded(
        *before, f"     if {older_than('2.0')}:", "       self.skipTest('too old')", " "
    ).values()
    text = "\n".join(line[1:] for line in diff.split("\n"))
    (finding,) = audit_files(NUMPY | {"tests/test_x.py": text}).findings
    assert apply_suggestion(text, finding.suggestion).partition("(self):\n")[2] == rest


@pytest.mark.parametrize(
    ("edit", "guard", "sentence"),
    [
        ("-BROKEN = False\n+BROKEN = True", "util.BROKEN", "1 test no longer runs anywhere."),
        (
            " import sys\n def bad():\n-  return sys.platform == 'win32'\n+  return sys.platform != 'linux'",
            "util.bad()",
            "1 test no longer runs on macOS.",
        ),
    ],
)
def test_an_edited_flag_or_predicate_reaches_the_tests_that_it_guards(edit, guard, sentence):
    user = f"import pytest, util\n@pytest.mark.skipif({guard}, reason='see #1')\ndef test_a(): assert 1"
    review = review_diff({"tests/util.py": edit, "tests/test_x.py": user})
    assert (headline(review), found(review)) == (sentence, [])


def long_test(cls, last):
    steps = "".join(f"        value = step_{n}(value)\n" for n in range(6))
    return f"class {cls}:\n    def test_a(self, value):\n{steps}        assert {last}(value)"


def test_a_test_that_is_moved_and_edited_is_not_called_deleted():
    old = signed("-", long_test("TestOld", "good"))
    moved = {"tests/test_x.py": old, "tests/test_y.py": signed("+", long_test("TestNew", "fine"))}
    assert headline(review_diff(moved)) == "No skips changed."
    unrelated = moved | {
        "tests/test_y.py": "+class TestNew:\n+    def test_a(self):\n+        assert other()"
    }
    assert headline(review_diff(unrelated)) == "No skips changed. 1 test is deleted."


LIT = {"lit/lit.cfg.py": 'config.suffixes = [".mlir"]'}
SCRIPT = "// RUN: opt %s\nfunc.func @first()\nfunc.func @second()"


@pytest.mark.parametrize(
    "files",
    [
        {
            "tests/test_x.py": signed("-", long_test("TestA", "f")),
            "tests/x.py": signed("+", long_test("TestA", "g")),
        },
        LIT | {"lit/a.mlir": "-// RUN: opt %s\n+// RUN-LATER opt %s"},
        {"lit/lit.cfg.py": '-config.suffixes = [".mlir"]\n+config.suffixes = [".ll"]', "lit/a.mlir": SCRIPT},
    ],
)
def test_a_test_that_is_still_written_is_not_called_deleted(files):
    assert headline(review_diff(files)) == "1 test is no longer collected."


def test_a_lit_test_that_is_renamed_and_edited_is_followed():
    files = LIT | {
        "lit/a.mlir": signed("-", SCRIPT),
        "lit/b.mlir": signed("+", SCRIPT + "\nfunc.func @third()"),
    }
    assert headline(review_diff(files)) == "No skips changed."


def test_splitting_a_file_copies_its_skip_and_changes_nothing():
    top = "import pytest\nnp = pytest.importorskip('numpy')"
    second = "def test_b():\n    assert b()"
    files = {
        "tests/test_x.py": signed(" ", f"{top}\ndef test_a():\n    assert a()") + "\n" + signed("-", second),
        "tests/test_y.py": signed("+", f"{top}\n{second}"),
    }
    assert not needs_summary(review_diff(files, evidence=described("")))
