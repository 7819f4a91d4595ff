"""The set-up page, over HTTP and in a browser."""

import json
import stat
from urllib.parse import urlsplit

import pytest
import yaml

from bot.errors import InputError
from handlers.credentials import with_saved
from handlers.manifest import read_manifest
from handlers.setup.registration import manifest_for, organisation_login, webhook_address
from tests.app.samples import faulty_pull, statuses
from tests.browser import browser  # noqa: F401
from tests.fake_github import FakeGitHub
from tests.setup.serving import WEBHOOK, NewServer, fetch
from tests.setup.test_action import ROOT
from tests.support import run_cli, run_installed

API = "https://api.github.com"
SAVED = {
    "version": 1,
    "app_id": "7",
    "private_key": "hunter2",
    "webhook_secret": "hunter2",
    "github_api_url": "http://127.0.0.1:1/api/v3",
}


@pytest.fixture(scope="module")
def waiting(tmp_path_factory):
    """A server that no test lets finish."""
    with FakeGitHub() as fake, NewServer(fake, tmp_path_factory.mktemp("new"), HOST="0.0.0.0") as server:
        yield server
        assert not server.saved.exists()
        assert (server.stop(), "Traceback" in server.log) == (0, False)


def test_from_nothing_to_a_review_on_an_enterprise_server(tmp_path):
    with (
        FakeGitHub(enterprise=True, permissions={}, events=[]) as github,
        NewServer(github, tmp_path) as server,
    ):
        callback = server.register("acme")
        done = fetch(callback)
        assert done.status == 200
        assert f"{github.web_url}/apps/skipwarden-acme/installations/new" in done.text
        wanted = yaml.safe_load((ROOT / "app.yml").read_text())
        assert (github.app.owner, github.app.events) == ("acme", wanted["default_events"])
        assert github.app.permissions == wanted["default_permissions"]
        assert stat.S_IMODE(server.saved.stat().st_mode) == 0o600

        assert server.become_app() == server.url
        assert github.webhooks.configured_url == WEBHOOK + urlsplit(github.webhooks.urls[0]).path
        assert statuses(faulty_pull(server)) == ["open"]
        assert [fetch(url).status for url in (server.url, callback)] == [404, 404]
        assert server.stop() == 0

        # The file says which GitHub the App belongs to.
        server.environment["GITHUB_API_URL"] = ""
        server.restart_as_app()
        assert fetch(server.url).status == 404
        doctor = run_cli("doctor", env=server.environment, cwd=tmp_path)
        assert (doctor.returncode, doctor.stdout.splitlines()[-1]) == (0, "All is well."), doctor.stdout
        code = urlsplit(callback).query.split("&")[0].removeprefix("code=")
        for secret in (github.app.webhook_secret, github.app.private_key.split("\n")[1], code):
            assert secret not in server.log + done.text + doctor.stdout


def test_a_file_in_the_way_is_kept_and_the_key_is_not_lost(github, tmp_path):
    with NewServer(github, tmp_path) as server:
        callback = server.register()
        server.saved.write_text("another App")
        assert (fetch(callback).status, server.saved.read_text()) == (409, "another App")
        assert fetch(server.url).status == 410
        server.saved.unlink()
        assert fetch(callback).status == 200
        assert json.loads(server.saved.read_text())["webhook_secret"] == github.app.webhook_secret


def test_it_listens_on_loopback_whatever_host_says(waiting):
    assert urlsplit(waiting.url).hostname == "127.0.0.1"
    assert fetch(waiting.url, host="localhost:8080").status == 200
    assert fetch(f"{waiting.url}/healthz").status == 503


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "hooks.example"},
        {"host": "127.0.0.1.example"},
        {"x_forwarded_for": "192.0.2.1"},
        {"origin": "https://elsewhere.example"},
    ],
)
def test_only_a_local_visitor_gets_the_state(waiting, headers):
    answer = fetch(waiting.url, {"webhook": WEBHOOK}, **headers)
    assert (answer.status, "state" in answer.text) == (403, False)


@pytest.mark.parametrize("state", ["", "&state=", "&state=guess", "&state=%C3%A9%FF"])
def test_a_code_without_our_state_is_not_redeemed(waiting, state):
    assert fetch(waiting.register().partition("&state=")[0] + state).status == 403
    assert waiting.github.log.matching("POST", "conversions") == []


def test_a_code_that_fails_is_explained(waiting):
    callback = waiting.register()
    waiting.github.faults.fail("POST", "conversions")
    assert "502 (no message). Reload to try again" in fetch(callback).text
    waiting.github.advance(3601)
    assert "within an hour" in fetch(callback).text
    assert "no usable code" in fetch(callback.replace("code=", "code=../")).text
    waiting.github.log.clear()


def test_mistakes_come_back_as_text(waiting):
    answer = fetch(waiting.url, {"webhook": '"><b>a b', "organisation": "<i>"})
    assert (answer.status, answer.text.count('role="alert"')) == (422, 2)
    assert 'value="&#34;&gt;&lt;b&gt;a b"' in answer.text
    assert "<i>" not in answer.text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" hooks.example ", "https://hooks.example/api/github/webhooks"),
        ("HTTPS://hooks.example:8443/", "https://hooks.example:8443/api/github/webhooks"),
        ("https://hooks.example/api/github/webhooks/", "https://hooks.example/api/github/webhooks"),
        ("https://relay.example/Ab3", "https://relay.example/Ab3"),
    ],
)
def test_the_webhook_address_is_completed(typed, meant):
    assert webhook_address(typed, API) == meant


@pytest.mark.parametrize("typed", ["", "ftp://a.example", "localhost:3000", "http://[::1]", "a.example:x"])
def test_an_address_that_github_cannot_use_is_refused(typed):
    with pytest.raises(InputError):
        webhook_address(typed, API)


@pytest.mark.parametrize(
    "typed", ["acme", " @acme", "https://github.com/acme/", "https://github.com/orgs/acme"]
)
def test_the_ways_to_name_an_organisation(typed):
    assert organisation_login(typed, API) == "acme"


def test_the_name_fits_githubs_limit():
    assert manifest_for(WEBHOOK, "", "")["name"] == read_manifest()["name"]
    assert len(manifest_for(WEBHOOK, "a" * 39, "")["name"]) == 34


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_saved_file_reads_however_an_editor_left_it(tmp_path, encoding):
    path = tmp_path / "saved.json"
    path.write_text(json.dumps(SAVED | {"app_id": 7}, indent=2), encoding, newline="\r\n")
    given = with_saved({"SKIPWARDEN_CREDENTIALS": str(path), "APP_ID": ""})
    assert (given["APP_ID"], given["GITHUB_API_URL"]) == ("7", SAVED["github_api_url"])


@pytest.mark.parametrize(
    ("saved", "environment", "cause"),
    [
        (SAVED, {"APP_ID": "7"}, "cannot start without PRIVATE_KEY"),
        (SAVED, {}, "holds an App of http://127.0.0.1:1/api/v3"),
        (SAVED | {"webhook_secret": None}, {}, "has no webhook_secret"),
        (SAVED | {"version": 2}, {}, '"version": 1'),
        ("hunter2", {}, "is not the JSON"),
        (None, {"WEBHOOK_SECRET": "hunter2"}, "cannot start without APP_ID"),
        (None, {"DATABASE_URL": "mysql://a"}, "DATABASE_URL"),
        (None, {"SKIPWARDEN_CREDENTIALS": "/dev/null/saved.json"}, "cannot save credentials"),
    ],
)
def test_it_refuses_to_start_rather_than_set_up_again(tmp_path, saved, environment, cause):
    path = tmp_path / "saved.json"
    if saved:
        path.write_text(json.dumps(saved))
    done = run_installed(
        "serve", env={"SKIPWARDEN_CREDENTIALS": str(path), "PORT": "0"} | environment, cwd=tmp_path
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.browser
def test_a_person_sets_it_up_in_a_browser(browser, github, tmp_path):  # noqa: F811
    from selenium.webdriver.support.wait import WebDriverWait

    def press(selector, title):
        browser.find_element("css selector", selector).click()
        WebDriverWait(browser, 60).until(lambda _: title in browser.title)

    with NewServer(github, tmp_path) as server:
        browser.get(server.url)
        browser.find_element("id", "webhook").send_keys("hooks.example")
        press("button", "Register it on")
        assert "https://hooks.example/api/github/webhooks" in browser.find_element("tag name", "dl").text
        press("button", "Create GitHub App")
        press("#create", "Skipwarden is registered")
        assert browser.get_log("browser") == []
        server.become_app()
        press("#install", "Create GitHub App")
        assert browser.find_element("tag name", "h1").text == "Install Skipwarden"
        assert (github.app.owner, statuses(faulty_pull(server))) == ("maintainer", ["open"])
