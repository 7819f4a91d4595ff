"""Decide which of the jobs that this replica has taken begins next.

DBOS limits a queue by one key, and ours is the pull request. It knows no installations, and counts
a job that only waits as running. So it hands us more jobs than may run, and they wait here.
"""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from bot.sandbox.turns import Turns

# A job that waits midway keeps its files in memory. These are multiples of the number of slots.
_BEGUN = 2
_BEGUN_AS_AN_INSTALLATIONS_ONLY_JOB = 8


class Slots:
    def __init__(self, count: int) -> None:
        self._count = count
        self._share = max(count * 3 // 4, 1)
        self._turns = Turns(self._has_room)
        self._paused = 0
        self._waiting_since: dict[object, float] = {}

    @property
    def waiting(self) -> int:
        return len(self._waiting_since)

    @property
    def longest_wait(self) -> float:
        now = time.monotonic()
        return now - next(iter(self._waiting_since.values()), now)

    def has_room_for(self, installation: int) -> bool:
        return self._turns.has_room_for(installation)

    @asynccontextmanager
    async def take(self, installation: int) -> AsyncIterator[None]:
        async with AsyncExitStack() as turn:
            self._waiting_since[turn] = time.monotonic()
            try:
                await turn.enter_async_context(self._turns.take(installation))
            finally:
                del self._waiting_since[turn]
            yield

    @contextmanager
    def lend(self) -> Iterator[None]:
        """Let another job begin. This one resumes at once all the same, or paced writes would bunch up."""
        self._paused += 1
        self._turns.hand_out()
        try:
            yield
        finally:
            self._paused -= 1

    def _has_room(self, own: int, begun: int) -> bool:
        most = self._count * (_BEGUN if own else _BEGUN_AS_AN_INSTALLATIONS_ONLY_JOB)
        return begun - self._paused < self._count and own < self._share and begun < most
