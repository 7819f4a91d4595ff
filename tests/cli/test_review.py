import json
import os
import subprocess
import sys

import pytest

from tests.support import SKIPWARDEN, GitRepo, run_cli, run_installed

PLAIN = "import sys\n\nimport pytest\n\n\ndef test_sum():\n    assert 1 + 1 == 2\n"
FILE = "tests/test_sum.py"
CONFIG = ".github/skipwarden.yml"
FORMATS = ["text", "json", "markdown", "sarif", "github"]
PASSED = f"{FILE}::test_sum PASSED [100%]\n\n===== 1 passed in 0.01s =====\n"
SKIPPED = f"{FILE}::test_sum SKIPPED (no GPU) [100%]\n\n===== 1 skipped in 0.01s =====\n"


def marked(mark):
    return {FILE: PLAIN.replace("def test", f"@pytest.mark.{mark}\ndef test")}


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({FILE: PLAIN})
    return repo


@pytest.fixture
def enabling(repo):
    repo.commit(marked('skip(reason="crashes, see #12")'))
    repo.write({FILE: PLAIN})
    return repo


def review(repo, *args, **options):
    return run_cli("review", *args, cwd=repo.path, **options)


def report(repo, *args, **options):
    done = review(repo, *args, "--format", "json", **options)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def levels(result):
    return {finding["rule"]: finding["level"] for finding in result["findings"]}


def test_json_keeps_the_contract(repo):
    repo.commit(marked('skipif(sys.platform == "win32", reason="needs fork")'))
    repo.commit(marked('skipif(sys.platform == "darwin", reason="needs epoll")'))
    result = report(repo, "--base", "HEAD^", "--head", "HEAD")
    (change,) = result["changes"]
    expected = {"change": "modified", "path": FILE, "line": 6, "reason": "needs epoll"}
    assert expected.items() <= change.items()
    assert (change["covers"], change["before"]["reason"]) == ([f"{FILE}::test_sum"], "needs fork")
    assert "darwin" in change["condition"]
    row = {
        "test": f"{FILE}::test_sum",
        "platform": "windows",
        "lane": None,
        "before": "skipped",
        "after": "runs",
    }
    assert row in result["coverage"]
    assert (result["schema"], result["evidence"], result["not_analysed"]) == (1, "unknown", [])


def test_text_shows_the_change_the_platforms_and_the_source(repo):
    repo.write(marked("skip"))
    text = review(repo).stdout
    assert text.startswith("1 test no longer runs")
    for part in (f"{FILE}:6: warning[missing-reason]", "6 | @pytest.mark.skip", "runs -> skipped"):
        assert part in text
    assert "the working tree against HEAD" in text
    assert "\x1b" not in text


def test_text_shows_only_what_differs_in_a_modified_skip(repo):
    repo.commit(marked('skipif(sys.platform == "win32", reason="needs fork")'))
    repo.write(marked('skipif(sys.platform == "win32", reason="needs epoll")'))
    lines = [line.strip() for line in review(repo).stdout.splitlines()]
    assert [line for line in lines if line[:1] in ("-", "+")] == ['- "needs fork"', '+ "needs epoll"']


def test_text_folds_a_long_table_and_keeps_expected_failures_apart(repo):
    tests = "".join(f"def test_{n}():\n    assert f({n})\n" for n in range(50))
    repo.commit({FILE: tests})
    repo.write({FILE: f'import pytest\npytestmark = pytest.mark.xfail(reason="see #1")\n{tests}'})
    text = review(repo).stdout
    assert "runs -> xfail          and 45 more tests" in text
    assert "-> skipped" not in text


def test_colour_yields_to_no_color(repo):
    repo.write(marked("skip"))
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert "33m" in review(repo, env=terminal).stdout
    assert "33m" not in review(repo, env=terminal | {"NO_COLOR": "1"}).stdout


def test_the_other_formats_carry_the_finding(repo):
    repo.write(marked("skip"))
    assert f"::warning title=Skipwarden%3A missing-reason,file={FILE},line=6," in (
        review(repo, "--format", "github").stdout
    )
    markdown = review(repo, "--format", "markdown").stdout
    assert markdown.index("skipwarden:summary") < markdown.index("skipwarden:finding")
    results = json.loads(review(repo, "--format", "sarif").stdout)["runs"][0]["results"]
    assert "missing-reason" in [result["ruleId"] for result in results]


@pytest.mark.parametrize("form", FORMATS)
def test_users_text_reaches_no_terminal_as_an_escape(repo, form):
    source = PLAIN.replace("def test", "@pytest.mark.skip  # \x1b[2J [/red]\ndef test")
    reasoned = marked('skip(reason="\\x1b[2J\\n::error::é [/red]")')[FILE]
    repo.write({os.fsdecode(b"tests/test_\x1b[2J\n::error::\xe9.py"): source, FILE: reasoned})
    done = review(repo, "--format", form, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "missing-reason" in done.stdout
    assert "\x1b" not in done.stdout
    assert "\n::error" not in done.stdout
    if form in ("json", "sarif"):
        assert json.dumps(json.loads(done.stdout), ensure_ascii=False).encode()


def test_the_exit_status_follows_fail_on(repo):
    repo.write(marked("skip"))
    assert [review(repo, *args).returncode for args in ([], ["--fail-on", "warning"])] == [0, 1]
    repo.commit({CONFIG: "rules:\n  missing-reason: error\n", FILE: PLAIN})
    repo.write(marked("skip") | {CONFIG: "fail_on: never\n"})
    assert [review(repo, *args).returncode for args in ([], ["--fail-on", "never"])] == [1, 0]


def test_a_broken_config_is_reported_and_the_defaults_apply(repo):
    repo.commit({CONFIG: "rules:\n  missing-reason: off\nfailon_: 3\n"})
    repo.write(marked("skip"))
    done = review(repo, "--format", "json")
    result = json.loads(done.stdout)
    assert f"{CONFIG}: line 3: `fail_on` must be" in done.stderr
    assert result["config_problems"][0].startswith("line 3")
    assert levels(result)["missing-reason"] == "warning"


def test_a_file_that_does_not_parse_is_not_called_clean(repo):
    repo.write({FILE: "import pytest\n@pytest.mark.skip(\ndef test_(:\n"})
    assert [file["path"] for file in report(repo)["not_analysed"]] == [FILE]
    assert f"Not analysed\n  {FILE}" in review(repo).stdout


def test_results_are_asked_for_only_where_a_description_is_given(enabling):
    assert levels(report(enabling)) == {}
    assert levels(report(enabling, "--body", "-", stdin="")) == {"missing-test-results": "warning"}
    assert levels(report(enabling, "--body", "-", "--draft", stdin="")) == {}


def test_the_last_results_decide_each_tests_outcome(enabling, tmp_path):
    log = tmp_path / "skipped.log"
    log.write_bytes(SKIPPED.encode("utf-16"))
    assert levels(report(enabling, "--results", log)) == {"enabled-but-skipped": "warning"}
    result = report(enabling, "--results", log, "-", stdin=PASSED)
    (outcome,) = result["outcomes"]
    assert (result["evidence"], outcome["outcome"], outcome["source"]) == (
        "results",
        "passed",
        "standard input",
    )
    assert f"skipped  {FILE}::test_sum  in {log}" in review(enabling, "--results", log).stdout


def test_the_templates_own_example_is_no_evidence(enabling):
    body = f"## Test results\n```\n{PASSED}```\n"
    assert report(enabling, "--body", "-", stdin=body)["evidence"] == "results"
    enabling.commit({".github/PULL_REQUEST_TEMPLATE.md": body})
    assert report(enabling, "--body", "-", stdin=body)["evidence"] == "none"


def test_with_a_token_a_new_skips_issue_is_looked_up(repo, github):
    github.create_repo("acme/gears").open_issue().close()
    repo.write(marked('skip(reason="crashes, see acme/gears#1")'))
    env = {"GITHUB_API_URL": github.api_url}
    assert levels(report(repo, env=env)) == {}
    env["GITHUB_TOKEN"] = github.personal_token("maintainer")
    assert levels(report(repo, env=env)) == {"expired-skip": "note"}


def test_as_a_pre_commit_hook_it_sees_what_commit_all_will_commit(repo):
    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec '{SKIPWARDEN}' review --staged --fail-on warning\n")
    hook.chmod(0o755)
    repo.write(marked("skip"))
    repo.git("commit", "-q", "--allow-empty", "-m", "nothing staged")
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("commit", "-q", "--all", "-m", "a skip")


def test_it_works_among_folders_named_like_its_own(repo):
    names = ("bot", "handlers", "templates", "yaml")
    repo.commit({f"{name}/__init__.py": "raise SystemExit('imported')\n" for name in names})
    repo.write(marked("skip"))
    done = review(repo, "--format", "markdown")
    assert (done.returncode, done.stderr) == (0, "")
    assert "missing-reason" in done.stdout


def assert_refused(done, cause):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--format", "pdf"], "invalid choice"),
        (["--staged", "--head", "HEAD"], "not allowed with"),
        (["--base", "nope"], "unknown revision 'nope'"),
        (["--head", "main..topic"], "not a range"),
        (["--repo", "nowhere"], "nowhere is not a folder"),
        (["--repo", ".."], "not in a git repository"),
        (["--body", "missing.md"], "cannot read missing.md: No such file"),
        (["--results", "tests"], "cannot read tests: Is a directory"),
        (["--body", "-", "--results", "-"], "one file only"),
    ],
)
def test_bad_input_gets_one_line(repo, args, cause):
    assert_refused(review(repo, *args), cause)


def test_without_git(repo, tmp_path):
    assert_refused(review(repo, env={"PATH": str(tmp_path)}), "cannot run git")


def test_a_shallow_clone_with_no_merge_base(repo, tmp_path):
    repo.git("branch", "topic")
    repo.commit({})
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.path.as_uri(), tmp_path / "shallow")
    for base in ("origin/topic", "HEAD^"):
        assert_refused(review(repo, "--repo", tmp_path / "shallow", "--base", base), "git fetch --unshallow")


def imported_by(repo, *args):
    lines = run_installed(
        "review", *args, cwd=repo.path, env={"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines} - sys.stdlib_module_names


def test_a_review_imports_only_what_its_format_needs(repo):
    repo.write(marked("skip"))
    server = {"aiohttp", "dbos", "gidgethub", "sqlalchemy"}
    assert (
        imported_by(repo, "--format", "json") & {*server, "jinja2", "jsonschema", "markdown_it", "rich"}
        == set()
    )
    assert imported_by(repo, "--body", os.devnull) & {*server, "rich"} == {"rich"}


def test_an_edit_of_the_config_is_checked_and_not_applied(repo):
    path = ".github/skipwarden.yaml"
    repo.write({path: "rules:\n  stale-verison: off\n"})
    errors = review(repo).stderr
    assert f"{path}: line 2: unknown rule `stale-verison`" in errors
    assert "if this change is merged" in errors

    repo.commit({})
    repo.write({path: "fail_on: note\n", **marked("skip")})
    done = review(repo)
    assert done.returncode == 0
    assert "broken in the base" in done.stderr
    assert "line 2" not in done.stderr


def test_it_says_when_there_was_nothing_to_compare(repo):
    assert "where no file differs" in review(repo).stdout
    repo.write({"notes.txt": "new"})
    assert "where no file differs" not in review(repo).stdout


def test_the_hook_reviews_the_commits_that_pre_commit_names(tmp_path):
    repo = GitRepo(tmp_path)
    start = repo.commit({"test_a.py": "import pytest\n"})
    repo.commit({"test_a.py": "import pytest\n@pytest.mark.skip\ndef test_a(): run()\n"})
    repo.commit({"README.md": "Words\n"})

    def status(since, until):
        refs = {"PRE_COMMIT_FROM_REF": since, "PRE_COMMIT_TO_REF": until}
        return run_cli("review", "--staged", "--fail-on", "warning", cwd=tmp_path, env=refs).returncode

    assert [status(start, "HEAD"), status("HEAD^", "HEAD"), status(start, start)] == [1, 0, 0]
    assert [status("", ""), status("nowhere", "HEAD")] == [0, 2]
