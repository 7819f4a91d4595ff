"""Run one attempt at a job, and decide what a failure leads to."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError

from bot.errors import InputError
from bot.github.auth import App
from bot.github.client import WriteGuard
from bot.github.errors import GitHubError, RateLimitError, UnauthorizedError, UnavailableError
from bot.queue.context import Context, Enqueue, JobKind, JobSettings
from bot.queue.job import Job
from bot.queue.lease import LeaseLapsedError
from bot.queue.slots import Slots
from bot.queue.store import Store
from bot.sandbox.pool import Sandbox, WorkerError

logger = logging.getLogger(__name__)

DONE, RETRIED, FAILED, SUPERSEDED = "done", "retried", "failed", "superseded"
"""How a stored job ended. The database keeps these words."""

_GIVE_UP_ATTEMPTS = 3
_LONGEST_BACK_OFF = 900


class Retry(NamedTuple):
    job: Job
    delay: float


class _Waits:
    """While any part of a job waits for others, it holds no slot and its time-out stands still."""

    def __init__(self, slots: Slots, limit: asyncio.Timeout) -> None:
        self._slots, self._limit = slots, limit
        self._parts = 0
        self._until_the_last = ExitStack()

    @asynccontextmanager
    async def pause(self) -> AsyncIterator[None]:
        if not self._parts:
            self._until_the_last.enter_context(self._slots.lend())
            self._until_the_last.enter_context(self._stopping_the_clock())
        self._parts += 1
        try:
            yield
        finally:
            self._parts -= 1
            if not self._parts:
                self._until_the_last.close()

    @contextmanager
    def _stopping_the_clock(self) -> Iterator[None]:
        now, end = asyncio.get_running_loop().time, self._limit.when()
        if end is None or self._limit.expired():
            yield
            return
        left = end - now()
        self._limit.reschedule(None)
        try:
            yield
        finally:
            self._limit.reschedule(now() + left)


@dataclass(frozen=True)
class JobRunner:
    kinds: Mapping[str, JobKind]
    app: App
    sandbox: Sandbox
    settings: JobSettings
    store: Store | None = None

    @cached_property
    def slots(self) -> Slots:
        """Take one around `run`."""
        return Slots(self.settings.concurrency)

    async def run(self, job: Job, enqueue: Enqueue, before_write: WriteGuard | None = None) -> str | Retry:
        if job.failure is not None:
            return await self._give_up(job, job.failure, enqueue, before_write)
        if job.kind not in self.kinds:
            # During an upgrade, the next attempt may fall to a replica that knows it.
            logger.warning("%s is of a kind that this release does not know", job)
            return self._later(job) if job.attempt < self.settings.attempts else FAILED
        try:
            async with self._context(job, enqueue, before_write) as context:
                await self.kinds[job.kind].run(context)
        except Exception as error:
            if retry := self._wait_out(job, error):
                return retry
            cause, may_pass = self._diagnose(error)
            is_ours = not isinstance(error, GitHubError | InputError | WorkerError | TimeoutError)
            logger.warning("%s failed on attempt %d: %s", job, job.attempt, cause, exc_info=is_ours)
            if may_pass and job.attempt < self.settings.attempts:
                return self._later(job)
            logger.error("%s failed for good: %s", job, cause)
            return await self._give_up(replace(job, attempt=1, limited_for=0), cause, enqueue, before_write)
        return DONE

    def _diagnose(self, error: Exception) -> tuple[str, bool]:
        """Return the cause in words fit for a user, and whether another attempt could succeed."""
        if isinstance(error, TimeoutError):
            return f"it took longer than the limit of {self.settings.timeout:g} s", True
        if isinstance(error, RateLimitError):
            return f"GitHub's rate limit outlasted the limit of {self.settings.rate_limit_wait:,.0f} s", False
        if isinstance(error, GitHubError):
            # A commit that was pushed a moment ago can still be a 404.
            is_early = error.status == 404
            return str(error), is_early or isinstance(error, UnavailableError | UnauthorizedError)
        if isinstance(error, SQLAlchemyError):
            return "Skipwarden's database did not answer", True
        if isinstance(error, InputError | WorkerError):
            return str(error), False
        return f"a fault in Skipwarden ({type(error).__name__}), which is in its log", True

    async def _give_up(
        self, job: Job, cause: str, enqueue: Enqueue, before_write: WriteGuard | None
    ) -> str | Retry:
        kind = self.kinds.get(job.kind)
        if kind is None or kind.give_up is None:
            return FAILED
        # What made the job fail may well keep us from saying so, for a while.
        job = replace(job, failure=cause)
        try:
            async with self._context(job, enqueue, before_write) as context:
                await kind.give_up(context, cause)
        except Exception as error:
            if retry := self._wait_out(job, error):
                return retry
            logger.warning("%s could not report its failure: %r", job, error)
            attempts = max(self.settings.attempts, _GIVE_UP_ATTEMPTS)
            if isinstance(error, UnavailableError | TimeoutError) and job.attempt < attempts:
                return self._later(job)
        return FAILED

    def _later(self, job: Job) -> Retry:
        delay = self.settings.retry_delay * 3 ** (job.attempt - 1)
        return Retry(replace(job, attempt=job.attempt + 1), delay)

    def _wait_out(self, job: Job, error: Exception) -> Retry | None:
        """Neither a lapsed lease nor a rate limit is the job's fault, so they use up no attempt."""
        left = self.settings.rate_limit_wait - job.limited_for
        if isinstance(error, LeaseLapsedError):
            retry = Retry(job, error.wait)
        elif isinstance(error, RateLimitError) and left > 0:
            # GitHub asks for growing waits while a limit goes on.
            delay = min(max(error.wait, min(job.limited_for / 2, _LONGEST_BACK_OFF)), max(left, 1))
            retry = Retry(replace(job, limited_for=job.limited_for + delay), delay)
        else:
            return None
        logger.warning("%s waits %.0f s: %s", job, retry.delay, error)
        return retry

    @asynccontextmanager
    async def _context(
        self, job: Job, enqueue: Enqueue, before_write: WriteGuard | None
    ) -> AsyncIterator[Context]:
        async with asyncio.timeout(self.settings.timeout) as limit:
            pause = _Waits(self.slots, limit).pause
            github = self.app.installation(job.installation).guarded(before_write, pause)
            yield Context(
                job=job,
                github=github,
                pusher=partial(
                    self.app.pusher, github, job.installation, job.repository_id or job.repository
                ),
                app=await self.app.identity(),
                enqueue=enqueue,
                settings=self.settings,
                sandbox=self.sandbox.pausing(pause),
                store=self.store,
            )
