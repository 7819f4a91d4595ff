from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fake_github import FakeGitHub
from tests.fake_github.faults import DISCONNECT
from tests.fake_github.tests.client import Client


def comment(api):
    return api.post("issues/1/comments", {"body": "Hi"}).status


@pytest.mark.parametrize(("after", "stored"), [(False, 1), (True, 3)])
def test_a_write_fails_before_or_after_it_takes_effect(github, pull, api, after, stored):
    github.faults.fail("POST", "/comments$", after=after, times=2)

    assert api.get("issues/1/comments").status == 200
    assert [comment(api) for _ in range(3)] == [502, 502, 201]
    assert len(pull.comments) == stored


def test_a_connection_can_drop_after_a_write(github, pull, api):
    github.faults.fail("POST", status=DISCONNECT, after=True)

    with pytest.raises(ConnectionError):
        comment(api)
    assert len(pull.comments) == 1


def test_a_held_request_blocks_nothing_else(github, pull, api):
    hold = github.faults.hold("GET", "/pulls/1$")
    github.faults.delay("GET", "/files$", seconds=0.01)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(api.get, "pulls/1")
        hold.wait()
        pushed = pull.push({"b.py": "1"})
        assert len(api.get("pulls/1/files").json) == 2
        assert not held.done()
        hold.release()

        assert held.result().json["head"]["sha"] == pushed


def test_a_primary_limit_holds_one_installation(github, repo, api):
    other = Client.of(github.create_repo("other/gadgets"))
    github.faults.rate_limit(repo.installation, 60)

    refused = api.get("")
    assert (refused.status, refused.headers["X-RateLimit-Remaining"]) == (403, "0")
    assert api.query_repo("name")["errors"][0]["type"] == "RATE_LIMITED"
    assert (github.log.all[-1].status, other.get("").status) == (200, 200)
    github.faults.rate_limit(repo.installation, -1)
    assert api.get("").status == 200


def test_secondary_limits_say_when_to_retry(github, repo, pull, api):
    github.faults.rate_limit(repo.installation, 600, secondary=True, status=429)
    refused = api.get("")
    assert (refused.status, int(refused.headers["Retry-After"]) > 500) == (429, True)

    github.faults.clear()
    github.settings.writes_per_minute = 2
    assert [comment(api) for _ in range(3)] == [201, 201, 403]
    assert api.get("").status == 200


def test_an_unchanged_reply_is_free(github, pull, api):
    github.settings.rate_limit = 3
    etag = api.get("issues/1/comments").headers["ETag"]

    cached = api.get("issues/1/comments", If_None_Match=etag)
    assert (cached.status, cached.headers["X-RateLimit-Remaining"]) == (304, "2")
    pull.comment("News")
    assert [api.get("issues/1/comments", If_None_Match=etag).status for _ in range(3)] == [200, 200, 403]
    assert api.get("/rate_limit").json["resources"]["graphql"]["remaining"] == 3


def test_random_faults_repeat_with_their_seed():
    def statuses(seed):
        with FakeGitHub() as github:
            issue = github.create_repo().open_issue()
            github.faults.random(seed, before=0.2, after=0.2)
            seen = [comment(Client.of(issue.repo)) for _ in range(20)]
            assert seen.count(201) < len(issue.comments) < 20
            return seen

    assert statuses(1) == statuses(1) != statuses(2)


def test_the_log_counts_queries_as_reads_and_tokens_as_neither(github, repo, pull, api, as_app):
    as_app.post(f"/app/installations/{repo.installation.id}/access_tokens")
    api.get("pulls/1")
    api.query_repo("name")
    comment(api)

    assert [len(each) for each in (github.log.all, github.log.reads, github.log.writes)] == [4, 2, 1]
    assert [each.body for each in github.log.matching("POST", "comments")] == [{"body": "Hi"}]


def test_people_and_requests_can_act_at_once(repo, api):
    def open_and_read(number):
        pull = repo.open_pull({f"{number}.py": str(number)})
        return api.get(f"pulls/{pull.number}/files").json[0]["filename"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(open_and_read, range(24))) == [f"{number}.py" for number in range(24)]


def test_waiting_in_vain_shows_the_last_traffic(github, api):
    api.get("pulls/7")

    with pytest.raises(TimeoutError, match="pulls/7 -> 404"):
        github.wait_for(lambda: False, timeout=0)
