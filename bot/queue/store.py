"""Transactions on our own tables, the same for SQLite and PostgreSQL."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sqlalchemy import Connection, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import InputError
from bot.queue import tables
from bot.queue.database import is_sqlite, keep_few_pages

T = TypeVar("T")

_CONNECTIONS = 4
# Any number of our own: replicas that start together take turns to create the tables.
_SET_UP_LOCK = 0x736B6970


class Store:
    def __init__(self, url: str) -> None:
        self.is_shared = not is_sqlite(url)
        """Other replicas may be using it."""
        if self.is_shared:
            address = make_url(url).set(drivername="postgresql+psycopg")
            self.engine = create_engine(address, pool_size=_CONNECTIONS, pool_pre_ping=True)
        else:
            no_schema = {"schema_translate_map": {tables.SCHEMA: None}}
            self.engine = create_engine(url, connect_args={"timeout": 30}, execution_options=no_schema)
            event.listen(self.engine, "connect", keep_few_pages)
        # Its own threads, because DBOS ends the loop's pool when it stops.
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "store")

    async def run(self, transaction: Callable[[Connection], T]) -> T:
        def commit() -> T:
            with self.engine.begin() as database:
                return transaction(database)

        return await asyncio.get_running_loop().run_in_executor(self._threads, commit)

    async def recall(self, name: str) -> str | None:
        return await self.run(lambda database: _recall(database, name))

    async def remember(self, name: str, value: str) -> None:
        await self.run(lambda database: _remember(database, name, value))

    async def set_up(self) -> None:
        def transaction(database: Connection) -> None:
            if self.is_shared:
                database.execute(select(func.pg_advisory_xact_lock(_SET_UP_LOCK)))
            tables.state.create(database, checkfirst=True)
            found = int(_recall(database, "format") or 0)
            if found > tables.FORMAT:
                raise InputError(
                    f"DATABASE_URL: a later release gave the database format {found}, "
                    f"and this one reads {tables.FORMAT}"
                )
            tables.OURS.create_all(database)
            _remember(database, "format", str(tables.FORMAT))

        await self.run(transaction)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.engine.dispose()


def insert(database: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take ON CONFLICT."""
    return sqlite.insert(table) if database.dialect.name == "sqlite" else postgresql.insert(table)


def _recall(database: Connection, name: str) -> str | None:
    value: str | None = database.scalar(select(tables.state.c.value).where(tables.state.c.name == name))
    return value


def _remember(database: Connection, name: str, value: str) -> None:
    row = insert(database, tables.state).values(name=name, value=value)
    database.execute(row.on_conflict_do_update(index_elements=["name"], set_={"value": value}))
