"""The App's HTTP side: verify a delivery, store its jobs, and only then answer."""

import asyncio
import gc
import hmac
import logging
import os
import re
import signal
import socket
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from aiohttp import web
from gidgethub import BadRequest, sansio
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy.exc import SQLAlchemyError

from bot import limits
from bot.errors import InputError
from bot.github.auth import App
from bot.github.client import connect
from bot.github.errors import TRANSIENT, GitHubError
from bot.jobs.ledger.update import sweep_weekly
from bot.jobs.review.finding_counts import findings_metric
from bot.queue import metrics
from bot.queue.database import cause_of
from bot.queue.job import Job
from bot.queue.logs import configure_logging, log_fields
from bot.queue.replica import Replica, open_replica
from bot.queue.runner import JobRunner
from bot.sandbox.pool import Sandbox
from bot.text import plural
from handlers.addresses import WEBHOOK_PATH
from handlers.events import EVENTS, jobs_for
from handlers.jobs import JOBS
from handlers.settings import Settings

logger = logging.getLogger(__name__)

REPLICA = web.AppKey("replica", Replica)
SETTINGS = web.AppKey("settings", Settings)
LARGE_BODIES = web.AppKey("large_bodies", asyncio.Semaphore)

_SIGNATURE = re.compile("sha256=[0-9a-f]{64}")
_DELIVERY = re.compile(r"[\w-]{1,100}", re.ASCII)
# Anyone can send a body, and it must be read whole to be verified. So large ones take turns.
_SMALL_BODY_BYTES = limits.MIB // 2
_LARGE_BODIES_AT_ONCE = 2
# No GitHub waits longer than this for an answer.
_READ_SECONDS = 30
_DATABASE_SECONDS = 8
_SIGN_IN_SECONDS = 5
_CLOSE_SECONDS = 5
_EXIT_SECONDS = 15


async def receive_webhook(request: web.Request) -> web.Response:
    delivery = request.headers.get("x-github-delivery", "")
    with log_fields(delivery=delivery if _DELIVERY.fullmatch(delivery) else None):
        try:
            jobs = await _read_jobs(request)
            await _store(request.app[REPLICA], jobs)
        except web.HTTPError as refusal:
            metrics.DELIVERIES.labels(refusal.status).inc()
            logger.warning("Refused a delivery with %d: %s", refusal.status, refusal.text)
            raise
        metrics.DELIVERIES.labels(202).inc()
        logger.log(logging.INFO if jobs else logging.DEBUG, "Stored %s", plural(len(jobs), "job"))
    return web.json_response({"jobs": len(jobs)}, status=202)


async def _read_jobs(request: web.Request) -> list[Job]:
    signature = request.headers.get("x-hub-signature-256", "")
    if not _SIGNATURE.fullmatch(signature):
        raise web.HTTPUnauthorized(text="X-Hub-Signature-256 is missing or malformed")
    _check_size(request.content_length or 0)
    secret = request.app[SETTINGS].webhook_secret
    body = bytearray()
    try:
        await _read_body(request, body)
        # gidgethub checks this too, but needs a copy of the body, and would also take SHA-1.
        if not hmac.compare_digest(signature, f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"):
            raise web.HTTPUnauthorized(text="The signature does not match WEBHOOK_SECRET")
        event = sansio.Event.from_http(request.headers, bytes(body), secret=secret)
        if not _DELIVERY.fullmatch(event.delivery_id):
            raise ValueError("X-GitHub-Delivery is not a GUID")
        return [replace(job, delivery=event.delivery_id) for job in jobs_for(event.event, event.data)]
    except (BadRequest, LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=f"Not one of GitHub's events: {error!r:.200}") from None
    finally:
        # A refusal's traceback holds this frame until the garbage collector comes by.
        body.clear()


async def _read_body(request: web.Request, body: bytearray) -> None:
    try:
        async with asyncio.timeout(_READ_SECONDS), AsyncExitStack() as turn:
            async for chunk in request.content.iter_any():
                if len(body) <= _SMALL_BODY_BYTES < len(body) + len(chunk):
                    await turn.enter_async_context(request.app[LARGE_BODIES])
                body += chunk
                _check_size(len(body))
    except (TimeoutError, ConnectionError):
        raise web.HTTPRequestTimeout(text="The body did not arrive") from None


def _check_size(size: int) -> None:
    if size > limits.WEBHOOK_BYTES:
        text = f"The body is larger than the limit of {limits.WEBHOOK_BYTES // limits.MIB} MiB"
        raise web.HTTPRequestEntityTooLarge(limits.WEBHOOK_BYTES, size, text=text)


async def _store(replica: Replica, jobs: list[Job]) -> None:
    try:
        async with asyncio.timeout(_DATABASE_SECONDS):
            for job in jobs:
                await replica.queue.enqueue(job)
    except (SQLAlchemyError, TimeoutError) as error:
        _log_outage(error)
        # GitHub records the failure, and we ask for the delivery again later.
        raise web.HTTPServiceUnavailable(text="The database does not answer") from None


async def report_health(request: web.Request) -> web.Response:
    replica = request.app[REPLICA]
    try:
        async with asyncio.timeout(_DATABASE_SECONDS / 2):
            backlog = await replica.store.run(metrics.read_backlog)
    except (SQLAlchemyError, TimeoutError) as error:
        _log_outage(error)
        return web.json_response({"status": "the database does not answer"}, status=503)
    health = {"status": replica.trouble or "ok", "unfinished_jobs": sum(backlog.jobs.values())}
    return web.json_response(health, status=200 if health["status"] == "ok" else 503)


async def report_metrics(request: web.Request) -> web.Response:
    replica, stored = request.app[REPLICA], None
    try:
        async with asyncio.timeout(_DATABASE_SECONDS / 2):
            backlog = await replica.store.run(metrics.read_backlog)
            findings = await replica.store.run(findings_metric)
        stored = [*metrics.queue_metrics(backlog, replica.runner.slots), findings]
    except (SQLAlchemyError, TimeoutError) as error:
        _log_outage(error)
    body = metrics.exposition(replica.runner.app, stored)
    return web.Response(body=body, headers={"content-type": CONTENT_TYPE_PLAIN_0_0_4})


def _log_outage(error: Exception) -> None:
    logger.error("The database does not answer: %s", cause_of(error) or "timed out")


def make_app(settings: Settings, replica: Replica) -> web.Application:
    # GitHub compresses nothing, and the signature is of the bytes as they were sent.
    app = web.Application(handler_args={"auto_decompress": False})
    app[SETTINGS], app[REPLICA] = settings, replica
    app[LARGE_BODIES] = asyncio.Semaphore(_LARGE_BODIES_AT_ONCE)
    app.router.add_post(WEBHOOK_PATH, receive_webhook)
    app.router.add_get("/healthz", report_health)
    app.router.add_get("/metrics", report_metrics)
    return app


@asynccontextmanager
async def running(settings: Settings, pages: Iterable[web.RouteDef] = ()) -> AsyncIterator[str]:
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
        sandbox = Sandbox(deadline=jobs.parse_deadline, memory_mib=jobs.worker_memory_mib)
        runner = JobRunner(JOBS, app, await stack.enter_async_context(sandbox), jobs)
        address = f"{socket.gethostname()}/{settings.host}:{port}"
        replica = await stack.enter_async_context(open_replica(runner, settings.database_url, address))
        site = make_app(settings, replica)
        site.add_routes(pages)
        http = web.AppRunner(site, access_log=None, shutdown_timeout=_CLOSE_SECONDS)
        await http.setup()
        stack.push_async_callback(http.cleanup)
        await web.SockSite(http, listener, backlog=1024).start()
        sweep = partial(sweep_weekly, app.upkeep, replica.store, replica.queue.enqueue)
        await stack.enter_async_context(replica.keeping_up(EVENTS, {"start the weekly ledger sweep": sweep}))
        yield f"http://{f'[{settings.host}]' if ':' in settings.host else settings.host}:{port}"


async def serve(settings: Settings, pages: Iterable[web.RouteDef] = ()) -> None:
    """`pages` are what stays of the set-up page, where this process has just served it."""
    configure_logging(settings.log_level, _secrets(settings))
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with running(settings, pages) as address:
        gc.freeze()  # A collection stops the event loop, so it need not look through all that we imported.
        logger.info("Listening on %s%s", address, WEBHOOK_PATH)
        await stopping.wait()
        logger.info("Stopping; running jobs have %g s to finish", settings.jobs.drain)
        # DBOS waits for a lost database for ever, in threads that would keep the process alive.
        last_resort = threading.Timer(settings.jobs.drain + _EXIT_SECONDS, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()


def _secrets(settings: Settings) -> list[str]:
    passwords = re.findall(r"://[^:/]*:(.*)@", settings.database_url)
    return [settings.webhook_secret, *passwords, *map(unquote, passwords)]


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
