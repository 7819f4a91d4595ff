"""People, Apps and installations as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tests.fake_github.base import MAINTAINER, Json, iso

if TYPE_CHECKING:
    from tests.fake_github.accounts import App, Installation, User

_USER_LINKS = """events followers following gists organizations received_events repos starred
subscriptions""".split()  # noqa: SIM905
_REGISTERED = "2026-01-01T00:00:00Z"


def user_json(user: User) -> Json:
    login = user.login.replace("[bot]", "%5Bbot%5D")
    url = f"{user.hub.api_url}/users/{login}"
    return {
        "login": user.login,
        "id": user.id,
        "node_id": f"U_{user.id}",
        "type": user.type,
        "site_admin": False,
        "gravatar_id": "",
        "url": url,
        "html_url": f"{user.hub.web_url}/{login}",
        "avatar_url": f"{user.hub.web_url}/{login}.png",
        **{f"{link}_url": f"{url}/{link}" for link in _USER_LINKS},
    }


def organization_json(owner: User) -> Json:
    url = f"{owner.hub.api_url}/orgs/{owner.login}"
    links = ("repos", "events", "hooks", "issues", "members", "public_members", "avatar")
    return {
        "login": owner.login,
        "id": owner.id,
        "node_id": f"O_{owner.id}",
        "description": None,
        "url": url,
        **{f"{link}_url": f"{url}/{link}" for link in links},
    }


def app_json(app: App) -> Json:
    page = f"{app.hub.web_url}/apps/{app.slug}"
    return {
        "id": app.id,
        "node_id": f"A_{app.id}",
        "client_id": app.client_id,
        "slug": app.slug,
        "name": app.name,
        "description": None,
        "owner": user_json(app.hub.user(app.owner)),
        "external_url": page,
        "html_url": page,
        "created_at": _REGISTERED,
        "updated_at": _REGISTERED,
        "permissions": dict(app.permissions),
        "events": list(app.events),
    }


def installation_json(installation: Installation) -> Json:
    hub = installation.hub
    return {
        "id": installation.id,
        "app_id": hub.app.id,
        "app_slug": hub.app.slug,
        "account": user_json(installation.account),
        "target_id": installation.account.id,
        "target_type": installation.account.type,
        "repository_selection": "selected",
        "single_file_name": None,
        "permissions": dict(installation.permissions),
        "events": list(hub.app.events),
        "access_tokens_url": f"{hub.api_url}/app/installations/{installation.id}/access_tokens",
        "repositories_url": f"{hub.api_url}/installation/repositories",
        "html_url": f"{hub.web_url}/settings/installations/{installation.id}",
        "created_at": iso(installation.created_at),
        "updated_at": iso(installation.created_at),
        "suspended_at": iso(installation.suspended_at),
        "suspended_by": user_json(hub.user(MAINTAINER)) if installation.suspended_at else None,
    }
