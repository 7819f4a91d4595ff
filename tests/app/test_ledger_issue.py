"""The "Skip ledger" issue: weekly, on command, and for a release branch."""

import asyncio
from dataclasses import replace

import pytest

from bot.github.auth import App
from bot.github.client import connect
from bot.jobs.ledger import update as ledger
from bot.queue.context import JobSettings
from bot.queue.job import Job
from bot.queue.runner import DONE, JobRunner
from bot.sandbox.pool import Sandbox
from handlers.jobs import JOBS
from tests.app.commanding import CONFIG, STRANGER, say

AUDIT = "/skipwarden audit"
PATH = "tests/test_pack.py"
OPTED_IN = {CONFIG: "ledger:\n  issue: true\n"}


def skipped(*reasons):
    tests = (
        f'@pytest.mark.skip(reason="{reason}")\ndef test_{n}():\n    assert pack({n})\n'
        for n, reason in enumerate(reasons)
    )
    return {PATH: "\n\n".join(["import pytest\n", *tests])}


FILES = {"pyproject.toml": '[project]\nname = "widgets"\nversion = "1.4.0"\n', **skipped("broken until 1.5")}


def ledgers(repo):
    return [issue for issue in repo.issues.values() if issue.user is repo.hub.app.bot]


def audited(app, files=None):
    """Return a repository's ledger issue, made by a command on the issue #1."""
    repo = app.create_repo(FILES | OPTED_IN | (files or {}))
    say(app, repo.open_issue(), AUDIT)
    (issue,) = ledgers(repo)
    return issue


def sweep(github, installation):
    """Run what the scheduler enqueues each week, and the jobs that follow from it."""
    environment = github.app_env()
    waiting = [Job(kind=ledger.LEDGER_SWEEP, installation=installation.id, repository="")]

    async def enqueue(job, *, delay=0):
        waiting.append(Job.from_json(job.to_json()))

    async def run():
        async with (
            connect(environment["GITHUB_API_URL"], write_interval=0) as connection,
            Sandbox() as sandbox,
        ):
            app = App(connection, environment["APP_ID"], github.app.private_key)
            runner = JobRunner(JOBS, app, sandbox, replace(JobSettings(), write_interval=0))
            while waiting:
                assert await runner.run(waiting.pop(0), enqueue) == DONE

    asyncio.run(run())


def test_the_sweep_keeps_an_issue_in_each_repository_that_opts_in(github, monkeypatch):
    monkeypatch.setattr(ledger, "_REPOSITORIES_A_JOB", 2)
    plain = github.create_repo("acme/plain", FILES)
    first, archived, no_issues, refused, last = (
        github.create_repo(f"acme/{name}", FILES | OPTED_IN) for name in "abcde"
    )
    archived.archived, no_issues.has_issues = True, False
    github.create_repo("acme/empty")
    github.faults.fail("GET", f"/{refused.full_name}/", status=403, times=None)
    sweep(github, plain.installation)
    assert [repo for repo in plain.installation.repos if ledgers(repo)] == [first, last]
    assert ledgers(last)[0].title == "Skip ledger"

    github.log.clear()
    sweep(github, plain.installation)
    assert github.log.writes == []

    first.commit(skipped("broken until 1.5", "flaky, ask @octocat"))
    last.commit(skipped())
    ledgers(last)[0].close()
    sweep(github, plain.installation)
    assert "debt went from 1 to 2 (1 new, 0 gone)" in ledgers(first)[0].body
    assert "`flaky, ask @octocat`" in ledgers(first)[0].body
    assert [str(write) for write in github.log.writes] == ["PATCH /repos/acme/a/issues/1 -> 200"]


def test_the_organisation_can_opt_in_for_its_repositories(github):
    repo = github.create_repo("acme/widgets", FILES)
    github.create_repo("acme/.github", OPTED_IN)
    sweep(github, repo.installation)
    assert len(ledgers(repo)) == 1


@pytest.mark.parametrize("on_pull", [False, True])
def test_the_command_audits_the_default_branch_and_links_the_issue(app, on_pull):
    repo = app.create_repo(FILES | OPTED_IN)
    place = repo.open_pull({"README.md": "new\n"}) if on_pull else repo.open_issue()
    said = say(app, place, AUDIT)
    (issue,) = ledgers(repo)
    assert said.reactions == ["+1"]
    assert said.reply.startswith(f"The skip ledger, #{issue.number}, is up to date. 1 skip: 0 due")
    assert repo.branches["main"][:10] in issue.body


def test_a_skip_falls_due_when_its_issue_closes_and_a_repeat_writes_nothing(app):
    issue = audited(app, skipped("broken, see #1"))
    assert "Nothing is known to be due" in issue.body
    issue.repo.issues[1].close()
    say(app, issue, AUDIT)
    assert f"**New:** [`{PATH}:4`]({issue.repo.html_url}/blob/" in issue.body
    assert "(expired-skip)" in issue.body
    app.github.log.clear()
    assert say(app, issue, AUDIT).reactions == ["+1"]
    assert app.github.log.matching("PATCH", r"/issues/\d+$") == []
    assert ledgers(issue.repo) == [issue]


@pytest.mark.parametrize(
    ("files", "by", "reaction", "words"),
    [
        ({}, "maintainer", "eyes", "ledger:\n  issue: true"),
        ({CONFIG: "ledger:\n  isue: true\n"}, "maintainer", "confused", "is broken"),
        (OPTED_IN, STRANGER, "confused", "write access"),
    ],
)
def test_the_command_says_why_it_does_nothing(app, files, by, reaction, words):
    repo = app.create_repo(FILES | files)
    said = say(app, repo.open_issue(), AUDIT, by=by)
    assert said.reactions == [reaction]
    assert words in said.reply
    assert ledgers(repo) == []


def test_the_command_names_the_cause_when_the_audit_fails(app):
    repo = app.create_repo(FILES | OPTED_IN)
    repo.has_issues = False
    said = say(app, repo.open_pull({"README.md": "new\n"}), AUDIT)
    assert said.reply == "The audit could not be finished: issues are switched off in this repository"


@pytest.mark.parametrize("branch", ["release/1.5", "release-v1.5.x", "ship/1.5.0"])
def test_a_release_branch_is_audited_as_that_release(app, branch):
    config = {CONFIG: "ledger:\n  issue: true\n  release_branches: ['release*', 'ship/*']\n"}
    repo = app.create_repo(FILES | config)
    cut = repo.branches["main"]
    repo.commit(skipped())
    repo.create_branch(branch, cut)
    app.settle()
    (issue,) = ledgers(repo)
    assert "### Due if `1.5" in issue.body
    assert f"/blob/{cut}/{PATH}#L4) (expired-skip)" in issue.body


def test_a_release_branch_with_no_version_is_audited_as_it_stands(app):
    repo = app.create_repo(FILES | OPTED_IN)
    repo.create_branch("release/next")
    app.settle()
    assert "### Due\n\nNothing is known to be due" in ledgers(repo)[0].body


def test_other_refs_and_other_repositories_get_no_audit(app):
    repo, plain = app.create_repo(FILES | OPTED_IN), app.create_repo(FILES)
    repo.create_branch("fix/1.5")
    repo.tag("release/1.5")
    plain.create_branch("release/1.5")
    app.settle()
    assert app.github.log.writes == app.github.log.matching("GET", "/git/") == []


def test_a_closed_issue_stays_closed_until_a_maintainer_asks(app):
    issue = audited(app)
    issue.close()
    app.github.log.clear()
    issue.repo.create_branch("release/1.5")
    app.settle()
    assert app.github.log.writes == []
    say(app, issue, AUDIT)
    assert (ledgers(issue.repo), issue.state) == ([issue], "open")


def test_there_is_one_issue_after_a_5xx_that_took_effect_and_triggers_at_once(app):
    repo = app.create_repo(FILES | OPTED_IN)
    fault = app.github.faults.fail("POST", "/issues$", after=True)
    app.github.webhooks.duplicates = 1
    places = [repo.open_issue(), repo.open_issue()]
    repo.create_branch("release/1.5")
    for place in places:
        place.comment(AUDIT, by="maintainer")
    app.settle()
    assert fault.hits == len(ledgers(repo)) == 1
    assert [["is up to date" in c.body for c in place.bot_comments] for place in places] == [[True], [True]]


@pytest.mark.parametrize("edit", [{"title": "Our skips"}, {"body": "Emptied"}])
def test_the_issue_is_found_after_an_edit_and_a_forged_one_is_left_alone(app, edit):
    issue = audited(app)
    body = issue.body
    forged = issue.repo.issues[1]
    forged.edit(title=issue.title, body=body)
    issue.edit(**edit, by="maintainer")
    issue.repo.commit(skipped())
    say(app, issue, AUDIT)
    assert (ledgers(issue.repo), forged.body) == ([issue], body)
    assert "**0 skips" in issue.body


def test_a_copy_from_a_write_that_landed_late_is_closed(app):
    issue = audited(app)
    copy = issue.repo.open_issue(issue.title, issue.body, author=issue.user.login)
    say(app, issue, AUDIT)
    assert (issue.state, copy.state) == ("open", "closed")


def test_an_audit_takes_few_reads_however_many_files_there_are(app):
    files = {f"tests/test_{n}.py": skipped(f"flaky on shard {n}")[PATH] for n in range(200)}
    repo = app.create_repo(FILES | OPTED_IN | files)
    repo.create_branch("release/1.5")
    app.settle()
    assert "**201 skips" in ledgers(repo)[0].body
    assert len(app.github.log.reads) <= 12


def test_the_default_branch_decides_and_the_next_update_returns_to_it(app):
    repo, plain = app.create_repo(FILES | OPTED_IN), app.create_repo(FILES)
    for each, config in ((repo, {CONFIG: None}), (plain, OPTED_IN)):
        each.create_branch("draft")
        each.commit(config, branch="draft")
        each.create_branch("release/1.5", each.branches["draft"])
    app.settle()
    (issue,) = ledgers(repo)
    assert ledgers(plain) == []
    assert "the new branch `release/1.5`" in issue.body
    say(app, issue, AUDIT)
    assert "release/1.5" not in issue.body
    assert repo.branches["main"][:10] in issue.body


def test_a_deleted_issue_is_made_anew(app):
    issue = audited(app)
    issue.repo.open_issue()
    del issue.repo.issues[issue.number]
    issue.repo.create_branch("release/1.5")
    app.settle()
    (new,) = ledgers(issue.repo)
    assert new is not issue
