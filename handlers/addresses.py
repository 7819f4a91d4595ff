"""Where GitHub is, and where it reaches us."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from bot.errors import InputError
from bot.github.client import DEFAULT_API_URL
from bot.github.proxy import is_loopback_host

WEBHOOK_PATH = "/api/github/webhooks"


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
        is_plain = url.isprintable() and " " not in url and "@" not in parts.netloc
        return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    return False


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return is_loopback_host(urlsplit(url).hostname or "")
    return False
