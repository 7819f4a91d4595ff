"""GitHub sends a webhook once. Find those that did not reach us, and ask for them again."""

import logging
import time
from collections.abc import Container, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from bot.github.client import GitHub
from bot.github.errors import GitHubError, RateLimitError
from bot.queue.logs import log_fields
from bot.queue.store import Store, insert
from bot.queue.tables import missed_deliveries as missed

logger = logging.getLogger(__name__)

Events = Container[tuple[str, str | None]]
"""Each a name and an action."""

_READ_UP_TO = "deliveries-read-up-to"
# GitHub may list a delivery some time after it was sent.
_OVERLAP_SECONDS = 15 * 60
_LONGEST_WAIT_SECONDS = 4 * 3600
_DOUBLINGS = 12


async def request_missed(github: GitHub, store: Store, events: Events, interval: float) -> None:
    """A delivery that fails again is asked for after `interval`, then twice that, and so on."""
    await _find_missed(github, store, events)
    due = select(missed).where(missed.c.due_at <= time.time()).order_by(missed.c.id)
    for row in await store.run(lambda database: database.execute(due).all()):
        if await store.run(partial(_claim, row, interval)):
            with log_fields(delivery=row.guid):
                await _request(github, row.id)


async def _find_missed(github: GitHub, store: Store, events: Events) -> None:
    read_up_to = newest = float(await store.recall(_READ_UP_TO) or 0)
    failed: dict[str, int] = {}
    arrived: set[str] = set()
    # Newest first. A redelivery has the GUID of the original, and an id of its own.
    async for delivery in github.pages("/app/hook/deliveries"):
        sent = datetime.fromisoformat(delivery["delivered_at"]).timestamp()
        if sent < read_up_to - _OVERLAP_SECONDS:
            break
        newest = max(newest, sent)
        if (delivery["event"], delivery["action"]) in events:
            if 200 <= (delivery["status_code"] or 0) < 300:
                arrived.add(delivery["guid"])
            else:
                failed[delivery["guid"]] = delivery["id"]
    await store.run(partial(_record, failed, arrived))
    await store.remember(_READ_UP_TO, str(newest))


def _record(failed: Mapping[str, int], arrived: set[str], database: Connection) -> None:
    known = set(database.scalars(select(missed.c.guid)))
    # Sorted, so that two replicas lock the rows in the same order.
    for guid in sorted((known & arrived) | (failed.keys() - known - arrived)):
        if guid in arrived:
            database.execute(delete(missed).where(missed.c.guid == guid))
        else:
            row = {"guid": guid, "id": failed[guid], "requests": 0, "due_at": 0, "stored_at": time.time()}
            database.execute(insert(database, missed).values(row).on_conflict_do_nothing())


def _claim(row: Row[Any], interval: float, database: Connection) -> bool:
    """Of the replicas that found it due, only one gets to ask."""
    wait = min(interval * 2 ** min(row.requests, _DOUBLINGS), _LONGEST_WAIT_SECONDS)
    unchanged = update(missed).where(missed.c.guid == row.guid, missed.c.requests == row.requests)
    return bool(
        database.execute(unchanged.values(requests=row.requests + 1, due_at=time.time() + wait)).rowcount
    )


async def _request(github: GitHub, delivery: int) -> None:
    try:
        await github.post(f"/app/hook/deliveries/{delivery}/attempts")
    except RateLimitError:
        raise
    except GitHubError as error:
        # Its turn comes again, and the others need not wait for it.
        logger.warning("Could not ask for a missed delivery: %s", error)
    else:
        logger.info("Asked GitHub to send a missed delivery again")
