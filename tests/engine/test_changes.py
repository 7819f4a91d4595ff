"""What a pull request does to skips, and to where tests run."""

import pytest

from tests.support import review_diff, shifts, spelled

HEAD = " import sys, os, platform, unittest, pytest, torch\n from jax._src import test_util as jtu\n"


def compared(diff):
    return review_diff({"tests/test_x.py": HEAD + diff}).comparison


def in_test(*lines):
    body = "".join(f"{line[0]}        {line[1:]}\n" for line in lines)
    return f" class T(unittest.TestCase):\n     def test_a(self):\n{body}         assert f()\n"


def changes(diff):
    return sorted(change.change for change in compared(diff).changes)


@pytest.mark.parametrize(
    ("diff", "expected"),
    [
        (
            in_test("-if a and b:", "-  self.skipTest('x')", "+if b:", "+  if a:", '+    self.skipTest("x")'),
            [],
        ),
        (
            in_test(
                "-w = sys.platform == 'win32'",
                "-if w:",
                "+v = sys.platform == 'win32'",
                "+if v:",
                "   self.skipTest('x')",
            ),
            [],
        ),
        (
            in_test(
                "-w = sys.platform == 'win32'",
                "+w = sys.platform == 'linux'",
                " if w:",
                "   self.skipTest('x')",
            ),
            ["modified"],
        ),
        (in_test("-n = len(a)", "+n = len(b)", " if n > 2:", "   self.skipTest('x')"), []),
        (in_test("-if a:", "+if a and b:", "   self.skipTest('x')"), ["modified"]),
        (in_test("-self.skipTest('x')", "+self.skipTest('y')"), ["modified"]),
        (in_test("-self.skipTest('x')", "+pytest.skip('x')"), ["added", "removed"]),
        (in_test("+if b: self.skipTest('y')", " if a: self.skipTest('x')"), ["added"]),
        (
            in_test("-if old(): self.skipTest('needs a new driver')", "+if x > 3: self.skipTest('too big')"),
            ["modified"],
        ),
    ],
)
def test_what_counts_as_a_change(diff, expected):
    assert changes(diff) == expected


def test_a_skip_that_moves_to_another_test_is_removed_and_added():
    diff = (
        "-@pytest.mark.skip('x')\n def test_a(): assert 1\n+@pytest.mark.skip('x')\n def test_b(): assert 2\n"
    )
    assert changes(diff) == ["added", "removed"]
    assert spelled(compared(diff).coverage.enabled) == ("tests/test_x.py::test_a",)


def test_a_test_that_is_renamed_and_edited_keeps_its_skip():
    assert changes(" @pytest.mark.skip('x')\n-def test_a(): assert 1\n+def test_b(): assert 2\n") == []


def test_a_renamed_class_keeps_the_skip_in_its_set_up():
    diff = (
        "-class Old(unittest.TestCase):\n+class New(unittest.TestCase):\n"
        "     def setUp(self): self.skipTest('x')\n     def test_a(self): assert 1\n"
    )
    assert changes(diff) == []


def test_a_deleted_test_is_not_enabled():
    comparison = compared("-@pytest.mark.skip('x')\n-def test_a(): assert 1\n def test_b(): assert 2\n")
    assert [change.tests_deleted for change in comparison.changes] == [True]
    assert {row.after for row in comparison.coverage.rows} == {"absent"}
    assert comparison.coverage.enabled == ()


def test_a_commented_out_test_is_not_enabled():
    comparison = compared("-@pytest.mark.skip('x')\n-def test_a(): assert 1\n+# def test_a(): assert 1\n")
    assert {row.after for row in comparison.coverage.rows} == {"skipped"}
    assert comparison.coverage.enabled == ()


def test_a_test_that_another_skip_still_covers_is_not_enabled():
    diff = " pytestmark = pytest.mark.skip('all')\n-@pytest.mark.skip('x')\n def test_a(): assert 1\n"
    assert (changes(diff), compared(diff).coverage.enabled) == (["removed"], ())


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("sys.platform.startswith('win')", "linux:runs macos:runs windows:skipped"),
        ("'win' in sys.platform", "linux:runs macos:skipped windows:skipped"),
        ("os.name != 'posix'", "linux:runs macos:runs windows:skipped"),
        ("platform.system().lower() not in ('darwin', 'linux')", "linux:runs macos:runs windows:skipped"),
        ("platform.system() == 'Darwin' and slow()", "linux:runs macos:depends windows:runs"),
        ("not jtu.test_device_matches(['gpu'])", "cpu:skipped cuda:runs rocm:runs tpu:skipped"),
        ("jtu.device_under_test() == 'tpu'", "cpu:runs cuda:runs rocm:runs tpu:skipped"),
        ("torch.version.hip is not None", "cpu:runs cuda:runs rocm:skipped tpu:runs"),
        (
            "not jtu.is_cuda_compute_capability_at_least('8.0')",
            "cpu:skipped cuda:depends rocm:skipped tpu:skipped",
        ),
        ("x == 1 or x != 1", "cpu:skipped cuda:skipped rocm:skipped tpu:skipped"),
    ],
)
def test_the_coverage_table(guard, expected):
    rows = compared(in_test(f"+if {guard}:", "+  self.skipTest('x')")).coverage.rows
    assert {row.before for row in rows} == {"runs"}
    assert " ".join(f"{row.platform}:{row.after}" for row in rows) == expected


def test_flags_and_predicates_of_the_project_are_looked_into():
    compat = (
        "import sys\nIS_MAC = sys.platform == 'darwin'\n"
        "def is_windows():\n    return sys.platform == 'win32'\n"
    )
    diff = (
        " import pytest\n from pkg import compat\n"
        "+@pytest.mark.skipif(compat.IS_MAC or compat.is_windows(), reason='x')\n def test_a(): ...\n"
    )
    files = {"src/pkg/__init__.py": "x = 1", "src/pkg/compat.py": compat, "tests/test_x.py": diff}
    assert {platform for _, platform in shifts(review_diff(files), -1)} == {"macos", "windows"}


def test_a_narrower_guard_is_a_gain_even_where_the_answer_still_depends():
    coverage = compared(in_test("-if a:", "+if a and b:", "   self.skipTest('x')")).coverage
    assert {(row.before, row.after) for row in coverage.rows} == {("depends", "depends")}
    assert spelled(coverage.enabled) == ("tests/test_x.py::T::test_a",)


def test_another_alias_or_order_is_no_change():
    alias = "-import numpy\n+import numpy as np\n" + in_test(
        "-if numpy.x:", "+if np.x:", "   pytest.skip('')"
    )
    order = "-@jtu.skip_on_devices('gpu', 'tpu')\n+@jtu.skip_on_devices('tpu', 'gpu')\n def test_a(): ...\n"
    assert changes(alias) == changes(order) == []


def test_a_condition_that_is_only_spelled_anew_is_not_judged_again():
    diff = in_test("-if sys.platform == 'win32':", "+if os.name == 'nt':", "   pytest.skip('')")
    assert (changes(diff), compared(diff).touched) == (["modified"], ())


def test_a_file_that_conftest_starts_to_ignore_loses_its_tests():
    conftest = " import sys\n+if sys.platform == 'win32':\n+    collect_ignore = ['test_x.py']\n"
    review = review_diff({"t/conftest.py": conftest, "t/test_x.py": "def test_a(): ..."})
    assert shifts(review, -1) == {("t/test_x.py::test_a", "windows")}


def test_a_change_of_runner_keeps_the_tests():
    test = "+import { it } from 'vitest'\n-it.skip('adds', () => f())\n+it('adds', () => g())"
    review = review_diff({"package.json": '{"devDependencies": {"jest": "30"}}', "a.test.js": test})
    coverage = review.comparison.coverage
    assert ([test.short_name for test in coverage.enabled], coverage.deleted) == (["adds"], ())
