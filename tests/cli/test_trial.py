"""`skipwarden trial` with real pytest: the verdicts, and what `--fix` leaves."""

import subprocess

import pytest

from tests.cli.trials import ENV, PYTEST, contents, run, trial, verdicts
from tests.support import GitRepo, run_cli

OVEN = """
    import sys
    import unittest

    import pytest

    HAS_KILN = len(sys.argv) < 0


    @pytest.mark.skip(reason="broken")
    def test_mark():
        assert sum([1, 2]) == 3


    @pytest.mark.skip(reason="broken")
    def test_mark_fails():
        assert sum([1, 2]) == 4, "too cold"


    def test_call():
        pytest.skip("crashes")
        assert sum([1, 2]) == 3


    @pytest.mark.xfail(reason="wrong result")
    def test_xfail():
        assert sum([1, 2]) == 3


    @pytest.mark.xfail(reason="wrong result")
    def test_xfail_fails():
        assert sum([1, 2]) == 4


    @pytest.mark.skip(reason="broken")
    @pytest.mark.parametrize("n", [1, 2, 3])
    def test_one_case_fails(n):
        assert n != 3


    @pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.skip(reason="broken"))])
    def test_parameter(n):
        assert n < 3


    @pytest.mark.skipif(sys.version_info >= (3,), reason="crashes, a bug")
    def test_guard_fires():
        assert sum([1, 2]) == 3


    @pytest.mark.skipif(sys.platform == "sunos5", reason="crashes, a bug")
    def test_guard_is_idle():
        assert sum([1, 2]) == 3


    def test_call_is_idle():
        if HAS_KILN:
            pytest.skip("crashes, a bug")
        assert sum([1, 2]) == 3


    @pytest.mark.skipif(not HAS_KILN, reason="requires a kiln")
    def test_gate():
        assert sum([1, 2]) == 3


    @pytest.mark.skip(reason="broken")
    def test_behind_a_gate():
        pytest.importorskip("no_such_glaze")
        assert sum([1, 2]) == 3


    @pytest.mark.skip(reason="broken")
    def test_empty():
        pass


    def test_only_a_skip():
        pytest.skip("broken")


    @pytest.mark.skip(reason="broken")
    def test_may_return_early():
        if not HAS_KILN:
            return
        assert sum([1, 2]) == 4


    @pytest.fixture
    def leaky():
        yield
        raise OSError("the door stays open")


    @pytest.mark.skip(reason="broken")
    def test_teardown_fails(leaky):
        assert sum([1, 2]) == 3


    @unittest.skip("broken")
    class Whole(unittest.TestCase):
        def test_good(self):
            self.assertEqual(1, 1)

        def test_bad(self):
            self.assertEqual(1, 2)


    class Cases(unittest.TestCase):
        def test_raise(self):
            raise unittest.SkipTest("broken")
            self.assertEqual(1, 1)

        @unittest.expectedFailure
        def test_expected(self):
            self.assertEqual(1, 1)

        @unittest.skip("broken")
        def test_subtest_fails(self):
            for n in (1, 2):
                with self.subTest(n):
                    self.assertEqual(n, 1)

        @unittest.skip("broken")
        async def test_never_awaited(self):
            self.assertEqual(1, 2)
"""
EXPECTED = {
    "passes": "test_mark test_call test_xfail test_parameter test_guard_fires test_raise test_expected",
    "fails": "test_mark_fails test_xfail_fails test_one_case_fails test_teardown_fails Whole"
    " test_subtest_fails",
    "skipped": "test_behind_a_gate",
    "empty": "test_empty test_only_a_skip test_never_awaited",
    "not-run": "test_guard_is_idle test_call_is_idle test_may_return_early test_may_return_early+",
}
ONE = """
    import pytest


    @pytest.mark.skip(reason="broken")
    def test_fire():
        assert sum([1, 2]) == 3, pytest
"""


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "kiln")
    repo.commit({"tests/test_one.py": ONE})
    return repo


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("oven"))
    repo.commit({"tests/test_oven.py": OVEN})
    return repo, trial(repo, "--fix", "--repeat", "1")


def test_each_form_gets_its_verdict_and_only_what_passed_is_removed(fixed):
    repo, sites = fixed
    assert verdicts(sites) == {name: verdict for verdict, names in EXPECTED.items() for name in names.split()}
    assert sites["test_mark_fails"]["detail"] == "AssertionError: too cold"
    assert sites["Whole"]["detail"].startswith("Whole::test_bad: ")
    assert sites["test_guard_is_idle"]["detail"] == "its guard does not fire here"
    assert {name for name, site in sites.items() if site["removed"]} == set(EXPECTED["passes"].split())
    assert set(contents(repo)) == {"tests/test_oven.py"}
    after = subprocess.run(
        [*PYTEST, "-q"], cwd=repo.path, env=ENV, capture_output=True, text=True, check=False
    )
    assert "10 passed, 14 skipped, 1 xfailed" in after.stdout
    assert after.returncode == 0


def test_forms_whose_firing_only_the_output_shows(repo):
    marked = """
        import os
        import sys

        import pytest

        @pytest.mark.xfail(sys.platform != "win32", reason="broken")
        def test_fires():
            assert os.sep

        @pytest.mark.xfail(sys.platform == "win32", reason="broken")
        def test_idle():
            assert os.sep

        @pytest.mark.skipif("NO_SUCH_KILN" in os.environ, reason="crashes, a bug")
        @pytest.mark.xfail(reason="wrong result")
        def test_idle_over_an_xfail():
            assert os.sep

        @pytest.mark.skip("broken")
        def test_swallows_its_failure():
            try:
                assert not os.sep
            except AssertionError:
                pass
    """
    whole = "import os, pytest\n{}\ndef test_fire():\n    assert os.sep\n"
    repo.commit(
        {
            "tests/test_one.py": marked,
            "tests/test_marked.py": whole.format('pytestmark = pytest.mark.skip("broken")'),
            "tests/test_left.py": whole.format(
                'if os.sep:\n    pytest.skip("broken", allow_module_level=True)'
            ),
        }
    )
    repo.commit({"tests/test_stale.py": whole.format('pytestmark = pytest.mark.skip("broken")\nimport gone')})
    sites = trial(repo, "--repeat", "1")
    assert sites.pop("test_stale")["detail"] == "ModuleNotFoundError: No module named 'gone'"
    assert verdicts(sites) == {
        **dict.fromkeys(("test_fires", "test_idle_over_an_xfail+", "test_marked", "test_left"), "passes"),
        **dict.fromkeys(("test_idle", "test_idle_over_an_xfail"), "not-run"),
        "test_swallows_its_failure": "empty",
    }


def test_a_trial_starts_in_any_folder_and_overrides_options_that_hide_results(repo):
    failing = ONE.replace("test_fire", "test_first").replace("== 3", "== 4")
    repo.commit({"tests/test_one.py": failing + ONE})
    done = run_cli("trial", "--repeat", "1", "--", *PYTEST, "-qq", "-x", cwd=repo.path / "tests", env=ENV)
    assert "2 sites: 1 passes and 1 fails." in done.stdout


def test_without_fix_the_tree_is_as_it_was(repo):
    before = contents(repo)
    done = run(repo, "--repeat", "2", "--fail-on", "note", "--", *PYTEST, "tests")
    assert "the command names tests, so each run may take all its tests" in done.stderr
    assert done.returncode == 1
    assert "passed 2 runs" in done.stdout
    assert "`--fix` removes the skips that pass." in done.stdout
    assert contents(repo) == before


def test_fix_keeps_line_ends_and_the_byte_order_mark(repo):
    text = "\ufeffimport pytest\r\n\r\n{}def test_fire():\r\n    assert len('é') == 1, pytest"
    repo.commit({"tests/test_one.py": text.format('@pytest.mark.skip("broken")\r\n').encode()})
    assert verdicts(trial(repo, "--fix", "--repeat", "1")) == {"test_fire": "passes"}
    assert contents(repo) == {"tests/test_one.py": text.format("").encode()}


@pytest.mark.parametrize("state", ["edited", "staged", "untracked"])
def test_a_file_with_uncommitted_changes_is_refused(repo, state):
    path = "tests/test_new.py" if state == "untracked" else "tests/test_one.py"
    repo.write({path: ONE + "    # mine\n"})
    if state == "staged":
        repo.git("add", path)
    before = contents(repo)
    done = run(repo, "--", *PYTEST)
    assert done.returncode == 2
    assert f"commit or stash {path}" in done.stderr
    assert contents(repo) == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "a trial takes one of these"),
        (("--diff", "--", "pytest"), "a trial takes one of these"),
        (("--diff", "--fix"), "takes neither --fix nor --format"),
        (("--diff", "--baseline", "a.log"), "--baseline goes with --results"),
        (("--diff", "--class", "hardware"), "'hardware' is a class of gates"),
        (("--diff", "--repeat", "0"), "not a whole number above 0"),
        (("--diff", "--timeout", "soon"), "not a number of seconds"),
        (("--diff", "--platform", "rcom"), "Did you mean rocm?"),
        (("nowhere", "--diff"), "there is no such file or folder"),
        (("..", "--diff"), "is outside"),
        (("--results", "missing.log"), "cannot read missing.log"),
        (("--", "no-such-runner"), "cannot start no-such-runner"),
        (("--", "true"), "the command reported no test"),
        (("--fix", "--", "false"), "the command reported no test"),
        (("--", *PYTEST, "--no-such-flag"), "unrecognized arguments: --no-such-flag"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(repo, arguments, said):
    before = contents(repo)
    done = run(repo, *arguments)
    assert done.returncode == 2
    assert said in done.stderr
    assert contents(repo) == before
