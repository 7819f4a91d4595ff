"""`skipwarden trial` with other runners, and with tests that misbehave."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.cli.trials import PYTEST, UNITTEST, contents, trial, verdicts
from tests.support import GitRepo

slow = pytest.mark.faults

CASES = """
    import os
    import sys
    import time
    import unittest


    class Oven(unittest.TestCase):
        @unittest.skip("broken")
        def test_a(self):
            self.assertEqual(1, 1)

        @unittest.skip("broken")
        def test_b(self):
            {}

        @unittest.skip("broken")
        def test_b_too(self):
            self.assertEqual(1, 1)

        def test_not_asked_for(self):
            open("ran", "w").close()


    if __name__ == "__main__":
        unittest.main()
"""
ONLY_B_FAILS = {"test_a": "passes", "test_b": "fails", "test_b_too": "passes"}


@pytest.fixture
def repo(tmp_path):
    return GitRepo(tmp_path / "kiln")


@pytest.mark.parametrize("command", [UNITTEST, (sys.executable,)], ids=["module", "script"])
def test_unittest_runs_just_the_lifted_tests(repo, command):
    repo.commit({"tests/test_oven.py": CASES.format("self.assertEqual(1, 2)")})
    sites = trial(repo, "--repeat", "1", command=command)
    assert verdicts(sites) == ONLY_B_FAILS
    assert sites["test_b"]["detail"] == "AssertionError: 1 != 2"
    assert set(contents(repo)) == {"tests/test_oven.py"}


@pytest.mark.parametrize("command", [UNITTEST, pytest.param(PYTEST, marks=slow)], ids=["unittest", "pytest"])
@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("os.kill(os.getpid(), 9)", "the process died: Killed"),
        ("os._exit(0)", "the process ended in the test, with status 0"),
        pytest.param("print('ok'); os._exit(0)", "", marks=slow),
        pytest.param("sys.exit(0)", "SystemExit", marks=slow),
        pytest.param("time.sleep(600)", "it did not end within 8 seconds", marks=slow),
    ],
)
def test_a_crash_or_a_hang_costs_one_test(repo, command, body, said):
    repo.commit({"tests/test_oven.py": CASES.format(body)})
    sites = trial(repo, "--repeat", "1", "--timeout", "8" if "sleep" in body else "300", command=command)
    assert verdicts(sites) == ONLY_B_FAILS
    assert said in sites["test_b"]["detail"]


@slow
@pytest.mark.parametrize("command", [UNITTEST, PYTEST], ids=["unittest", "pytest"])
def test_a_failure_before_a_crash_keeps_its_own_last_line(repo, command):
    text = CASES.format("os.abort()").replace("assertEqual(1, 1)", "assertEqual(1, 2)", 1)
    repo.commit({"tests/test_oven.py": text})
    sites = trial(repo, "--repeat", "1", command=command)
    assert verdicts(sites) == ONLY_B_FAILS | {"test_a": "fails"}
    assert sites["test_a"]["detail"] == "AssertionError: 1 != 2"
    assert "Aborted" in sites["test_b"]["detail"]


COUNTING = """
    import os
    import unittest


    class Oven(unittest.TestCase):
        @unittest.skip("{reason}")
        def test_fire(self):
            with open(os.environ["TALLY"], "a") as tally:
                tally.write("x")
                self.assertNotEqual(tally.tell(), {fails_at})
"""


@pytest.mark.parametrize(
    ("reason", "fails_at", "verdict", "runs"),
    [
        ("broken", 1, "flaky", 2),
        ("broken", 3, "flaky", 3),
        ("broken", 4, "passes", 3),
        ("flaky", 4, "flaky", 4),
        pytest.param("flaky", 11, "passes", 10, marks=slow),
    ],
)
def test_every_run_must_pass_and_flaky_debt_needs_more(repo, tmp_path, reason, fails_at, verdict, runs):
    repo.commit({"tests/test_oven.py": COUNTING.format(reason=reason, fails_at=fails_at)})
    site = trial(repo, "--fix", command=UNITTEST, env={"TALLY": str(tmp_path / "tally")})["test_fire"]
    assert (site["verdict"], site["runs"], site["removed"]) == (verdict, runs, verdict == "passes")


REGISTERED = """
    import unittest

    from ci_register import register_cpu_ci

    register_cpu_ci(est_time=5, suite="unit", disabled="fails, see #12")


    class Oven(unittest.TestCase):
        def test_fire(self):
            {}


    if __name__ == "__main__":
        unittest.main()
"""


@pytest.mark.parametrize(
    "runner", [(sys.executable,), ("sh", "run.sh", "{}", "--quiet")], ids=["python", "own"]
)
def test_a_disabled_registration_is_tried_by_a_runner_that_takes_a_file(repo, runner):
    bodies = {"good": "self.assertEqual(1, 1)", "bad": "self.assertEqual(1, 2)"}
    bodies["gated"] = "self.assertEqual(1, __import__('os').environ.get('KILN') or self.skipTest('no GPU'))"
    files = {f"test/registered/test_{name}.py": REGISTERED.format(body) for name, body in bodies.items()}
    files["ci_register.py"] = "def register_cpu_ci(est_time, suite, disabled=None):\n    pass\n"
    repo.commit({**files, "run.sh": f'PYTHONPATH=. exec {sys.executable} "$1"\n'})
    sites = trial(repo, "--fix", "--repeat", "1", command=runner, env={"PYTHONPATH": "."})
    assert verdicts(sites) == {"test_good": "passes", "test_bad": "fails", "test_gated": "skipped"}
    assert repo.git("diff", "--name-only") == "test/registered/test_good.py"
    assert 'register_cpu_ci(est_time=5, suite="unit")' in repo.git("diff")


@pytest.mark.parametrize(("options", "verdict"), [((), "not-run"), (("--platform", "cpu"), "passes")])
def test_a_file_with_two_backends_is_tried_only_on_a_named_one(repo, options, verdict):
    text = REGISTERED.format("self.assertEqual(1, 1)").replace(
        "import register_cpu_ci\n", 'import *\n\n    register_cuda_ci(est_time=5, suite="unit")'
    )
    collector = "def register_cpu_ci(est_time, suite, disabled=None):\n    pass\n"
    collector += collector.replace("cpu", "cuda")
    repo.commit({"test/registered/test_oven.py": text, "ci_register.py": collector})
    sites = trial(repo, *options, "--repeat", "1", command=[sys.executable], env={"PYTHONPATH": "."})
    assert verdicts(sites) == {"test_oven": verdict}


PLAIN = """
    def test_good():
        assert sum([1, 2]) == 3


    def test_bad():
        assert sum([1, 2]) == 4
"""


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "pytest.ini",
            "[pytest]\naddopts =\n  # broken\n  --deselect tests/test_oven.py::test_good\n"
            "  # broken\n  --deselect tests/test_oven.py::test_bad\n",
            "[pytest]\naddopts =\n  # broken\n  # broken\n  --deselect tests/test_oven.py::test_bad\n",
        ),
        pytest.param(
            "ci/run.sh",
            "# broken\npytest tests -k 'not test_good and not test_bad'\n",
            "# broken\npytest tests -k 'not test_bad'\n",
            marks=slow,
        ),
        pytest.param(
            "ci/run.sh",
            "# broken\npytest tests \\\n  --deselect tests/test_oven.py::test_bad \\\n"
            "  --deselect tests/test_oven.py::test_good\necho done\n",
            "# broken\npytest tests \\\n  --deselect tests/test_oven.py::test_bad\necho done\n",
            marks=slow,
        ),
        pytest.param(
            "ci/skip_list.txt",
            "# broken\ntests/test_oven.py::test_good\ntests/test_oven.py::test_bad\n",
            "# broken\ntests/test_oven.py::test_bad\n",
            marks=slow,
        ),
    ],
)
def test_an_exclusion_goes_when_its_tests_pass(repo, path, before, after):
    repo.commit({"tests/test_oven.py": PLAIN, path: before})
    sites = trial(repo, "tests", "--fix", "--repeat", "1")
    assert verdicts(sites) == {"test_good": "passes", "test_bad": "fails"}
    assert contents(repo)[path].decode() == after


LIT_CONFIG = """
    import lit.formats

    config.name = "KILN"
    config.test_format = lit.formats.ShTest()
    config.suffixes = [".mlir"]
    config.test_exec_root = {!r}
    config.available_features.add("clay")
    if "sand" in lit_config.params:
        config.available_features.add("sand")
"""


@slow
def test_lit(repo, tmp_path):
    tests = {
        "good": "// XFAIL: *\n// RUN: true\n",
        "bad": "// XFAIL: *\n// RUN: false\n",
        "off": "// Crashes.\n// UNSUPPORTED: true\n// RUN: true\n",
        "fires": "// Crashes with clay.\n// UNSUPPORTED: clay\n// RUN: true\n",
        "idle": "// Crashes with sand.\n// UNSUPPORTED: sand\n// RUN: true\n",
        "gated": "// REQUIRES: sand\n// XFAIL: *\n// RUN: true\n",
    }
    files = {f"test/{name}.mlir": text for name, text in tests.items()}
    repo.commit({**files, "test/lit.cfg.py": LIT_CONFIG.format(str(tmp_path / "out"))})
    sites = trial(repo, "--fix", "--repeat", "1", command=[str(Path(sys.executable).with_name("lit"))])
    assert verdicts(sites) == {
        **dict.fromkeys(("good", "off", "fires"), "passes"),
        "bad": "fails",
        "idle": "not-run",
        "gated": "skipped",
    }
    assert repo.git("diff", "--name-only").split() == ["test/fires.mlir", "test/good.mlir", "test/off.mlir"]


GTEST = """
    #include <cstdlib>
    #include <gtest/gtest.h>

    TEST(Oven, DISABLED_Good) { EXPECT_EQ(1, 1); }

    TEST(Oven, DISABLED_Bad) { EXPECT_EQ(1, 2); }

    TEST(Oven, DISABLED_Aborts) { std::abort(); }

    TEST(Oven, DISABLED_Empty) {}

    TEST(Oven, Skips) {
      GTEST_SKIP() << "broken";
      EXPECT_EQ(1, 1);
    }

    TEST(Oven, Idle) {
      if (std::getenv("NO_SUCH_KILN")) {
        GTEST_SKIP() << "crashes, a bug";
      }
      EXPECT_EQ(1, 1);
    }

    class Clay : public testing::TestWithParam<int> {};
    TEST_P(Clay, DISABLED_Dries) { EXPECT_LT(GetParam(), 3); }
    TEST_P(Clay, DISABLED_Cracks) { EXPECT_LT(GetParam(), 2); }
    INSTANTIATE_TEST_SUITE_P(Wet, Clay, testing::Values(1, 2));
"""
MAKEFILE = "check: $(OUT)\n\t$(OUT)\n$(OUT): oven_test.cc\n\tg++ $< -o $@ -lgtest -lgtest_main\n"


@slow
def test_googletest(repo, tmp_path):
    assert shutil.which("g++"), "this test needs g++ and libgtest-dev"
    repo.commit({"oven_test.cc": GTEST, "Makefile": MAKEFILE.encode()})
    sites = trial(repo, "--fix", "--repeat", "1", command=["make", f"OUT={tmp_path}/oven"])
    assert verdicts(sites) == {
        **dict.fromkeys(("Good", "Skips", "Dries"), "passes"),
        **dict.fromkeys(("Bad", "Aborts", "Cracks"), "fails"),
        "Empty": "empty",
        "Idle": "not-run",
    }
    assert (repo.path / "oven_test.cc").read_text().count("DISABLED_") == 4
