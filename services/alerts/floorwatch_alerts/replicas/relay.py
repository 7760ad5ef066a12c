"""Sends each change to integrators. The stored changes are its outbox."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from threading import RLock

from prometheus_client import Gauge

from floorwatch_common.v1.incident_pb2 import Change

UNSENT = Gauge("floorwatch_events_unsent", "Changes that the integrators' topic has yet to take.")

Send = Callable[[Change, Callable[[str | None], None]], None]


class Relay:
    """Every replica keeps account, and the leader sends. An incident has one change under way at
    a time, so that no failure can reorder them. `sent` hears of each that has been taken."""

    def __init__(
        self, send: Send, sent: Callable[[int], object], leads: Callable[[], bool], mark: int
    ) -> None:
        self._send, self._sent, self._leads, self._newest = send, sent, leads, mark
        self._lock = RLock()  # A send may fail before it returns.
        self._queues: dict[str, deque[Change]] = {}
        self._unsent: dict[int, Change] = {}
        self._under_way: set[str] = set()
        UNSENT.set_function(self._unsent.__len__)

    @property
    def mark(self) -> int:
        """The sequence up to which all have been sent."""
        with self._lock:
            return min(self._unsent, default=self._newest + 1) - 1

    def add(self, changes: Iterable[Change]) -> None:
        with self._lock:
            for change in changes:
                if change.sequence not in self._unsent:
                    self._unsent[change.sequence] = change
                    self._newest = max(self._newest, change.sequence)
                    self._queues.setdefault(change.incident.id, deque()).append(change)
                    self._send_next(change.incident.id)

    def cross_off(self, sequence: int) -> None:
        with self._lock:
            if change := self._unsent.pop(sequence, None):
                queue = self._queues[change.incident.id]
                queue.remove(change)
                if not queue:
                    del self._queues[change.incident.id]

    def resume(self) -> None:
        """What failed, and what the last leader left."""
        with self._lock:
            for incident_id in list(self._queues):
                self._send_next(incident_id)

    def _send_next(self, incident_id: str) -> None:
        if self._leads() and incident_id in self._queues and incident_id not in self._under_way:
            self._under_way.add(incident_id)
            change = self._queues[incident_id][0]
            self._send(change, partial(self._delivered, change))

    def _delivered(self, change: Change, error: str | None) -> None:
        with self._lock:
            self._under_way.remove(change.incident.id)
            if not error:
                self._sent(change.sequence)
                self.cross_off(change.sequence)
                self._send_next(change.incident.id)
