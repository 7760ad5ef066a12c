"""The stored deliveries. A row is born in its incident's transaction, and updated from behind."""

import json
from functools import partial
from threading import Lock
from typing import Any

from sqlalchemy import Connection, Engine, insert, select, update

from floorwatch_alerts.delivery.record import ALARMS, Delivery
from floorwatch_alerts.delivery.tables import IS_WAITING, deliveries
from floorwatch_alerts.writer import Writer

SHOWN = "id", "recipient", "channel", "event", "state", "attempts", "error", "created_s", "sent_s"
RECALL_ALARMS = 20_000


class Outbox:
    """Nothing here but `insert` and the readers waits for the database."""

    def __init__(self, engine: Engine, writer: Writer) -> None:
        self._engine, self._writer = engine, writer
        self._lock = Lock()
        self._unsaved: dict[Delivery, object] = {}  # Each with a mark of its latest change.

    def add(self, delivery: Delivery) -> object:
        with self._lock:
            self._unsaved[delivery] = mark = object()
        return mark

    def changed(self, delivery: Delivery) -> None:
        mark = self.add(delivery)
        self._writer.write(partial(_update, delivery), partial(self._stored, delivery, mark))

    def insert(self, connection: Connection, incident_id: str, revision: int) -> None:
        """Store what that change owes. After a rollback this may be called again."""
        owed = {
            delivery.id: delivery
            for delivery in self._unsaved_of(incident_id)
            if delivery.incident["revision"] == revision
        }
        if owed:
            there = connection.scalars(select(deliveries.c.id).where(deliveries.c.id.in_(owed)))
            if missing := owed.keys() - set(there):
                connection.execute(insert(deliveries), [_row(owed[each]) for each in missing])

    def waiting(self) -> list[Delivery]:
        order = deliveries.c.created_s, deliveries.c.revision
        with self._engine.connect() as connection:
            rows = connection.execute(select(deliveries).where(IS_WAITING).order_by(*order))
            return [Delivery(**_shown(row), incident=json.loads(row.incident)) for row in rows]

    def past_alarms(self) -> list[tuple[str, str, float]]:
        """Incident, recipient and time, oldest first."""
        column = deliveries.c
        alarms = select(column.incident_id, column.recipient, column.created_s)
        latest = alarms.where(column.event.in_(ALARMS)).order_by(column.created_s.desc())
        with self._engine.connect() as connection:
            return [(*row,) for row in connection.execute(latest.limit(RECALL_ALARMS))][::-1]

    def of_incident(self, incident_id: str) -> list[dict[str, Any]]:
        """As `stored`, with what the database has yet to hear."""
        unsaved = self._unsaved_of(incident_id)
        found = [*stored(self._engine, incident_id), *map(_shown, unsaved)]
        return sorted({each["id"]: each for each in found}.values(), key=lambda d: d["created_s"])

    def _unsaved_of(self, incident_id: str) -> list[Delivery]:
        with self._lock:
            return [each for each in self._unsaved if each.incident_id == incident_id]

    def _stored(self, delivery: Delivery, mark: object) -> None:
        with self._lock:
            if self._unsaved.get(delivery) is mark:
                del self._unsaved[delivery]


def stored(engine: Engine, incident_id: str) -> list[dict[str, Any]]:
    """An incident's deliveries as the API shows them, oldest first."""
    wanted = select(deliveries).where(deliveries.c.incident_id == incident_id)
    order = deliveries.c.revision, deliveries.c.recipient
    with engine.connect() as connection:
        return [_shown(row) for row in connection.execute(wanted.order_by(*order))]


def _update(delivery: Delivery, connection: Connection) -> None:
    """A replica that lags must not make a message owed again."""
    row = _row(delivery)
    change = update(deliveries).where(deliveries.c.id == delivery.id).values(row)
    connection.execute(change.where(IS_WAITING) if row["state"] == "waiting" else change)


def _shown(source: object) -> dict[str, Any]:
    return {name: getattr(source, name) for name in SHOWN}


def _row(delivery: Delivery) -> dict[str, Any]:
    row = _shown(delivery)
    return row | {
        "incident_id": delivery.incident_id,
        "revision": delivery.incident["revision"],
        "incident": json.dumps(delivery.incident) if row["state"] == "waiting" else None,
    }
