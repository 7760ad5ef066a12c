"""Opens the database, and brings its tables up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts.tables import NEWEST_MIGRATION
from floorwatch_common.errors import UserError


def open_sqlite(path: Path) -> Engine:
    path.touch(mode=0o600)  # SQLite gives its side files the same mode.
    engine = create_engine(URL.create("sqlite", database=str(path)), hide_parameters=True)
    event.listen(engine, "connect", _configure)
    try:
        with engine.connect() as connection:
            is_current = _is_current(connection)
        if not is_current:
            with writing(engine) as connection:
                _migrate(connection)
    except (DBAPIError, UserError) as error:
        engine.dispose()
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise UserError(f"{path}: {cause}") from None
    return engine


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")  # Readers and the writer never wait.
    connection.execute("PRAGMA foreign_keys = ON")


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction from its first read. SQLite's driver would begin one only at an INSERT."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    applied = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if applied > NEWEST_MIGRATION:
        raise UserError("written by a newer floorwatch; upgrade, or use another data folder")
    return bool(applied == NEWEST_MIGRATION)


def _migrate(connection: Connection) -> None:
    from alembic import command, config  # Slow to import, and seldom needed.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "floorwatch_alerts:migrations")
    command.upgrade(settings, "head")
