"""Run one attempt at a job, and decide what a failure leads to."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError

from bot.errors import InputError
from bot.github.auth import App
from bot.github.client import WriteGuard
from bot.github.errors import GitHubError, RateLimitError, UnauthorizedError, UnavailableError
from bot.queue.context import Context, Enqueue, JobKind, JobSettings
from bot.queue.job import Job
from bot.queue.lease import LeaseLapsedError
from bot.queue.store import Store
from bot.sandbox.pool import Sandbox, WorkerError

logger = logging.getLogger(__name__)

DONE, RETRIED, FAILED, SUPERSEDED = "done", "retried", "failed", "superseded"
"""How a stored job ended. The database keeps these words."""

_GIVE_UP_ATTEMPTS = 3


class Retry(NamedTuple):
    job: Job
    delay: float


@dataclass(frozen=True)
class JobRunner:
    kinds: Mapping[str, JobKind]
    app: App
    sandbox: Sandbox
    settings: JobSettings
    store: Store | None = None

    async def run(self, job: Job, enqueue: Enqueue, before_write: WriteGuard | None = None) -> str | Retry:
        if job.failure is not None:
            return await self._give_up(job, job.failure, enqueue, before_write)
        if job.kind not in self.kinds:
            # During an upgrade, the next attempt may fall to a replica that knows it.
            logger.warning("%s is of a kind that this release does not know", job)
            return self._later(job) if job.attempt < self.settings.attempts else FAILED
        try:
            async with asyncio.timeout(self.settings.timeout):
                await self.kinds[job.kind].run(await self._context(job, enqueue, before_write))
        except (RateLimitError, LeaseLapsedError) as error:
            logger.warning("%s waits %.0f s: %s", job, error.wait, error)
            return Retry(job, error.wait)
        except Exception as error:
            cause, may_pass = self._diagnose(error)
            is_ours = not isinstance(error, GitHubError | InputError | WorkerError | TimeoutError)
            logger.warning("%s failed on attempt %d: %s", job, job.attempt, cause, exc_info=is_ours)
            if may_pass and job.attempt < self.settings.attempts:
                return self._later(job)
            logger.error("%s failed for good: %s", job, cause)
            return await self._give_up(replace(job, attempt=1), cause, enqueue, before_write)
        return DONE

    def _diagnose(self, error: Exception) -> tuple[str, bool]:
        """Return the cause in words fit for a user, and whether another attempt could succeed."""
        if isinstance(error, TimeoutError):
            return f"it took longer than the limit of {self.settings.timeout:g} s", True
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
            async with asyncio.timeout(self.settings.timeout):
                await kind.give_up(await self._context(job, enqueue, before_write), cause)
        except (RateLimitError, LeaseLapsedError) as error:
            return Retry(job, error.wait)
        except Exception as error:
            logger.warning("%s could not report its failure: %r", job, error)
            attempts = max(self.settings.attempts, _GIVE_UP_ATTEMPTS)
            if isinstance(error, UnavailableError | TimeoutError) and job.attempt < attempts:
                return self._later(job)
        return FAILED

    def _later(self, job: Job) -> Retry:
        delay = self.settings.retry_delay * 3 ** (job.attempt - 1)
        return Retry(replace(job, attempt=job.attempt + 1), delay)

    async def _context(self, job: Job, enqueue: Enqueue, before_write: WriteGuard | None) -> Context:
        return Context(
            job=job,
            github=self.app.installation(job.installation).guarded(before_write),
            app=await self.app.identity(),
            enqueue=enqueue,
            settings=self.settings,
            sandbox=self.sandbox,
            store=self.store,
        )
