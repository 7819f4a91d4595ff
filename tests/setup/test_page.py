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
from tests.setup.serving import WEBHOOK, NewServer, fetch, send
from tests.setup.test_action import ROOT
from tests.support import NO_GITHUB, run_cli, run_installed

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
        assert f"<code>{github.webhooks.urls[0]}</code>" in done.text
        assert fetch(callback).text == done.text
        strangers = (server.url, f"{server.url}/confirm", f"{callback}x")
        assert [fetch(url, cookie="skipwarden-setup=guess").status for url in strangers] == [404] * 3
        assert fetch(server.url, {"webhook": WEBHOOK}).status == 405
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


def test_the_right_to_push_is_asked_for_only_when_its_box_is_ticked(github, tmp_path):
    with NewServer(github, tmp_path) as server:
        assert " checked" not in fetch(server.url).text
        callback = server.register(push="on")
        assert " checked" in fetch(server.url).text
        assert fetch(callback).status == 200
    assert github.app.permissions == read_manifest()["default_permissions"] | {"contents": "write"}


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
    send(waiting.url, {"webhook": WEBHOOK})
    assert fetch(waiting.url, {"webhook": "elsewhere.example"}, **headers).status == 403
    assert "elsewhere" not in fetch(f"{waiting.url}/confirm").text
    if "origin" not in headers:  # Another site can link to the page, but not read it.
        assert fetch(f"{waiting.url}/confirm", **headers).status == 403


@pytest.mark.parametrize("state", ["", "&state=", "&state=guess", "&state=%C3%A9%FF"])
def test_a_code_without_our_state_is_not_redeemed(waiting, state):
    assert fetch(waiting.register().partition("&state=")[0] + state).status == 403
    assert waiting.github.log.matching("POST", "conversions") == []


def test_a_code_that_fails_is_explained(waiting):
    callback = waiting.register()
    waiting.github.faults.fail("POST", "conversions")
    outage = fetch(callback).text
    waiting.github.advance(3601)
    expired = fetch(callback).text
    assert ("502 (no message)" in outage, "within an hour" in expired) == (True, True)
    assert (">Try again<" in outage, ">Try again<" in expired) == (True, False)
    assert "no usable code" in fetch(callback.replace("code=", "code=../")).text
    waiting.github.log.clear()


def test_mistakes_come_back_as_text(waiting):
    answer = send(waiting.url, {"webhook": '"><b>a b', "organisation": "<i>"})
    assert answer.text.count('role="alert"') == 2
    assert fetch(f"{waiting.url}/confirm").location == "/"
    assert 'value="&#34;&gt;&lt;b&gt;a b"' in answer.text
    assert "<i>" not in answer.text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" hooks.example ", "https://hooks.example/api/github/webhooks"),
        ("HTTPS://hooks.example:8443/", "https://hooks.example:8443/api/github/webhooks"),
        ("https://hooks.example/api/github/webhooks/", "https://hooks.example/api/github/webhooks"),
        ("https://relay.example/Ab3", "https://relay.example/Ab3"),
        ("bücher.example/ü|?a=1#b", "https://xn--bcher-kva.example/%C3%BC%7C?a=1"),
    ],
)
def test_the_webhook_address_is_completed(typed, meant):
    assert webhook_address(typed, API) == meant


MALFORMED = (
    *("", "ftp://a.example", "a.example:x", "a.example:", "a.example:99999", "me@a.example", "3000", "1.2.3"),
    *("https//a.example", "htps//a.example", "https:/x", "https:a.example", "https://https://a.example"),
    *("https:///a.example", "https://x,y", "a..example", "-a.example", "*.a.example", "a.example\\hook"),
    *("<a.example>", "a%20b.example", "[::1", "0.0.0.0:3000", "[::]:3000", "169.254.0.1"),
)
LOCAL = ("localhost:3000", "127.0.0.1", "http://[::1]")
PRIVATE = ("10.0.0.7:3000", "skipwarden", "build.local", "https://[fd00::7]")


@pytest.mark.parametrize(
    ("api", "refused"),
    [
        (API, (*MALFORMED, *LOCAL, *PRIVATE)),
        ("https://git.example/api/v3", (*MALFORMED, *LOCAL)),
        (NO_GITHUB, MALFORMED),
    ],
)
def test_an_address_that_this_github_cannot_use_is_refused(api, refused):
    def is_refused(typed):
        try:
            return not webhook_address(typed, api)
        except InputError:
            return True

    assert tuple(filter(is_refused, (*MALFORMED, *LOCAL, *PRIVATE))) == refused


@pytest.mark.parametrize(
    "change",
    [
        *(
            {"hook_attributes": {"url": f"https://{rest}"}}
            for rest in ("https//a.example", "x,y", "0.0.0.0:1")
        ),
        {"hook_attributes": {"active": False}},
        {"url": "https://a.example/ü"},
        {"name": "a" * 35},
        {"default_permissions": {"checks": "write"}},
        {"default_events": ["merge_queue"]},
    ],
)
def test_the_fake_refuses_a_manifest_that_github_would(waiting, change):
    manifest, form = manifest_for(WEBHOOK, "", waiting.url), f"{waiting.github.web_url}/settings/apps/new"
    answers = [fetch(form, {"manifest": json.dumps(each)}) for each in (manifest, manifest | change)]
    assert [answer.status for answer in answers] == [302, 422]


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
def test_a_person_sets_it_up_in_a_browser_with_back_and_reload(browser, github, tmp_path):  # noqa: F811
    from selenium.webdriver.support.expected_conditions import staleness_of
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return browser.find_element("css selector", selector)

    def go(act, title):
        """Click on a selector, or press one of the browser's own buttons. Return the new page's text."""
        page = find("html")
        act() if callable(act) else find(act).click()
        WebDriverWait(browser, 60).until(staleness_of(page))
        assert title in browser.title
        return find("body").text

    def typed():
        return [find(field).get_attribute("value") for field in ("#webhook", "#organisation")]

    ask, confirm, theirs = "Create your GitHub App", "Register it on", "Create GitHub App"
    with NewServer(github, tmp_path) as server:
        browser.get(server.url)
        find("#webhook").send_keys("https//hooks.example")
        find("#organisation").send_keys("acme")
        for act in ("button", browser.refresh):
            assert "Give an address such as" in go(act, ask)
        find("#webhook").clear()
        find("#webhook").send_keys("hooks.example")
        for leave in (browser.back, "a.other"):
            for act in ("button", browser.refresh):
                assert "https://hooks.example/api/github/webhooks" in go(act, confirm)
            assert "Give an address such as" not in go(leave, ask)
            assert typed() == ["hooks.example", "acme"]
        go("button", confirm)
        go("button", theirs)
        go(browser.back, confirm)
        go("button", theirs)
        assert browser.get_log("browser") == []

        github.faults.fail("POST", "conversions")
        go("#create", "Set-up is not finished")
        done = go(".button", "Skipwarden acme is registered")
        server.become_app()
        assert find("#proxy").text.split()[1::2] == [github.webhooks.configured_url, *github.webhooks.urls]
        assert go(browser.refresh, "is registered") == done
        assert "Install Skipwarden acme" in go("#install", theirs)
        assert go(browser.back, "is registered") == done
        assert go(lambda: browser.execute_script("history.go(-2)"), "is registered") == done
        assert (github.app.owner, statuses(faulty_pull(server))) == ("acme", ["open"])
