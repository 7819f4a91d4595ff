"""Registering an App from a manifest: the form, the button, and the exchange of the code."""

import html
import json
import re
import secrets
from ipaddress import ip_address
from urllib.parse import urlsplit

from jsonschema import Draft202012Validator
from yarl import URL

from tests.fake_github.base import MAINTAINER, Json, found, not_found
from tests.fake_github.routing import OPEN, Call, Reply, route
from tests.fake_github.shapes.accounts import app_json
from tests.fake_github.webhooks import _NEEDS

_CODE_SECONDS = 3600
# RFC 3986's characters. GitHub's schemas give these fields the format `uri`.
_URI = {"type": "string", "pattern": r"^https?://(?:[A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})+$"}
_FLAG = {"type": "boolean"}
_MANIFEST = Draft202012Validator(
    {
        "type": "object",
        "required": ["url", "redirect_url"],
        "dependentRequired": {"default_events": ["hook_attributes"]},
        "additionalProperties": False,
        "properties": {
            "name": {"type": "string", "maxLength": 34},
            "description": {"type": "string"},
            **dict.fromkeys(("url", "redirect_url", "setup_url"), _URI),
            **dict.fromkeys(("public", "setup_on_update", "request_oauth_on_install"), _FLAG),
            "callback_urls": {"type": "array", "items": _URI, "maxItems": 10},
            "hook_attributes": {
                "type": "object",
                "required": ["url"],
                "additionalProperties": False,
                "properties": {"url": _URI, "active": _FLAG},
            },
            "default_events": {"type": "array", "items": {"enum": list(_NEEDS)}},
            "default_permissions": {"type": "object", "additionalProperties": {"enum": ["read", "write"]}},
        },
    }
)


def _page(content: str, status: int = 200) -> Reply:
    # The empty icon keeps a browser's request for one out of the log.
    head = '<title>Create GitHub App</title><link rel="icon" href="data:,">'
    text = f'<!doctype html><html lang="en">{head}{content}</html>'
    return Reply(text.encode(), status, {"Content-Type": "text/html; charset=utf-8"})


def _fault_in(manifest: Json, is_enterprise: bool) -> str | None:
    if error := next(_MANIFEST.iter_errors(manifest), None):
        return f"{error.json_path}: {error.message}"
    permissions = manifest.get("default_permissions", {})
    if events := [event for event in manifest.get("default_events", ()) if _NEEDS[event] not in permissions]:
        return f"Default events are not supported by permissions: {', '.join(events)}"
    hook = manifest.get("hook_attributes")
    if hook and not is_enterprise and not _is_public(urlsplit(hook["url"]).hostname or ""):
        return "Hook url is not supported because it isn't reachable over the public Internet"
    return None


def _is_public(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        return re.fullmatch(r"(?:[\w-]+\.)+[a-z][\w-]*\.?", host) is not None


@route("POST", "/settings/apps/new", OPEN, "web")
@route("POST", "/organizations/{org}/settings/apps/new", OPEN, "web")
def take_manifest(call: Call) -> Reply:
    try:
        manifest = json.loads(call.body.get("manifest", ""))
    except ValueError:
        manifest = None
    if fault := _fault_in(manifest, call.hub.enterprise):
        return _page(f"<h1>Invalid GitHub App configuration</h1><p>{html.escape(fault)}</p>", 422)
    draft, owner = secrets.token_hex(10), call.params.get("org", MAINTAINER)
    state = call.query.get("state", call.body.get("state"))
    call.hub.user(owner, "Organization" if "org" in call.params else "User")
    call.hub.manifests[draft] = {"manifest": manifest, "owner": owner, "state": state}
    return Reply(None, 302, {"Location": f"/settings/apps/drafts/{draft}"})


@route("GET", "/settings/apps/drafts/{draft}", OPEN, "web")
def show_form(call: Call) -> Reply:
    draft = call.params["draft"]
    manifest, owner = (found(call.hub.manifests.get(draft))[key] for key in ("manifest", "owner"))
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
