"""What the server does by the clock. Every replica does all of it, and the database keeps it to once."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from sqlalchemy import Connection, delete
from sqlalchemy.exc import SQLAlchemyError

from bot.github.client import GitHub
from bot.github.errors import GitHubError
from bot.jobs.ledger.update import LEDGER_SWEEP
from bot.queue import tables
from bot.queue.context import Enqueue
from bot.queue.database import cause_of
from bot.queue.job import Job
from bot.queue.store import Store

logger = logging.getLogger(__name__)

_DAY = 24 * 3600
# A finished job is what tells a redelivery from new work. Enterprise Server redelivers for 7 days.
JOB_SECONDS = 8 * _DAY
PRUNE_INTERVAL = 3600
_KEPT_SECONDS = {
    tables.missed_deliveries: 7 * _DAY,
    tables.reported_findings: 730 * _DAY,
    tables.counted_pulls: 730 * _DAY,
}
_WEEK_SWEPT = "week-swept"


@asynccontextmanager
async def repeating(what: str, chore: Callable[[], Awaitable[object]], seconds: float) -> AsyncIterator[None]:
    """Do a chore now and then again and again, whatever goes wrong with it, until the block ends."""

    async def repeat() -> None:
        while True:
            try:
                await chore()
            except (GitHubError, SQLAlchemyError) as error:
                logger.warning("Could not %s: %s", what, cause_of(error))
            except Exception:
                logger.exception("Could not %s", what)
            await asyncio.sleep(seconds)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def sweep_weekly(github: GitHub, store: Store, enqueue: Enqueue) -> None:
    """Start this week's ledger sweep, unless that is done. A week begins on Monday, by UTC."""
    week = datetime.now(UTC).strftime("%G-W%V")
    if (await store.recall(_WEEK_SWEPT) or "") >= week:
        return
    async for installation in github.pages("/app/installations"):
        if not installation.get("suspended_at"):
            # The same job from any replica, so the queue keeps only the first.
            number = installation["id"]
            await enqueue(
                Job(
                    kind=LEDGER_SWEEP,
                    installation=number,
                    repository=f"installation-{number}",
                    delivery=f"weekly-{week}",
                )
            )
    await store.remember(_WEEK_SWEPT, week)


def prune_tables(database: Connection) -> None:
    for table, seconds in _KEPT_SECONDS.items():
        database.execute(delete(table).where(table.c.stored_at < time.time() - seconds))
