"""Where GitHub is, and where it reaches us."""

import re
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from bot.errors import InputError
from bot.github.client import DEFAULT_API_URL
from bot.github.proxy import is_loopback_host

WEBHOOK_PATH = "/api/github/webhooks"

# A name's last label is never a number. Container networks allow underscores.
_HOST_NAME = re.compile(r"(?:(?!-)[\w-]{1,63}(?<!-)\.)*(?![\d-]+\.?$|-)[\w-]{1,63}(?<!-)\.?")
_PRIVATE_NAMES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


def api_url(environment: Mapping[str, str]) -> str:
    url = environment.get("GITHUB_API_URL", "").strip().rstrip("/") or DEFAULT_API_URL
    if not is_web_address(url):
        raise InputError(f"GITHUB_API_URL must look like {DEFAULT_API_URL} or https://HOST/api/v3")
    return url


def web_url(api: str) -> str:
    """The site that people visit: `HOST/api/v3` and `api.HOST` both belong to `HOST`."""
    if api.endswith("/api/v3"):
        return api.removesuffix("/api/v3")
    scheme, _, rest = api.partition("://")
    return f"{scheme}://{rest.removeprefix('api.')}"


def is_web_address(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.hostname or ""
        is_plain = url.isprintable() and " " not in url and "@" not in parts.netloc
        # A slip in `https://` leaves the scheme where the host should be, and the host in the path.
        has_slipped = host in ("http", "https") or parts.netloc.endswith(":") or parts.path.startswith("//")
        if is_plain and not has_slipped and parts.scheme in ("http", "https") and parts.port != 0:
            return bool(_HOST_NAME.fullmatch(host) or ip_address(host))
    return False


def can_reach(api: str, url: str) -> bool:
    """Tell from an address alone whether this GitHub could send webhooks there."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        number = ip_address(host)
    except ValueError:
        is_public = "." in host and not host.endswith(_PRIVATE_NAMES)
    else:
        if number.is_unspecified or number.is_multicast or number.is_link_local:
            return False
        is_public = number.is_global
    # An Enterprise Server may share a private network with us.
    return is_loopback(api) or (not is_loopback(url) and (is_public or api.endswith("/api/v3")))


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return is_loopback_host(urlsplit(url).hostname or "")
    return False
