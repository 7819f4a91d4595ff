"""The durable queue, on DBOS. Each attempt at a job is one workflow of one step.

A workflow's id is the job's name and a count. A retry takes the next count, and so does a
redelivery of a job that failed for good. Any other redelivery finds its id taken, and is dropped.
"""

import asyncio
import contextvars
import json
import logging
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from hashlib import sha256
from itertools import count
from typing import Any, TypeVar

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID
from dbos import error as dbos_error
from sqlalchemy.exc import SQLAlchemyError

from bot.errors import InputError
from bot.jobs.database import claim_sqlite, is_sqlite
from bot.jobs.job import REVIEW, Job
from bot.jobs.runner import FAILED, RETRIED, SUPERSEDED, Retry, Runner

logger = logging.getLogger(__name__)
T = TypeVar("T")

# The database holds these names. If one changed, an older release's jobs would never run.
QUEUE = "jobs"
_APPLICATION_VERSION = "1"
_WORKFLOW, _STEP = "job", "run"

UNFINISHED = ["ENQUEUED", "PENDING", "DELAYED"]
_DRAIN_SECONDS = 20
_POLL_SECONDS = 0.25
_MOST_COUNTED = 1000


class JobQueue:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

        @DBOS.step(name=_STEP)
        async def step(stored: str, serial: int) -> str:
            return await _detached(self._run(Job.from_json(json.loads(stored)), serial))

        @DBOS.workflow(name=_WORKFLOW)
        async def workflow(stored: str, serial: int) -> str:
            try:
                return await step(stored, serial)
            finally:
                # The next job of the pull request is free to start once this one is recorded.
                asyncio.get_running_loop().call_later(0.02, _wake)

        self._workflow = workflow

    async def enqueue(self, job: Job, *, delay: float = 0) -> None:
        """Store a job, unless the same delivery has already brought it. It is durable on return."""
        last = None
        for serial in count():
            status = await DBOS.get_workflow_status_async(_workflow_id(job, serial))
            if status is None:
                break
            last = status
        if last is None or last.output == FAILED or last.status not in (*UNFINISHED, "SUCCESS"):
            await self._store(job, serial, delay)

    async def unfinished(self) -> int:
        """Count the jobs that wait or run, up to a thousand."""
        found = await DBOS.list_queued_workflows_async(
            queue_name=QUEUE, status=UNFINISHED, limit=_MOST_COUNTED, load_input=False, load_output=False
        )
        return len(found)

    async def _store(self, job: Job, serial: int, delay: float) -> None:
        # As ASCII text: a comment can hold characters that a database refuses.
        stored = json.dumps(job.to_json())
        options = SetEnqueueOptions(queue_partition_key=job.partition, delay_seconds=delay or None)
        with SetWorkflowID(_workflow_id(job, serial)), options:
            await DBOS.enqueue_workflow_async(QUEUE, self._workflow, stored, serial)
        _wake()

    async def _run(self, job: Job, serial: int) -> str:
        if await self._is_superseded(job):
            return SUPERSEDED
        outcome = await self._runner.run(job, self.enqueue)
        if isinstance(outcome, Retry):
            # Sleeping here would hold up the pull request's other jobs.
            await self._store(outcome.job, serial + 1, outcome.delay)
            return RETRIED
        logger.info("%s: %s", job, outcome)
        return outcome

    async def _is_superseded(self, job: Job) -> bool:
        """Every review reads the pull request afresh, so of a burst only the last need run."""
        if job.kind != REVIEW or job.data or job.failure is not None:
            return False
        waiting = await DBOS.list_queued_workflows_async(
            queue_name=QUEUE, status="ENQUEUED", workflow_id_prefix=f"{job.partition}:{REVIEW}:", limit=5
        )
        others = [Job.from_json(json.loads(each.input["args"][0])) for each in waiting if each.input]
        return any(other.partition == job.partition and other.failure is None for other in others)


@asynccontextmanager
async def open_queue(runner: Runner, database_url: str, replica: str) -> AsyncIterator[JobQueue]:
    """Run jobs until the block ends, starting with those that `replica` left unfinished."""
    config: DBOSConfig = {
        "name": "skipwarden",
        "system_database_url": database_url,
        "application_version": _APPLICATION_VERSION,
        "executor_id": replica,
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "WARNING",
    }
    with ExitStack() as stack:
        if is_sqlite(database_url):
            stack.enter_context(claim_sqlite(database_url))
            # One server has the file to itself, so every unfinished job in it is its own.
            config["executor_id"] = "only"
            config["sys_db_pool_size"] = 2
        try:
            DBOS(config=config)
            queue = JobQueue(runner)
            logging.getLogger("dbos").addFilter(_is_not_a_failed_launch)
            DBOS.launch()
            await DBOS.register_queue_async(
                QUEUE,
                worker_concurrency=runner.settings.concurrency,
                partition_concurrency=1,
                polling_interval_sec=_POLL_SECONDS,
            )
        except (dbos_error.DBOSException, SQLAlchemyError) as error:
            DBOS.destroy(destroy_registry=True)
            raise InputError(
                f"DATABASE_URL: cannot use the database: {getattr(error, 'orig', error)}"
            ) from None
        try:
            yield queue
        finally:
            await _stop()


def _is_not_a_failed_launch(record: logging.LogRecord) -> bool:
    """DBOS logs a page of traceback, where we report the cause in one line."""
    return not str(record.msg).startswith("DBOS failed to launch")


async def _stop() -> None:
    """Let running jobs finish. `destroy` blocks, and it ends the loop's own pool of threads."""
    with ThreadPoolExecutor(1) as thread:
        destroy = partial(DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=_DRAIN_SECONDS)
        await asyncio.get_running_loop().run_in_executor(thread, destroy)


def _workflow_id(job: Job, serial: int) -> str:
    digest = sha256(json.dumps(job.data, sort_keys=True).encode()).hexdigest()[:12]
    return f"{job.partition}:{job.kind}:{job.delivery}:{digest}:{serial}"


def _wake() -> None:
    with suppress(dbos_error.DBOSException):  # We are shutting down.
        DBOS.wake_queue(QUEUE)


async def _detached(work: Coroutine[Any, Any, T]) -> T:
    """Run outside the step's context, in which DBOS would refuse to enqueue."""
    return await asyncio.create_task(work, context=contextvars.Context())
