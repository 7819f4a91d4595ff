"""`trial --diff` and `--results`, and the choice of what is lifted."""

import json
import os
import re
import subprocess
import sys
from textwrap import dedent, indent

import pytest

from tests.cli.trials import ENV, PYTEST, UNITTEST, contents, run, trial, verdicts
from tests.support import GitRepo, run_cli

PATH = "tests/test_oven.py"
OVEN = """
    import os
    import sys

    import pytest


    @pytest.mark.skip(reason="broken")
    def test_good():
        assert sum([1, 2]) == 3


    @pytest.mark.skip(reason="crashes")
    def test_bad():
        assert sum([1, 2]) == 4


    @pytest.mark.skip(reason="flaky")
    def test_moody():
        assert sum([1, 2]) == 3


    @pytest.mark.skipif(sys.platform == "win32", reason="crashes, a bug")
    def test_windows():
        assert sum([1, 2]) == 3


    @pytest.mark.skipif("KILN" not in os.environ, reason="crashes, a bug")
    def test_unknown_guard():
        assert sum([1, 2]) == 3


    @pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
    def test_gate():
        assert sum([1, 2]) == 3
"""


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "kiln")
    repo.commit({PATH: OVEN})
    return repo


def lifted_tests(repo, *options):
    done = run(repo, *options, "--diff")
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"(?m)^-.*@.*\n.*def test_(\w+)", done.stdout))


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ((), "good bad moody windows unknown_guard"),
        (("--cause", "flaky"), "moody"),
        (("--platform", "linux"), "good bad moody unknown_guard"),
        (("--limit", "2"), "good bad"),
        ((f"{PATH}:12",), "bad"),
    ],
)
def test_the_patch_lifts_the_chosen_debt_and_no_gate(repo, options, names):
    assert lifted_tests(repo, *options) == set(names.split())


def test_a_line_without_debt_is_named(repo):
    for others, status in (((), 2), ((f"{PATH}:12",), 0)):
        done = run(repo, f"{PATH}:1", *others, "--diff")
        assert (done.returncode, f"there is no debt to try at {PATH}:1" in done.stderr) == (status, True)


def test_the_patch_from_a_subfolder_applies_there(repo):
    repo.commit({"ci/test.sh": f"#!/bin/sh\npytest tests --deselect {PATH}::test_bad  # broken\n"})
    assert "ci/test.sh" in run(repo, "--diff").stdout
    folder = repo.path / "tests"
    assert "so apply it in the root" in run_cli("trial", "..", "--diff", cwd=folder).stderr
    done = run_cli("trial", "--diff", cwd=folder)
    assert "ci/test.sh is left out" in done.stderr
    subprocess.run(["git", "apply"], input=done.stdout, text=True, cwd=folder, check=True)
    assert repo.git("diff", "--name-only").split() == [PATH]


def test_a_gate_stays_though_a_comment_wishes_it_wider(repo):
    text = """
        from jax._src import test_util as jtu

        class Oven(jtu.JaxTestCase):
            @jtu.run_on_devices("tpu")  # TODO: enable on GPU
            def test_gate(self):
                self.assertEqual(fire(), 1)

            @jtu.skip_on_devices("tpu")  # TODO: enable on TPU
            def test_debt(self):
                self.assertEqual(fire(), 1)
    """
    repo.commit({PATH: text})
    assert lifted_tests(repo) == {"debt"}


def test_a_skip_that_blames_another_platform_is_not_judged_here(repo):
    repo.commit({PATH: OVEN.replace('"broken"', '"crashes on Windows"')})
    site = trial(repo, f"{PATH}:7", "--fix")["test_good"]
    assert (site["verdict"], site["detail"]) == ("not-run", "the skip is there for Windows")


@pytest.mark.parametrize(
    ("guard", "verdict"),
    [('sys.platform == "win32"', "passes"), ('sys.platform != "win32"', "empty"), ("sys.argv", "not-run")],
)
def test_a_pass_proves_nothing_where_the_test_may_have_returned_early(repo, guard, verdict):
    text = f"""
        import sys
        import unittest

        class Oven(unittest.TestCase):
            @unittest.skip("broken")
            def test_fire(self):
                if {guard}:
                    return
                self.assertEqual(1, 1)
    """
    repo.commit({PATH: text})
    assert verdicts(trial(repo, f"{PATH}:5", "--repeat", "1", command=UNITTEST)) == {"test_fire": verdict}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a():\n    pytest.skip('broken')\nif b():\n    pytest.skip('broken')\ncheck()", "check()"),
        (
            "if c():\n    if a():\n        pytest.skip('broken')\n\n\n"
            "    if b():\n        pytest.skip('broken')\ncheck()",
            "check()",
        ),
        ("if a():\n    pytest.skip('broken')\nelse:\n    check()", "check()"),
        ("if a(): pytest.xfail('broken')\ncheck()", "check()"),
        ("try:\n    check()\nexcept OSError:\n    pytest.skip('broken')", None),
        ("if a():\n    pytest.skip('broken')\nelif b():\n    check()", None),
    ],
)
def test_the_patch_leaves_a_test_that_can_fail(repo, before, after):
    def file(body):
        return f"import pytest\n\n\ndef test_fire(tmp_path: pytest.Path):\n{indent(dedent(body), '    ')}\n"

    repo.commit({PATH: file(before)})
    apply(repo, run(repo, "--diff").stdout)
    assert contents(repo)[PATH].decode().split() == file(after or before).split()


def apply(repo, patch):
    file = repo.path.parent / "trial.patch"
    file.write_text(patch)
    repo.git("apply", "--allow-empty", file)


def log_of(repo, name, *options):
    log = repo.path.parent / name
    with log.open("w") as stream:
        command = [sys.executable, "-B", *PYTEST[1:], "-p", "no:cacheprovider", *options]
        subprocess.run(
            command, cwd=repo.path, env=os.environ | ENV, stdout=stream, stderr=stream, check=False
        )
    return log


def test_the_logs_of_a_run_with_the_patch_are_judged(repo):
    before = contents(repo)
    baseline = log_of(repo, "before.log", "-v")
    patch = run(repo, "--diff").stdout
    assert contents(repo) == before
    apply(repo, patch)
    log = log_of(repo, "after.log", "-v")
    expected = {"test_good": "passes", "test_bad": "fails"}
    expected |= dict.fromkeys(("test_moody", "test_windows", "test_unknown_guard"), "not-run")
    sites = trial(repo, "--results", log, command=None)
    assert verdicts(sites) == expected
    assert sites["test_bad"]["detail"] == "assert 3 == 4"
    assert sites["test_moody"]["detail"] == "it passed 1 run, and needs 10"
    assert "commit or stash" in run(repo, "--results", log, "--fix").stderr

    repo.git("checkout", ".")
    assert set(verdicts(trial(repo, "--results", baseline, command=None)).values()) == {"skipped", "not-run"}
    sites = trial(repo, "--results", log, "--baseline", baseline, "--fix", command=None)
    assert verdicts(sites) == expected | {"test_unknown_guard": "passes"}
    assert lifted_tests(repo) == {"bad", "moody", "windows"}


def test_a_log_that_names_no_test_proves_none(repo):
    log = log_of(repo, "other.log", "-q", "-k", "gate")
    assert set(verdicts(trial(repo, "--results", log, command=None)).values()) == {"not-run"}


def test_a_log_counts_only_for_the_platform_that_it_comes_from(repo):
    apply(repo, run(repo, "--diff").stdout)
    report = repo.path.parent / "report.xml"
    log_of(repo, "unread.log", f"--junit-xml={report}")

    def verdict(file, *options):
        return verdicts(trial(repo, *options, "--results", file, command=None))["test_windows"]

    assert verdict(report) == "not-run"
    assert verdict(report, "--platform", "windows") == "passes"
    assert verdict(report.rename(report.with_name("py311-windows.xml"))) == "passes"
    assert verdict(report.with_name("py311-windows.xml").rename(report.with_name("macos.xml"))) == "not-run"


def test_a_go_test_is_not_proved_by_its_namesake_for_another_system(tmp_path):
    code = 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {\n\tt.Skip("broken")\n\tcheck(t)\n}\n'
    repo = GitRepo(tmp_path / "go")
    repo.commit({"a_linux_test.go": code.replace('t.Skip("broken")', ""), "a_windows_test.go": code})
    log = tmp_path / "linux.log"
    log.write_text("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \texample.com/a\t0.002s\n")
    sites = json.loads(run(repo, "--results", log, "--format", "json").stdout)["sites"]
    assert [(site["verdict"], site["detail"]) for site in sites] == [
        ("not-run", "a namesake in another file may have been built in its place")
    ]


def test_the_task_of_a_build_tool_is_not_taken_for_a_folder(tmp_path):
    repo = GitRepo(tmp_path / "crate")
    repo.commit({"test/a.rs": '#[test]\n#[ignore = "broken"]\nfn adds() { check() }\n'})
    cargo = tmp_path / "cargo"
    cargo.write_text("#!/bin/sh\necho 'running 1 test'\necho 'test adds ... ok'\n")
    cargo.chmod(0o755)
    done = run(repo, "--repeat", "1", "--", cargo, "test")
    assert "1 site" in done.stdout
    assert "the command names" not in done.stderr
