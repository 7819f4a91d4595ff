"""What the server does by the clock. Every replica does all of it, and the database keeps it to once."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from sqlalchemy import Connection, delete
from sqlalchemy.exc import SQLAlchemyError

from bot.github.errors import GitHubError
from bot.queue import tables
from bot.queue.database import cause_of

logger = logging.getLogger(__name__)

Chore = Callable[[], Awaitable[object]]

_DAY = 24 * 3600
# A finished job is what tells a redelivery from new work. Enterprise Server redelivers for 7 days.
JOB_SECONDS = 8 * _DAY
PRUNE_INTERVAL = 3600
_KEPT_SECONDS = {
    tables.missed_deliveries: 7 * _DAY,
    tables.reported_findings: 730 * _DAY,
    tables.counted_pulls: 730 * _DAY,
}


@asynccontextmanager
async def repeating(what: str, chore: Chore, seconds: float) -> AsyncIterator[None]:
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


def prune_tables(database: Connection) -> None:
    for table, seconds in _KEPT_SECONDS.items():
        database.execute(delete(table).where(table.c.stored_at < time.time() - seconds))
