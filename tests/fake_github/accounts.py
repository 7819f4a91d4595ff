"""People, Apps and installations."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.fake_github.base import MAINTAINER, Json, locked
from tests.fake_github.shapes.accounts import installation_json, user_json

if TYPE_CHECKING:
    from tests.fake_github.hub import FakeGitHub
    from tests.fake_github.repo import Repo


@functools.cache
def signing_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@functools.cache
def manifest() -> Json:
    return dict(yaml.safe_load((Path(__file__).parents[2] / "app.yml").read_text(encoding="utf-8")))


@dataclass(eq=False)
class User:
    hub: FakeGitHub = field(repr=False)
    id: int
    login: str
    type: str


@dataclass(eq=False)
class App:
    hub: FakeGitHub = field(repr=False)
    id: int
    slug: str
    name: str
    permissions: dict[str, str]
    events: list[str]
    owner: str = MAINTAINER
    webhook_secret: str = "a secret for tests"

    @property
    def bot(self) -> User:
        return self.hub.user(f"{self.slug}[bot]")

    @property
    def client_id(self) -> str:
        return f"Iv23li{self.id:014}"

    @property
    def private_key(self) -> str:
        # GitHub hands out PKCS#1.
        layout = serialization.PrivateFormat.TraditionalOpenSSL
        return (
            signing_key()
            .private_bytes(serialization.Encoding.PEM, layout, serialization.NoEncryption())
            .decode()
        )


@dataclass(eq=False)
class Installation:
    hub: FakeGitHub = field(repr=False)
    id: int
    account: User
    permissions: dict[str, str]  # what the owner accepted, which can lag behind what the App asks for
    created_at: float
    repos: list[Repo] = field(default_factory=list, repr=False)
    suspended_at: float | None = None

    @locked
    def suspend(self) -> None:
        self.suspended_at = self.hub.now()
        self._announce("suspend")

    @locked
    def unsuspend(self) -> None:
        self.suspended_at = None
        self._announce("unsuspend")

    @locked
    def accept_permissions(self) -> None:
        self.permissions = dict(self.hub.app.permissions)
        self._announce("new_permissions_accepted")

    @locked
    def uninstall(self) -> None:
        self._announce("deleted")
        self.repos = []
        del self.hub.installations[self.id]

    def _announce(self, action: str) -> None:
        sender = user_json(self.hub.user(MAINTAINER))
        payload = {"action": action, "installation": installation_json(self), "sender": sender}
        self.hub.webhooks.announce("installation", payload)
