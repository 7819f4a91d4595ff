"""An expected failure that passes is due. The results are those of a real pytest."""

import subprocess
import sys

import pytest

from tests.support import GitRepo, run_cli, run_json

TESTS = """\
import os, unittest, pytest
IS_OLD = "OLD" in os.environ
known = pytest.mark.xfail(reason="jams")

@pytest.mark.xfail(reason="jams")
def test_mended(): assert not IS_OLD

@pytest.mark.xfail(reason="jams", strict=True)
def test_strict(): assert 1

@pytest.mark.xfail(reason="jams")
def test_still_broken(): assert 0

@pytest.mark.xfail(reason="flaky")
def test_lucky(): assert 1

@pytest.mark.xfail(reason="jams")
@pytest.mark.parametrize("n", [0, 1])
def test_half(n): assert n

@pytest.mark.xfail(IS_OLD, reason="jams")
def test_not_marked_here(): assert 1

@pytest.mark.xfail(IS_OLD, reason="slips")
@pytest.mark.xfail(reason="sticks")
def test_two_marks(): assert 1

@known
def test_by_marker(): assert 1

@pytest.mark.xfail(reason="jams")
class TestHalf:
    def test_one(self): assert 1
    def test_other(self): assert 0
"""
PATH = "test_a.py"
SURE = {"test_mended", "test_strict", "test_by_marker"}


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "gears")
    repo.commit({PATH: TESTS})
    return repo


def run(repo, *args, name="log", **env):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", *args]
    env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    log = repo.path.parent / name
    log.write_bytes(subprocess.run(command, cwd=repo.path, env=env, capture_output=True, check=False).stdout)
    return log


def due(repo, *logs):
    return [site for site in run_json("audit", repo.path, "--results", *logs)["sites"] if site["due"]]


def test_it_is_due_where_every_case_passes_in_every_run(repo):
    log = run(repo, "-v")
    sites = due(repo, log)
    assert {site["scope"] for site in sites} == SURE | {"test_two_marks"}
    assert [site["reason"] for site in sites if site["scope"] == "test_two_marks"] == ["sticks"]
    assert "test_mended" not in {
        site["scope"] for site in due(repo, run(repo, "-v", name="old", OLD="1"), log)
    }


def test_a_log_that_names_only_the_passes_proves_nothing_of_other_cases(repo):
    scopes = {site["scope"] for site in due(repo, run(repo, "-rX"))}
    assert "test_mended" in scopes
    assert "test_half" not in scopes


def test_junit_xml_names_only_a_strict_pass(repo):
    report = repo.path.parent / "report.xml"
    run(repo, f"--junitxml={report}")
    assert [site["scope"] for site in due(repo, report)] == ["test_strict"]


def test_results_that_show_nothing_are_said_to(repo):
    assert "run pytest with -v" in run_cli("audit", repo.path, "--results", run(repo, "-k", "mended")).stderr
    for name, cause in ((PATH, "holds no test results"), ("gone", "cannot read")):
        done = run_cli("audit", repo.path, "--results", repo.path / name)
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_review_notes_it_touched_or_not(repo):
    repo.write({PATH: TESTS.replace('"jams", strict', '"jams again", strict')})
    found = run_json("review", "--repo", repo.path, "--base", "HEAD", "--results", run(repo, "-v"))
    notes = {f["line"]: f["cause"] for f in found["findings"] if f["rule"] == "expired-skip"}
    assert (notes[5], notes[8], 11 in notes) == ("twin", "change", False)
