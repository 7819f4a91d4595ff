"""Notice the jobs that a failure of the database has left behind, and set them going again.

When DBOS cannot record that a job began or ended, it leaves it marked as running until the next
start. All later jobs of that pull request would wait behind it.
"""

import logging
from collections import Counter

from dbos import DBOS
from sqlalchemy import Connection, select

from bot.queue.enqueuer import QUEUE
from bot.queue.queue import JobQueue, wake
from bot.queue.store import Store
from bot.queue.tables import IN_FLIGHT, workflows
from bot.text import plural

logger = logging.getLogger(__name__)

INTERVAL = 1.0
# Any job is briefly neither here nor there, while DBOS starts it or records its end.
_LOOKS_BEFORE_RESCUE = 3
_LOOKS_BEFORE_ALARM = 5


class Watchdog:
    def __init__(self, queue: JobQueue, store: Store) -> None:
        self._queue, self._store = queue, store
        self._idle_looks: Counter[str] = Counter()

    @property
    def sees_stuck_jobs(self) -> bool:
        return any(looks >= _LOOKS_BEFORE_ALARM for looks in self._idle_looks.values())

    async def look(self) -> None:
        ours, next_up = await self._store.run(_read_jobs)
        left = ours - self._queue.taken
        idle = left | (set() if self._queue.is_full else next_up)
        self._idle_looks = Counter({job: self._idle_looks[job] + 1 for job in idle})
        if lost := {job for job in left if self._idle_looks[job] >= _LOOKS_BEFORE_RESCUE}:
            with self._queue.keeping_out(lost):
                await self._store.run(lambda database: _resume(lost, database))
            logger.warning("Queued %s again, whose progress was not recorded", plural(len(lost), "job"))
            self._idle_looks -= Counter({job: self._idle_looks[job] for job in lost})
            wake()


def _read_jobs(database: Connection) -> tuple[set[str], set[str]]:
    """Return the jobs that are marked as running here, and the oldest that nothing keeps from starting."""
    job = workflows.c
    running = select(job.workflow_uuid).where(job.queue_name == QUEUE, IN_FLIGHT, job.status == "PENDING")
    busy = running.with_only_columns(job.queue_partition_key).correlate(None)
    free = select(job.workflow_uuid).where(
        job.queue_name == QUEUE, IN_FLIGHT, job.status == "ENQUEUED", job.queue_partition_key.not_in(busy)
    )
    return (
        set(database.scalars(running.where(job.executor_id == DBOS.executor_id))),
        set(database.scalars(free.order_by(job.created_at).limit(1))),
    )


def _resume(jobs: set[str], database: Connection) -> None:
    """As DBOS's recovery does, which can only take all of a replica's jobs. Each keeps its place in line."""
    job = workflows.c
    still_ours = job.workflow_uuid.in_(jobs), job.status == "PENDING", job.executor_id == DBOS.executor_id
    # It did not stop the server, so this start does not count against it.
    again = {"status": "ENQUEUED", "owner_xid": None, "recovery_attempts": job.recovery_attempts - 1}
    database.execute(workflows.update().where(*still_ours).values(again))
