"""Who is calling, and what they may do."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import jwt

from tests.fake_github.accounts import Installation, User, signing_key
from tests.fake_github.base import ApiError

if TYPE_CHECKING:
    from tests.fake_github.hub import FakeGitHub
    from tests.fake_github.repo import Repo

LEVELS = {"read": 1, "write": 2, "admin": 3}
_JWT_SECONDS = 600


@dataclass(eq=False)
class Caller:
    kind: str  # app, installation, person or anonymous
    user: User | None = None
    installation: Installation | None = None
    permissions: dict[str, str] = field(default_factory=dict)
    only_repos: list[Repo] | None = None
    expires: float = float("inf")

    @property
    def budget(self) -> str:
        """The name under which its requests are counted."""
        if self.installation:
            return f"installation {self.installation.id}"
        return f"user {self.user.login}" if self.user else self.kind

    def is_granted(self, repo: Repo) -> bool:
        if self.installation:
            return repo in self.installation.repos and (self.only_repos is None or repo in self.only_repos)
        return self.user is not None and self.user.login.lower() in repo.collaborators

    def sees(self, repo: Repo) -> bool:
        return not repo.private or self.is_granted(repo)

    def may(self, repo: Repo, need: str) -> bool:
        """`need` is like "checks:write"; "|" separates alternatives."""
        return any(self._may(repo, *choice.split(":")) for choice in need.split("|"))

    def _may(self, repo: Repo, name: str, level: str) -> bool:
        if not self.is_granted(repo):
            return level == "read" and not repo.private
        if self.installation:
            return LEVELS.get(self.permissions.get(name, ""), 0) >= LEVELS[level]
        assert self.user
        return level == "read" or (
            name != "checks" and repo.permission(self.user.login) in ("write", "admin")
        )

    def refusal(self, need: str) -> ApiError:
        who = "integration" if self.installation else "personal access token"
        accepted = {"X-Accepted-GitHub-Permissions": need.replace(":", "=").replace("|", "; ")}
        return ApiError(403, f"Resource not accessible by {who}", headers=accepted)


class Tokens:
    def __init__(self, hub: FakeGitHub) -> None:
        self.hub = hub
        self.issued: dict[str, Caller] = {}

    def for_installation(
        self,
        installation: Installation,
        permissions: dict[str, str] | None = None,
        repos: list[Repo] | None = None,
    ) -> str:
        token = f"ghs_{secrets.token_hex(40)}"  # longer than the 40 characters that old clients assume
        expires = time.time() + self.hub.settings.token_seconds
        granted = {"metadata": "read"} | (permissions or installation.permissions)
        self.issued[token] = Caller("installation", self.hub.app.bot, installation, granted, repos, expires)
        return token

    def for_person(self, user: User) -> str:
        token = f"ghp_{secrets.token_hex(18)}"
        self.issued[token] = Caller("person", user)
        return token

    def identify(self, authorization: str | None, wants_jwt: bool) -> Caller:
        scheme, _, credential = (authorization or "").partition(" ")
        if wants_jwt:
            self._check_jwt(credential if scheme.lower() == "bearer" else "")
            return Caller("app")
        if authorization is None:
            return Caller("anonymous")
        caller = self.issued.get(credential) if scheme.lower() in ("bearer", "token") else None
        if not caller or caller.expires <= time.time():
            raise ApiError(401, "Bad credentials")
        if caller.installation and caller.installation.id not in self.hub.installations:
            raise ApiError(401, "Bad credentials")
        if caller.installation and caller.installation.suspended_at:
            raise ApiError(403, "This installation has been suspended")
        return caller

    def _check_jwt(self, token: str) -> None:
        try:
            # Only the signature here: the claims are judged by GitHub's clock, in GitHub's words.
            claims = jwt.decode(
                token,
                signing_key().public_key(),
                algorithms=["RS256"],
                options={"verify_exp": False, "verify_iat": False, "verify_iss": False},
            )
        except jwt.InvalidTokenError:
            raise ApiError(401, "A JSON web token could not be decoded") from None
        now = time.time() + self.hub.settings.clock_skew
        issued, expires = claims.get("iat"), claims.get("exp")
        if str(claims.get("iss")) not in (str(self.hub.app.id), self.hub.app.client_id):
            raise ApiError(404, "Integration not found")
        if not isinstance(issued, int) or issued > now:
            raise ApiError(
                401,
                "'Issued at' claim ('iat') must be an Integer representing the time that the assertion "
                "was issued",
            )
        if not isinstance(expires, int) or expires <= now:
            raise ApiError(
                401,
                "'Expiration time' claim ('exp') must be a numeric value representing the future time at "
                "which the assertion expires",
            )
        if expires > now + _JWT_SECONDS:
            raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
