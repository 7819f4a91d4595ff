"""The client's promises, over HTTP."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as LocalServer

from bot.github.client import GitHub, Token, connect
from bot.github.errors import GitHubError, RateLimitError, TooLargeError, UnavailableError
from bot.github.repository import load_config, permission_of
from tests.fake_github import FakeGitHub

REPO = "/repos/acme/widgets"


@pytest.fixture
def repo(github):
    return github.create_repo()


@pytest.fixture
async def client(github, repo):
    async with connect(github.api_url, write_interval=0) as connection:
        yield GitHub(connection, Token(github.installation_token(repo)))


async def test_reads_are_retried_and_writes_are_not(github, repo, client):
    issue = repo.open_issue()
    github.faults.fail("GET", "/comments$", times=2)
    github.faults.fail("POST", "/comments$", after=True)

    with pytest.raises(UnavailableError):
        await client.post(f"{REPO}/issues/1/comments", {"body": "Once"})
    assert [each["body"] for each in await client.get_all(f"{REPO}/issues/1/comments")] == ["Once"]
    assert len(issue.comments) == 1


async def test_a_cached_page_does_not_hide_the_page_after_it(github, repo, client):
    issue = repo.open_issue()
    for count in (1, 2, 3):
        issue.comment(f"Number {count}")
        for _ in range(2):
            assert len(await client.get_all(f"{REPO}/issues/1/comments", per_page=2)) == count
    assert 304 in [each.status for each in github.log.all]


async def test_a_rate_limit_gives_its_wait_and_stops_further_calls(github, repo, client):
    github.faults.rate_limit(repo.installation, 300, secondary=True, status=429)
    for _ in range(2):
        with pytest.raises(RateLimitError) as caught:
            await client.get(REPO)
        assert 200 < caught.value.wait <= 301
    assert len(github.log.all) == 1


async def test_a_download_leaves_the_token_behind_and_keeps_to_its_limit(github, repo, client):
    run = repo.open_pull({"a": "a"}).run_ci(logs={"test": "a line\n" * 1000})
    path = f"{REPO}/actions/jobs/{run.jobs[0].id}/logs"

    assert b"".join([chunk async for chunk in client.download(path, limit=10**6)]).count(b"a line") == 1000
    assert ["authorization" in each.headers for each in github.log.all] == [True, False]
    with pytest.raises(TooLargeError):
        await client.get_bytes(path, limit=100)


async def test_the_token_goes_to_no_other_host():
    async def moved(request):
        if request.path == "/moved":
            raise web.HTTPMovedPermanently(other.api_url + REPO)
        return web.json_response([1], headers={"link": f'<{other.api_url}{REPO}>; rel="next"'})

    application = web.Application()
    application.router.add_get("/{name}", moved)
    with FakeGitHub() as other:
        async with LocalServer(application) as server, connect(str(server.make_url(""))) as connection:
            for path in ("/moved", "/paged", other.api_url + REPO):
                with pytest.raises(GitHubError):
                    await GitHub(connection, Token("secret")).get_all(path)
        assert other.log.all == []


async def test_a_config_is_read_at_a_ref_and_a_permission_by_login(repo, client):
    repo.create_branch("release/1")
    repo.commit({".github/skipwarden.yaml": "fail_on: note\n"}, branch="release/1")
    repo.add_collaborator("helper", "maintain")

    assert (await load_config(client, repo.full_name, "release/1")).fail_on == "note"
    assert (await load_config(client, repo.full_name)).fail_on == "error"
    assert await permission_of(client, repo.full_name, "helper") == "write"
    assert await permission_of(client, repo.full_name, "nobody-at-all") in ("read", "none")
