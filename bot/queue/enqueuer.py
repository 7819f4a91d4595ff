"""Put attempts into DBOS's queue. Those that arrive together share one commit.

A commit waits for the disk, and SQLite makes one at a time. Without sharing, each delivery of a
burst would wait for the commits of all the others.
"""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from dbos import DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy import Connection, or_, select

from bot.queue.store import Store
from bot.queue.tables import DELAYED, IN_FLIGHT, workflows

# The database holds these names. If one changed, an older release's jobs would never run.
APPLICATION, QUEUE, WORKFLOW, STEP = "skipwarden", "jobs", "job", "run"
# DBOS runs only the jobs of its own "version", which by default changes with every release.
APPLICATION_VERSION = "1"

_MOST_AT_ONCE = 100
# Half of what a webhook waits before it is refused.
_STALLED_SECONDS = 4


class Attempt(NamedTuple):
    name: str
    """The job's address, a colon, and whatever tells it from other jobs."""
    serial: int
    stored: str
    delay: float = 0
    partition: str | None = None
    """A retry needs none, since it joins the attempt before it."""

    @property
    def address(self) -> str:
        return self.name.partition(":")[0]

    @property
    def id(self) -> str:
        return f"{self.name}:{self.serial}"


class Enqueuer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._client = DBOSClient(
            system_database_engine=store.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
        )
        self._waiting: list[tuple[Attempt, asyncio.Future[bool]]] = []
        self._writer: asyncio.Task[None] | None = None
        self._writing_since: float | None = None
        self._refused: Attempt | None = None

    @property
    def is_failing(self) -> bool:
        since = self._writing_since
        return bool(self._refused or (since and time.monotonic() - since > _STALLED_SECONDS))

    async def try_again(self) -> None:
        """Learn that the database works again, though a load balancer sends an unhealthy server nothing."""
        if self._refused:
            await self.add(self._refused)

    async def add(self, entry: Attempt) -> bool:
        """It is durable on return. False means that its id was taken already."""
        is_new: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((entry, is_new))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await is_new

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MOST_AT_ONCE], self._waiting[_MOST_AT_ONCE:]
            self._writing_since = time.monotonic()
            try:
                taken = await self._store.run(partial(self._insert, [entry for entry, _ in batch]))
            except Exception as error:
                self._refused = batch[0][0]
                for _, is_new in batch:
                    if not is_new.cancelled():
                        is_new.set_exception(error)
            else:
                if any(entry.id not in taken or entry == self._refused for entry, _ in batch):
                    self._refused = None
                for entry, is_new in batch:
                    if not is_new.cancelled():
                        is_new.set_result(entry.id not in taken)
            self._writing_since = None

    def _insert(self, entries: Sequence[Attempt], database: Connection) -> set[str]:
        """Return the ids that were taken. If another replica takes one meanwhile, DBOS keeps the first."""
        ids = workflows.c.workflow_uuid
        taken: set[str] = set(database.scalars(select(ids).where(ids.in_([entry.id for entry in entries]))))
        partitions = _partitions_in_use({entry.address for entry in entries}, database)
        # Sorted, so that two replicas lock the rows in the same order.
        for entry in sorted(entries, key=lambda entry: entry.id):
            partition = partitions.setdefault(entry.address, entry.partition or entry.address)
            options: EnqueueOptions = {
                "workflow_name": WORKFLOW,
                "queue_name": QUEUE,
                "app_version": APPLICATION_VERSION,
                "workflow_id": entry.id,
                "queue_partition_key": partition,
            }
            if entry.delay:
                options["delay_seconds"] = entry.delay
            if entry.id not in taken:
                self._client.enqueue_in_transaction(database, options, entry.stored, entry.serial)
        return taken


def _partitions_in_use(addresses: set[str], database: Connection) -> dict[str, str]:
    """A job joins the unfinished ones of its address, so none runs beside one that has no repository id."""
    job = workflows.c
    alike = or_(*(job.workflow_uuid.startswith(f"{address}:", autoescape=True) for address in addresses))
    in_flight, delayed = (
        select(job.workflow_uuid, job.queue_partition_key).where(state, alike)
        for state in (IN_FLIGHT, DELAYED)
    )
    return {name.partition(":")[0]: key for name, key in database.execute(in_flight.union_all(delayed))}
