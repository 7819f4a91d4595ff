import json
import re
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import jwt
import pytest

from tests.fake_github import FakeGitHub
from tests.fake_github.accounts import manifest
from tests.fake_github.tests.client import Client, fetch


def test_the_apps_key_opens_its_installations(github, repo):
    env, now = github.app_env(), int(time.time())
    signed = jwt.encode(
        {"iat": now - 60, "exp": now + 500, "iss": env["APP_ID"]}, env["PRIVATE_KEY"], "RS256"
    )
    app = Client(github, signed)

    assert app.get("/app").json["slug"] == "skipwarden"
    [installation] = app.get("/app/installations").json
    assert app.get("/repos/acme/widgets/installation").json == installation
    assert app.get(f"/app/installations/{installation['id']}").json == installation
    token = app.post(installation["access_tokens_url"]).json["token"]
    listed = Client(github, token).get("/installation/repositories").json["repositories"]
    assert [each["full_name"] for each in listed] == ["acme/widgets"]


@pytest.mark.parametrize(
    ("claim", "seconds", "complaint"),
    [("exp", -1, "future time"), ("exp", 700, "too far"), ("iat", 60, "Issued at")],
)
def test_a_jwt_must_fit_githubs_clock(github, claim, seconds, complaint):
    reply = Client(github, github.jwt(**{claim: int(time.time()) + seconds})).get("/app")

    assert reply.status == 401
    assert complaint in reply.json["message"]


def test_each_credential_works_only_in_its_place(github, api, as_app):
    assert api.get("/app").status == 401
    assert as_app.get("/repos/acme/widgets").status == 401
    assert Client(github, github.jwt(iss="1")).get("/app").status == 404
    assert Client(github, None).get("/repos/acme/widgets").status == 401
    github.settings.anonymous_reads = True
    assert Client(github, None).get("/repos/acme/widgets").status == 200
    github.settings.clock_skew = 3600
    assert as_app.get("/app").status == 401


def test_tokens_end_by_expiry_suspension_and_removal(github, repo, api):
    installation = repo.installation
    installation.suspend()
    assert api.get("").status == 403
    installation.unsuspend()
    assert api.get("").status == 200
    github.expire_tokens()
    assert api.get("").status == 401
    fresh = Client.of(repo)
    installation.accept_permissions()
    installation.uninstall()
    assert fresh.get("").status == 401
    actions = [delivery.action for delivery in github.webhooks.sent("installation")]
    assert actions == ["suspend", "unsuspend", "new_permissions_accepted", "deleted"]


def test_a_token_reaches_only_its_repositories(github, repo, api, as_app):
    github.create_repo("other/secret", private=True)
    github.create_repo("other/open").open_issue()
    github.create_repo("acme/secret", private=True)

    assert api.get("/repos/other/secret").status == 404
    assert api.get("/repos/other/open/issues/1").status == 200
    assert api.post("/repos/other/open/issues/1/comments", {"body": "Hi"}).status == 403
    assert api.get("/repos/ACME/secret").status == 200
    mint = f"/app/installations/{repo.installation.id}/access_tokens"
    narrow = Client(github, as_app.post(mint, {"repositories": ["widgets"]}).json["token"])
    assert narrow.get("/repos/acme/secret").status == 404
    assert as_app.post(mint, {"permissions": {"contents": "write"}}).status == 422


def test_a_personal_token_has_its_owners_rights(github):
    repo = github.create_repo("acme/secret", private=True)
    reader = Client(github, github.personal_token("rita"), repo)

    assert reader.get("").status == 404
    repo.add_collaborator("rita", "triage")
    assert reader.get("").status == 200
    assert reader.post("check-runs", {}).status == 403


def test_permissions_are_enforced_on_calls_and_webhooks():
    with FakeGitHub(permissions={"pull_requests": "write"}) as github:
        repo = github.create_repo()
        repo.open_pull({"a.py": ""})
        api = Client.of(repo)

        comment = api.post("issues/1/comments", {"body": "Hi"}).json
        assert api.post(f"issues/comments/{comment['id']}/reactions", {"content": "+1"}).status == 403
        assert api.get("contents/a.py").headers["X-Accepted-GitHub-Permissions"] == "contents=read"
        assert api.query_repo('object(expression: "main") { oid }')["errors"][0]["type"] == "FORBIDDEN"
        assert [delivery.event for delivery in github.webhooks.deliveries] == ["pull_request"]


@pytest.mark.parametrize(
    ("role", "permission"), [("maintain", "write"), ("triage", "read"), ("admin", "admin"), (None, "read")]
)
def test_roles_map_to_permissions(github, repo, api, role, permission):
    github.user("Bob")
    if role:
        repo.add_collaborator("Bob", role)

    assert api.get("collaborators/bob/permission").json["permission"] == permission


@pytest.mark.parametrize(("header", "status"), [("X-GitHub-Api-Version", 400), ("User-Agent", 403)])
def test_required_headers(api, header, status):
    del api.headers[header]

    assert api.get("").status == status


def test_an_enterprise_server_has_its_own_paths():
    with FakeGitHub(enterprise=True) as github:
        api = Client.of(github.create_repo())

        assert api.get("").json["url"] == f"{github.web_url}/api/v3/repos/acme/widgets"
        assert api.query_repo("name") == {"data": {"repository": {"name": "widgets"}}}
        assert api.get(f"{github.web_url}/repos/acme/widgets").status == 404
        assert api.post("/graphql", {"query": "{ __typename }"}).status == 404


@pytest.mark.parametrize(("prefix", "owner"), [("", "maintainer"), ("/organizations/acme", "acme")])
def test_the_manifest_flow_gives_working_credentials_once(github, prefix, owner):
    wanted = manifest() | {
        "name": "Our <Warden>",
        "redirect_url": "http://127.0.0.1:3000/done",
        "hook_attributes": {"url": "https://hooks.example/hook"},
    }
    form = urlencode({"manifest": json.dumps(wanted)}).encode()
    sent = fetch("POST", f"{github.web_url}{prefix}/settings/apps/new?state=s%261", form)
    page = fetch("GET", github.web_url + sent.headers["Location"]).content.decode()
    assert "Our &lt;Warden&gt;" in page
    back = fetch("POST", github.web_url + re.search('action="(.*?)"', page)[1]).headers["Location"]
    query = parse_qs(urlsplit(back).query)
    assert query["state"] == ["s&1"]

    exchange = f"/app-manifests/{query['code'][0]}/conversions"
    app = Client(github, None).post(exchange).json
    assert (app["slug"], app["owner"]["login"]) == ("our-warden", owner)
    assert (app["pem"], app["webhook_secret"]) == (github.app.private_key, github.app.webhook_secret)
    assert Client(github, github.jwt()).get("/app/hook/config").json["url"] == "https://hooks.example/hook"
    assert Client(github, None).post(exchange).status == 404


@pytest.mark.parametrize(
    "text", ["{", '{"name": "no url"}', '{"url": "u", "redirect_url": "r", "events": []}']
)
def test_a_bad_manifest_is_refused(github, text):
    assert (
        fetch("POST", f"{github.web_url}/settings/apps/new", urlencode({"manifest": text}).encode()).status
        == 422
    )
