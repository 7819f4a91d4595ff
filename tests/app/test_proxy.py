"""HTTPS_PROXY and NO_PROXY."""

import os

import pytest
from yarl import URL

from bot.github import client, proxy
from bot.github.client import GitHub, Token, connect
from bot.github.errors import GitHubError
from tests.fake_github import FakeGitHub

PROXY = "http://proxy.example:3128"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("environment", "url", "expected"),
    [
        ({}, "https://git.example/api/v3", None),
        ({"HTTPS_PROXY": PROXY}, "https://git.example/api/v3", PROXY),
        ({"https_proxy": "proxy.example:3128"}, "https://git.example", PROXY),
        ({"HTTP_PROXY": PROXY}, "https://git.example", None),
        (
            {"HTTPS_PROXY": PROXY, "NO_PROXY": "other.example, .corp.example"},
            "https://git.corp.example",
            None,
        ),
        ({"HTTPS_PROXY": PROXY, "NO_PROXY": "corp.example"}, "https://notcorp.example", PROXY),
        ({"HTTPS_PROXY": PROXY, "no_proxy": "*"}, "https://git.example", None),
        ({"HTTP_PROXY": PROXY}, "http://127.0.0.1:3000", None),
        ({"HTTPS_PROXY": PROXY}, "https://localhost", None),
        ({"HTTPS_PROXY": PROXY}, "https://[::1]", None),
    ],
)
def test_the_choice_of_proxy(monkeypatch, environment, url, expected):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert proxy.proxy_for(URL(url)) == expected


async def test_a_call_goes_to_the_chosen_proxy(github, monkeypatch):
    with FakeGitHub() as stand_in:
        monkeypatch.setattr(client, "proxy_for", lambda _: stand_in.web_url)
        async with connect(github.api_url) as connection:
            with pytest.raises(GitHubError):
                await GitHub(connection, Token(None)).get("/app")
        assert [call.headers["host"] for call in stand_in.log.all] == [URL(github.api_url).authority]
    assert github.log.all == []
