import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from gidgethub.sansio import Event


@pytest.fixture
async def received(github, pull):
    """Each delivery after the pull request opened, as (path, event), once gidgethub has verified it."""
    events = []

    async def receive(request):
        event = Event.from_http(request.headers, await request.read(), secret=github.app.webhook_secret)
        events.append((request.path, event))
        return web.Response(status=202)

    app = web.Application()
    app.router.add_post("/{replica}", receive)
    async with TestServer(app, host="127.0.0.1") as server:
        github.webhooks.urls = [str(server.make_url(path)) for path in ("/a", "/b")]
        yield events


def bodies(received):
    return [event.data["comment"]["body"] for _, event in received]


@pytest.mark.parametrize("content_type", ["json", "form"])
async def test_deliveries_are_signed_and_spread(github, repo, pull, received, content_type):
    github.webhooks.content_type = content_type
    for text in ("ü", "2", "3"):
        pull.comment(text)
    await asyncio.to_thread(github.settle, 0.01)

    assert bodies(received) == ["ü", "2", "3"]
    assert [path for path, _ in received] == ["/a", "/b", "/a"]
    assert received[0][1].data["installation"]["id"] == repo.installation.id


async def test_deliveries_can_be_held_reordered_and_doubled(github, pull, received):
    github.webhooks.hold()
    pull.comment("1")
    github.webhooks.duplicates = 1
    pull.comment("2")
    assert github.webhooks.deliveries[-1].status is None

    github.webhooks.release(reverse=True)
    await asyncio.to_thread(github.webhooks.flush)
    assert bodies(received) == ["2", "2", "1"]
    assert len({event.delivery_id for _, event in received}) == 2


async def test_a_missed_delivery_is_listed_and_sent_again(github, pull, received, as_app):
    github.webhooks.down = True
    pull.comment("missed")
    github.webhooks.down = False
    page = as_app.get("/app/hook/deliveries?per_page=1")
    [missed] = page.json
    assert (missed["event"], missed["status_code"]) == ("issue_comment", 0)

    assert as_app.post(f"/app/hook/deliveries/{missed['id']}/attempts").status == 202
    await github.until(lambda: github.webhooks.deliveries[-1].status == 202)
    assert [event.delivery_id for _, event in received] == [missed["guid"]]
    assert as_app.get(page.next).json[0]["id"] < missed["id"]
    assert as_app.get("/app/hook/deliveries").json[0]["redelivery"]
    github.advance(4 * 24 * 3600)
    assert as_app.get("/app/hook/deliveries").json == []


def test_each_action_on_a_pull_request_sends_its_event(github, repo):
    repo.create_branch("release")
    pull = repo.open_pull({"b.py": "1"}, draft=True, fork=True)
    pull.push({"b.py": "2"})
    pull.edit(body="Results")
    pull.retarget("release")
    pull.ready()
    pull.convert_to_draft()
    pull.close()
    pull.reopen()
    pull.merge()

    sent = [delivery.payload for delivery in github.webhooks.sent("pull_request")]
    actions = "opened synchronize edited edited ready_for_review converted_to_draft closed reopened closed"
    assert " ".join(payload["action"] for payload in sent) == actions
    assert (sent[0]["pull_request"]["body"], [sent[1]["before"], sent[1]["after"]]) == (None, pull.heads)
    assert sent[3]["changes"]["base"]["ref"] == {"from": "main"}
    assert [sent[at]["pull_request"]["merged"] for at in (6, 8)] == [False, True]


def test_nothing_is_sent_where_the_app_is_not_installed(github):
    github.create_repo("other/gadgets", installed=False).open_pull({"a.py": "1"})

    assert github.webhooks.deliveries == []


def test_a_merge_queue_names_its_pull_request_only_in_the_ref(github, pull):
    sha = pull.join_merge_queue()

    (delivery,) = github.webhooks.sent("merge_group", "checks_requested")
    group = delivery.payload["merge_group"]
    assert (group["head_sha"], "pull_request" in delivery.payload) == (sha, False)
    assert group["head_ref"] == f"refs/heads/gh-readonly-queue/main/pr-{pull.number}-{group['base_sha']}"
