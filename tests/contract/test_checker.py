"""The checker must fail on each kind of mistake, or its silence proves nothing."""

from collections.abc import Callable
from typing import Any

import pytest

from tests.contract.checker import reply_problems, webhook_problems
from tests.fake_github import FakeGitHub
from tests.fake_github.log import Exchange
from tests.fake_github.shapes.conversation import comment_json
from tests.fake_github.tests.client import Client

pytestmark = pytest.mark.contract


@pytest.mark.parametrize(
    ("send", "complaint"),
    [
        (lambda api: api.get("pulls?status=open"), "no query parameter 'status'"),
        (lambda api: api.get("pulls?state=merged"), "'merged' is not one of"),
        (lambda api: api.get("pulls?per_page=500"), "per_page is at most 100"),
        (lambda api: api.get("pull/1"), "GitHub has no such endpoint"),
        (lambda api: api.get("releases"), "the fake does not yet"),
        (lambda api: api.post("issues/1/comments"), "a body is required"),
        (lambda api: api.post("issues/1/comments", {"body": 1}), "is not of type 'string'"),
        (lambda api: api.post("issues/1/comments", {"body": "a", "bdoy": "b"}), "bdoy is not in the schema"),
        (lambda api: api.graphql("{ blob { text } }"), "Cannot query field 'blob'"),
    ],
)
def test_a_bad_request_fails_the_test_that_made_it(
    monkeypatch: pytest.MonkeyPatch, send: Callable[[Client], Any], complaint: str
) -> None:
    monkeypatch.setenv("FAKE_GITHUB_CONTRACT", "1")
    github = FakeGitHub()
    repo = github.create_repo()
    repo.open_pull({"a.py": ""})
    api = Client.of(repo)
    api.get("pulls?state=all&per_page=100")
    problems_of_good_request = list(github.problems)
    send(api)

    with pytest.raises(AssertionError, match=complaint):
        github.close()
    assert problems_of_good_request == []


def test_a_wrong_reply_or_webhook_is_noticed() -> None:
    with FakeGitHub() as github:
        comment = comment_json(github.create_repo().open_issue().comment("Hello"))
        payload = github.webhooks.sent("issue_comment")[0].payload
    exchange = Exchange(
        "GET", "", {}, {}, 0, route="/repos/{owner}/{repo}/issues/comments/{comment_id}", status=200
    )

    assert list(reply_problems(exchange, comment)) == []
    assert list(reply_problems(exchange, comment | {"id": "7", "editor": None})) == [
        "reply 200 $.id: '7' is not of type 'integer'",
        "reply 200 $.editor is not in the schema",
    ]
    assert list(webhook_problems("issue_comment", payload)) == []
    del payload["sender"]
    assert list(webhook_problems("issue_comment", payload)) == ["$: 'sender' is a required property"]
