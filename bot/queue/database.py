"""Get the database ready for the queue, or say plainly why it cannot be used."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bot.errors import InputError
from bot.text import one_line

SQLITE = "sqlite:///"


def is_sqlite(url: str) -> bool:
    return url.startswith(SQLITE)


@contextmanager
def claim_sqlite(url: str) -> Iterator[None]:
    """Keep other servers off the file. Each would take the other's running jobs for abandoned ones."""
    path = Path(url.removeprefix(SQLITE))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Jobs hold the comments of private repositories.
        path.touch(mode=0o600)
        # SQLite's own lock is portable, and ends with the process however that ends.
        lock = sqlite3.connect(f"{path}.lock", timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"DATABASE_URL: cannot open {path}: {error}") from None
    with closing(lock):
        try:
            lock.execute("BEGIN EXCLUSIVE")
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA journal_mode=WAL")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"DATABASE_URL: another server is using {path}; several servers need PostgreSQL"
                ) from None
            raise InputError(f"DATABASE_URL: cannot use {path}: {error}") from None
        yield


def keep_few_pages(connection: sqlite3.Connection, _: object) -> None:
    """Each connection's cache would grow with the file, to 2 MB. The system caches the same pages."""
    connection.execute("PRAGMA cache_size=-128")


def cause_of(error: Exception) -> str:
    """The driver's own words. SQLAlchemy's add the statement and its values."""
    return one_line(str(getattr(error, "orig", None) or error), 500)
