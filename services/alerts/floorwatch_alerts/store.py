"""Incidents, snapshots and the site, in SQL that SQLite and PostgreSQL both take."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine, Select, delete, insert, select, tuple_, update

from floorwatch_alerts.tables import IS_OPEN, incidents, sites, snapshots
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.site_pb2 import SiteDocument

Position = tuple[float, str]


def position(incident: Incident) -> Position:
    """Lists are in this order. It never changes, so paging skips and repeats nothing."""
    return incident.start_s, incident.id


@dataclass(frozen=True)
class Search:
    """Which incidents to list. None lets all through."""

    open: bool | None = None
    camera_id: str | None = None
    type: int | None = None
    severity: int | None = None
    since_s: float | None = None
    until_s: float | None = None
    before: Position | None = None

    def matches(self, incident: Incident) -> bool:
        return (
            self.open != incident.HasField("end_s")
            and (self.before is None or position(incident) < self.before)
            and all(test(getattr(incident, name), value) for name, test, value in self._tests())
        )

    def statement(self) -> Select[Any]:
        wanted = [test(incidents.c[name], value) for name, test, value in self._tests()]
        if self.open is not None:
            wanted.append(IS_OPEN if self.open else incidents.c.end_s.is_not(None))
        if self.before is not None:
            wanted.append(tuple_(incidents.c.start_s, incidents.c.id) < self.before)
        newest_first = incidents.c.start_s.desc(), incidents.c.id.desc()
        return select(incidents.c.message).where(*wanted).order_by(*newest_first)

    def _tests(self) -> list[tuple[str, Callable[[Any, Any], Any], object]]:
        tests = [
            ("camera_id", operator.eq, self.camera_id),
            ("type", operator.eq, self.type),
            ("severity", operator.eq, self.severity),
            ("start_s", operator.ge, self.since_s),
            ("start_s", operator.lt, self.until_s),
        ]
        return [(name, test, value) for name, test, value in tests if value is not None]


class Store:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def import_site(self, site: Site) -> SiteDocument:
        """The newest version, which is a new one only if this site differs."""
        with self._engine.begin() as connection:
            newest = connection.execute(select(sites).order_by(sites.c.version.desc())).first()
            document = site.document(newest.version if newest else 0)
            if newest is None or newest.json != document.json:
                document.version += 1
                connection.execute(
                    insert(sites), {"version": document.version, "json": document.json}
                )
        return document

    def save(self, incident: Incident) -> None:
        """Keep the newest revision. A second open incident for a track is an IntegrityError."""
        row = {name: getattr(incident, name, None) for name in incidents.c.keys()}  # noqa: SIM118
        row["end_s"] = incident.end_s if incident.HasField("end_s") else None
        row["message"] = incident.SerializeToString()
        same = incidents.c.id == incident.id
        with self._engine.begin() as connection:
            stored = connection.scalar(select(incidents.c.revision).where(same))
            if stored is None:
                connection.execute(insert(incidents), row)
            else:
                older = incidents.c.revision < incident.revision
                connection.execute(update(incidents).where(same, older).values(row))

    def save_snapshot(self, incident_id: str, jpeg: bytes) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(snapshots).where(snapshots.c.incident_id == incident_id))
            connection.execute(insert(snapshots), {"incident_id": incident_id, "jpeg": jpeg})

    def incident(self, incident_id: str) -> Incident | None:
        message = self._one(select(incidents.c.message).where(incidents.c.id == incident_id))
        return None if message is None else Incident.FromString(message)

    def snapshot(self, incident_id: str) -> bytes | None:
        return self._one(select(snapshots.c.jpeg).where(snapshots.c.incident_id == incident_id))

    def find(self, search: Search, limit: int | None = None) -> list[Incident]:
        with self._engine.connect() as connection:
            messages = connection.scalars(search.statement().limit(limit))
            return [Incident.FromString(message) for message in messages]

    def _one(self, statement: Select[Any]) -> bytes | None:
        with self._engine.connect() as connection:
            found: bytes | None = connection.scalar(statement)
        return found
