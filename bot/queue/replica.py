"""Start and stop one server's share of the work: the database, the queue and the upkeep."""

import asyncio
import logging
import math
import sqlite3
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from dbos import error as dbos_error
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from bot.errors import InputError
from bot.queue import upkeep, watchdog
from bot.queue.database import cause_of, claim_sqlite, is_sqlite, keep_few_pages
from bot.queue.enqueuer import APPLICATION, APPLICATION_VERSION, QUEUE
from bot.queue.lease import Lease
from bot.queue.queue import JobQueue, wake
from bot.queue.redelivery import Events, request_missed
from bot.queue.runner import JobRunner
from bot.queue.store import Store

_POLL_SECONDS = 0.25
_CONNECT_SECONDS = 10
# Without a limit, each job of a burst would get a thread of its own, and keep it.
_THREADS = 16


@dataclass(frozen=True)
class Replica:
    queue: JobQueue
    store: Store
    runner: JobRunner
    watch: watchdog.Watchdog

    @property
    def trouble(self) -> str | None:
        """Why this replica cannot do its work, though the database may answer reads."""
        if self.queue.enqueuer.is_failing:
            return "the database does not store jobs"
        return "jobs are stuck" if self.watch.sees_stuck_jobs else None

    @asynccontextmanager
    async def keeping_up(self, events: Events, periodic: Mapping[str, upkeep.Chore]) -> AsyncIterator[None]:
        """Do the upkeep. Enter this once we listen, since it makes GitHub send `events` again."""
        github, interval = self.runner.app.upkeep, self.runner.settings.upkeep_interval
        chores = [upkeep.repeating("prune old rows", self._prune, upkeep.PRUNE_INTERVAL)]
        if interval:
            redeliver = partial(request_missed, github, self.store, events, interval)
            periodic = {"ask for missed deliveries": redeliver, **periodic}
            chores += [upkeep.repeating(what, chore, interval) for what, chore in periodic.items()]
        async with AsyncExitStack() as stack:
            for chore in chores:
                await stack.enter_async_context(chore)
            yield

    async def _prune(self) -> None:
        await self.store.run(upkeep.prune_tables)
        await self.queue.prune(upkeep.JOB_SECONDS)


@asynccontextmanager
async def open_replica(runner: JobRunner, database_url: str, address: str) -> AsyncIterator[Replica]:
    """Run jobs until the block ends, starting with those that were left unfinished at this `address`."""
    settings = runner.settings
    async with AsyncExitStack() as stack:
        with _reporting_the_database():
            if is_sqlite(database_url):
                stack.enter_context(claim_sqlite(database_url))
            else:
                database_url = _postgres_url(database_url)
            # Ahead of the launch, which starts jobs at once: they need our tables and our lease.
            DBOS.migrate(database_url)
            store = stack.enter_context(closing(Store(database_url)))
            await store.set_up()
            lease = Lease(store, address, settings.lease) if store.is_shared else None
            if lease:
                await lease.begin()
                stack.push_async_callback(_hand_over, lease)
                await stack.enter_async_context(
                    upkeep.repeating("renew the lease", lease.renew, lease.interval)
                )

            DBOS(config=_config(database_url, lease, settings.lease))
            runner = replace(runner, store=store)
            queue = JobQueue(runner, store, lease)
            stack.push_async_callback(_drain, queue, settings.drain)
            DBOS.launch()
            await DBOS.register_queue_async(
                QUEUE,
                worker_concurrency=queue.most_taken,
                partition_concurrency=1,
                polling_interval_sec=_POLL_SECONDS,
            )
        if lease:
            take_over = partial(_take_over, lease)
            await stack.enter_async_context(
                upkeep.repeating("look for dead replicas", take_over, lease.interval)
            )
        watch = watchdog.Watchdog(queue, store)
        for what, chore in (("look after stuck jobs", watch.look), ("store a job", queue.enqueuer.try_again)):
            await stack.enter_async_context(upkeep.repeating(what, chore, watchdog.INTERVAL))
        yield Replica(queue, store, runner, watch)


def _config(database_url: str, lease: Lease | None, lease_seconds: float) -> DBOSConfig:
    config: DBOSConfig = {
        "name": APPLICATION,
        "system_database_url": database_url,
        "application_version": APPLICATION_VERSION,
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "WARNING",
        "max_executor_threads": _THREADS,
    }
    if lease:
        config["executor_id"] = lease.replica
        config["sys_db_pool_size"] = 10
        # A frozen replica's locks must not outlast its lease.
        config["sys_db_idle_transaction_timeout_sec"] = lease_seconds
    else:
        # One server has the file to itself, so every unfinished job in it is its own.
        config["executor_id"] = "only"
        config["sys_db_pool_size"] = 2
        tuning = (_skip_waiting_for_the_disk, keep_few_pages)
        config["db_engine_kwargs"] = {"pool_events": [(tune, "connect") for tune in tuning]}
    return config


def _skip_waiting_for_the_disk(connection: sqlite3.Connection, _: object) -> None:
    """Only for DBOS's notes of progress: if a power cut loses one, a job runs again. Jobs do wait."""
    connection.execute("PRAGMA synchronous=NORMAL")


def _postgres_url(given: str) -> str:
    with suppress(ArgumentError, ValueError):
        url = make_url(given)
        # The rest of such a password would be taken for the host, and shown.
        if "@" not in f"{url.host}{url.database}":
            url = url.set(query={"connect_timeout": str(_CONNECT_SECONDS), **url.query})
            return url.render_as_string(hide_password=False)
    raise InputError("DATABASE_URL cannot be parsed; in a password, write @ as %40 and / as %2F")


@contextmanager
def _reporting_the_database() -> Iterator[None]:
    # DBOS logs a page of traceback, where we report the cause in one line.
    logging.getLogger("dbos").addFilter(
        lambda record: not str(record.msg).startswith("DBOS failed to launch")
    )
    try:
        yield
    except (dbos_error.DBOSException, SQLAlchemyError) as error:
        raise InputError(f"DATABASE_URL: cannot use the database: {cause_of(error)}") from None


async def _take_over(lease: Lease) -> None:
    if await lease.take_over():
        wake()


async def _drain(queue: JobQueue, seconds: float) -> None:
    """Let running jobs finish. `destroy` blocks, and it ends the loop's own pool of threads."""
    queue.stop_starting()
    with ThreadPoolExecutor(1) as thread:
        destroy = partial(
            DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=math.ceil(seconds)
        )
        await asyncio.get_running_loop().run_in_executor(thread, destroy)
    await queue.abandon()


async def _hand_over(lease: Lease) -> None:
    with suppress(SQLAlchemyError):  # It expires by itself.
        await lease.end()
