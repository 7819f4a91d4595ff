"""The App itself: its identity, installations, tokens and deliveries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tests.fake_github.auth import LEVELS
from tests.fake_github.base import ApiError, Json, found, iso
from tests.fake_github.routing import JWT, OPEN, REPO, TOKEN, Call, Reply, route, take
from tests.fake_github.shapes.accounts import app_json, installation_json
from tests.fake_github.shapes.code import repo_json

if TYPE_CHECKING:
    from tests.fake_github.webhooks import Delivery

_DAY = 24 * 3600


@route("GET", "/app", JWT)
def get_app(call: Call) -> Json:
    return app_json(call.hub.app) | {"installations_count": len(call.hub.installations)}


@route("GET", "/app/installations", JWT)
def list_installations(call: Call) -> Reply:
    return call.page(list(call.hub.installations.values()), installation_json)


@route("GET", "/app/installations/{installation_id}", JWT)
def get_installation(call: Call) -> Json:
    return installation_json(found(call.hub.installations.get(call.number("installation_id"))))


@route("GET", REPO + "/installation", JWT)
def get_repo_installation(call: Call) -> Json:
    repo = found(call.hub.repos.get("{owner}/{repo}".format(**call.params).lower()))
    return installation_json(found(repo.find_installation()))


@route("POST", "/app/installations/{installation_id}/access_tokens", JWT)
def create_token(call: Call) -> Reply:
    installation = found(call.hub.installations.get(call.number("installation_id")))
    if installation.suspended_at:
        raise ApiError(403, "This installation has been suspended")
    wanted = take(call.body, "permissions", dict) or {}
    if any(
        LEVELS.get(level, 9) > LEVELS.get(installation.permissions.get(name, ""), 0)
        for name, level in wanted.items()
    ):
        raise ApiError(422, "The permissions requested are not granted to this installation.")
    named = {*(take(call.body, "repositories", list) or ()), *(take(call.body, "repository_ids", list) or ())}
    repos = [repo for repo in installation.repos if named & {repo.name, repo.id}]
    if named - {key for repo in repos for key in (repo.name, repo.id)}:
        raise ApiError(422, "There is at least one repository that does not exist or is not accessible.")
    token = call.hub.tokens.for_installation(installation, wanted, repos or None)
    caller = call.hub.tokens.issued[token]
    details = {"expires_at": iso(caller.expires), "permissions": caller.permissions}
    return Reply({"token": token, "repository_selection": "selected", **details}, 201)


@route("GET", "/installation/repositories", TOKEN)
def list_installation_repos(call: Call) -> Reply:
    if not call.caller.installation:
        raise ApiError(403, "You must authenticate with an installation access token.")
    repos = [repo for repo in call.caller.installation.repos if call.caller.is_granted(repo)]
    return call.page(repos, repo_json, "repositories")


@route("GET", "/rate_limit", OPEN)
def get_rate_limit(call: Call) -> Json:
    resources = {
        name: call.hub.limits.figures(call.caller.budget, name) for name in ("core", "graphql", "search")
    }
    return {"resources": resources, "rate": resources["core"]}


@route("GET", "/app/hook/config", JWT)
def get_hook_config(call: Call) -> Json:
    webhooks = call.hub.webhooks
    url = next(iter(webhooks.urls), "") if webhooks.configured_url is None else webhooks.configured_url
    secret = {"secret": "********"} if call.hub.app.webhook_secret else {}
    return {"url": url, "content_type": webhooks.content_type, "insecure_ssl": "0", **secret}


def _recent_deliveries(call: Call) -> list[Delivery]:
    oldest = call.hub.now() - (7 if call.hub.enterprise else 3) * _DAY
    deliveries = reversed(call.hub.webhooks.deliveries)
    return [each for each in deliveries if each.status is not None and each.delivered_at >= oldest]


def _succeeded(delivery: Delivery) -> bool:
    return 200 <= (delivery.status or 0) < 300


def _delivery_json(delivery: Delivery) -> Json:
    failure = f"Invalid HTTP Response: {delivery.status}" if delivery.status else "failed to connect to host"
    return {
        "id": delivery.id,
        "guid": delivery.guid,
        "delivered_at": iso(delivery.delivered_at),
        "redelivery": delivery.redelivery,
        "duration": round(delivery.duration, 2),
        "status": "OK" if _succeeded(delivery) else failure,
        "status_code": delivery.status,
        "event": delivery.event,
        "action": delivery.action,
        "installation_id": delivery.payload.get("installation", {}).get("id"),
        "repository_id": delivery.payload.get("repository", {}).get("id"),
    }


@route("GET", "/app/hook/deliveries", JWT)
def list_deliveries(call: Call) -> Reply:
    """Newest first, paged by a cursor, so that new deliveries do not shift the pages."""
    deliveries, size = _recent_deliveries(call), call.page_size()
    if status := call.query.get("status"):
        deliveries = [each for each in deliveries if _succeeded(each) == (status == "success")]
    if cursor := call.query.get("cursor"):
        if not cursor.removeprefix("v1_").isdecimal():
            raise ApiError(400, "Invalid cursor")
        deliveries = [each for each in deliveries if each.id <= int(cursor.removeprefix("v1_"))]
    more = {"Link": call.link("next", cursor=f"v1_{deliveries[size].id}")} if len(deliveries) > size else {}
    return Reply([_delivery_json(each) for each in deliveries[:size]], headers=more)


@route("POST", "/app/hook/deliveries/{delivery_id}/attempts", JWT)
def redeliver(call: Call) -> Reply:
    wanted = call.number("delivery_id")
    delivery = found(next((each for each in call.hub.webhooks.deliveries if each.id == wanted), None))
    if delivery not in _recent_deliveries(call):
        # GitHub documents this status, but not its causes.
        raise ApiError(400, "This delivery can no longer be redelivered.")
    call.hub.webhooks.redeliver(delivery)
    return Reply({}, 202)
