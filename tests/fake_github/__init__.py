"""The fake GitHub of all tests, the demo and the benchmarks.

It serves HTTP on loopback from its own thread, over real git repositories. Every method is thread-safe.

    with FakeGitHub() as github:            # or the `github` fixture of tests.fake_github.fixtures
        repo = github.create_repo("acme/widgets", {"tests/test_a.py": "..."})
        ...                                 # start the App with github.app_env(), then:
        github.webhooks.urls = ["http://127.0.0.1:3000/api/github/webhooks"]
        pull = repo.open_pull({"tests/test_a.py": "new text", "gone.py": None}, fork=True)
        github.wait_for(lambda: pull.check and pull.check.conclusion)

Files are a dict of path -> str, bytes, Executable(content), Symlink(target), Submodule(sha), or None to
delete. People are logins, made on first use: "maintainer" administers every repository, and "contributor",
the default author, has no rights. An action returns at once; its webhook is sent in the background.

FakeGitHub(enterprise=False, permissions=None, events=None, **settings)
    api_url, graphql_url, web_url, app (id, slug, bot, private_key, webhook_secret, permissions, events)
    app_env(), settings (see Settings), create_repo(name, files, private=, installed=, clone_of=)
    jwt(), installation_token(repo), personal_token(login), expire_tokens(), advance(seconds)
    wait_for(condition), await until(condition), settle(quiet=0.5)
    log.all, log.reads, log.writes, log.matching(method, pattern), log.clear()
    faults.fail(method, pattern, status=502, after=False, times=1), .delay(), .hold(), .rate_limit(),
        .random(seed), .clear()
    webhooks.urls, .deliveries, .sent(event, action), .flush(), .hold(), .release(shuffle=), .down,
        .duplicates, .redeliver(delivery), .send(event, payload)
Repo
    commit(files, branch=), create_branch(name, at=), tag(name, at=), read(path, at=), branches, git_dir
    open_pull(files, title=, body=, author=, fork=, draft=, base=, branch=), open_commit_as_pull(sha)
    open_issue(title), add_collaborator(login, role), set_status(sha, context, state), run_on_label(label)
    rename(name), issues, pulls, check_runs, runs, installation (id, permissions, suspend(), uninstall())
Issue, and PullRequest
    comment(body, by=), edit(title=, body=), label(name), close(), reopen()
    comments, bot_comments, labels, state, is_locked
PullRequest
    push(files), force_push(files), rebase(), retarget(branch), ready(), merge(), delete_fork()
    join_merge_queue(), head_lag
    start_run(workflow, jobs=, status=), run_ci({job: conclusion}, logs=, artifacts=)
    number, head_sha, merge_base, reviews, review_comments, check_runs, check (the App's newest at the head)
Comment: body, user, reactions, edit(body, by=), tick(text, by=), untick(), delete(), react(content, by=)
ReviewComment: body, path, line (None once outdated), start_line, react(), reply(body), resolve()
CheckRun: status, conclusion, output, annotations, actions, rerequest(), rerequest_suite(), press(identifier)
WorkflowRun: finish({job: conclusion}, logs=, artifacts=), attempt, status, reruns, jobs, age(days), expire()

With FAKE_GITHUB_CONTRACT=1 in the environment every request, reply and webhook is checked against
GitHub's published schemas, and closing the fake raises on any mismatch.
"""

from tests.fake_github.checks import CheckRun
from tests.fake_github.gitstore import Executable, Submodule, Symlink
from tests.fake_github.hub import FakeGitHub
from tests.fake_github.issues import Comment, Issue
from tests.fake_github.pulls import PullRequest, ReviewComment
from tests.fake_github.repo import Repo
from tests.fake_github.settings import Settings
from tests.fake_github.workflows import WorkflowRun

__all__ = [
    "CheckRun",
    "Comment",
    "Executable",
    "FakeGitHub",
    "Issue",
    "PullRequest",
    "Repo",
    "ReviewComment",
    "Settings",
    "Submodule",
    "Symlink",
    "WorkflowRun",
]
