"""Honour HTTPS_PROXY, HTTP_PROXY and NO_PROXY. aiohttp's own way would also send logins from ~/.netrc."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from yarl import URL


def proxy_for(url: URL) -> str | None:
    if is_loopback_host(url.host or ""):
        return None
    proxies = getproxies_environment()
    proxy = proxies.get(url.scheme)
    if not proxy or proxy_bypass_environment(f"{url.host}:{url.port}", proxies):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def is_loopback_host(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host).is_loopback
    return False
