"""What falls due over the API: by a release's tag, by CI's results, and not by a skip's own pull request."""

import pytest

from tests import releases
from tests.app.commanding import CONFIG, say
from tests.app.samples import summary
from tests.ledgers import skipped
from tests.releases import COUNTER, PATH, guarded, manifest
from tests.support import GitRepo, run_json


def ledger(app, repo):
    config = (repo.read(CONFIG) or b"").decode()
    repo.commit({CONFIG: f"{config}\nledger:\n  issue: true\n"})
    say(app, repo.open_issue(), "/skipwarden audit")
    (issue,) = (each for each in repo.issues.values() if each.user is repo.hub.app.bot)
    return issue.body


def released(app, *guards):
    return app.create_repo(
        releases.CONFIG | manifest("1.2.0") | guarded(*guards) | {COUNTER: "#define ABI 40\n"}
    )


@pytest.mark.parametrize("annotated", [False, True])
def test_the_ledger_reads_the_tag(app, annotated):
    repo = released(app, "ABI < 40", "ABI < 41", "not built_since(2001, 1, 1)", "not built_since(2999, 1, 1)")
    repo.tag("v1.2.0", annotated=annotated)
    repo.commit({COUNTER: "#define ABI 50\n"})
    body = ledger(app, repo)
    assert "2 due" in body
    assert "at the tag `v1.2.0`" in body


def test_a_review_says_that_the_tag_is_missing_and_judges_once_it_is_there(app):
    repo = released(app, "False")
    pull = repo.open_pull(guarded("ABI < 39"))
    app.settle()
    assert "has no tag v1.2.0" in summary(pull).body
    repo.tag("v1.2.0")
    pull.push(guarded("ABI < 38"))
    app.settle()
    assert "has `40` (`core/abi.h:1` at the tag `v1.2.0`)" in pull.reviews[0].comments[0].body


def test_a_skip_that_cites_its_own_pull_request_is_noted_and_never_due_by_it(app):
    repo = app.create_repo({PATH: "def test_0():\n    pass\n"})
    own = repo.open_pull({PATH: skipped("crashes, see #1")})
    app.settle()
    assert "cites only `#1`, the pull request that adds it" in summary(own).body
    own.merge()
    repo.commit({PATH: skipped("crashes, see #1", "waits for #2")})
    # A fix may name itself in the very file.
    repo.open_pull({PATH: skipped("crashes, see #1", "waits for #2") + "\n\nSIZE = 3  # as of #2\n"}).merge()
    body = ledger(app, repo)
    assert "1 due, 1 other debt" in body
    assert "`#2` is merged" in body


def test_the_command_line_knows_an_own_pull_request_and_an_unread_diff_is_unknown(github, tmp_path):
    files = {PATH: skipped("crashes, see https://github.com/acme/gears/pull/1")}
    github.create_repo("acme/gears", {"README": ""}).open_pull(files).merge()
    clone = GitRepo(tmp_path / "gears")
    clone.commit(files)
    clone.git("remote", "add", "origin", "https://github.com/acme/gears.git")
    env = {"GITHUB_API_URL": github.api_url, "GITHUB_TOKEN": github.personal_token("maintainer")}

    def row():
        [site] = run_json("audit", clone.path, env=env)["sites"]
        return site["due"], site["trackers"][0]["state"]

    assert row() == (False, "merged")
    github.faults.fail("GET", "/pulls/1/files", status=403, times=None)
    assert row() == (False, "unknown")


def test_an_untouched_expected_failure_that_passes_in_ci_is_noted(app):
    text = 'import pytest\n\n@pytest.mark.xfail(reason="jams")\ndef test_a():\n    assert turn()\n'
    pull = app.create_repo({PATH: text}).open_pull({PATH: text + "\ndef test_b():\n    assert stop()\n"})
    lines = (f"{PATH}::test_a XPASS (jams)", f"{PATH}::test_b PASSED", "=== 1 passed, 1 xpassed in 0.1s ===")
    pull.run_ci(logs={"test": "\n".join(lines) + "\n"})
    app.settle()
    assert "This expected failure may be over: `test_a` passed in" in summary(pull).body
