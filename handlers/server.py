"""The App's HTTP side: verify a delivery, store its jobs, and only then answer."""

import asyncio
import logging
import os
import re
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import replace

from aiohttp import web
from gidgethub import BadRequest, ValidationFailure, sansio

from bot import limits
from bot.errors import InputError
from bot.github.auth import App
from bot.github.client import connect
from bot.github.errors import TRANSIENT, GitHubError
from bot.jobs.analyst import Analyst
from bot.jobs.queue import JobQueue, open_queue
from bot.jobs.runner import Runner
from handlers.events import jobs_for
from handlers.jobs import JOBS
from handlers.settings import Settings

logger = logging.getLogger(__name__)

WEBHOOK_PATH = "/api/github/webhooks"
QUEUE = web.AppKey("queue", JobQueue)
SETTINGS = web.AppKey("settings", Settings)

# gidgethub would also take SHA-1, and fails on a signature that is not ASCII.
_SIGNATURE = re.compile("sha256=[0-9a-f]{64}")
_DELIVERY = re.compile(r"[\w-]{1,100}", re.ASCII)
_SIGN_IN_SECONDS = 5
_HEALTH_SECONDS = 5


async def receive_webhook(request: web.Request) -> web.Response:
    if not _SIGNATURE.fullmatch(request.headers.get("x-hub-signature-256", "")):
        raise web.HTTPUnauthorized(text="X-Hub-Signature-256 is missing or malformed\n")
    body = await request.read()
    try:
        event = sansio.Event.from_http(request.headers, body, secret=request.app[SETTINGS].webhook_secret)
        if not _DELIVERY.fullmatch(event.delivery_id):
            raise ValueError("X-GitHub-Delivery is not a GUID")
        jobs = jobs_for(event.event, event.data)
    except ValidationFailure:
        logger.warning("Refused a delivery whose signature does not match WEBHOOK_SECRET")
        raise web.HTTPUnauthorized(text="The signature does not match\n") from None
    except (BadRequest, LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        logger.warning("Refused a signed delivery that is not one of GitHub's events: %r", error)
        raise web.HTTPBadRequest(text=f"Not one of GitHub's events: {error!r}\n") from None
    for job in jobs:
        await request.app[QUEUE].enqueue(replace(job, delivery=event.delivery_id))
    return web.json_response({"jobs": len(jobs)}, status=202)


async def report_health(request: web.Request) -> web.Response:
    try:
        async with asyncio.timeout(_HEALTH_SECONDS):
            unfinished = await request.app[QUEUE].unfinished()
    except Exception as error:
        logger.error("The database does not answer: %s", type(error).__name__)
        return web.json_response({"status": "the database does not answer"}, status=503)
    return web.json_response({"status": "ok", "unfinished_jobs": unfinished})


def make_app(settings: Settings, queue: JobQueue) -> web.Application:
    # GitHub compresses nothing, and the signature is of the bytes as they were sent.
    app = web.Application(client_max_size=limits.WEBHOOK_BYTES, handler_args={"auto_decompress": False})
    app[SETTINGS], app[QUEUE] = settings, queue
    app.router.add_post(WEBHOOK_PATH, receive_webhook)
    app.router.add_get("/healthz", report_health)
    return app


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[str]:
    """Serve until the block ends, and give the address. On the way out, running jobs may finish."""
    jobs = settings.jobs
    async with AsyncExitStack() as stack:
        # First, so that a taken port stops us before we resume any job.
        listener = stack.enter_context(closing(_listen(settings.host, settings.port)))
        port = listener.getsockname()[1]
        connection = await stack.enter_async_context(
            connect(settings.api_url, write_interval=jobs.write_interval)
        )
        app = App(connection, settings.app_id, settings.private_key)
        await _sign_in(app, settings)
        analyst = Analyst(deadline=jobs.parse_deadline, memory_mib=jobs.worker_memory_mib)
        runner = Runner(JOBS, app, await stack.enter_async_context(analyst), jobs)
        replica = f"{socket.gethostname()}:{port}"
        queue = await stack.enter_async_context(open_queue(runner, settings.database_url, replica))
        http = web.AppRunner(make_app(settings, queue), access_log=None, shutdown_timeout=5)
        await http.setup()
        stack.push_async_callback(http.cleanup)
        await web.SockSite(http, listener, backlog=1024).start()
        yield f"http://{f'[{settings.host}]' if ':' in settings.host else settings.host}:{port}"


async def serve(settings: Settings) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with running(settings) as address:
        logger.info("Listening on %s%s", address, WEBHOOK_PATH)
        await stopping.wait()
        logger.info("Stopping; jobs that do not finish now resume at the next start")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
        raise InputError(f"cannot listen on HOST {host} and PORT {port}: {cause}") from None


async def _sign_in(app: App, settings: Settings) -> None:
    """Refuse wrong credentials now. An outage must not stop us from storing deliveries."""
    try:
        async with asyncio.timeout(_SIGN_IN_SECONDS):
            logger.info("Signed in as %s", (await app.identity()).login)
    except (*TRANSIENT, TimeoutError) as error:
        logger.warning("GitHub does not answer yet: %s", str(error) or "timed out")
    except GitHubError as error:
        raise InputError(
            f"{settings.api_url} does not accept APP_ID {settings.app_id} with this private key "
            f"({error}); check both, GITHUB_API_URL, and this machine's clock"
        ) from None
