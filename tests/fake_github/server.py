"""The HTTP side: a thread, and the steps that every request goes through."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import json
import re
import socket
import threading
import time
import traceback
from email.utils import formatdate
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from aiohttp import web

from tests.fake_github import graphql_api, rest  # noqa: F401 (they fill ROUTES)
from tests.fake_github.auth import Caller
from tests.fake_github.base import ApiError, not_found
from tests.fake_github.faults import DISCONNECT, Fault
from tests.fake_github.limits import PrimaryLimitError
from tests.fake_github.log import Exchange
from tests.fake_github.routing import JWT, OPEN, ROUTES, Call, Reply, Route

if TYPE_CHECKING:
    from tests.fake_github.hub import FakeGitHub

API_VERSION = "2022-11-28"
_BY_NAME = re.compile(r"(?:/api/v3)?/repos/([^/]+/[^/?]+)")
_BY_ID = re.compile(r"((?:/api/v3)?)/repositories/(\d+)")


class Server:
    def __init__(self, hub: FakeGitHub) -> None:
        self.hub = hub
        self.in_flight = 0
        self.last_activity = 0.0
        # Storage is another origin, as on GitHub: that is what makes clients drop their token.
        self._sockets = [socket.create_server(("127.0.0.1", 0), backlog=512) for _ in range(2)]
        self.url, self.storage_url = (f"http://127.0.0.1:{each.getsockname()[1]}" for each in self._sockets)
        self.loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="fake-github", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        if self._thread.is_alive():
            self.loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        app = web.Application(client_max_size=64 * 1024 * 1024)
        app.router.add_route("*", r"/{path:[\s\S]*}", self._handle)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        for listener in self._sockets:
            await web.SockSite(runner, listener, backlog=512).start()
        sender = asyncio.create_task(self.hub.webhooks.deliver_forever())
        await self._stopping.wait()
        sender.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await sender
        await runner.cleanup()

    async def _handle(self, request: web.Request) -> web.Response:
        self.in_flight += 1
        try:
            headers = {name.lower(): value for name, value in request.headers.items()}
            path = unquote(request.rel_url.raw_path)
            exchange = Exchange(request.method, path, dict(request.query), headers, time.monotonic())
            reply = self._redirect(exchange, request.raw_path) or await self._answer(
                exchange, await request.read(), f"http://{request.host}" == self.storage_url
            )
            self._record(exchange, reply)
            if reply.status == DISCONNECT and request.transport:
                request.transport.abort()
            return self._respond(reply)
        except ConnectionError:  # the client was killed while it sent
            return web.Response(status=400)
        finally:
            self.last_activity = time.monotonic()
            self.in_flight -= 1

    def _redirect(self, exchange: Exchange, raw_path: str) -> Reply | None:
        """Send a former name on to `/repositories/ID`, and serve that under the present name."""
        with self.hub.lock:
            if by_id := _BY_ID.match(exchange.path):
                names = (each.full_name for each in self.hub.repos.values() if each.id == int(by_id[2]))
                exchange.path = f"{by_id[1]}/repos/{next(names, '-')}{exchange.path[by_id.end() :]}"
            by_name = _BY_NAME.match(raw_path)
            repo = by_name and self.hub.repos.get(by_name[1].lower())
            if not by_name or not repo or repo.full_name.lower() == by_name[1].lower():
                return None
        location = f"{self.hub.api_url}/repositories/{repo.id}{raw_path[by_name.end() :]}"
        status = 301 if exchange.method == "GET" else 307
        return Reply({"message": "Moved Permanently", "url": location}, status, {"Location": location})

    async def _answer(self, exchange: Exchange, raw: bytes, on_storage: bool) -> Reply:
        try:
            route, params = self._find_route(exchange, on_storage)
            _read_body(exchange, raw, route)
            if route.site == "graphql" and raw.replace(b" ", b"").startswith(b'{"query":"mutation'):
                exchange.kind = "write"
            with self.hub.lock:
                call = Call(self.hub, self._identify(exchange, route), exchange, params)
        except ApiError as error:
            return Reply(error.body, error.status, error.headers)
        faults = self.hub.faults.draw(exchange)
        if failure := await _suffer([fault for fault in faults if not fault.after], exchange):
            return failure
        with self.hub.lock:
            reply = self._perform(route, call)
        return await _suffer([fault for fault in faults if fault.after], exchange) or reply

    def _find_route(self, exchange: Exchange, on_storage: bool) -> tuple[Route, dict[str, str]]:
        prefixes = {"api": "/api/v3", "graphql": "/api"} if self.hub.enterprise else {}
        for route in ROUTES:
            prefix = prefixes.get(route.site, "")
            if route.method != exchange.method or (route.site == "storage") != on_storage:
                continue
            if exchange.path.startswith(prefix) and (
                match := route.pattern.fullmatch(exchange.path, len(prefix))
            ):
                exchange.path, exchange.route = exchange.path.removeprefix(prefix), route.template
                exchange.kind = _kind(route)
                return route, match.groupdict()
        raise not_found()

    def _identify(self, exchange: Exchange, route: Route) -> Caller:
        headers, settings = exchange.headers, self.hub.settings
        if route.site in ("web", "storage"):
            return Caller("anonymous")
        if not headers.get("user-agent"):
            raise ApiError(403, "Request forbidden by administrative rules. Send a User-Agent header.")
        version = headers.get("x-github-api-version", API_VERSION if settings.unversioned_requests else None)
        if route.site == "api" and version != API_VERSION:
            raise ApiError(400, f"Send the header X-GitHub-Api-Version: {API_VERSION}, not {version}.")
        caller = self.hub.tokens.identify(headers.get("authorization"), route.need == JWT)
        exchange.caller, exchange.permissions = caller.budget, caller.permissions
        may_be_anonymous = settings.anonymous_reads and route.method == "GET"
        if caller.kind == "anonymous" and route.need != OPEN and not may_be_anonymous:
            raise ApiError(401, "Requires authentication")
        return caller

    def _perform(self, route: Route, call: Call) -> Reply:
        limits, budget = self.hub.limits, call.caller.budget
        resource = "graphql" if route.site == "graphql" else "core"
        metered = route.need not in (JWT, OPEN)
        try:
            if metered:
                limits.admit(budget, resource, call.exchange.kind == "write")
            if ":" in route.need:
                call.require(route.need)
            result = route.endpoint(call)
            reply = result if isinstance(result, Reply) else Reply(result)
        except ApiError as error:
            reply = Reply(error.body, error.status, error.headers)
            if isinstance(error, PrimaryLimitError) and resource == "graphql":
                reply = Reply({"errors": [{"type": "RATE_LIMITED", "message": str(error)}]})
        except Exception:
            self.hub.problems.append(f"a crash in {route.method} {route.template}:\n{traceback.format_exc()}")
            reply = Reply({"message": "The fake GitHub crashed"}, 500)
        if route.method == "GET" and route.site == "api" and reply.status == 200:
            reply = _conditional(reply, call.exchange)
        if metered:
            limits.window(budget, resource).used -= reply.status == 304
            reply.headers |= limits.headers(budget, resource)
        return reply

    def _record(self, exchange: Exchange, reply: Reply) -> None:
        exchange.status = reply.status
        if reply.status >= 400 and isinstance(reply.body, dict):
            exchange.error = f"{reply.body['message']} {reply.body.get('errors', '')}".strip()
        with self.hub.lock:
            self.hub.log.all.append(exchange)
            for observer in self.hub.observers:
                observer.exchanged(exchange, reply.body)

    def _respond(self, reply: Reply) -> web.Response:
        headers = {"Date": formatdate(time.time() + self.hub.settings.clock_skew, usegmt=True)}
        if self.hub.enterprise:
            headers["X-GitHub-Enterprise-Version"] = "3.19.0"
        if reply.body is not None:
            headers["Content-Type"] = "application/json; charset=utf-8"
        return web.Response(status=reply.status or 500, body=_encode(reply), headers=headers | reply.headers)


def _kind(route: Route) -> str:
    if route.site in ("web", "storage"):
        return "download" if route.site == "storage" else "other"
    if route.template.endswith("/access_tokens"):
        return "token"
    return "read" if route.method == "GET" or route.site == "graphql" else "write"


def _read_body(exchange: Exchange, raw: bytes, route: Route) -> None:
    try:
        if raw:
            exchange.body = dict(parse_qsl(raw.decode())) if route.site == "web" else json.loads(raw)
            json.dumps(exchange.body, ensure_ascii=False).encode()  # refuses half a surrogate pair
    except ValueError:
        exchange.body = None
        raise ApiError(400, "Problems parsing JSON") from None


def _encode(reply: Reply) -> bytes | None:
    if reply.body is None or isinstance(reply.body, bytes):
        return reply.body
    return json.dumps(reply.body, ensure_ascii=False).encode(errors="replace")


def _conditional(reply: Reply, exchange: Exchange) -> Reply:
    etag = f'W/"{hashlib.sha1(_encode(reply) or b"").hexdigest()}"'
    if exchange.headers.get("if-none-match") == etag:
        return Reply(None, 304, {"ETag": etag})
    reply.headers["ETag"] = etag
    return reply


async def _suffer(faults: list[Fault], exchange: Exchange) -> Reply | None:
    failure = None
    for fault in faults:
        fault.reached.set()
        await asyncio.sleep(fault.seconds)
        while fault.holds and not fault.released.is_set():
            await asyncio.sleep(0.01)
        if fault.status in (502, 503, 504):  # these come from a proxy, which does not speak JSON
            failure = Reply(b"<html><h1>Unicorn!</h1></html>", fault.status, {"Content-Type": "text/html"})
        elif fault.status is not None:
            failure = Reply({"message": "Server Error" if fault.status >= 500 else "Refused"}, fault.status)
    exchange.injected = failure is not None
    return failure
