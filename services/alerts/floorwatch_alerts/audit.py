"""The audit log: who did what, and who watched what. Entries are only ever added."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

from sqlalchemy import Connection, Engine, insert, select

from floorwatch_alerts.lifecycle import SOUNDING
from floorwatch_alerts.names import OUTCOMES, SEVERITIES, TYPES
from floorwatch_alerts.tables import audit
from floorwatch_alerts.writer import Writer
from floorwatch_common.v1.incident_pb2 import Change

SYSTEM = "floorwatch"
UNAUDITED = ("updated", "pictured", "repeated")
ONE_VIEWING_S = 300  # A player asks for a clip many times.


@dataclass(frozen=True)
class Entry:
    time_s: float
    actor: str
    action: str
    incident_id: str | None = None
    camera_id: str | None = None
    detail: str = ""

    def save(self, connection: Connection) -> None:
        connection.execute(insert(audit), vars(self))


def entry_of(change: Change, note: str) -> Entry:
    incident, handling = change.incident, change.incident.handling
    grade = f"{'drill, ' * incident.drill}{SEVERITIES[incident.severity]} {TYPES[incident.type]}"
    details = {
        **dict.fromkeys(SOUNDING, grade),
        "assigned": handling.assignee or "nobody",
        "escalated": handling.escalated_to,
        "shelved": f"for {handling.shelved_until_s - change.time_s:.0f} s",
        "resolved": OUTCOMES[handling.outcome] + ", not seen up" * handling.cut_short,
    }
    detail = ": ".join(filter(None, [details.get(change.event), note]))
    actor = change.actor or SYSTEM
    return Entry(change.time_s, actor, change.event, incident.id, incident.camera_id, detail)


class Audit:
    def __init__(self, engine: Engine, writer: Writer) -> None:
        self._engine, self._writer = engine, writer
        self._lock = Lock()
        self._viewings_s: dict[tuple[str | None, ...], float] = {}  # Oldest first.

    def add(self, entry: Entry) -> None:
        self._writer.write(entry.save)

    def add_viewing(self, entry: Entry) -> None:
        viewing = entry.actor, entry.incident_id, entry.camera_id, entry.detail
        with self._lock:
            while self._viewings_s:
                oldest, began_s = next(iter(self._viewings_s.items()))
                if entry.time_s - began_s < ONE_VIEWING_S:
                    break
                del self._viewings_s[oldest]
            if viewing not in self._viewings_s:
                self._viewings_s[viewing] = entry.time_s
                self.add(entry)

    def entries(
        self,
        limit: int | None = None,
        after: int | None = None,
        newest_first: bool = False,
        **equal: str | None,
    ) -> list[dict[str, Any]]:
        """Those that follow the id `after`, and have the values given for any column."""
        self._writer.settle()
        wanted = [audit.c[name] == value for name, value in equal.items() if value is not None]
        if after is not None:
            wanted.append(audit.c.id < after if newest_first else audit.c.id > after)
        order = audit.c.id.desc() if newest_first else audit.c.id.asc()
        with self._engine.connect() as connection:
            rows = connection.execute(select(audit).where(*wanted).order_by(order).limit(limit))
            return [dict(row) for row in rows.mappings()]
