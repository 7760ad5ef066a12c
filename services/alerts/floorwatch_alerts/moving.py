"""Copies a data folder's database into PostgreSQL, for a site that becomes a cluster."""

from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, func, insert, select, update
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts import data_folder, postgresql
from floorwatch_alerts.database import cause_of, writing
from floorwatch_alerts.journal import lines_in
from floorwatch_alerts.replicas.marks import set_mark
from floorwatch_alerts.sites.secrets import seal, unseal
from floorwatch_alerts.sites.versions import newest
from floorwatch_alerts.tables import changes, sites
from floorwatch_common.errors import UserError

BATCH = 200  # Rows, of which each may hold a snapshot.


def move(folder: Path, database_url: str, key: str) -> dict[str, int]:
    """All or nothing, and the folder stays as it is. Gives each table's number of rows."""
    data_folder.require_database(folder)
    with (
        data_folder.using(folder),
        data_folder.lock(folder),
        data_folder.database(folder) as old,
        old.connect() as source,
        postgresql.migrated(database_url) as new,
    ):
        if (journal := folder / data_folder.JOURNAL).exists() and lines_in(journal):
            fix = "run `floorwatch run --duration 5` first, to store its last changes"
            raise UserError(f"floorwatch did not stop cleanly in {folder}; {fix}")
        try:
            with writing(new, is_long=True) as target:
                rows = {table.name: _copy(table, source, target) for table in _empty_tables(target)}
                _seal_anew(target, folder, key)
                history = target.scalar(select(func.max(changes.c.sequence))) or 0
                set_mark("relayed", history, target)  # Integrators would take it for news.
        except DBAPIError as error:
            raise UserError(f"nothing was moved: {cause_of(error)}") from None
    return rows


def _empty_tables(target: Connection) -> list[Table]:
    """Those that others refer to come first."""
    ours = MetaData()
    ours.reflect(target)
    tables = [table for table in ours.sorted_tables if table.name != "alembic_version"]
    if any(target.execute(select(1).select_from(table).limit(1)).first() for table in tables):
        raise UserError("that PostgreSQL database is in use already; give an empty one")
    return tables


def _copy(table: Table, source: Connection, target: Connection) -> int:
    count = 0
    for batch in source.execute(select(table)).mappings().partitions(BATCH):
        target.execute(insert(table), [dict(row) for row in batch])
        count += len(batch)
    if (serial := table.autoincrement_column) is not None and count:
        counter = func.pg_get_serial_sequence(table.name, serial.name)
        target.execute(select(func.setval(counter, func.max(serial))))
    return count


def _seal_anew(target: Connection, folder: Path, key: str) -> None:
    if not ((row := newest(target)) and row.secrets):
        return
    if (secrets := unseal(row.secrets, lambda: data_folder.key(folder))) is None:
        raise UserError(f"{folder / 'key'} does not open the stored passwords; nothing was moved")
    newest_only = update(sites).where(sites.c.version == row.version)
    target.execute(newest_only, {"secrets": seal(secrets, lambda: key)})
