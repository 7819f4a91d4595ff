"""The fake as a whole: its state, its life cycle, and ways to wait for the App."""

from __future__ import annotations

import asyncio
import itertools
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

import jwt

from tests.fake_github.accounts import App, Installation, User, manifest, signing_key
from tests.fake_github.auth import Tokens
from tests.fake_github.base import MAINTAINER, Json, locked
from tests.fake_github.faults import Faults
from tests.fake_github.gitstore import Files
from tests.fake_github.limits import RateLimits
from tests.fake_github.log import Observer, RequestLog
from tests.fake_github.repo import Repo
from tests.fake_github.server import Server
from tests.fake_github.settings import Settings
from tests.fake_github.webhooks import Webhooks

_Value = TypeVar("_Value")
_POLL_SECONDS = 0.02


class FakeGitHub:
    """Starts serving when it is made. Use it in a `with` block, or call `close`."""

    def __init__(
        self,
        *,
        enterprise: bool = False,
        permissions: Mapping[str, str] | None = None,
        events: Iterable[str] | None = None,
        **settings: Any,
    ) -> None:
        self.hub = self
        self.lock = threading.RLock()
        self.enterprise = enterprise
        self.settings = Settings(**settings)
        self._ids = itertools.count(3_000_000_001)  # past 32 bits, as GitHub's are
        self._advanced = 0.0
        self.users: dict[str, User] = {}
        self.repos: dict[str, Repo] = {}  # by former names too
        self.installations: dict[int, Installation] = {}
        granted = dict(manifest()["default_permissions"] if permissions is None else permissions)
        subscribed = list(manifest()["default_events"] if events is None else events)
        self.app = App(self, 4242, "skipwarden", manifest()["name"], granted, subscribed)
        self.actions_app = App(self, 15368, "github-actions", "GitHub Actions", {"checks": "write"}, [])
        self.manifests: dict[str, Json] = {}  # registrations in progress, by their code
        self.downloads: dict[str, tuple[float, str, bytes]] = {}  # link -> expiry, media type, content
        self.tokens = Tokens(self)
        self.limits = RateLimits(self)
        self.faults = Faults(self)
        self.log = RequestLog()
        self.webhooks = Webhooks(self)
        self.observers: list[Observer] = []
        self.problems: list[str] = []  # crashes of the fake and breaches of the contract; `close` raises them
        if os.environ.get("FAKE_GITHUB_CONTRACT"):
            from tests.contract.checker import ContractChecker

            self.observers.append(ContractChecker(self.problems))
        self._folder = tempfile.TemporaryDirectory(prefix="fake-github-")
        self.folder = Path(self._folder.name)
        self.server = Server(self)
        self.web_url = self.server.url
        self.api_url = self.web_url + ("/api/v3" if enterprise else "")
        self.graphql_url = self.web_url + ("/api/graphql" if enterprise else "/graphql")
        self.server.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.faults.clear()
        self.server.stop()
        for repo in set(self.repos.values()):
            repo.git.close()
        self._folder.cleanup()
        if self.problems:
            raise AssertionError("The fake GitHub saw:\n" + "\n".join(dict.fromkeys(self.problems)))

    def next_id(self) -> int:
        return next(self._ids)

    def now(self) -> float:
        return time.time() + self._advanced

    @locked
    def advance(self, seconds: float) -> None:
        """Date all that happens from now on this much later. Tokens and rate limits keep real time."""
        self._advanced += seconds

    @locked
    def user(self, login: str, kind: str = "User") -> User:
        if login.lower() not in self.users:
            self.users[login.lower()] = User(self, self.next_id(), login, "Bot" if "[bot]" in login else kind)
        return self.users[login.lower()]

    @locked
    def create_repo(
        self,
        name: str = "acme/widgets",
        files: Files | None = None,
        *,
        private: bool = False,
        installed: bool = True,
        default_branch: str = "main",
        clone_of: Path | str | None = None,
    ) -> Repo:
        """`clone_of` is a clone on disk, whose objects, branches and tags are borrowed and never changed."""
        owner, _, short_name = name.partition("/")
        repo = Repo(
            self, self.user(owner, "Organization"), short_name, private, default_branch, clone_of=clone_of
        )
        if files or not clone_of:
            repo.commit(files or {"README.md": f"# {short_name}\n"}, message="Start")
        if installed:
            self.install(repo)
        return repo

    @locked
    def install(self, repo: Repo) -> Installation:
        """Add a repository to its owner's installation: there is one for each owner."""
        installation = next(
            (each for each in self.installations.values() if each.account is repo.owner), None
        )
        if not installation:
            installation = Installation(
                self, self.next_id(), repo.owner, dict(self.app.permissions), self.now()
            )
            self.installations[installation.id] = installation
        installation.repos.append(repo)
        return installation

    def app_env(self) -> dict[str, str]:
        """The environment that makes `skipwarden` this App, on this GitHub."""
        return {
            "APP_ID": str(self.app.id),
            "PRIVATE_KEY": self.app.private_key,
            "WEBHOOK_SECRET": self.app.webhook_secret,
            "GITHUB_API_URL": self.api_url,
        }

    def jwt(self, **claims: Any) -> str:
        now = int(time.time())
        usual = {"iat": now - 60, "exp": now + 540, "iss": str(self.app.id)}
        return jwt.encode(usual | claims, signing_key(), "RS256")

    @locked
    def installation_token(self, repo: Repo) -> str:
        return self.tokens.for_installation(repo.installation)

    @locked
    def personal_token(self, login: str = MAINTAINER) -> str:
        return self.tokens.for_person(self.user(login))

    @locked
    def expire_tokens(self) -> None:
        """End every installation token now, before the time that it was promised for."""
        for caller in self.tokens.issued.values():
            if caller.installation:
                caller.expires = 0

    def wait_for(self, condition: Callable[[], _Value | None], timeout: float = 30) -> _Value:
        """Block until the condition gives something true, and return that."""
        deadline = time.monotonic() + timeout
        while True:
            with self.lock:
                if value := condition():
                    return value
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still false after {timeout} s.\n{self._recent_traffic()}")
            time.sleep(_POLL_SECONDS)

    async def until(self, condition: Callable[[], _Value | None], timeout: float = 30) -> _Value:
        """`wait_for`, for a test whose event loop also runs the App."""
        return await asyncio.to_thread(self.wait_for, condition, timeout)

    def settle(self, quiet: float = 0.5, timeout: float = 30) -> None:
        """Block until nothing has moved for `quiet` seconds. Prefer `wait_for` where it fits."""
        started = time.monotonic()

        def is_quiet() -> bool:
            moved = max(started, self.server.last_activity, self.webhooks.last_activity)
            return (
                not (self.server.in_flight or self.webhooks.in_flight) and time.monotonic() - moved >= quiet
            )

        self.wait_for(is_quiet, timeout)

    def _recent_traffic(self) -> str:
        webhooks = [
            f"  {each.event}.{each.action} -> {each.status}" for each in self.webhooks.deliveries[-8:]
        ]
        requests = [f"  {each}" for each in self.log.all[-15:]]
        return "\n".join(["Last webhooks:", *webhooks, "Last requests:", *requests, *self.problems])
