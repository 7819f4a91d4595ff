"""Which replicas are alive. Each renews a lease, and the others take over its jobs once that expires.

A replica that was only frozen or cut off must not write beside the one that took over. So it
trusts its lease for less time than the others wait, and a lapse ends all the jobs that it had begun.
"""

import logging
import secrets
import time
from collections.abc import Callable
from functools import partial

from dbos import DBOS
from sqlalchemy import Connection, Double, cast, delete, func, literal_column, select, update

from bot.queue.store import Store, insert
from bot.queue.tables import leases, workflows
from bot.text import plural

logger = logging.getLogger(__name__)

# The rest of the lease is the time that a write already sent has to land.
_TRUSTED_SHARE = 2 / 3
_RENEWALS = 10
_LONGEST_INTERVAL = 3.0
# The database's clock, so that the replicas' own need not agree.
_NOW = cast(func.extract("epoch", func.clock_timestamp()), Double)


class LeaseLapsedError(Exception):
    """Nothing was written, so the job waits and uses up no attempt."""

    def __init__(self, wait: float) -> None:
        super().__init__("this replica's lease has lapsed")
        self.wait = wait


class Lease:
    def __init__(self, store: Store, address: str, seconds: float) -> None:
        self.replica = f"{address}:{secrets.token_hex(4)}"
        self.interval = min(seconds / _RENEWALS, _LONGEST_INTERVAL)
        self._store, self._address, self._seconds = store, address, seconds
        self._term = 0
        self._trusted_until = 0.0

    async def begin(self) -> None:
        # We hold this host's port, so whoever held it before is gone, and need not be waited for.
        earlier = delete(leases).where(leases.c.address == self._address)
        await self._store.run(lambda database: database.execute(earlier))
        await self.renew()

    async def renew(self) -> None:
        started = time.monotonic()
        was_held = await self._store.run(self._extend)
        if not was_held:
            if self._term:
                logger.warning("This replica's lease had lapsed; the jobs that it was running start again")
            self._term += 1
        self._trusted_until = started + self._seconds * _TRUSTED_SHARE

    async def end(self) -> None:
        """Let the others have what we leave unfinished, at once."""
        ours = delete(leases).where(leases.c.replica == self.replica)
        await self._store.run(lambda database: database.execute(ours))

    def guard(self) -> Callable[[], None]:
        """Return what a job that starts now must call before each write."""
        term = self._term

        def check() -> None:
            if term != self._term or time.monotonic() > self._trusted_until:
                raise LeaseLapsedError(self.interval)

        return check

    async def take_over(self) -> int:
        """Put the running jobs of dead replicas back in the queue, and count them."""
        total = 0
        for replica in await self._store.run(_dead_replicas):
            if taken := await self._store.run(partial(self._recover, replica)):
                logger.warning("Took over %s of the replica %s", plural(taken, "running job"), replica)
                total += taken
        return total

    def _extend(self, database: Connection) -> bool:
        """Say whether the row was still there. Nobody takes our jobs without deleting it."""
        expiry = {"expires_at": _NOW + self._seconds}
        if database.execute(update(leases).where(leases.c.replica == self.replica).values(expiry)).rowcount:
            return True
        database.execute(leases.insert().values(replica=self.replica, address=self._address, **expiry))
        return False

    def _recover(self, replica: str, database: Connection) -> int:
        """Its row stays locked meanwhile, so that it cannot come back to life halfway through."""
        patience = str(int(self._seconds * 1000))
        database.execute(select(func.set_config("idle_in_transaction_session_timeout", patience, True)))
        expired = insert(database, leases).values(replica=replica, address="", expires_at=0)
        database.execute(expired.on_conflict_do_nothing())
        removal = delete(leases).where(leases.c.replica == replica, leases.c.expires_at < _NOW)
        return len(DBOS.recover_workflows([replica])) if database.execute(removal).rowcount else 0


def _dead_replicas(database: Connection) -> list[str]:
    busy = select(workflows.c.executor_id).where(workflows.c.status == literal_column("'PENDING'"))
    alive = select(leases.c.replica).where(leases.c.expires_at >= _NOW)
    return list(database.scalars(busy.union(select(leases.c.replica)).subquery().select().except_(alive)))
