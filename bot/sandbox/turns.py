"""Share something scarce between installations, so that one with many waiters delays no other."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager, suppress

HasRoom = Callable[[int, int], bool]
"""Is told how many turns the asking tenant holds, and how many all hold."""


class Turns:
    """A fair semaphore. The tenant that holds the fewest goes next, and among equals they take turns."""

    def __init__(self, has_room: HasRoom) -> None:
        self._has_room = has_room
        self._held: Counter[Hashable] = Counter()
        self._waiting: dict[Hashable, deque[asyncio.Future[None]]] = {}

    @classmethod
    def of(cls, count: int) -> "Turns":
        return cls(lambda _, total: total < count)

    @property
    def held(self) -> int:
        return self._held.total()

    @property
    def waiting(self) -> frozenset[Hashable]:
        return frozenset(self._waiting)

    def has_room_for(self, tenant: Hashable) -> bool:
        return self._has_room(self._held[tenant], self.held)

    @asynccontextmanager
    async def take(self, tenant: Hashable) -> AsyncIterator[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(tenant, deque()).append(turn)
        self.hand_out()
        try:
            # Shielded, so that a turn is either still in line or granted, whenever we are cancelled.
            await asyncio.shield(turn)
            yield
        finally:
            if turn.done():
                self._held -= Counter([tenant])
                self.hand_out()
            else:
                self._leave(tenant, turn)

    def hand_out(self) -> None:
        """A turn goes straight to its next holder, so whoever gives one up cannot take it back first."""
        while ready := list(filter(self.has_room_for, self._waiting)):
            tenant = min(ready, key=self._held.__getitem__)
            turn = self._waiting[tenant][0]
            self._leave(tenant, turn)
            self._held[tenant] += 1
            turn.set_result(None)
            with suppress(KeyError):
                self._waiting[tenant] = self._waiting.pop(tenant)

    def _leave(self, tenant: Hashable, turn: asyncio.Future[None]) -> None:
        self._waiting[tenant].remove(turn)
        if not self._waiting[tenant]:
            del self._waiting[tenant]
