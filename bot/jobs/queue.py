"""The durable queue, on DBOS. Each attempt at a job is one workflow of one step.

A workflow's id is the job's name and a count. A retry takes the next count, and so does a
redelivery of a job that failed for good. Any other redelivery finds its id taken, and is dropped.
"""

import asyncio
import contextvars
import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID, WorkflowStatus
from dbos import error as dbos_error

from bot.github.client import before_write
from bot.jobs import metrics
from bot.jobs.job import REVIEW, Job, LaterFormatError
from bot.jobs.lease import Lease
from bot.jobs.logs import log_fields
from bot.jobs.runner import DONE, FAILED, RETRIED, SUPERSEDED, Retry, Runner

logger = logging.getLogger(__name__)

# The database holds these names. If one changed, an older release's jobs would never run.
QUEUE = "jobs"
_WORKFLOW, _STEP = "job", "run"

_UNFINISHED = ("ENQUEUED", "PENDING", "DELAYED")
# Past this many, the job itself may be what stops the server.
_MOST_INTERRUPTIONS = 10
_LATER_FORMAT_SECONDS = 300
_PRUNED_AT_ONCE = 200


class JobQueue:
    def __init__(self, runner: Runner, lease: Lease | None) -> None:
        self._runner, self._lease = runner, lease
        # First come, first served. SQLite takes one writer, and makes any others sleep and try again.
        self._intake = ThreadPoolExecutor(4 if lease else 1, "intake")
        self._running: set[asyncio.Task[str]] = set()

        @DBOS.step(name=_STEP)
        async def step(stored: str, serial: int) -> str:
            assert DBOS.workflow_id
            # Outside the step's context, whose calls DBOS would record as further steps.
            task = asyncio.create_task(self._run(DBOS.workflow_id, stored), context=contextvars.Context())
            self._running.add(task)
            task.add_done_callback(self._running.discard)
            return await task

        @DBOS.workflow(name=_WORKFLOW)
        async def workflow(stored: str, serial: int) -> str:
            try:
                return await step(stored, serial)
            finally:
                # The next job of the pull request is free to start once this one is recorded.
                asyncio.get_running_loop().call_later(0.02, wake)

        self._workflow = workflow

    async def enqueue(self, job: Job, *, delay: float = 0) -> None:
        """Store a job, unless the same delivery has already brought it. It is durable on return."""
        await asyncio.get_running_loop().run_in_executor(self._intake, self._admit, job, delay)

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
        self._intake.shutdown(wait=False, cancel_futures=True)
        if self._running:
            logger.warning("Left %d jobs unfinished; they will run again", len(self._running))
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _admit(self, job: Job, delay: float) -> None:
        name, stored = _name(job), _serialise(job)
        if self._store(name, 0, job.partition, stored, delay):
            return
        last = None
        for serial in count():
            status = DBOS.get_workflow_status(f"{name}:{serial}")
            if status is None:
                break
            last = status
        if last is None or last.output == FAILED or last.status not in (*_UNFINISHED, "SUCCESS"):
            self._store(name, serial, job.partition, stored, delay)

    def _store(self, name: str, serial: int, partition: str | None, stored: str, delay: float) -> bool:
        """Return False if the id is taken."""
        try:
            with (
                SetWorkflowID(f"{name}:{serial}", workflow_id_reuse_policy="reject"),
                SetEnqueueOptions(queue_partition_key=partition, delay_seconds=delay or None),
            ):
                DBOS.enqueue_workflow(QUEUE, self._workflow, stored, serial)
        except dbos_error.DBOSWorkflowIDInUseError:
            return False
        if len(self._running) < self._runner.settings.concurrency:
            wake()
        return True

    async def _store_retry(self, attempt: WorkflowStatus, stored: str, delay: float) -> str:
        # Sleeping instead would hold up the pull request's other jobs.
        name, _, serial = attempt.workflow_id.rpartition(":")
        await asyncio.get_running_loop().run_in_executor(
            self._intake, self._store, name, int(serial) + 1, attempt.queue_partition_key, stored, delay
        )
        return RETRIED

    async def _run(self, workflow_id: str, stored: str) -> str:
        if self._lease:
            before_write.set(self._lease.guard())
        attempt = await DBOS.get_workflow_status_async(workflow_id)
        assert attempt
        if (attempt.status, attempt.executor_id) != ("PENDING", DBOS.executor_id):
            return SUPERSEDED  # Taken over before it began. DBOS records nothing from us.
        try:
            job = Job.from_json(json.loads(stored))
        except LaterFormatError as error:
            logger.warning("The job %s waits for a later release: %s", workflow_id, error)
            return await self._store_retry(attempt, stored, _LATER_FORMAT_SECONDS)
        with log_fields(
            delivery=job.delivery,
            job=job.kind,
            installation=job.installation,
            repository=job.repository,
            number=job.number,
            attempt=job.attempt,
        ):
            started = time.monotonic()
            outcome = await self._attempt(job, attempt)
            seconds = time.monotonic() - started
            metrics.ATTEMPTS.labels(job.kind, outcome).inc()
            if (job.kind, outcome) == (REVIEW, DONE):
                metrics.REVIEW_SECONDS.observe(seconds)
            logger.info("%s: %s in %.2f s", job, outcome, seconds)
        return outcome

    async def _attempt(self, job: Job, attempt: WorkflowStatus) -> str:
        if await _is_superseded(job, attempt):
            return SUPERSEDED
        if (attempt.recovery_attempts or 0) > _MOST_INTERRUPTIONS and job.failure is None:
            cause = f"the server stopped {_MOST_INTERRUPTIONS} times while it worked on this"
            logger.error("%s failed for good: %s", job, cause)
            job = replace(job, attempt=1, failure=cause)
        outcome = await self._runner.run(job, self.enqueue)
        if isinstance(outcome, Retry):
            return await self._store_retry(attempt, _serialise(outcome.job), outcome.delay)
        return outcome


async def _is_superseded(job: Job, attempt: WorkflowStatus) -> bool:
    """Every review reads the pull request afresh, so of a burst only the last need run."""
    if job.kind != REVIEW:
        return False
    reviews = f"{job.partition}:{REVIEW}:"
    if job.failure is not None:
        # News of an old failure must not replace the check of a review that has since succeeded.
        later = await DBOS.list_workflows_async(
            workflow_id_prefix=reviews,
            completed_after=_iso((attempt.created_at or 0) / 1000),
            load_input=False,
        )
        return any(each.output == DONE for each in later)
    if job.data:
        return False
    waiting = await DBOS.list_queued_workflows_async(
        queue_name=QUEUE, status="ENQUEUED", workflow_id_prefix=reviews, limit=5, load_output=False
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
