import pytest


def test_the_apps_comments_echo_back_as_events(github, pull, api):
    path = api.post("issues/1/comments", {"body": "One"}).json["url"]
    api.patch(path, {"body": "Two"})
    assert api.get(path).json["body"] == pull.bot_comments[0].body == "Two"
    assert len(api.get("issues/1/comments").json) == 1
    assert api.send("DELETE", path).status == 204
    assert api.get(path).status == 404

    events = github.webhooks.sent("issue_comment")
    assert [each.action for each in events] == ["created", "edited", "deleted"]
    assert {each.payload["sender"]["type"] for each in events} == {"Bot"}
    assert "pull_request" in events[0].payload["issue"]


@pytest.mark.parametrize(
    ("body", "status"),
    [("é" * 65_536, 201), ("x" * 65_537, 422), (" ", 422), (None, 422), ("\ud800", 400)],
    ids=range(5),
)
def test_the_size_of_a_comment(pull, api, body, status):
    assert api.post("issues/1/comments", {"body": body}).status == status


def test_a_tick_is_an_edit_by_the_person(github, pull, api):
    before = "- [ ] Reasons given\n- [ ] Coverage (reviewed)"
    api.post("issues/1/comments", {"body": before})
    [comment] = pull.comments

    comment.tick("Coverage (reviewed)", by="bob")
    payload = github.webhooks.deliveries[-1].payload
    assert payload["comment"]["body"] == "- [ ] Reasons given\n- [x] Coverage (reviewed)"
    assert payload["changes"] == {"body": {"from": before}}
    assert (payload["sender"]["login"], payload["comment"]["user"]["login"]) == ("bob", "skipwarden[bot]")
    with pytest.raises(LookupError):
        comment.tick("Coverage")
    comment.untick("Coverage")
    assert comment.body == before


def test_reacting_twice_changes_nothing(pull, api):
    comment = pull.comment("/rerun-failed-ci")
    path = f"issues/comments/{comment.id}/reactions"

    assert [api.post(path, {"content": each}).status for each in ("+1", "+1", "thumbsup")] == [201, 200, 422]
    [reaction] = api.get(f"{path}?content=%2B1").json
    assert api.send("DELETE", f"{path}/{reaction['id']}").status == 204
    assert comment.reactions == []


def test_a_label_can_lag_and_start_a_run(github, repo, pull, api):
    github.settings.label_lag = 2
    repo.run_on_label("run-ci")

    assert api.post("issues/1/labels", {"labels": ["run-ci"]}).json[0]["name"] == "run-ci"
    assert [len(api.get("issues/1/labels").json) for _ in range(3)] == [0, 0, 1]
    api.post("issues/1/labels", ["RUN-CI"])
    assert [run.status for run in pull.runs] == ["queued"]
    assert len(github.webhooks.sent("pull_request", "labeled")) == 1
    assert api.get("pulls/1").json["labels"] == api.get("pulls").json[0]["labels"] != []
    assert len(api.get("issues?labels=run-ci").json) == 1
    assert api.send("DELETE", "issues/1/labels/run-ci").json == []


def test_issues_are_created_found_and_closed(github, repo, pull, api):
    github.app.events.append("issues")
    created = api.post("issues", {"title": "Skip ledger", "body": "Old", "labels": ["ci"]}).json
    assert created["number"] == 2
    assert ["pull_request" in each for each in api.get("issues").json] == [False, True]

    api.patch("issues/2", {"body": "New", "state": "closed", "state_reason": "not_planned"})
    assert api.get("issues?creator=skipwarden%5Bbot%5D").json == []
    [issue] = api.get("issues?creator=skipwarden%5Bbot%5D&state=all").json
    assert (issue["body"], issue["state_reason"]) == ("New", "not_planned")
    api.patch("issues/2", {"state": "open"})
    assert api.get("issues/2").json["state_reason"] == "reopened"
    assert api.patch("issues/2", {"body": "x" * 65_537}).status == 422
    repo.has_issues = False
    assert api.post("issues", {"title": "Another"}).status == 410


def test_a_repositorys_comments_are_listed_since_a_time(github, repo, pull, api):
    pull.comment("Old")
    github.advance(60)
    pull.comment("New")
    repo.open_issue().comment("Newest")

    def bodies(query):
        return [each["body"] for each in api.get(f"issues/comments?{query}").json]

    since = api.get("issues/comments").json[1]["updated_at"]
    assert bodies(f"since={since}&direction=desc") == ["New", "Newest"]
    assert bodies("sort=updated&direction=desc") == ["Newest", "New", "Old"]
