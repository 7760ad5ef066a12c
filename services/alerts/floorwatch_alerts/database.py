"""Opens the database, and brings its tables up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts.tables import NEWEST_MIGRATION
from floorwatch_common.errors import UserError

WRITERS_LOCK = 0x666C6F6F72  # Any number will do, so long as every replica uses the same.
ABANDONED_AFTER = "10s"  # A replica that is cut off while it writes holds up the others this long.


def open_sqlite(path: Path) -> Engine:
    path.touch(mode=0o600)  # SQLite gives its side files the same mode.
    engine = create_engine(URL.create("sqlite", database=str(path)), hide_parameters=True)
    event.listen(engine, "connect", _configure)
    bring_up_to_date(engine, str(path))
    return engine


def bring_up_to_date(engine: Engine, name: str) -> None:
    """All or nothing. Of several that start together, one migrates while the others wait."""
    try:
        with engine.connect() as connection:
            is_current = _is_current(connection)
        if not is_current:
            with writing(engine, is_long=True) as connection:
                _migrate(connection)
    except (DBAPIError, UserError) as error:
        engine.dispose()
        raise UserError(f"{name}: {cause_of(error)}") from None


def cause_of(error: Exception) -> str:
    """Without the statement, and without the lines in which PostgreSQL quotes rows."""
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")  # Readers and the writer never wait.
    connection.execute("PRAGMA foreign_keys = ON")


@contextmanager
def writing(engine: Engine, is_long: bool = False) -> Iterator[Connection]:
    """The only transaction that writes, from its first read: what it has read stays true."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver would wait for an INSERT.
        else:
            patience = "10min" if is_long else ABANDONED_AFTER
            connection.exec_driver_sql(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                f"SET LOCAL idle_in_transaction_session_timeout = '{patience}';"
                f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
            )
        yield connection


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    applied = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if applied > NEWEST_MIGRATION:
        raise UserError("written by a newer floorwatch; upgrade this one")
    return bool(applied == NEWEST_MIGRATION)


def _migrate(connection: Connection) -> None:
    from alembic import command, config  # Slow to import, and seldom needed.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "floorwatch_alerts:migrations")
    command.upgrade(settings, "head")
