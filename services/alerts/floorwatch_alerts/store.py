"""Incidents, their snapshots and their changes, in SQL that SQLite and PostgreSQL both take."""

from typing import Any

from sqlalchemy import Connection, Engine, Select, bindparam, delete, func, insert, select, update

from floorwatch_alerts import tallies
from floorwatch_alerts.audit import UNAUDITED, entry_of
from floorwatch_alerts.database import writing
from floorwatch_alerts.search import Queue, Search, row_of
from floorwatch_alerts.tables import changes, incidents, silences, snapshots
from floorwatch_alerts.tables import tallies as tally_rows
from floorwatch_common.v1.incident_pb2 import Change, Incident
from floorwatch_common.v1.journal_pb2 import Decision

KEEP_CHANGES = 100_000

_SAME = incidents.c.id == bindparam("wanted")
_MESSAGE = select(incidents.c.message).where(_SAME)


def save(connection: Connection, incident: Incident) -> None:
    """Keep the newest revision. A second open incident for a track is an IntegrityError."""
    wanted = {"wanted": incident.id}
    stored = [Incident.FromString(message) for message in connection.scalars(_MESSAGE, wanted)]
    if not stored:
        connection.execute(insert(incidents), row_of(incident))
    elif stored[0].revision < incident.revision:
        connection.execute(update(incidents).where(_SAME), row_of(incident) | wanted)
    else:
        return
    tallies.add(connection, tallies.amounts_of([incident], removed=stored))


def save_decision(connection: Connection, decision: Decision) -> None:
    """Once, however many replicas store it, and though the answer to a commit is lost."""
    change = decision.change
    if connection.scalar(select(changes.c.sequence).where(changes.c.sequence == change.sequence)):
        return
    save(connection, change.incident)
    row = {"sequence": change.sequence, "message": change.SerializeToString()}
    connection.execute(insert(changes), row)
    if change.event not in UNAUDITED:
        entry_of(change, decision.note).save(connection)
    if decision.HasField("silence"):
        row = {"id": decision.silence.id, "message": decision.silence.SerializeToString()}
        connection.execute(insert(silences), row)


def save_snapshot(connection: Connection, incident_id: str, jpeg: bytes) -> None:
    """An empty one erases it."""
    connection.execute(delete(snapshots).where(snapshots.c.incident_id == incident_id))
    if jpeg:
        connection.execute(insert(snapshots), {"incident_id": incident_id, "jpeg": jpeg})


def forget_old_changes(connection: Connection) -> None:
    newest_first = select(changes.c.sequence).order_by(changes.c.sequence.desc())
    if last := connection.scalar(newest_first.offset(KEEP_CHANGES).limit(1)):
        connection.execute(delete(changes).where(changes.c.sequence <= last))


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        any_tally = select(tally_rows.c.facet).limit(1)
        if not self._all(any_tally) and self.find(Search(), limit=1):
            with writing(engine, is_long=True) as connection:
                if not connection.scalar(any_tally):  # Another replica may have been first.
                    tallies.count_stored(connection)

    def incident(self, incident_id: str) -> Incident | None:
        found = self._all(_MESSAGE.params(wanted=incident_id))
        return Incident.FromString(found[0]) if found else None

    def snapshot(self, incident_id: str) -> bytes:
        found = self._all(select(snapshots.c.jpeg).where(snapshots.c.incident_id == incident_id))
        return b"".join(found)

    def find(self, search: Search | Queue, limit: int | None = None) -> list[Incident]:
        return list(map(Incident.FromString, self._all(search.statement().limit(limit))))

    def last_sequence(self) -> int:
        return self._all(select(func.max(changes.c.sequence)))[0] or 0

    def changes_after(self, sequence: int, limit: int) -> list[Change]:
        later = select(changes.c.message).where(changes.c.sequence > sequence)
        in_order = later.order_by(changes.c.sequence).limit(limit)
        return list(map(Change.FromString, self._all(in_order)))

    def has_changes_after(self, sequence: int) -> bool:
        """Whether none of them can have been forgotten."""
        later = select(func.count()).where(changes.c.sequence > sequence)
        return bool(self._all(later)[0] < KEEP_CHANGES)

    def _all(self, statement: Select[Any]) -> list[Any]:
        with self.engine.connect() as connection:
            return list(connection.scalars(statement))
