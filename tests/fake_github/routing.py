"""What an endpoint is given and gives back, and the table of endpoints."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode

from tests.fake_github.base import Json, found, invalid_request, not_found

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.auth import Caller
    from tests.fake_github.hub import FakeGitHub
    from tests.fake_github.log import Exchange
    from tests.fake_github.repo import Repo

REPO = "/repos/{owner}/{repo}"
JWT, TOKEN, OPEN = "jwt", "token", "open"
_MAY_HOLD_SLASHES = {"basehead", "branch", "name", "path", "ref", "tree_sha"}
_Item = TypeVar("_Item")


@dataclass
class Reply:
    body: Any = None  # bytes are sent as they are, anything else as JSON
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Call:
    hub: FakeGitHub
    caller: Caller
    exchange: Exchange
    params: dict[str, str]

    @property
    def query(self) -> dict[str, str]:
        return self.exchange.query

    @property
    def body(self) -> Json:
        body = {} if self.exchange.body is None else self.exchange.body
        if not isinstance(body, dict):
            raise invalid_request(f"For 'links/0/schema', {body!r} is not an object.")
        return body

    @property
    def user(self) -> User:
        assert self.caller.user
        return self.caller.user

    @property
    def repo(self) -> Repo:
        repo = found(self.hub.repos.get(f"{self.params['owner']}/{self.params['repo']}".lower()))
        if not self.caller.sees(repo):
            raise not_found()
        return repo

    def number(self, name: str) -> int:
        return int(self.params[name])

    def accepts(self, media: str) -> bool:
        accept = self.exchange.headers.get("accept", "")
        return re.search(rf"vnd\.github(\.v3)?\.{media}\b", accept) is not None

    def require(self, need: str) -> None:
        if not self.caller.may(self.repo, need):
            raise self.caller.refusal(need)

    def page_size(self) -> int:
        return min(self._positive("per_page", 30), self.hub.settings.max_page_size)

    def link(self, relation: str, **query: object) -> str:
        address = f"{self.hub.api_url}{quote(self.exchange.path)}?{urlencode({**self.query, **query})}"
        return f'<{address}>; rel="{relation}"'

    def page(self, items: Sequence[_Item], shape: Callable[[_Item], Json], key: str | None = None) -> Reply:
        """One page of a list: bare, or under `key` beside `total_count`."""
        size, number = self.page_size(), self._positive("page", 1)
        last = math.ceil(len(items) / size)
        pages = {"prev": number - 1, "first": 1} if number > 1 else {}
        pages |= {"next": number + 1, "last": last} if number < last else {}
        links = ", ".join(self.link(relation, page=page) for relation, page in pages.items())
        shaped = [shape(item) for item in items[(number - 1) * size : number * size]]
        body = {"total_count": len(items), key: shaped} if key else shaped
        return Reply(body, headers={"Link": links} if links else {})

    def _positive(self, name: str, default: int) -> int:
        value = self.query.get(name, "")
        return int(value) if value.isdecimal() and int(value) else default


def take(body: Json, name: str, kind: type, *, required: bool = False, among: Sequence[str] = ()) -> Any:
    """One field of a request's body, refused as GitHub's schema check would refuse it."""
    if not isinstance(body, dict):
        raise invalid_request(f"For 'items', {body!r} is not an object.")
    if name not in body:
        if required:
            raise invalid_request(f'"{name}" wasn\'t supplied.')
        return None
    value = body[name]
    if type(value) is not kind:
        raise invalid_request(f"For 'properties/{name}', {value!r} is not of type {kind.__name__}.")
    if among and value not in among:
        raise invalid_request(f"{value} is not a member of {list(among)}.")
    return value


Endpoint = Callable[[Call], Reply | Json | list[Json]]


@dataclass
class Route:
    method: str
    template: str
    need: str  # JWT, TOKEN, OPEN, or a permission on the repository such as "checks:write"
    site: str  # api, graphql, web or storage
    endpoint: Endpoint
    pattern: re.Pattern[str]


ROUTES: list[Route] = []


def path_pattern(template: str) -> re.Pattern[str]:
    def parameter(match: re.Match[str]) -> str:
        name = match[1]
        if name.endswith(("_id", "_number")):
            return rf"(?P<{name}>[0-9]+)"
        return f"(?P<{name}>{'.*' if name in _MAY_HOLD_SLASHES else '[^/]+'})"

    return re.compile(re.sub(r"\{(\w+)\}", parameter, template), re.DOTALL)


def route(method: str, template: str, need: str, site: str = "api") -> Callable[[Endpoint], Endpoint]:
    def register(endpoint: Endpoint) -> Endpoint:
        ROUTES.append(Route(method, template, need, site, endpoint, path_pattern(template)))
        # Longest first, or commits/{ref} would take commits/{ref}/status.
        ROUTES.sort(key=lambda each: -each.template.count("/"))
        return endpoint

    return register
