"""Announces each change of an incident, from any thread, without waiting for anyone."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from threading import Lock

from prometheus_client import Counter, Gauge

from floorwatch_alerts.json import as_json
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.store import position
from floorwatch_common.v1.incident_pb2 import Incident, Snapshot

MAX_BEHIND = 1000  # Changes that a listener may have unread.
REMEMBER_ENDED = 1000  # An ended incident may yet reopen, or be given its snapshot.

CHANGES = Counter("floorwatch_incident_changes", "Changes announced.", ["type", "severity"])
OPEN = Gauge("floorwatch_incidents_open", "Incidents that have not ended.")
LISTENERS = Gauge("floorwatch_websocket_clients", "Connected WebSocket clients.")


class Listener:
    """One client's unread changes. Made in its event loop."""

    def __init__(self, first: list[Incident]) -> None:
        self.unread: asyncio.Queue[str] = asyncio.Queue(len(first) + MAX_BEHIND)
        self.fell_behind = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        for incident in first:
            self._keep(json.dumps(as_json(incident)))

    def tell(self, change: str) -> None:
        self._loop.call_soon_threadsafe(self._keep, change)

    def _keep(self, change: str) -> None:
        if self.unread.full():
            self.fell_behind.set()
        elif not self.fell_behind.is_set():  # A client never reads on past a gap.
            self.unread.put_nowait(change)


class Feed:
    """A snapshot is a change too, so revisions here run ahead of those of the alerts service."""

    def __init__(self, ledger: Ledger, open_incidents: Iterable[Incident]) -> None:
        self._ledger = ledger
        self._lock = Lock()
        self._open = {incident.id: incident for incident in open_incidents}
        self._ended: dict[str, Incident] = {}
        self._ahead: dict[str, int] = {}
        self._listeners: set[Listener] = set()
        OPEN.set_function(self._open.__len__)
        LISTENERS.set_function(self._listeners.__len__)

    def open_incidents(self) -> list[Incident]:
        with self._lock:
            return deepcopy(sorted(self._open.values(), key=position))

    def change(self, incident: Incident) -> None:
        incident = deepcopy(incident)
        with self._lock:
            incident.revision += self._ahead.get(incident.id, 0)
            if latest := self._latest(incident.id):
                if incident.revision <= latest.revision:
                    return  # A replay.
                incident.has_snapshot = latest.has_snapshot
            self._announce(incident)

    def illustrate(self, snapshot: Snapshot) -> None:
        with self._lock:
            if incident := deepcopy(self._latest(snapshot.incident_id)):
                self._ahead[incident.id] = self._ahead.get(incident.id, 0) + 1
                incident.revision += 1
                incident.has_snapshot = True
                self._announce(incident, snapshot.jpeg)

    @contextmanager
    def listen(self) -> Iterator[Listener]:
        """The open incidents, then every later change, with no gap between."""
        with self._lock:
            listener = Listener(sorted(self._open.values(), key=position))
            self._listeners.add(listener)
        try:
            yield listener
        finally:
            with self._lock:
                self._listeners.remove(listener)

    def _latest(self, incident_id: str) -> Incident | None:
        return self._open.get(incident_id) or self._ended.get(incident_id)

    def _announce(self, incident: Incident, jpeg: bytes | None = None) -> None:
        form = as_json(incident)
        change = json.dumps(form)
        self._ledger.record(incident, jpeg)  # Only queued, but whoever hears of it can fetch it.
        for listener in self._listeners:
            listener.tell(change)
        CHANGES.labels(form["type"], form["severity"]).inc()
        self._remember(incident)

    def _remember(self, incident: Incident) -> None:
        self._open.pop(incident.id, None)
        self._ended.pop(incident.id, None)
        (self._ended if incident.HasField("end_s") else self._open)[incident.id] = incident
        if len(self._ended) > REMEMBER_ENDED:
            oldest = next(iter(self._ended))
            del self._ended[oldest]
            self._ahead.pop(oldest, None)
