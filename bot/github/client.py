"""GitHub's REST and GraphQL APIs, for one installation or one token.

Reads are retried here. Writes never are: after a 5xx the write may have taken effect, so the
caller must list what exists before it writes again.
"""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import urlencode

import aiohttp
from cachetools import LRUCache
from gidgethub import sansio
from yarl import URL

from bot.github.errors import (
    ForbiddenError,
    GitHubError,
    NotFoundError,
    OverBudgetError,
    RateLimitError,
    TooLargeError,
    UnavailableError,
    error_for,
    graphql_error,
)
from bot.github.proxy import proxy_for
from bot.limits import MIB

T = TypeVar("T")

DEFAULT_API_URL = "https://api.github.com"
API_VERSION = "2022-11-28"
Payload = Mapping[str, Any]
"""A JSON object that GitHub sent."""

JSON = "application/vnd.github+json"
RAW = "application/vnd.github.raw+json"
PAGE_SIZE = 100

_READ_ATTEMPTS = 3
_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REDIRECTS = 5
_CACHE_BYTES = 32 * MIB
_CACHED_REPLY_BYTES = MIB
_CALL_TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=10)
_DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=60)

WriteGuard = Callable[[], None]
"""Raises if the running job may no longer write, as when another replica has taken it over."""
Pause = Callable[[], AbstractAsyncContextManager[object]]
"""Entered while a job only waits, so that another can have its slot."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Credentials(Protocol):
    async def authorization(self) -> str | None:
        """Return the value of the Authorization header."""

    def discard(self, authorization: str | None) -> bool:
        """Forget a value that was refused, and say whether another can be had."""


@dataclass(frozen=True)
class Token:
    """A token that the user gave us; None calls anonymously."""

    value: str | None = field(repr=False)

    async def authorization(self) -> str | None:
        return f"Bearer {self.value}" if self.value else None

    def discard(self, authorization: str | None) -> bool:
        return False


@dataclass(frozen=True)
class Connection:
    """What all the clients of one process share."""

    session: aiohttp.ClientSession
    api_url: str = DEFAULT_API_URL
    write_interval: float = 1.0
    """Seconds between one client's writes, as GitHub asks."""
    retry_delay: float = 0.5
    replies: LRUCache[tuple[object, str], Response] = field(
        default_factory=lambda: LRUCache(_CACHE_BYTES, getsizeof=lambda reply: len(reply.body) + 2048)
    )
    """For conditional requests."""

    @property
    def graphql_url(self) -> str:
        root = self.api_url.rstrip("/")
        return f"{root.removesuffix('/v3') if root.endswith('/api/v3') else root}/graphql"


@dataclass(eq=False)
class Account:
    """One installation's or token's budgets. Caches are kept by it, so that no two share anything."""

    remaining: dict[str, int] = field(default_factory=dict)
    """The calls left this hour, by GitHub's name for the budget."""
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_write: float = 0
    limited_until: float = 0
    calls: int = 0
    """REST calls so far. GitHub counts GraphQL apart."""
    budget: float = math.inf
    """After this many, a job goes without what it can: downloads, and the lists of a run."""
    is_over_budget: bool = False
    """Something was left unread for that."""

    def afford(self, calls: int = 1) -> None:
        if self.calls + calls > self.budget:
            self.is_over_budget = True
            raise OverBudgetError(f"past the budget of {self.budget:,} API calls")


class GitHub:
    """Paths start at the API's root, as in `/repos/o/r/pulls/1`. Quote users' text in them."""

    def __init__(self, connection: Connection, credentials: Credentials) -> None:
        self.connection = connection
        self.account = Account()
        self._credentials = credentials
        self._before_write: WriteGuard | None = None
        self._pause: Pause = nullcontext

    def guarded(self, before_write: WriteGuard | None, pause: Pause = nullcontext) -> "GitHub":
        """Return a client of the same account for one job."""
        client = copy(self)
        client._before_write, client._pause = before_write, pause
        return client

    def signed_with(self, credentials: Credentials) -> "GitHub":
        """Return this client with another token of the same account."""
        client = copy(self)
        client._credentials = credentials
        return client

    async def get(self, path: str, **params: str | int) -> Any:
        return _decode(await self._get(self._url(path, params)))[0]

    async def pages(self, path: str, *, key: str | None = None, **params: str | int) -> AsyncIterator[Any]:
        """Yield every item of a list. `key` names the list where the reply is an object."""
        size = int(params.get("per_page", PAGE_SIZE))
        url: str | None = self._url(path, {**params, "per_page": size})
        while url:
            data, following = _decode(await self._get(url))
            items = data[key] if key else data
            if len(items) >= size and not following:
                # A full last page keeps its ETag when another page appears after it.
                self.connection.replies.pop((self.account, url), None)
            for item in items:
                yield item
            url = following

    async def get_all(self, path: str, *, key: str | None = None, **params: str | int) -> list[Any]:
        return [item async for item in self.pages(path, key=key, **params)]

    async def post(self, path: str, data: Any = None) -> Any:
        return await self._write("POST", path, data)

    async def patch(self, path: str, data: Any) -> Any:
        return await self._write("PATCH", path, data)

    async def put(self, path: str, data: Any) -> Any:
        return await self._write("PUT", path, data)

    async def delete(self, path: str) -> None:
        await self._write("DELETE", path, None)

    async def graphql(self, query: str, **variables: Any) -> Any:
        """Run a query, never a mutation, and return its `data`. What was not found is None in it."""
        request = {"query": query, "variables": variables}
        reply = await self.retrying(lambda: self._call("POST", self.connection.graphql_url, None, request))
        return self._answer(reply)["data"]

    async def mutate(self, mutation: str, **variables: Any) -> None:
        """A write like any other. Unlike in a query, a field that is refused or missing is a failure."""
        await self._await_turn()
        request = {"query": mutation, "variables": variables}
        answer = self._answer(await self._call("POST", self.connection.graphql_url, None, request))
        for error in answer.get("errors") or ():
            kind = NotFoundError if error.get("type") == "NOT_FOUND" else ForbiddenError
            raise kind(str(error.get("message")), call="GraphQL")

    def _answer(self, reply: Response) -> Payload:
        answer = _decode(reply)[0]
        if not isinstance(answer, dict):
            raise UnavailableError("the reply is not JSON", call="GraphQL")
        if error := graphql_error(answer, reply.headers):
            raise self._noted(error)
        return answer

    async def download(
        self, path: str, *, limit: int, accept: str = JSON, **params: str | int
    ) -> AsyncIterator[bytes]:
        """Stream a body of at most `limit` bytes. To stop early, wrap this in `contextlib.aclosing`."""
        self.account.afford()
        size = 0
        async with self._open("GET", self._url(path, params), {"accept": accept}, stream=True) as response:
            async for chunk in response.content.iter_chunked(64 * 1024):
                size += len(chunk)
                if max(size, response.content_length or 0) > limit:
                    raise TooLargeError(f"larger than the limit of {limit:,} bytes", call=f"GET {path}")
                yield chunk

    async def get_bytes(self, path: str, *, limit: int, **params: str | int) -> bytes:
        """Read a file or a blob as it is stored."""

        async def read() -> bytes:
            return b"".join([chunk async for chunk in self.download(path, limit=limit, accept=RAW, **params)])

        return await self.retrying(read)

    def _url(self, path: str, params: Mapping[str, str | int]) -> str:
        url = sansio.format_url(path, None, base_url=self.connection.api_url)
        return f"{url}{'&' if '?' in url else '?'}{urlencode(params)}" if params else url

    async def _get(self, url: str) -> Response:
        cache = self.connection.replies
        known = cache.get((self.account, url))
        headers = {"if-none-match": known.headers["etag"]} if known else None
        reply = await self.retrying(lambda: self._call("GET", url, headers, None))
        if known and reply.status == 304:
            return known
        if "etag" in reply.headers and len(reply.body) <= _CACHED_REPLY_BYTES:
            cache[self.account, url] = reply
        return reply

    async def retrying(self, read: Callable[[], Awaitable[T]]) -> T:
        for attempt in range(_READ_ATTEMPTS - 1):
            try:
                return await read()
            except UnavailableError:
                await asyncio.sleep(self.connection.retry_delay * 2**attempt)
        return await read()

    async def _write(self, method: str, path: str, data: Any) -> Any:
        await self._await_turn()
        return _decode(await self._call(method, self._url(path, {}), None, data))[0]

    async def _await_turn(self) -> None:
        async with self._pause(), self.account.writing:
            await asyncio.sleep(max(self.account.next_write - time.monotonic(), 0))
            self.account.next_write = time.monotonic() + self.connection.write_interval
        # Last, since the wait above and a new token can both take long.
        await self._credentials.authorization()
        if self._before_write:
            self._before_write()

    async def _call(self, method: str, url: str, headers: Mapping[str, str] | None, data: Any) -> Response:
        async with self._open(method, url, headers or {}, data) as response:
            return Response(response.status, response.headers, await response.read())

    @asynccontextmanager
    async def _open(
        self, method: str, url: str, headers: Mapping[str, str], data: Any = None, *, stream: bool = False
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        target = URL(url, encoded=True)
        call = f"{method} {target.path}"
        if (wait := self.account.limited_until - time.monotonic()) > 0:
            raise RateLimitError("waiting for the rate limit to pass", wait=wait, call=call)
        if not self._is_api(target):
            raise GitHubError(f"{target.host} is not the configured GitHub host", call=call)
        self.account.calls += url != self.connection.graphql_url
        try:
            async with await self._follow(method, target, headers, data, stream) as response:
                if response.status >= 300 and response.status != 304:
                    raise self._noted(
                        error_for(call, response.status, response.headers, await response.read())
                    )
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            # aiohttp's own text can hold the signed address of a download.
            cause = f"no answer from {target.host} ({type(error).__name__})"
            raise UnavailableError(cause, call=call) from None

    async def _follow(
        self, method: str, url: URL, headers: Mapping[str, str], data: Any, stream: bool
    ) -> aiohttp.ClientResponse:
        """Follow redirects ourselves: aiohttp would turn a POST into a GET, and requote signed links."""
        may_refresh = True
        hops = 0
        while True:
            authorization = await self._credentials.authorization()
            sent = sansio.create_headers("skipwarden", accept=JSON) | dict(headers)
            sent["x-github-api-version"] = API_VERSION
            if authorization:
                sent["authorization"] = authorization
            if data is not None:
                sent["content-type"] = "application/json"
            response = await self.connection.session.request(
                method,
                url,
                headers=sent,
                data=None if data is None else json.dumps(data).encode(),
                allow_redirects=False,
                proxy=proxy_for(url),
                timeout=_DOWNLOAD_TIMEOUT if stream else _CALL_TIMEOUT,
            )
            if (left := response.headers.get("x-ratelimit-remaining", "")).isdecimal():
                self.account.remaining[response.headers.get("x-ratelimit-resource", "core")] = int(left)
            if response.status == 401 and may_refresh and self._credentials.discard(authorization):
                may_refresh = False
            elif response.status in _REDIRECTS and "location" in response.headers and hops < _MAX_REDIRECTS:
                hops += 1
                url = url.join(URL(response.headers["location"], encoded=True))
                if stream and response.status == 302:
                    # A signed link to storage, which refuses our token even where it shares the host.
                    response.release()
                    return await self.connection.session.get(
                        url,
                        headers={"user-agent": "skipwarden"},
                        proxy=proxy_for(url),
                        timeout=_DOWNLOAD_TIMEOUT,
                    )
                if not self._is_api(url):
                    return response
            else:
                return response
            response.release()

    def _noted(self, error: GitHubError) -> GitHubError:
        if isinstance(error, RateLimitError):
            self.account.limited_until = time.monotonic() + error.wait
        return error

    def _is_api(self, url: URL) -> bool:
        api = URL(self.connection.api_url)
        return (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)


@asynccontextmanager
async def connect(api_url: str, *, write_interval: float = 1.0) -> AsyncIterator[Connection]:
    """Open the process's connection. With a token: `GitHub(connection, Token(value))`."""
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        yield Connection(session, api_url, write_interval, retry_delay=min(write_interval, 1.0) / 2)


def _decode(reply: Response) -> tuple[Any, str | None]:
    """Return the reply's value and the address of the next page."""
    try:
        data, _, following = sansio.decipher_response(*reply)
    except ValueError:
        raise UnavailableError("GitHub's reply is damaged") from None
    return data, following
