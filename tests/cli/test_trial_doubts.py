"""Runs in which each tried test's own line says that it passed, and skips that stand over one test."""

import subprocess
import sys
from textwrap import dedent, indent

import pytest

from tests.cli.test_trial_elsewhere import apply, log_of
from tests.cli.trials import PYTEST, UNITTEST, run, trial, verdicts
from tests.support import GitRepo

slow = pytest.mark.faults
PATH = "tests/test_oven.py"
SKIP = '@pytest.mark.skip(reason="broken")\n'
GOOD = f"{SKIP}def test_good():\n    assert int('1')\n"
BAD = f"{SKIP}def test_bad():\n    assert int('1') == 2\n"
LEAK = f"{SKIP}def test_leak():\n    held = [open(__file__)]\n    held.append(held)\n"
STRICT = {"pytest.ini": "[pytest]\nfilterwarnings = error\n"}
TORN_DOWN = """
    import unittest

    @unittest.skip("broken")
    class Whole(unittest.TestCase):
        @classmethod
        def tearDownClass(cls):
            raise OSError("the door stays open")

        def test_fire(self):
            self.assertTrue(int("1"))

    class Dirty(unittest.TestCase):
        soot = []

        @classmethod
        def tearDownClass(cls):
            assert not cls.soot

        @unittest.skip("broken")
        def test_dirty(self):
            self.soot.append(1)

    if __name__ == "__main__":
        unittest.main()
"""
UNSEEN = {
    "tests/shared.py": "def test_shared():\n    assert int('1') == 2\n",
    "tests/test_imports.py": """
        import pytest
        pytest.skip("broken", allow_module_level=True)
        from shared import *

        def test_own():
            assert int("1")
    """,
    "tests/test_made.py": """
        import pytest

        @pytest.mark.skip(reason="broken")
        class TestMade:
            def test_own(self):
                assert int("1")

        @pytest.mark.skip(reason="broken")
        class TestSound:
            def test_own(self):
                assert int("1")

        setattr(TestMade, "test_" + "made", lambda self: 1 / 0)
        setattr(TestSound, "test_" + "made", lambda self: None)
    """,
    "tests/test_asks.py": """
        import pytest

        @pytest.fixture
        def kiln():
            pytest.skip("broken")
            return 1

        def test_direct(kiln):
            assert kiln == 1

        @pytest.mark.parametrize("name", ["kiln"])
        def test_by_name(name, request):
            assert request.getfixturevalue(name) == 2
    """,
}


@pytest.fixture
def repo(tmp_path):
    return GitRepo(tmp_path / "kiln")


def tried(repo, source, *options, command=PYTEST):
    repo.commit({PATH: f"import os, sys, pytest\n{dedent(source)}"})
    return trial(repo, "--repeat", "1", *options, command=command)


def from_a_log(repo, *options):
    apply(repo, run(repo, "--diff").stdout)
    return trial(repo, "--results", log_of(repo, "after.log", "-v"), *options, command=None)


@pytest.mark.parametrize("command", [UNITTEST, pytest.param((sys.executable,), marks=slow)])
def test_a_class_that_fails_as_it_is_torn_down_does_not_pass(repo, command):
    expected = {"Whole": "fails", "test_dirty": "not-run"}
    assert verdicts(tried(repo, TORN_DOWN, command=command)) == expected
    apply(repo, run(repo, "--diff").stdout)
    log = repo.path.parent / "after.log"
    with log.open("w") as stream:
        subprocess.run([*command, PATH, "-v"], cwd=repo.path, stderr=stream, check=False)
    assert verdicts(trial(repo, "--results", log, command=None)) == expected


@slow
def test_a_failed_exit_is_laid_on_its_test_though_another_fails_beside_it(repo):
    repo.commit(STRICT)
    sites = tried(repo, GOOD + BAD + LEAK)
    assert verdicts(sites) == {"test_good": "passes", "test_bad": "fails", "test_leak": "not-run"}
    assert "ended with status 1: pytest.PytestUnraisableExceptionWarning" in sites["test_leak"]["detail"]


@pytest.mark.parametrize("leaks", [1, pytest.param(2, marks=slow)])
def test_a_leak_after_the_summary_of_a_log_is_no_pass(repo, leaks):
    repo.commit(
        {**STRICT, PATH: f"import pytest\n{LEAK}" + "    held.append(open(__file__))\n" * (leaks - 1)}
    )
    site = from_a_log(repo)["test_leak"]
    assert (site["verdict"], "PytestUnraisableExceptionWarning" in site["detail"]) == ("not-run", True)


def test_a_failure_beside_it_counts_unless_the_baseline_has_it_too(repo):
    repo.commit({PATH: f"import pytest\n{GOOD}{BAD.removeprefix(SKIP)}"})
    baseline = log_of(repo, "before.log", "-v")
    assert f"in the same run {PATH}::test_bad failed: " in from_a_log(repo)["test_good"]["detail"]
    log = baseline.with_name("after.log")
    assert verdicts(trial(repo, "--results", log, "--baseline", baseline, command=None)) == {
        "test_good": "passes"
    }


@pytest.mark.parametrize("is_local", [False, pytest.param(True, marks=slow)])
def test_the_tests_that_only_a_run_shows_are_judged_too(repo, is_local):
    repo.commit(UNSEEN)
    sites = trial(repo, "--repeat", "1") if is_local else from_a_log(repo)
    expected = {"test_imports": "fails", "TestMade": "fails", "TestSound": "passes", "kiln": "not-run"}
    assert verdicts(sites) == expected
    assert "test_by_name[kiln] failed" in sites["kiln"]["detail"]


@slow
def test_a_generated_test_that_crashes_fails_its_class(repo):
    members = "".join(f"    def test_{name}(self):\n        assert os.sep\n" for name in "ab")
    source = f"{SKIP}class TestMade:\n{members}setattr(TestMade, 'test_' + 'c', lambda self: os.abort())\n"
    assert verdicts(tried(repo, source)) == {"TestMade": "fails"}


@slow
def test_a_deselected_case_is_no_pass(repo):
    repo.commit({"pytest.ini": '[pytest]\naddopts = -m "not slow"\nmarkers = slow\n'})
    cases = '@pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.slow)])\n'
    source = f"{GOOD}{SKIP}{cases}def test_cases(n):\n    assert n == 1\n"
    for sites in (tried(repo, source), from_a_log(repo)):
        assert sites["test_good"]["verdict"] == "passes"
        assert "the command deselects tests" in sites["test_cases"]["detail"]


def test_a_command_that_only_sets_tests_up_proves_nothing(repo):
    assert verdicts(tried(repo, BAD, command=(*PYTEST, "--setup-only"))) == {"test_bad": "not-run"}


@slow
def test_a_guard_on_the_result_is_the_check_itself(repo):
    bodies = {
        "xfail": "r = fire()\nif r != 3:\n    pytest.xfail('known bug')",
        "call": "if fire() != 3:\n    pytest.xfail('known bug')\nassert os.sep",
        "skip": "r = fire()\nok = r == 3\nif not ok:\n    pytest.skip('known bug')\nassert r",
        "checked": "if fire() != 3:\n    pytest.skip('known bug')\nassert fire()",
        "machine": "if os.cpu_count() > 0:\n    pytest.skip('known bug')\nassert fire()",
    }
    source = "".join(f"def test_{name}():\n{indent(body, '    ')}\n" for name, body in bodies.items())
    assert verdicts(tried(repo, f"def fire():\n    return 2\n{source}")) == {
        **dict.fromkeys(("test_xfail", "test_call"), "fails"),
        **dict.fromkeys(("test_skip", "test_checked"), "not-run"),
        "test_machine": "passes",
    }


@slow
def test_each_marked_parameter_gets_its_own_verdict(repo):
    source = """
        @pytest.mark.parametrize("n", [
            pytest.param(1, marks=pytest.mark.skip(reason="broken")),
            pytest.param(2, marks=pytest.mark.xfail(reason="broken")),
            pytest.param(3, marks=pytest.mark.skip(reason="broken")),
        ])
        def test_cases(n):
            assert n < 3
    """
    repo.commit({PATH: f"import pytest{dedent(source)}"})
    for line, expected in ((3, ("passes", None)), (4, ("passes", None)), (5, ("fails", "assert 3 < 3"))):
        site = trial(repo, f"{PATH}:{line}", "--repeat", "1")["test_cases"]
        assert (site["verdict"], site["detail"] or None) == expected


@slow
def test_two_skips_over_one_test_are_tried_together(repo):
    guard = '@pytest.mark.skipif({}, reason="crashes, a bug")\n'
    fires, idle = guard.format("sys.argv"), guard.format("not sys.argv")
    assert verdicts(tried(repo, fires + BAD + idle + fires + GOOD, "--fix")) == {
        **dict.fromkeys(("test_bad", "test_bad+"), "fails"),
        "test_good": "not-run",
        **dict.fromkeys(("test_good+", "test_good++"), "passes"),
    }
    assert (repo.path / PATH).read_text().endswith(BAD + idle + GOOD.removeprefix(SKIP))


@slow
def test_a_failure_keeps_its_line_though_a_later_test_ends_the_process(repo):
    sites = tried(repo, f"{BAD}{SKIP}def test_exits():\n    os._exit(0)\n")
    assert sites["test_bad"]["detail"].endswith("assert 1 == 2")
