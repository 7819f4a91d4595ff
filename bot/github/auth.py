"""Sign in as the App, and as each of its installations."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from cachetools import LRUCache
from gidgethub.apps import get_jwt

from bot.github.client import Connection, GitHub, Payload

# GitHub allows ten minutes, counted by its clock.
_JWT_SECONDS = 9 * 60
_JWT_REUSE_SECONDS = 4 * 60
# A token lasts an hour. Counting by our own clock makes drift harmless.
_TOKEN_REUSE_SECONDS = 50 * 60
_INSTALLATIONS_KEPT = 1024
MAY_PUSH = {"contents": "write"}
"""The one optional permission. No token has it but those of `App.pusher`."""


def may_push(permissions: Payload) -> bool:
    return MAY_PUSH.items() <= permissions.items()


@dataclass(frozen=True)
class Identity:
    id: int
    slug: str

    @property
    def login(self) -> str:
        """The author of our comments, as the REST API spells it."""
        return f"{self.slug}[bot]"


@dataclass
class _AppJwt:
    app_id: str
    private_key: str = field(repr=False)
    _value: str = field(default="", repr=False)
    _until: float = 0

    async def authorization(self) -> str:
        if not self._value or time.monotonic() >= self._until:
            self._value = get_jwt(app_id=self.app_id, private_key=self.private_key, expiration=_JWT_SECONDS)
            self._until = time.monotonic() + _JWT_REUSE_SECONDS
        return f"Bearer {self._value}"

    def discard(self, authorization: str | None) -> bool:
        self._value = ""
        return True


@dataclass
class _InstallationToken:
    app: GitHub
    installation: int
    scope: Payload | None = None
    """Without one, all that the installation has granted but for pushing."""
    _header: str | None = field(default=None, repr=False)
    _until: float = 0
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def authorization(self) -> str:
        async with self._lock:
            if self._header is None or time.monotonic() >= self._until:
                path = f"/app/installations/{self.installation}/access_tokens"
                reply = await self.app.post(path, self.scope or await self._without_pushing())
                self._header = f"Bearer {reply['token']}"
                self._until = time.monotonic() + _TOKEN_REUSE_SECONDS
            return self._header

    async def _without_pushing(self) -> Payload | None:
        # GitHub takes a list of what to give, and refuses one that names what was not granted.
        granted = await _granted(self.app, self.installation)
        return {"permissions": {**granted, "contents": "read"}} if may_push(granted) else None

    def discard(self, authorization: str | None) -> bool:
        if self._header == authorization:
            self._header = None
        return True


async def _granted(app: GitHub, installation: int) -> Payload:
    permissions: Payload = (await app.get(f"/app/installations/{installation}"))["permissions"]
    return permissions


class App:
    def __init__(self, connection: Connection, app_id: str, private_key: str) -> None:
        # Asking for a token makes no content, so it need not wait its turn.
        self.github = GitHub(replace(connection, write_interval=0), _AppJwt(app_id, private_key))
        """For the calls under `/app`."""
        self.upkeep = GitHub(connection, _AppJwt(app_id, private_key))
        """The same, but paced. A rate limit that it meets holds up no token, and so no review."""
        self.installations: LRUCache[int, GitHub] = LRUCache(_INSTALLATIONS_KEPT)
        self._connection = connection
        self._identity: Identity | None = None

    async def identity(self) -> Identity:
        if self._identity is None:
            reply = await self.github.get("/app")
            self._identity = Identity(reply["id"], reply["slug"])
        return self._identity

    def installation(self, installation: int) -> GitHub:
        if installation not in self.installations:
            token = _InstallationToken(self.github, installation)
            self.installations[installation] = GitHub(self._connection, token)
        return self.installations[installation]

    async def pusher(
        self, github: GitHub, installation: int, repository: int | str, **more: str
    ) -> GitHub | None:
        """Give a job's client a token that may write to one repository, named by its id or its full name.

        `more` are further permissions. None means that the installation has not granted the right.
        """
        if not may_push(await _granted(self.github, installation)):
            return None
        only = (
            {"repository_ids": [repository]}
            if isinstance(repository, int)
            else {"repositories": [repository.partition("/")[2]]}
        )
        scope = {**only, "permissions": MAY_PUSH | more}
        return github.signed_with(_InstallationToken(self.github, installation, scope))
