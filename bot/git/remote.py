"""Where a clone came from."""

import re
from typing import NamedTuple

from bot.git.repository import Repository

# A URL, or scp's `user@host:path`. Whatever stands before the `@` may be a token, and is dropped.
_ADDRESS = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^/]*@)?(?P<host>[\w.-]{2,})(?(scheme)(?P<port>:[0-9]+)?/|:/?)"
    r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?",
    re.ASCII | re.IGNORECASE,
)


class Remote(NamedTuple):
    scheme: str
    host: str
    name: str
    """`owner/name`."""

    @property
    def web_url(self) -> str:
        return f"{self.scheme}://{self.host}/{self.name}"


def origin_of(repository: Repository) -> Remote | None:
    """Try the address as it is written, then as `insteadOf` rewrites it."""
    written = repository.lines("config", "--get", "remote.origin.url")
    if not written:
        return None
    return parse_remote(written[0]) or parse_remote("".join(repository.lines("remote", "get-url", "origin")))


def parse_remote(address: str) -> Remote | None:
    if not (match := _ADDRESS.fullmatch(address)):
        return None
    scheme, host = (match["scheme"] or "").lower(), match["host"].lower()
    if scheme in ("http", "https"):
        return Remote(scheme, host.removeprefix("www.") + (match["port"] or ""), match["name"])
    return Remote("https", host.removeprefix("ssh."), match["name"])
