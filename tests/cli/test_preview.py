"""`skipwarden review OWNER/REPO#N`, and that a token goes to the configured host only."""

import json
import subprocess
import sys

import pytest

from bot.errors import InputError
from bot.model import Waiver
from bot.report.review.state import SummaryState
from handlers.addresses import web_url
from handlers.cli.preview import parse_reference
from tests.app.forked import ForkedServer
from tests.app.harness import RunningApp
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS
from tests.fake_github import FakeGitHub
from tests.fake_github.routing import ROUTES, Reply
from tests.support import GitRepo, run_cli

RULE = "disabled-but-timed"
TEST = "import pytest\n\n\n{}def test_sum():\n    assert 1 + 1 == 2\n"


def open_faulty(github, **options):
    return github.create_repo("acme/widgets", {PATH: ENABLED}, **options).open_pull(
        {PATH: FAULTY}, body=RESULTS, fork=True
    )


def preview(github, *args, reference="acme/widgets#1", **environment):
    usual = {"GITHUB_API_URL": github.api_url, "GITHUB_TOKEN": github.personal_token("reader")}
    return run_cli("review", reference, *args, env=usual | environment, cwd=github.folder)


def rules(done):
    assert done.returncode in (0, 1), done.stderr
    return [finding["rule"] for finding in json.loads(done.stdout)["findings"] if finding["level"] != "note"]


def refusal(done):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif", "github"])
def test_every_format_shows_the_finding_and_nothing_is_posted(github, form):
    open_faulty(github, installed=False)
    done = preview(github, "--format", form, "--fail-on", "warning")
    assert (done.returncode, done.stderr) == (1, "")
    assert RULE in done.stdout
    assert PATH in done.stdout
    assert github.log.writes == []


def test_a_merged_pull_request_can_be_previewed(github):
    open_faulty(github).merge()
    assert rules(preview(github, "--format=json")) == [RULE]


def test_the_users_files_join_the_evidence(github, tmp_path):
    repo = github.create_repo(files={"test_sum.py": TEST.format('@pytest.mark.skip(reason="slow")\n')})
    repo.open_pull({"test_sum.py": TEST.format("")}, body=None).comment(
        "```\ntest_sum.py::test_sum PASSED\n=== 1 passed in 0.1s ===\n```", by="contributor"
    )
    log = tmp_path / "run.log"
    log.write_text("test_sum.py::test_sum FAILED [100%]\n===== 1 failed in 0.01s =====\n")
    assert rules(preview(github, "--format=json")) == []
    assert rules(preview(github, "--format=json", "--results", log)) == ["failing-results"]


def test_only_an_apps_summary_can_waive(github):
    pull = open_faulty(github)
    marker = SummaryState(waivers=(Waiver(RULE, "known", "maintainer"),)).marker
    pull.comment(marker, by="contributor")
    pull.comment(marker, by="github-actions[bot]")
    pull.comment(f"You wrote:\n{marker}", by="parrot[bot]")
    assert rules(preview(github, "--format=json")) == [RULE]
    pull.comment(marker, by="skipwarden-acme[bot]")
    assert rules(preview(github, "--format=json")) == []


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"GITHUB_TOKEN": ""}, "set GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "hunter2"}, "does not accept GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "hunter2\nx"}, "no token has"),
        ({"GITHUB_API_URL": "localhost"}, "GITHUB_API_URL must look like"),
        ({"reference": "acme/widgets#9"}, "no pull request acme/widgets#9"),
        ({"SKIPWARDEN_API_CALLS": "lots"}, "must be a whole number above 0, not `lots`"),
        ({"reference": "main"}, "OWNER/REPO#NUMBER"),
    ],
)
def test_a_mistake_gets_one_line(github, changes, cause):
    open_faulty(github)
    line = refusal(preview(github, **changes))
    assert cause in line
    assert "hunter2" not in line


def test_githubs_refusals_get_one_line(github):
    repo = open_faulty(github, private=True).repo
    assert "that GITHUB_TOKEN may see" in refusal(preview(github))
    assert "--base is for a local review" in refusal(preview(github, "--base", "main"))
    weak = github.tokens.for_installation(repo.installation, {"pull_requests": "read"})
    assert "must be able to read contents" in refusal(preview(github, GITHUB_TOKEN=weak))
    github.faults.rate_limit(repo.installation, 150)
    assert "try again in 3 minutes" in refusal(preview(github, GITHUB_TOKEN=weak))


@pytest.mark.parametrize(
    ("text", "api"),
    [
        ("o/r.js#12", "https://api.github.com"),
        ("https://github.com/o/r.js/pull/12/files?w=1#diff", "https://api.github.com"),
        (" www.GitHub.com/o/r.js/pull/12\r", "https://api.github.com"),
        ("https://git.example:8443/o/r.js/pull/12", "https://git.example:8443/api/v3"),
        ("https://acme.ghe.com/o/r.js/pull/12", "https://api.acme.ghe.com"),
    ],
)
def test_the_ways_to_name_a_pull_request(text, api):
    assert parse_reference(text, api) == ("o/r.js", 12)


@pytest.mark.parametrize("text", ["o/r#0", "o/..#1", "o/r", "#1", "https://github.com/o/r/issues/1", ""])
def test_what_names_no_pull_request(text):
    with pytest.raises(InputError, match="OWNER/REPO#NUMBER"):
        parse_reference(text, "https://api.github.com")


@pytest.mark.parametrize(
    ("api", "site"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
        ("https://api.example/api/v3", "https://api.example"),
    ],
)
def test_the_site_of_an_api(api, site):
    assert web_url(api) == site


@pytest.mark.parametrize(
    "unneeded",
    [
        {"aiohttp", "asyncio", "handlers.cli.preview"},
        {"bot.scan.gtest.sites", "bot.scan.lit.suites", "bot.scan.registration.module", "packaging"},
    ],
    ids=["the API", "readers of files that are absent"],
)
def test_a_local_review_loads_only_what_it_needs(tmp_path, unneeded):
    repo = GitRepo(tmp_path)
    repo.commit({"test_sum.py": TEST.format("")})
    repo.commit({"test_sum.py": TEST.format("# Adds.\n")})
    script = (
        "import sys; from handlers.cli.main import main; main(['review', '--base=HEAD~', '--format=json']);"
        f"sys.exit(str({unneeded} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == "set()\n"


@pytest.fixture
def enterprise():
    with FakeGitHub(enterprise=True) as fake:
        yield fake


def cite_both(enterprise, other):
    """A pull request with skips that cite a closed issue here, and one on another host."""
    repo = enterprise.create_repo(files={"test_a.py": TEST.format(""), "test_b.py": TEST.format("")})
    repo.open_issue().close()
    skip = '@pytest.mark.skip(reason="crashes, see {}/issues/1")\n'
    return repo.open_pull(
        {
            "test_a.py": TEST.format(skip.format(f"{enterprise.web_url}/acme/widgets")),
            "test_b.py": TEST.format(skip.format(f"{other.web_url}/acme/gadgets")),
        }
    )


def redirect_comments(monkeypatch, to):
    (route,) = [
        each for each in ROUTES if each.method == "GET" and each.template.endswith("{issue_number}/comments")
    ]
    moved = Reply(None, 307, {"Location": f"{to.api_url}/repos/acme/widgets/issues/1/comments"})
    monkeypatch.setattr(route, "endpoint", lambda _: moved)


def test_the_command_line_talks_to_its_enterprise_server_only(enterprise, github, monkeypatch):
    cite_both(enterprise, github)
    done = preview(enterprise, "--format=json", reference=f"{enterprise.web_url}/acme/widgets/pull/2")
    expired = [each["path"] for each in json.loads(done.stdout)["findings"] if each["rule"] == "expired-skip"]
    assert expired == ["test_a.py"]
    assert {each.status for each in enterprise.log.matching("POST", "graphql")} == {200}

    elsewhere = f"{github.web_url}/acme/widgets/pull/2"
    assert "is sent only to" in refusal(preview(enterprise, reference=elsewhere))
    assert "/api/v3)" in refusal(preview(enterprise, GITHUB_API_URL=enterprise.web_url))
    redirect_comments(monkeypatch, to=github)
    assert "307" in refusal(preview(enterprise, reference="acme/widgets#2"))
    assert github.log.all == []


@pytest.mark.parametrize(("author", "status"), [("contributor", 1), ("maintainer", 0)])
def test_results_from_a_file_do_not_vouch_for_a_waiver_in_the_code(github, tmp_path, author, status):
    waived = TEST.format("# skipwarden: ignore[missing-reason] obvious\n@pytest.mark.skip\n")
    repo = github.create_repo("acme/widgets", {"tests/test_a.py": TEST.format("")})
    repo.open_pull({"tests/test_a.py": waived}, author=author)
    (log := tmp_path / "run.log").write_text("===== 3 passed in 0.12s =====")

    token = github.personal_token("maintainer")
    done = preview(github, "--fail-on", "warning", "--results", str(log), GITHUB_TOKEN=token)
    assert done.returncode == status, done.stdout + done.stderr


def test_the_server_talks_to_its_enterprise_server_only(enterprise, github, monkeypatch, tmp_path):
    with RunningApp(enterprise, tmp_path, ForkedServer) as app:
        pull = cite_both(enterprise, github)
        app.settle()
        assert pull.check.output["summary"].count("expired-skip`") == 1
        assert {each.status for each in enterprise.log.matching("POST", "graphql")} == {200}

        redirect_comments(monkeypatch, to=github)
        moved = app.create_repo({PATH: ENABLED}).open_pull({PATH: FAULTY})
        app.settle()
        assert (moved.bot_comments, "307" in moved.check.output["summary"]) == ([], True)
    assert github.log.all == []
