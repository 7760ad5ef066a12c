"""Writes behind the caller's back, and reads as if everything were already written."""

import logging
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import TypeVar

from prometheus_client import Counter, Gauge
from sqlalchemy.exc import DBAPIError, IntegrityError

from floorwatch_alerts.store import Search, Store, position
from floorwatch_common.v1.incident_pb2 import Incident

RETRY_S = 1.0
MAX_UNSAVED_SNAPSHOTS = 200  # Beyond this the oldest pictures are dropped. Incidents never are.

UNSAVED = Gauge("floorwatch_incidents_unsaved", "Incidents waiting for the database.")
FAILURES = Counter("floorwatch_database_failures", "Writes that the database failed or refused.")

log = logging.getLogger(__name__)
Item = TypeVar("Item")


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = Lock()
        self._incidents: dict[str, Incident] = {}
        self._snapshots: dict[str, bytes] = {}
        self._work, self._closing = Event(), Event()
        self._failing = False
        self._writer = Thread(target=self._keep_writing, name="ledger", daemon=True)
        self._writer.start()
        UNSAVED.set_function(self._incidents.__len__)

    def record(self, incident: Incident, jpeg: bytes | None = None) -> None:
        with self._lock:
            self._incidents[incident.id] = incident
            if jpeg is not None:
                self._snapshots[incident.id] = jpeg
            if len(self._snapshots) > MAX_UNSAVED_SNAPSHOTS:
                del self._snapshots[next(iter(self._snapshots))]
        self._work.set()

    def incident(self, incident_id: str) -> Incident | None:
        return self._incidents.get(incident_id) or self._store.incident(incident_id)

    def snapshot(self, incident_id: str) -> bytes | None:
        return self._snapshots.get(incident_id) or self._store.snapshot(incident_id)

    def find(self, search: Search, limit: int) -> list[Incident]:
        with self._lock:
            unsaved = dict(self._incidents)
        stored = self._store.find(search, limit + len(unsaved))
        found = [incident for incident in stored if incident.id not in unsaved]
        found += filter(search.matches, unsaved.values())
        return sorted(found, key=position, reverse=True)[:limit]

    def close(self) -> None:
        self._closing.set()
        self._work.set()
        self._writer.join()
        if not self._flush():
            log.error("%d incidents could not be stored before stopping", len(self._incidents))

    def _keep_writing(self) -> None:
        while not self._closing.is_set():
            self._work.wait()
            self._work.clear()
            if not self._flush():
                self._closing.wait(RETRY_S)
                self._work.set()

    def _flush(self) -> bool:
        with self._lock:
            # Ended ones first: each frees its track for the next open incident.
            incidents = sorted(self._incidents.items(), key=lambda i: not i[1].HasField("end_s"))
            snapshots = list(self._snapshots.items())
        try:
            self._write(incidents, self._incidents, lambda _, item: self._store.save(item))
            self._write(snapshots, self._snapshots, self._store.save_snapshot)
        except DBAPIError as error:
            FAILURES.inc()
            if not self._failing:
                log.error("cannot write to the database (%s); warnings still go out", error.orig)
            self._failing = True
        else:
            if self._failing:
                log.warning("the database can be written again, and has caught up")
            self._failing = False
        return not self._failing

    def _write(
        self,
        batch: list[tuple[str, Item]],
        unsaved: dict[str, Item],
        save: Callable[[str, Item], None],
    ) -> None:
        for incident_id, item in batch:
            try:
                save(incident_id, item)
            except IntegrityError:
                FAILURES.inc()
                log.error("incident %s is not stored: its track has an open one", incident_id)
            with self._lock:
                if unsaved.get(incident_id) is item:
                    del unsaved[incident_id]
