"""What a running job is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from bot.github.auth import Identity
from bot.github.client import GitHub
from bot.github.pulls import login_of
from bot.queue.job import Job
from bot.sandbox.pool import Sandbox

if TYPE_CHECKING:
    from bot.queue.store import Store


@dataclass(frozen=True)
class JobSettings:
    write_interval: float = 1.0
    """Seconds between one installation's writes."""
    retry_delay: float = 10.0
    """Seconds before a failed job's second attempt. Each further wait is three times the last."""
    attempts: int = 6
    timeout: float = 600.0
    """Seconds that one attempt may take, apart from its waits for a worker or for its turn to write."""
    rate_limit_wait: float = 6 * 3600.0
    """Seconds that a job waits for rate limits, in all, before it fails."""
    concurrency: int = 8
    parse_deadline: float = 20.0
    """Seconds that the worker may spend on one file."""
    worker_memory_mib: int = 1024
    lease: float = 30.0
    """Seconds of silence after which a replica counts as dead."""
    drain: float = 20.0
    """Seconds that running jobs get to finish when the server stops."""
    upkeep_interval: float = 300.0
    """Seconds between looks for missed deliveries and for a new week. 0 switches both off."""


class Enqueue(Protocol):
    async def __call__(self, job: Job, *, delay: float = 0) -> None: ...


class GetPusher(Protocol):
    async def __call__(self, **more: str) -> GitHub | None: ...


@dataclass(frozen=True, kw_only=True)
class Context:
    """A job may run again after any failure or restart, so it must look before it writes."""

    job: Job
    github: GitHub
    """Signed in as the job's installation. It may not write to a branch."""
    pusher: GetPusher
    """Gives a client that may, in this repository alone; None where that was not granted."""
    app: Identity
    enqueue: Enqueue
    settings: JobSettings
    sandbox: Sandbox
    store: "Store | None" = None
    """None outside the server, where nothing is counted."""

    @property
    def bot_login(self) -> str:
        return self.app.login

    @property
    def repository(self) -> str:
        return self.job.repository

    def is_ours(self, comment: Mapping[str, Any]) -> bool:
        """Say whether we wrote a comment or review. Anyone can type one of our markers."""
        return login_of(comment) == self.bot_login


@dataclass(frozen=True)
class JobKind:
    run: Callable[[Context], Awaitable[None]]
    give_up: Callable[[Context, str], Awaitable[None]] | None = None
    """Tells the user the cause, once the job has failed for good."""
    reads_afresh: bool = False
    """Each run makes the earlier ones needless, so of a burst only the last need run."""
    on_done: Callable[[float], None] | None = None
    """Is told how many seconds a successful attempt took."""
