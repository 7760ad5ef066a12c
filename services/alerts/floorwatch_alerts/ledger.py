"""Hands changes to the writer, and reads as if everything were already written."""

from collections.abc import Callable
from functools import partial
from threading import Lock

from prometheus_client import Gauge
from sqlalchemy import Connection

from floorwatch_alerts.search import Queue, Search
from floorwatch_alerts.store import Store, save_decision, save_snapshot
from floorwatch_alerts.writer import Writer, on_its_own
from floorwatch_common.v1.incident_pb2 import Change, Incident
from floorwatch_common.v1.journal_pb2 import Decision

MAX_UNSAVED_SNAPSHOTS = 200  # Beyond this the oldest pictures are dropped. Incidents never are.
RECENT_SNAPSHOTS = 20  # So that a message to a phone need not wait for the database.

UNSAVED = Gauge("floorwatch_incidents_unsaved", "Incidents waiting for the database.")

Hook = Callable[[Connection, Change], object]


class Ledger:
    def __init__(self, store: Store, writer: Writer) -> None:
        self.store = store
        self.in_transaction: list[Hook] = []
        self._writer = writer
        self._lock = Lock()
        self._changes: dict[int, Change] = {}
        self._incidents: dict[str, Incident] = {}
        self._snapshots: dict[str, bytes] = {}
        self._recent_snapshots: dict[str, bytes] = {}
        UNSAVED.set_function(self._incidents.__len__)

    def record(self, decision: Decision) -> None:
        """It and what the hooks write are one transaction."""
        change = decision.change

        def write(connection: Connection) -> None:
            save_decision(connection, decision)
            for hook in self.in_transaction:
                on_its_own(partial(_call, hook, change), connection)

        with self._lock:
            self._changes[change.sequence] = change
            self._incidents[change.incident.id] = change.incident
        self._writer.write(write, then=partial(self._stored, change))

    def _stored(self, change: Change) -> None:
        with self._lock:
            del self._changes[change.sequence]
            if self._incidents[change.incident.id].revision == change.incident.revision:
                del self._incidents[change.incident.id]

    def record_snapshot(self, incident_id: str, jpeg: bytes) -> None:
        """An empty one erases it."""
        written: list[bytes] = []  # The queue holds no picture, or the limit would free nothing.

        def write(connection: Connection) -> None:
            if (newest := self._snapshots.get(incident_id)) is not None:
                save_snapshot(connection, incident_id, newest)
                written[:] = [newest]

        def stored() -> None:
            with self._lock:
                if written == [self._snapshots.get(incident_id)]:
                    del self._snapshots[incident_id]

        with self._lock:
            self._snapshots[incident_id] = self._recent_snapshots[incident_id] = jpeg
            if len(self._recent_snapshots) > RECENT_SNAPSHOTS:
                del self._recent_snapshots[next(iter(self._recent_snapshots))]
            if jpeg and len(self._snapshots) > MAX_UNSAVED_SNAPSHOTS:
                del self._snapshots[next(key for key, held in self._snapshots.items() if held)]
        self._writer.write(write, then=stored)

    def incident(self, incident_id: str) -> Incident | None:
        return self._incidents.get(incident_id) or self.store.incident(incident_id)

    def snapshot(self, incident_id: str) -> bytes:
        at_hand = self._snapshots.get(incident_id, self._recent_snapshots.get(incident_id))
        return self.store.snapshot(incident_id) if at_hand is None else at_hand

    def find(self, search: Search | Queue, limit: int) -> list[Incident]:
        with self._lock:
            unsaved = dict(self._incidents)
        stored = self.store.find(search, limit + len(unsaved))
        found = [incident for incident in stored if incident.id not in unsaved]
        found += filter(search.matches, unsaved.values())
        return search.in_order(found)[:limit]

    def changes_after(self, sequence: int, limit: int) -> list[Change]:
        with self._lock:
            found = {key: change for key, change in self._changes.items() if key > sequence}
        found |= {change.sequence: change for change in self.store.changes_after(sequence, limit)}
        return [found[key] for key in sorted(found)[:limit]]


def _call(hook: Hook, change: Change, connection: Connection) -> None:
    hook(connection, change)
