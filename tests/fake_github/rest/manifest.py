"""Registering an App from a manifest: the form, the button, and the exchange of the code."""

import html
import json
import re
import secrets

from yarl import URL

from tests.fake_github.base import MAINTAINER, Json, found, not_found
from tests.fake_github.routing import OPEN, Call, Reply, route
from tests.fake_github.shapes.accounts import app_json

_CODE_SECONDS = 3600
_FIELDS = {
    *("name", "url", "description", "public", "hook_attributes", "default_events", "default_permissions"),
    *("redirect_url", "callback_urls", "setup_url", "setup_on_update", "request_oauth_on_install"),
}


def _page(content: str, status: int = 200) -> Reply:
    # The empty icon keeps a browser's request for one out of the log.
    head = '<title>Create GitHub App</title><link rel="icon" href="data:,">'
    text = f'<!doctype html><html lang="en">{head}{content}</html>'
    return Reply(text.encode(), status, {"Content-Type": "text/html; charset=utf-8"})


def _fault_in(manifest: object) -> str | None:
    if not isinstance(manifest, dict):
        return "The manifest is not a JSON object"
    if unknown := sorted(manifest.keys() - _FIELDS):
        return f'"{unknown[0]}" is not a permitted key'
    if missing := [name for name in ("url", "redirect_url") if not manifest.get(name)]:
        return f'"{missing[0]}" wasn\'t supplied'
    if manifest.get("default_events") and not manifest.get("hook_attributes", {}).get("url"):
        return "Hook url cannot be blank"
    return None


@route("POST", "/settings/apps/new", OPEN, "web")
@route("POST", "/organizations/{org}/settings/apps/new", OPEN, "web")
def show_form(call: Call) -> Reply:
    try:
        manifest = json.loads(call.body.get("manifest", ""))
    except ValueError:
        manifest = None
    if fault := _fault_in(manifest):
        return _page(f"<h1>Invalid GitHub App configuration</h1><p>{html.escape(fault)}</p>", 422)
    draft, owner = secrets.token_hex(10), call.params.get("org", MAINTAINER)
    state = call.query.get("state", call.body.get("state"))
    call.hub.user(owner, "Organization" if "org" in call.params else "User")
    call.hub.manifests[draft] = {"manifest": manifest, "owner": owner, "state": state}
    return _page(
        f'<h1>Create GitHub App</h1><form method="post" action="/settings/apps/drafts/{draft}">'
        f'<label>GitHub App name <input name="name" value="{html.escape(manifest.get("name", ""))}"></label>'
        f'<button id="create" type="submit">Create GitHub App for {html.escape(owner)}</button></form>'
    )


@route("POST", "/settings/apps/drafts/{draft}", OPEN, "web")
def press_create(call: Call) -> Reply:
    registration, code = found(call.hub.manifests.pop(call.params["draft"], None)), secrets.token_hex(20)
    name = call.body.get("name") or registration["manifest"].get("name") or "App"
    call.hub.manifests[code] = registration | {"name": name, "expires": call.hub.now() + _CODE_SECONDS}
    state = {"state": registration["state"]} if registration["state"] else {}
    back = URL(registration["manifest"]["redirect_url"]).update_query(code=code, **state)
    return Reply(None, 302, {"Location": str(back)})


@route("POST", "/app-manifests/{code}/conversions", OPEN)
def convert(call: Call) -> Reply:
    """The fake has one App, which becomes what the manifest describes. A code works once."""
    hub, app = call.hub, call.hub.app
    if hub.manifests.get(call.params["code"], {}).get("expires", 0) < hub.now():
        raise not_found()
    registration = hub.manifests.pop(call.params["code"])
    manifest: Json = registration["manifest"]
    app.name, app.owner = registration["name"], registration["owner"]
    app.slug = re.sub(r"[^a-z0-9]+", "-", app.name.lower()).strip("-")
    app.permissions = {"metadata": "read"} | manifest.get("default_permissions", {})
    app.events = list(manifest.get("default_events", ()))
    app.webhook_secret = secrets.token_hex(20)
    # Recorded only: deliveries go where the test points `webhooks.urls`.
    hub.webhooks.configured_url = manifest.get("hook_attributes", {}).get("url", "")
    credentials = {"pem": app.private_key, "webhook_secret": app.webhook_secret}
    return Reply(app_json(app) | credentials | {"client_secret": secrets.token_hex(20)}, 201)


@route("GET", "/apps/{slug}/installations/new", OPEN, "web")
def show_install_page(call: Call) -> Reply:
    if call.params["slug"] != call.hub.app.slug:
        raise not_found()
    return _page(f"<h1>Install {html.escape(call.hub.app.name)}</h1>")
