"""Whether the server could use its database. Nothing is created, and a running server is not disturbed."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.queue.database import SQLITE, is_sqlite
from handlers.doctor.diagnosis import Diagnosis

_CONNECT_SECONDS = 10
_RIGHTS = """
SELECT current_setting('transaction_read_only') = 'on',
       CASE WHEN to_regnamespace('dbos') IS NULL THEN has_database_privilege(current_database(), 'CREATE')
            ELSE has_schema_privilege('dbos', 'USAGE') END
"""


def check_database(url: str) -> Diagnosis:
    return (
        _check_sqlite(Path(url.removeprefix(SQLITE)).absolute()) if is_sqlite(url) else _check_postgres(url)
    )


def _check_sqlite(path: Path) -> Diagnosis:
    # Unlike `Path.exists`, this does not raise behind a folder that we may not enter.
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    if os.path.isdir(nearest) == (nearest == path):  # noqa: PTH112
        message = f"{nearest} is {'a folder' if nearest == path else 'not a folder'}."
        return _error(message, "Name a file in DATABASE_URL, as in sqlite:////data/skipwarden.sqlite.")
    # SQLite keeps its journal beside the file.
    for needed in (path, path.parent) if nearest == path else (nearest,):
        if not os.access(needed, os.R_OK | os.W_OK):
            remedy = "Give it to the user who runs the server, or name another file in DATABASE_URL."
            return _error(f"This user may not write to {needed}.", remedy)
    if nearest != path:
        return Diagnosis("database", "ok", f"SQLite. The server will create {path}.")
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        return _error(f"Cannot read {path}: {error}.", "Check the disk, and that no other program holds it.")
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        remedy = "Stop the server and move the file away. Only waiting jobs and counters are lost."
        return _error(f"{path} is damaged: {verdict}.", remedy)
    return Diagnosis("database", "ok", f"SQLite. {path} is sound.")


def _check_postgres(url: str) -> Diagnosis:
    from sqlalchemy import NullPool, create_engine, make_url, text
    from sqlalchemy.exc import SQLAlchemyError

    try:
        address = make_url(url).set(drivername="postgresql+psycopg")
    except (SQLAlchemyError, ValueError):
        address = None
    # The rest of such a password would be taken for the host, and shown.
    if address is None or "@" in f"{address.host}{address.database}":
        return _error("DATABASE_URL cannot be parsed.", "In a password, write @ as %40 and / as %2F.")
    try:
        options = {"connect_timeout": _CONNECT_SECONDS}
        with create_engine(address, poolclass=NullPool, connect_args=options).connect() as connection:
            is_read_only, may_use = connection.execute(text(_RIGHTS)).one()
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or type(error).__name__).partition("\n")[0]
        if f'database "{address.database}" does not exist' in cause:
            remedy = f"The server creates it if its user may. Otherwise: `createdb {address.database}`."
            return Diagnosis("database", "warning", f"PostgreSQL has no database {address.database}.", remedy)
        return _error(
            f"PostgreSQL: {cause}.", "Check that it runs, and DATABASE_URL's host, user and password."
        )
    if is_read_only:
        return _error("PostgreSQL is read-only.", "Point DATABASE_URL at the primary.")
    if not may_use:
        remedy = "Make this user the owner of the database, and of its schema `dbos` if there is one."
        return _error(f"The user may not keep tables in {address.database}.", remedy)
    return Diagnosis("database", "ok", f"PostgreSQL. The user may keep tables in {address.database}.")


def _error(message: str, remedy: str) -> Diagnosis:
    return Diagnosis("database", "error", message, remedy)
