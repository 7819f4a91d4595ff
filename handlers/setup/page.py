"""The three steps of set-up over HTTP: ask, send the browser to GitHub, and take what it brings back."""

import asyncio
import json
import logging
import os
import re
import secrets
import signal
import socket
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from bot.errors import InputError
from handlers import credentials
from handlers.addresses import WEBHOOK_PATH, web_url
from handlers.setup import registration
from templates.environment import render

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_COOKIE = "skipwarden-setup"
_CONFIRM, _CALLBACK = "/confirm", "/callback"
# Any port, since `ssh -L` may map another to ours.
_LOCAL_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.ASCII | re.IGNORECASE)
# A tunnel for the webhook may already lead here, and its visitors arrive from loopback too.
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Answers:
    """The form as it was last sent. It is kept here so that every page is a GET, which Back can repeat."""

    typed: dict[str, str] = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    may_push: bool = False


class SetupPage:
    def __init__(self, api: str, path: Path, host: str, port: int) -> None:
        """The App will listen on `host` and `port`."""
        self.port = port
        self.is_saved = False
        self.ended = asyncio.Event()
        self._api = api
        self._path = path
        self._host = _LOOPBACK if host in ("0.0.0.0", "::") else host
        self._state = secrets.token_urlsafe(32)
        self._answers = Answers()
        self._webhook = ""
        self._redeeming = asyncio.Lock()
        self._registered: registration.Registered | None = None

    def application(self) -> web.Application:
        app = web.Application(middlewares=[_local_visitors_only])
        app.router.add_get("/", self._ask)
        app.router.add_post("/", self._take_answers)
        app.router.add_get(_CONFIRM, self._confirm)
        app.router.add_get(_CALLBACK, self._finish, allow_head=False)
        app.router.add_get("/healthz", _not_ready)
        app.router.add_post(WEBHOOK_PATH, _not_ready)
        return app

    def last_page(self) -> list[web.RouteDef]:
        """Routes for the App, so that Back and reload still say what is left to do."""

        async def show(request: web.Request) -> web.Response:
            # The App may be public, so only the browser that registered it gets the page.
            if not self._is_state(request.query.get("state") or request.cookies.get(_COOKIE, "")):
                raise web.HTTPNotFound
            return self._done()

        return [web.get(path, show) for path in ("/", _CONFIRM, _CALLBACK)]

    async def _ask(self, request: web.Request) -> web.Response:
        self._refuse_if_saved()
        answers = self._answers
        return self._page("ask", typed=answers.typed, mistakes=answers.mistakes, may_push=answers.may_push)

    async def _take_answers(self, request: web.Request) -> web.Response:
        self._refuse_if_saved()
        form = await request.post()
        readers = {"webhook": registration.webhook_address, "organisation": registration.organisation_login}
        typed = {name: str(form.get(name, "")) for name in readers}
        answers = self._answers = Answers(typed, may_push=form.get("push") == "on")
        for name, read in readers.items():
            try:
                answers.values[name] = read(answers.typed[name], self._api)
            except InputError as error:
                answers.mistakes[name] = str(error)
        raise web.HTTPSeeOther(
            "/" if answers.mistakes else _CONFIRM, headers=_new_cookie(secrets.token_hex(4))
        )

    async def _confirm(self, request: web.Request) -> web.Response:
        self._refuse_if_saved()
        if self._answers.mistakes or not self._answers.values:
            raise web.HTTPSeeOther("/")
        self._webhook, organisation = self._answers.values["webhook"], self._answers.values["organisation"]
        back = f"http://{request.host}{_CALLBACK}"
        manifest = registration.manifest_for(
            self._webhook, organisation, back, may_push=self._answers.may_push
        )
        return self._page(
            "confirm",
            manifest=manifest,
            manifest_json=json.dumps(manifest),
            organisation=organisation,
            action=registration.form_url(self._api, organisation, self._state),
        )

    async def _finish(self, request: web.Request) -> web.Response:
        if not self._is_state(request.query.get("state", "")):
            cause = "This registration did not start on this page, or the server has restarted since."
            return self._page("failed", 403, cause=cause, remedy="restart")
        async with self._redeeming:
            try:
                code = request.query.get("code", "")
                self._registered = self._registered or await registration.redeem(self._api, code)
                if not self.is_saved:
                    credentials.save(self._path, self._registered.credentials)
            except InputError as error:
                remedy = "retry" if isinstance(error, registration.TryAgainError) else "restart"
                return self._page("failed", 502, cause=str(error), remedy=remedy)
            except OSError as error:
                cause = f"The credentials could not be saved as {self._path}: {error.strerror}."
                return self._page("failed", 409, cause=cause, remedy="save")
            self.is_saved = True
        logger.info("Saved the credentials as %s", self._path)
        logger.info("Install the App at %s", self._registered.install_url)
        self.ended.set()
        response = self._done()
        response.headers.update(_new_cookie(self._state))
        return response

    def _is_state(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self._state.encode())

    def _done(self) -> web.Response:
        target = URL.build(scheme="http", host=self._host, port=self.port, path=WEBHOOK_PATH)
        return self._page("done", app=self._registered, webhook=self._webhook, target=target)

    def _refuse_if_saved(self) -> None:
        """Another server, or a person, may have put credentials there since we started."""
        if os.path.lexists(self._path):
            raise web.HTTPGone(text="Credentials exist now. Restart the server to use them.\n")

    def _page(self, name: str, status: int = 200, **context: object) -> web.Response:
        site = web_url(self._api).partition("://")[2]
        text = render(f"setup/{name}.html.j2", site=site, path=self._path, hook_path=WEBHOOK_PATH, **context)
        body = text.encode(errors="replace")
        return web.Response(
            body=body, status=status, content_type="text/html", charset="utf-8", headers=_HEADERS
        )


def _new_cookie(value: str) -> dict[str, str]:
    """On Back, Chromium shows even a `no-store` page as it was left, unless a cookie has changed since."""
    return {"Set-Cookie": f"{_COOKIE}={value}; HttpOnly; SameSite=Lax"}


@web.middleware
async def _local_visitors_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Whoever uses this page decides which App we become. A foreign site's name can resolve to loopback."""
    host = request.headers.get("host", "")
    is_proxied = any(name in request.headers for name in _PROXY_HEADERS)
    is_cross_site = request.headers.get("origin", f"http://{host}") != f"http://{host}"
    if not _LOCAL_HOST.fullmatch(host) or is_proxied or (is_cross_site and request.method == "POST"):
        raise web.HTTPForbidden(
            text="Skipwarden is not set up. Open the address in its log, on its machine.\n"
        )
    return await handler(request)


async def _not_ready(request: web.Request) -> web.Response:
    return web.json_response({"status": "not set up"}, status=503)


async def serve_setup(api: str, path: Path, host: str, port: int) -> SetupPage:
    """Serve until the credentials are saved, or we are told to stop."""
    credentials.check_can_save(path)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot serve the set-up page on PORT {port}: {cause}") from None
    with closing(listener):
        port = int(listener.getsockname()[1])
        page = SetupPage(api, path, host, port)
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(number, page.ended.set)
        # No access log: the callback's address holds the code.
        runner = web.AppRunner(page.application(), access_log=None, shutdown_timeout=5)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            logger.warning("No credentials yet. To register the App, open http://%s:%d/", _LOOPBACK, port)
            await page.ended.wait()
        finally:
            await runner.cleanup()  # It lets the last page go out first.
    return page
