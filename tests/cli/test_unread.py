"""A folder or a manifest that cannot be read is named, and `fail_on_unread` fails on it."""

import json
import os
import subprocess

import pytest

from bot.report.review.check import check_output
from bot.report.review.summary import needs_summary
from tests.ledgers import skipped
from tests.support import NO_GITHUB, SKIPWARDEN, GitRepo, review_diff, run_cli, run_json

PROJECT = '[project]\nname = "gears"\nrequires-python = ">=3.11"\n'
BROKEN = PROJECT + "dependencies = = []\n"
TESTS = {"tests/test_a.py": skipped("flaky")}
UNLISTED = "the folder cannot be listed: Permission denied"
_OVERRIDES = "-dac_override,-dac_read_search"


def run_bound_by_modes(*args, cwd):
    """Root reads any folder, so it gives up that power for this one command."""
    as_owner = ["setpriv", f"--bounding-set={_OVERRIDES}", f"--inh-caps={_OVERRIDES}"]
    command = [*(as_owner if os.geteuid() == 0 else ()), SKIPWARDEN, *args, "--format", "json"]
    environment = os.environ | {"GITHUB_API_URL": NO_GITHUB}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def unread(done):
    assert done.stdout, done.stderr
    return {file["path"]: file["why"] for file in json.loads(done.stdout)["not_analysed"]}


@pytest.mark.parametrize(("command", "is_plain"), [("audit", True), ("audit", False), ("review", False)])
def test_a_folder_that_cannot_be_read_is_listed_and_the_rest_goes_on(tmp_path, command, is_plain):
    repo = GitRepo(tmp_path)
    modes = {"tracked": 0, "unsearchable": 0o400, "excluded": 0, "it's\nnew": 0, "node_modules/x": 0}
    files = [{f"{folder}/test_a.py": skipped("flaky")} for folder in modes]
    repo.commit(files[0] | files[1] | files[2] | {".github/skipwarden.yml": "exclude: [excluded]\n"})
    repo.write(files[3] | files[4] | TESTS)
    if is_plain:
        (tmp_path / ".git").rename(tmp_path / ".hg")
    try:
        for folder, mode in modes.items():
            (tmp_path / folder).chmod(mode)
        done = run_bound_by_modes(command, cwd=tmp_path)
    finally:
        for folder in modes:
            (tmp_path / folder).chmod(0o700)
    denied = "cannot be read: Permission denied"
    expected = {"tracked/": UNLISTED, "it's\nnew/": UNLISTED, "unsearchable/test_a.py": denied}
    assert unread(done) == expected | ({} if is_plain else {"tracked/test_a.py": denied})
    assert (done.returncode, "tests/test_a.py" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        ("pyproject.toml", BROKEN, "not valid TOML on line 4"),
        ("python/pyproject.toml", BROKEN, "not valid TOML on line 4"),
        ("pyproject_cpu.toml", BROKEN, "not valid TOML on line 4"),
        ("setup.cfg", "[metadata]\nname gears\n", "not valid INI on line 2"),
        ("setup.py", "setup(name='gears'\n", "not Python that we can parse"),
        ("gears/version.py", "__version__ = '1.2\n", "not Python that we can parse"),
        ("requirements.txt", "#" * 300_000, "longer than the limit of 262,144 characters"),
    ],
    ids=lambda value: value[:22],
)
def test_a_file_that_declares_versions_and_does_not_parse_is_named(tmp_path, path, text, why):
    repo = GitRepo(tmp_path)
    repo.commit(({} if path.startswith("python/") else {"pyproject.toml": PROJECT}) | {path: text})
    repo.write(TESTS)
    for command in ("audit", "review"):
        done = run_cli(command, "--format", "json", cwd=tmp_path)
        assert unread(done) == {path: f"{why}, so the versions that it declares are unknown"}


def test_broken_settings_of_pytest_are_named(tmp_path):
    GitRepo(tmp_path).write({"pytest.ini": "[pytest]\npython_files\n", **TESTS})
    assert (
        "not valid INI on line 2" in unread(run_cli("audit", "--format", "json", cwd=tmp_path))["pytest.ini"]
    )


def test_a_review_says_on_which_side_the_manifest_is_broken(tmp_path):
    repo = GitRepo(tmp_path)
    for text in (PROJECT, BROKEN, PROJECT):
        repo.commit({"pyproject.toml": text})
    for head, start in (("HEAD^", "not valid TOML"), ("HEAD", "before this change: not valid TOML")):
        done = run_cli("review", "--base", f"{head}^", "--head", head, "--format", "json", cwd=tmp_path)
        assert unread(done)["pyproject.toml"].startswith(start)


@pytest.mark.parametrize("args", [[], ["--format", "json"], ["--format", "csv"], ["--diff"], ["--fix"]])
def test_an_audit_honours_fail_on_unread_and_always_names_the_file(tmp_path, args):
    repo = GitRepo(tmp_path)
    repo.write({"pyproject.toml": BROKEN, **TESTS})
    assert run_cli("audit", *args, cwd=tmp_path).returncode == 0
    repo.write({".github/skipwarden.yml": "fail_on_unread: true\n"})
    done = run_cli("audit", *args, cwd=tmp_path)
    assert (done.returncode, "fail_on_unread" in done.stderr) == (1, True)
    assert "not valid TOML" in done.stdout + done.stderr
    repo.write({"pyproject.toml": PROJECT})
    assert run_cli("audit", *args, cwd=tmp_path).returncode == 0


def test_a_changed_test_in_another_language_keeps_the_check_from_green_and_posts_nothing():
    review = review_diff(
        {"app/SumTest.kt": "+@Ignore", "spec/sum_spec.rb": "+xit", "app/Sum.kt": "+class Sum"}
    )
    check = check_output(review)
    assert check.title.endswith("2 changed test files are in Kotlin and Ruby, which Skipwarden does not read")
    assert (check.conclusion, needs_summary(review)) == ("neutral", False)
    assert check_output(review_diff({"app/Contest.kt": "+class Contest"})).conclusion == "success"


def test_an_audit_names_the_languages_that_it_does_not_read(tmp_path):
    GitRepo(tmp_path).commit({"Tests/SumTests.swift": "class SumTests {}"})
    assert "1 test file is in Swift, which Skipwarden does not read." in run_cli("audit", cwd=tmp_path).stdout
    assert run_json("audit", cwd=tmp_path)["other_languages"] == {"Tests/SumTests.swift": "Swift"}
