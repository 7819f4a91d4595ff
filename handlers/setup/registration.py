"""GitHub's manifest flow: what we send, and what we get for the code that comes back."""

import re
from typing import Any, NamedTuple
from urllib.parse import urljoin

from yarl import URL

from bot.errors import InputError
from bot.github.auth import MAY_PUSH
from bot.github.client import GitHub, Token, connect
from bot.github.errors import GitHubError, NotFoundError
from handlers.addresses import WEBHOOK_PATH, can_reach, is_web_address, web_url
from handlers.manifest import read_manifest

_NAME_CHARACTERS = 34
_LOGIN = re.compile(r"\w[\w-]{0,38}", re.ASCII)
_CODE = re.compile(r"[\w-]{1,200}", re.ASCII)


class TryAgainError(InputError):
    """The code may still be good."""


class Registered(NamedTuple):
    name: str
    install_url: str
    credentials: dict[str, str]


def webhook_address(typed: str, api: str) -> str:
    """Complete a bare host. An address with a path of its own, such as a relay's, stays as it is."""
    text = typed.strip()
    url = text if "://" in text else f"https://{text}"
    try:
        # It spells a host or a path in another script as a URI must.
        address = URL(url).with_fragment(None) if is_web_address(url) else None
    except ValueError:
        address = None
    if address is None:
        raise InputError("Give an address such as https://skipwarden.example.com.")
    if not can_reach(api, str(address)):
        raise InputError("GitHub cannot reach this machine by that name. Give its public address.")
    return str(address.with_path(address.raw_path.rstrip("/") or WEBHOOK_PATH, encoded=True, keep_query=True))


def organisation_login(typed: str, api: str) -> str:
    """Also take `@login` and the address of its page. Empty stands for the user's own account."""
    login = typed.strip().removeprefix(f"{web_url(api)}/").removeprefix("orgs/").strip("@/")
    if typed.strip() and not _LOGIN.fullmatch(login):
        raise InputError("Give the name as it stands in the organisation's address, such as acme-labs.")
    return login


def form_url(api: str, organisation: str, state: str) -> str:
    owner = f"/organizations/{organisation}" if organisation else ""
    return f"{web_url(api)}{owner}/settings/apps/new?state={state}"


def manifest_for(
    webhook: str, organisation: str, redirect_url: str, *, may_push: bool = False
) -> dict[str, Any]:
    manifest = read_manifest()
    return manifest | {
        # No two Apps on one GitHub may share a name.
        "name": f"{manifest['name']} {organisation}"[:_NAME_CHARACTERS].rstrip(" -_"),
        "url": urljoin(webhook, "/"),
        "hook_attributes": {"url": webhook, "active": True},
        "redirect_url": redirect_url,
        "default_permissions": manifest["default_permissions"] | (MAY_PUSH if may_push else {}),
    }


async def redeem(api: str, code: str) -> Registered:
    """A code works once, within an hour."""
    if not _CODE.fullmatch(code):
        raise InputError("GitHub sent no usable code.")
    try:
        async with connect(api) as connection:
            app = await GitHub(connection, Token(None)).post(f"/app-manifests/{code}/conversions")
    except NotFoundError:
        raise InputError("GitHub does not know this code. It works once, within an hour.") from None
    except GitHubError as error:
        # The error's full text holds the code, which is as good as the key.
        cause = " ".join(map(str, filter(None, (error.status, error.message))))
        raise TryAgainError(f"GitHub did not hand over the credentials: {cause}.") from None
    credentials = {
        "APP_ID": str(app["id"]),
        "PRIVATE_KEY": app["pem"],
        "WEBHOOK_SECRET": app["webhook_secret"] or "",
        "GITHUB_API_URL": api,
    }
    return Registered(app["name"], f"{app['html_url']}/installations/new", credentials)
