import codecs

import pytest

from bot.errors import InputError
from bot.rewrite import replace_file
from tests.ledgers import skipped
from tests.support import GitRepo, run_cli, run_json

PROJECT = '[project]\nname = "gears"\nversion = "2.4.0"\nrequires-python = ">=3.11"\n'
DEAD = '@pytest.mark.skipif(sys.version_info < (3, 9), reason="needs Python 3.9")\n'
GUARDED = f"""import sys, pytest
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork()")
def test_a(): run("é")
{DEAD}def test_b(): run()
@pytest.mark.skip(reason="Fails in gears 2.1.0")
def test_c(): run()"""


@pytest.fixture
def project(tmp_path):
    repo = GitRepo(tmp_path / "gears")
    files = {"pyproject.toml": PROJECT, "tests/test_a.py": skipped("flaky, see #1", "until 2.5")}
    repo.commit(files | {"more tests/test_b.py": GUARDED}, when="2021-02-03T12:00:00Z")
    return repo


def report(*args, **options):
    return run_json("audit", *args, **options)


def places(found):
    return [(site["path"], site["line"]) for site in found["sites"]]


def test_each_site_has_its_class_and_age_and_what_is_due_comes_first(project):
    project.git("remote", "add", "origin", "https://user:secret@github.com/acme/gears.git")
    found = report(project.path, "--ages")
    assert found["sites"][0]["due"]
    assert {site["since"] for site in found["sites"]} == {"2021-02-03"}
    assert (found["sites"][-1]["class"], found["sites"][-1]["platforms"]) == ("gate", ["windows"])
    [flaky] = [site for site in found["sites"] if site["cause"] == "flaky"]
    assert flaky["covers"] == ["tests/test_a.py::test_1"]
    link = "https://github.com/acme/gears/issues/1"
    assert flaky["trackers"] == [{"label": "#1", "url": link, "state": "unknown"}]


def test_paths_start_at_the_repository_or_else_at_the_folder(project, tmp_path):
    expected = [("tests/test_a.py", 3), ("tests/test_a.py", 6)]
    project.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    project.write({"tests/test_a.py": None, ".gitignore": "build\n", "build/test_c.py": skipped("x")})
    assert places(report(project.path / "tests", "--rev", "HEAD")) == expected
    assert set(expected) < set(places(report(tmp_path / "bare")))
    assert places(report(project.path / "build")) == [("test_c.py", 3)]


def test_the_text_answers_a_release_manager(project):
    done = run_cli("audit", "tests", "--release", "v2.5.0", cwd=project.path)
    due = done.stdout.partition("Debt")[0]
    assert "Due if 2.5.0 ships (1)" in due
    assert "tests/test_a.py:6" in due
    assert "The state of 1 cited issue is unknown." in done.stdout


@pytest.mark.parametrize(("name", "start"), [("sarif", "{"), ("csv", "path,"), ("html", "<!doctype html>")])
def test_every_format_shows_the_finding_and_sets_the_status(project, name, start):
    done = run_cli("audit", project.path, "--format", name, "--fail-on", "warning")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith(start)
    assert "dead-version-guard" in done.stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["nowhere"], "not a folder"),
        (["--rev", "nope"], "unknown revision"),
        (["--release", "soon"], "not a version"),
        (["--fix", "--rev", "HEAD"], "use --diff"),
        (["--fix", "--release", "9.0"], "use --diff"),
        (["--diff", "--format", "json"], "prints a patch"),
    ],
)
def test_bad_arguments_get_one_line(project, args, cause):
    done = run_cli("audit", *args, cwd=project.path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert project.git("status", "--short") == ""


def test_issues_are_looked_up_only_with_a_token_and_never_fail_the_audit(project, github):
    github.create_repo("acme/gears").open_issue().close()
    project.git("remote", "add", "origin", "git@github.com:acme/gears.git")
    env = {"GITHUB_API_URL": github.api_url, "PYTHONPROFILEIMPORTTIME": "1"}
    offline = run_cli("audit", project.path, "--format", "json", env=env)
    assert "aiohttp" not in offline.stderr
    assert not github.log.all

    env = {"GITHUB_API_URL": github.api_url, "GITHUB_TOKEN": github.personal_token("maintainer")}
    assert "expired-skip" in [finding["rule"] for finding in report(project.path, env=env)["findings"]]
    refused = run_cli("audit", project.path, env=env | {"GITHUB_TOKEN": "wrong"})
    assert refused.returncode == 0
    assert "state of cited issues is unknown" in refused.stderr


def test_fix_keeps_every_other_byte_and_changes_nothing_the_second_time(project):
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    file = project.path / "more tests/test_b.py"
    file.write_bytes(saved(GUARDED))
    file.chmod(0o751)
    assert "applied 1 safe suggestion in 1 file" in run_cli("audit", "--fix", cwd=project.path).stderr
    assert file.read_bytes() == saved(GUARDED.replace(DEAD, ""))
    assert file.stat().st_mode & 0o777 == 0o751
    assert list(file.parent.iterdir()) == [file]
    written = file.stat()
    assert "nothing to fix" in run_cli("audit", "--fix", cwd=project.path).stderr
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)


def test_diff_writes_nothing_and_prints_a_patch_that_git_applies(project, tmp_path):
    (tmp_path / "fix.patch").write_text(run_cli("audit", "--diff", cwd=project.path).stdout)
    assert project.git("status", "--short") == ""
    project.git("apply", tmp_path / "fix.patch")
    assert (project.path / "more tests/test_b.py").read_text() == GUARDED.replace(DEAD, "")


def test_a_file_that_was_edited_meanwhile_is_not_overwritten(tmp_path):
    file = tmp_path / "test_a.py"
    file.write_bytes(b"edited")
    with pytest.raises(InputError, match="changed meanwhile"):
        replace_file(file, b"audited", b"fixed")
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(file, b"edited")]


def test_fix_prints_what_it_changed_in_place_of_the_ledger(project):
    done = run_cli("audit", "--fix", "--fail-on", "warning", cwd=project.path)
    fixed, left = done.stdout.splitlines()
    assert fixed.startswith("more tests/test_b.py:4: fixed[dead-version-guard]: ")
    assert (done.returncode, left.startswith("Left: 1 warning and ")) == (1, True)
    assert len(report("--fix", cwd=project.path)["sites"]) == 4


def test_fix_leaves_a_read_only_file_alone_even_as_root(project):
    project.write({"tests/test_c.py": GUARDED})
    locked = project.path / "more tests/test_b.py"
    locked.chmod(0o444)
    done = run_cli("audit", "--fix", cwd=project.path)
    assert (done.returncode, locked.read_text()) == (2, GUARDED)
    assert done.stdout.startswith("tests/test_c.py:4: fixed")
    assert done.stderr.splitlines() == [
        "skipwarden: applied 1 safe suggestion in 1 file",
        f"skipwarden: {locked} is read-only, and was left alone",
    ]
