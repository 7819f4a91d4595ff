"""The durable queue, on DBOS. Each attempt at a job is one workflow of one step.

A workflow's id is the job's name and a count. A retry takes the next count, and so does a
redelivery of a job that failed for good. Any other redelivery finds its id taken, and is dropped.
"""

import asyncio
import contextvars
import json
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256

from dbos import DBOS, WorkflowStatus
from dbos import error as dbos_error
from sqlalchemy import Connection, select
from sqlalchemy.exc import SQLAlchemyError

from bot.github.client import WriteGuard
from bot.queue import metrics
from bot.queue.database import cause_of
from bot.queue.enqueuer import QUEUE, STEP, WORKFLOW, Attempt, Enqueuer
from bot.queue.job import Job, LaterFormatError
from bot.queue.lease import Lease
from bot.queue.logs import log_fields
from bot.queue.runner import DONE, FAILED, RETRIED, SUPERSEDED, JobRunner, Retry
from bot.queue.store import Store
from bot.queue.tables import workflows
from bot.text import plural

logger = logging.getLogger(__name__)

MOST_TAKEN = 500
"""Jobs that one replica takes from the database, each of another pull request. Most wait for a slot."""

_UNFINISHED = ("ENQUEUED", "PENDING", "DELAYED")
# Past this many, the job itself may be what stops the server.
_MOST_INTERRUPTIONS = 10
_LATER_FORMAT_SECONDS = 300
_OUTAGE_SECONDS = 2
_PRUNED_AT_ONCE = 200


class JobQueue:
    def __init__(self, runner: JobRunner, store: Store, lease: Lease | None) -> None:
        self.enqueuer = Enqueuer(store)
        self.taken: set[str] = set()
        """The ids of the attempts that are in this process's hands."""
        self._runner, self._database, self._lease = runner, store, lease
        self._running: set[asyncio.Task[str]] = set()
        self._unstarted: set[asyncio.Task[str]] = set()
        self._is_stopping = False

        @DBOS.step(name=STEP)
        async def step(stored: str, serial: int) -> str:
            assert DBOS.workflow_id
            entry = Attempt(DBOS.workflow_id.rpartition(":")[0], serial, stored)
            # Outside the step's context, whose calls DBOS would record as further steps.
            task = asyncio.create_task(self._run_or_put_back(entry), context=contextvars.Context())
            self._running.add(task)
            task.add_done_callback(self._running.discard)
            return await task

        @DBOS.workflow(name=WORKFLOW)
        async def workflow(stored: str, serial: int) -> str:
            assert DBOS.workflow_id
            # Cancelling leaves it marked as running, for the watchdog. An exception would end it for good.
            if DBOS.workflow_id in self.taken:
                raise asyncio.CancelledError
            try:
                with self.keeping_out({DBOS.workflow_id}):
                    return await step(stored, serial)
            except SQLAlchemyError as error:
                logger.warning("Could not record the job %s: %s", DBOS.workflow_id, cause_of(error))
                raise asyncio.CancelledError from None
            finally:
                # The next job of the pull request is free to start once this one is recorded.
                asyncio.get_running_loop().call_later(0.02, wake)

    @property
    def is_full(self) -> bool:
        return len(self.taken) >= self.most_taken

    @property
    def most_taken(self) -> int:
        return max(MOST_TAKEN, self._runner.settings.concurrency)

    @contextmanager
    def keeping_out(self, ids: set[str]) -> Iterator[None]:
        """Let no further run of these attempts begin here."""
        self.taken |= ids
        try:
            yield
        finally:
            self.taken -= ids

    async def enqueue(self, job: Job, *, delay: float = 0) -> None:
        """Store a job, unless the same delivery has already brought it. It is durable on return."""
        entry = Attempt(_name(job), 0, _serialise(replace(job, limited_for=0)), delay, job.partition)
        if await self.enqueuer.add(entry):
            if self._runner.slots.has_room_for(job.installation):
                wake()
            return
        last = None
        while status := await DBOS.get_workflow_status_async(entry.id):
            last, entry = status, entry._replace(serial=entry.serial + 1)
        if last is None or last.output == FAILED or last.status not in (*_UNFINISHED, "SUCCESS"):
            await self.enqueuer.add(entry)

    async def prune(self, age: float) -> None:
        """Delete the jobs that finished over `age` seconds ago."""
        while old := await DBOS.list_workflows_async(
            completed_before=_iso(time.time() - age),
            limit=_PRUNED_AT_ONCE,
            load_input=False,
            load_output=False,
        ):
            await DBOS.delete_workflows_async([each.workflow_id for each in old])

    def stop_starting(self) -> None:
        """Leave the jobs that have no slot yet to another replica, or to the next start."""
        self._is_stopping = True
        for task in self._unstarted:
            task.cancel()

    async def abandon(self) -> None:
        """End the jobs that outlasted the drain. The database still has them as running."""
        if self._running:
            logger.warning("Left %s unfinished, to run again", plural(len(self._running), "job"))
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    async def _store_retry(self, entry: Attempt, delay: float) -> str:
        """Sleeping instead would hold up the pull request's other jobs."""
        while True:
            try:
                await self.enqueuer.add(entry._replace(serial=entry.serial + 1, delay=delay))
            except SQLAlchemyError:
                await asyncio.sleep(_OUTAGE_SECONDS)
            else:
                return RETRIED

    async def _run_or_put_back(self, entry: Attempt) -> str:
        """An exception would end the workflow, and with it the job."""
        try:
            job = Job.from_json(json.loads(entry.stored))
            async with self._slot(job, entry):
                return await self._run(job, entry)
        except LaterFormatError as error:
            logger.warning("The job %s waits for a later release: %s", entry.id, error)
            return await self._store_retry(entry, _LATER_FORMAT_SECONDS)
        except (SQLAlchemyError, dbos_error.DBOSException) as error:
            logger.warning("The job %s waits for the database: %s", entry.id, cause_of(error))
            return await self._store_retry(entry, _OUTAGE_SECONDS)

    @asynccontextmanager
    async def _slot(self, job: Job, entry: Attempt) -> AsyncIterator[None]:
        task, slots = asyncio.current_task(), self._runner.slots
        assert task
        if self._is_stopping:
            raise asyncio.CancelledError
        async with AsyncExitStack() as slot:
            self._unstarted.add(task)
            try:
                # A job that a restart finds still waiting was not what stopped the server.
                is_excused = not slots.has_room_for(job.installation) and await self._count_start(entry, -1)
                await slot.enter_async_context(slots.take(job.installation))
            finally:
                self._unstarted.discard(task)
            if is_excused:
                await self._count_start(entry, 1)
            yield

    async def _count_start(self, entry: Attempt, change: int) -> bool:
        """Correct DBOS's count of starts. The first start is left as it is, which saves most jobs a write."""
        starts, this = workflows.c.recovery_attempts, workflows.c.workflow_uuid == entry.id

        def transaction(database: Connection) -> bool:
            if is_due := (database.scalar(select(starts).where(this)) or 0) + change > 0:
                database.execute(workflows.update().where(this).values(recovery_attempts=starts + change))
            return is_due

        return await self._database.run(transaction)

    async def _run(self, job: Job, entry: Attempt) -> str:
        before_write = self._lease.guard() if self._lease else None
        attempt = await DBOS.get_workflow_status_async(entry.id)
        if not attempt or (attempt.status, attempt.executor_id) != ("PENDING", DBOS.executor_id):
            return SUPERSEDED  # Taken over before it began. DBOS records nothing from us.
        with log_fields(
            delivery=job.delivery,
            job=job.kind,
            installation=job.installation,
            repository=job.repository,
            number=job.number,
            attempt=job.attempt,
        ):
            started = time.monotonic()
            outcome = await self._attempt(job, attempt, before_write)
            if isinstance(outcome, Retry):
                outcome = await self._store_retry(
                    entry._replace(stored=_serialise(outcome.job)), outcome.delay
                )
            seconds = time.monotonic() - started
            metrics.ATTEMPTS.labels(job.kind, outcome).inc()
            if outcome == DONE and (on_done := self._runner.kinds[job.kind].on_done):
                on_done(seconds)
            logger.info("%s: %s in %.2f s", job, outcome, seconds)
        return outcome

    async def _attempt(
        self, job: Job, attempt: WorkflowStatus, before_write: WriteGuard | None
    ) -> str | Retry:
        kind = self._runner.kinds.get(job.kind)
        if kind and kind.reads_afresh and await _is_superseded(job, attempt, self._database):
            return SUPERSEDED
        if (attempt.recovery_attempts or 0) > _MOST_INTERRUPTIONS and job.failure is None:
            cause = f"the server stopped {_MOST_INTERRUPTIONS} times while it worked on this"
            logger.error("%s failed for good: %s", job, cause)
            job = replace(job, attempt=1, failure=cause)
        return await self._runner.run(job, self.enqueue, before_write)


async def _is_superseded(job: Job, attempt: WorkflowStatus, store: Store) -> bool:
    if job.failure is not None:
        # News of an old failure must not replace the result of a job that has since succeeded.
        row = workflows.c
        since = select(row.workflow_uuid).where(
            row.completed_at >= (attempt.created_at or 0),
            row.queue_partition_key.in_([job.partition, attempt.queue_partition_key])
            | row.workflow_uuid.startswith(f"{job.address}:", autoescape=True),
        )
        ended = await store.run(lambda database: list(database.scalars(since)))
        alike = [name for name in ended if name.split(":")[1] == job.kind]
        later = await DBOS.list_workflows_async(workflow_ids=alike, load_input=False) if alike else []
        return any(each.output == DONE for each in later)
    if job.data:
        return False
    waiting = await DBOS.list_queued_workflows_async(
        queue_name=QUEUE,
        status="ENQUEUED",
        workflow_id_prefix=f"{job.address}:{job.kind}:",
        limit=5,
        load_output=False,
    )
    alongside = (each.input for each in waiting if each.queue_partition_key == attempt.queue_partition_key)
    return any(
        (stored.get("failure"), stored.get("repository_id")) == (None, job.repository_id)
        for stored in (json.loads(each["args"][0]) for each in alongside if each)
    )


def wake() -> None:
    with suppress(dbos_error.DBOSException):  # We are shutting down.
        DBOS.wake_queue(QUEUE)


def _name(job: Job) -> str:
    """It holds the address, and not the partition, so that it also knows the first release's deliveries."""
    digest = sha256(json.dumps(job.data, sort_keys=True).encode()).hexdigest()[:12]
    return f"{job.address}:{job.kind}:{job.delivery}:{digest}"


def _serialise(job: Job) -> str:
    # As ASCII text: a comment can hold characters that a database refuses.
    return json.dumps(job.to_json())


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
