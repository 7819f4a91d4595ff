"""The durable queue, on DBOS. Each attempt at a job is one workflow of one step.

A workflow's id is the job's name and a count. A retry takes the next count, and so does a
redelivery of a job that failed for good. Any other redelivery finds its id taken, and is dropped.
"""

import asyncio
import contextvars
import json
import logging
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256

from dbos import DBOS, WorkflowStatus
from dbos import error as dbos_error
from sqlalchemy.exc import SQLAlchemyError

from bot.github.client import WriteGuard
from bot.queue import metrics
from bot.queue.database import cause_of
from bot.queue.enqueuer import QUEUE, STEP, WORKFLOW, Attempt, Enqueuer
from bot.queue.job import Job, LaterFormatError
from bot.queue.lease import Lease
from bot.queue.logs import log_fields
from bot.queue.runner import DONE, FAILED, RETRIED, SUPERSEDED, JobRunner, Retry
from bot.text import plural

logger = logging.getLogger(__name__)

_UNFINISHED = ("ENQUEUED", "PENDING", "DELAYED")
# Past this many, the job itself may be what stops the server.
_MOST_INTERRUPTIONS = 10
_LATER_FORMAT_SECONDS = 300
_OUTAGE_SECONDS = 2
_PRUNED_AT_ONCE = 200


class JobQueue:
    def __init__(self, runner: JobRunner, enqueuer: Enqueuer, lease: Lease | None) -> None:
        self._runner, self._enqueuer, self._lease = runner, enqueuer, lease
        self._running: set[asyncio.Task[str]] = set()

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
            try:
                return await step(stored, serial)
            finally:
                # The next job of the pull request is free to start once this one is recorded.
                asyncio.get_running_loop().call_later(0.02, wake)

    async def enqueue(self, job: Job, *, delay: float = 0) -> None:
        """Store a job, unless the same delivery has already brought it. It is durable on return."""
        entry = Attempt(_name(job), 0, _serialise(job), delay)
        if await self._store(entry):
            return
        last = None
        while status := await DBOS.get_workflow_status_async(entry.id):
            last, entry = status, entry._replace(serial=entry.serial + 1)
        if last is None or last.output == FAILED or last.status not in (*_UNFINISHED, "SUCCESS"):
            await self._store(entry)

    async def prune(self, age: float) -> None:
        """Delete the jobs that finished over `age` seconds ago."""
        while old := await DBOS.list_workflows_async(
            completed_before=_iso(time.time() - age),
            limit=_PRUNED_AT_ONCE,
            load_input=False,
            load_output=False,
        ):
            await DBOS.delete_workflows_async([each.workflow_id for each in old])

    async def abandon(self) -> None:
        """End the jobs that outlasted the drain. The database still has them as running."""
        if self._running:
            logger.warning("Left %s unfinished, to run again", plural(len(self._running), "job"))
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    async def _store(self, entry: Attempt) -> bool:
        is_new = await self._enqueuer.add(entry)
        if is_new and len(self._running) < self._runner.settings.concurrency:
            wake()
        return is_new

    async def _store_retry(self, entry: Attempt, delay: float) -> str:
        """Sleeping instead would hold up the pull request's other jobs."""
        while True:
            try:
                await self._store(entry._replace(serial=entry.serial + 1, delay=delay))
            except SQLAlchemyError:
                await asyncio.sleep(_OUTAGE_SECONDS)
            else:
                return RETRIED

    async def _run_or_put_back(self, entry: Attempt) -> str:
        """An exception would end the workflow, and with it the job."""
        try:
            return await self._run(entry)
        except LaterFormatError as error:
            logger.warning("The job %s waits for a later release: %s", entry.id, error)
            return await self._store_retry(entry, _LATER_FORMAT_SECONDS)
        except (SQLAlchemyError, dbos_error.DBOSException) as error:
            logger.warning("The job %s waits for the database: %s", entry.id, cause_of(error))
            return await self._store_retry(entry, _OUTAGE_SECONDS)

    async def _run(self, entry: Attempt) -> str:
        before_write = self._lease.guard() if self._lease else None
        attempt = await DBOS.get_workflow_status_async(entry.id)
        if not attempt or (attempt.status, attempt.executor_id) != ("PENDING", DBOS.executor_id):
            return SUPERSEDED  # Taken over before it began. DBOS records nothing from us.
        job = Job.from_json(json.loads(entry.stored))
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
        if kind and kind.reads_afresh and await _is_superseded(job, attempt):
            return SUPERSEDED
        if (attempt.recovery_attempts or 0) > _MOST_INTERRUPTIONS and job.failure is None:
            cause = f"the server stopped {_MOST_INTERRUPTIONS} times while it worked on this"
            logger.error("%s failed for good: %s", job, cause)
            job = replace(job, attempt=1, failure=cause)
        return await self._runner.run(job, self.enqueue, before_write)


async def _is_superseded(job: Job, attempt: WorkflowStatus) -> bool:
    alike = f"{job.partition}:{job.kind}:"
    if job.failure is not None:
        # News of an old failure must not replace the result of a job that has since succeeded.
        later = await DBOS.list_workflows_async(
            workflow_id_prefix=alike,
            completed_after=_iso((attempt.created_at or 0) / 1000),
            load_input=False,
        )
        return any(each.output == DONE for each in later)
    if job.data:
        return False
    waiting = await DBOS.list_queued_workflows_async(
        queue_name=QUEUE, status="ENQUEUED", workflow_id_prefix=alike, limit=5, load_output=False
    )
    return any(
        each.queue_partition_key == job.partition and json.loads(each.input["args"][0]).get("failure") is None
        for each in waiting
        if each.input
    )


def wake() -> None:
    with suppress(dbos_error.DBOSException):  # We are shutting down.
        DBOS.wake_queue(QUEUE)


def _name(job: Job) -> str:
    digest = sha256(json.dumps(job.data, sort_keys=True).encode()).hexdigest()[:12]
    return f"{job.partition}:{job.kind}:{job.delivery}:{digest}"


def _serialise(job: Job) -> str:
    # As ASCII text: a comment can hold characters that a database refuses.
    return json.dumps(job.to_json())


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
