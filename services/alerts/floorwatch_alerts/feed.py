"""Makes each change of an incident, one at a time, and announces it without waiting for anyone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from threading import Lock

from prometheus_client import Counter, Gauge

from floorwatch_alerts import delay, lifecycle
from floorwatch_alerts.actions import Act
from floorwatch_alerts.journal import Journal
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.names import SEVERITIES, TYPES
from floorwatch_alerts.problems import Missing
from floorwatch_alerts.search import Search, position
from floorwatch_common.site import Alarms
from floorwatch_common.v1.incident_pb2 import Change, Incident, Silence
from floorwatch_common.v1.journal_pb2 import Decision, Line

REMEMBER_SETTLED = 1000  # An ended incident may yet reopen, or be given its snapshot.

CHANGES = Counter("floorwatch_incident_changes", "Changes made.", ["type", "severity"])
OPEN = Gauge("floorwatch_incidents_open", "Incidents that have not ended.")

Announce = Callable[[Change], None]
Do = Callable[[Act], str | None]


class Feed:
    """Operators and timers make changes too, so revisions run ahead of the alerts service's.

    `announce` hears each change at once, and must not wait. `resolved` follows it, and may.
    """

    def __init__(
        self,
        ledger: Ledger,
        journal: Journal,
        clock: Callable[[], float],
        announce: Announce,
        resolved: Callable[[Decision], None],
    ) -> None:
        self._ledger, self._journal, self._clock, self._resolved = ledger, journal, clock, resolved
        self._lock = Lock()
        self._listeners = [announce]
        self._sequence = self._stored_sequence = ledger.store.last_sequence()
        self._timed = {incident.id: incident for incident in _unfinished(ledger)}
        self._settled: dict[str, Incident] = {}
        self._resolutions: list[Decision] = []
        OPEN.set_function(lambda: len(self.open_incidents()))

    def open_incidents(self) -> list[Incident]:
        return list(filter(lifecycle.is_open, self.timed_incidents()))

    def timed_incidents(self) -> list[Incident]:
        """Those that are open, shelved or sounding, oldest first. They must not be changed."""
        with self._lock:
            return sorted(self._timed.values(), key=position)

    def recent_incidents(self) -> list[Incident]:
        """All that are known without the database."""
        with self._lock:
            return [*self._timed.values(), *self._settled.values()]

    def incident(self, incident_id: str) -> Incident | None:
        return self._latest(incident_id) or self._ledger.incident(incident_id)

    def observe(self, seen: Incident, actor: str = "") -> Incident:
        with self._changing():
            incident, decision = self._observed(seen, actor)
            return self._make(decision) if decision else incident

    def illustrate(self, incident_id: str, jpeg: bytes) -> None:
        """An empty picture erases the snapshot."""
        stored = self.incident(incident_id)
        with self._changing():
            incident = self._latest(incident_id) or stored
            if incident:
                self._ledger.record_snapshot(incident_id, jpeg)
                if jpeg or incident.has_snapshot:
                    self._picture(incident, bool(jpeg))

    def act(self, incident_id: str, by: str, do: Do, silence: Silence | None = None) -> Incident:
        """Whoever comes second acts on what the first has left."""
        stored = self._existing(incident_id)
        with self._changing():
            before = self._latest(incident_id) or stored
            decision = self._acted(before, by, do, silence)
            return self._make(decision) if decision else before

    def tick(self, after: Alarms) -> None:
        with self._changing():
            now_s = self._clock()
            for incident in list(self._timed.values()):
                if lifecycle.due(incident, after, now_s):
                    self._let_time_pass(incident, after, now_s)
                elif not lifecycle.has_timers(incident, after, now_s):
                    self._settled[incident.id] = self._timed.pop(incident.id)
            while len(self._settled) > REMEMBER_SETTLED:
                del self._settled[next(iter(self._settled))]

    def adopt(self, decision: Decision) -> None:
        """One that was made before a crash, or by another replica, unless it is known."""
        with self._changing():
            if self._is_news(decision.change):
                self._apply(decision)

    def listen(self, listener: Announce) -> tuple[int, list[Incident]]:
        """The last sequence and the open incidents. The listener hears every later change."""
        with self._lock:
            self._listeners.append(listener)
            still_open = filter(lifecycle.is_open, self._timed.values())
            return self._sequence, sorted(still_open, key=position)

    def stop_listening(self, listener: Announce) -> None:
        with self._lock:
            self._listeners.remove(listener)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            yield
            resolutions, self._resolutions = self._resolutions, []
        for decision in resolutions:
            self._resolved(decision)

    def _latest(self, incident_id: str) -> Incident | None:
        return self._timed.get(incident_id) or self._settled.get(incident_id)

    def _existing(self, incident_id: str) -> Incident:
        if not (incident := self.incident(incident_id)):
            raise Missing("There is no incident with that id.")
        return incident

    def _is_news(self, change: Change) -> bool:
        known = self._latest(change.incident.id) or Incident()
        return change.sequence > self._stored_sequence and change.incident.revision > known.revision

    def _observed(self, seen: Incident, actor: str = "") -> tuple[Incident, Decision | None]:
        incident = deepcopy(self._latest(seen.id)) or Incident()
        event = lifecycle.observe(incident, seen, self._clock())
        return incident, decided(incident, event, actor) if event else None

    def _acted(self, before: Incident, by: str, do: Do, silence: Silence | None) -> Decision | None:
        incident = deepcopy(before)
        if not (event := do(Act(incident, by, self._clock()))):
            return None
        note = "".join(note.text for note in incident.handling.notes[len(before.handling.notes) :])
        return Decision(change=decided(incident, event, by).change, note=note, silence=silence)

    def _picture(self, incident: Incident, has_snapshot: bool) -> None:
        decision = decided(incident, "pictured")
        decision.change.incident.has_snapshot = has_snapshot
        self._make(decision)

    def _let_time_pass(self, incident: Incident, after: Alarms, now_s: float) -> None:
        incident = deepcopy(incident)
        self._make(decided(incident, lifecycle.let_time_pass(incident, after, now_s) or ""))

    def _make(self, decision: Decision) -> Incident:
        change = decision.change
        change.time_s = self._clock()
        # From the clock, so that a number announced but lost in a power cut is never used again.
        change.sequence = max(self._sequence + 1, int(change.time_s * 1e6))
        change.incident.revision += 1
        with self._journal.noting(Line(decision=decision)):
            self._apply(decision)
        CHANGES.labels(TYPES[change.incident.type], SEVERITIES[change.incident.severity]).inc()
        delay.measure(change)
        return change.incident

    def _apply(self, decision: Decision) -> None:
        change, incident = decision.change, decision.change.incident
        self._sequence = max(self._sequence, change.sequence)
        self._ledger.record(decision)  # Whoever hears of it can now fetch it.
        self._timed[incident.id] = incident
        self._settled.pop(incident.id, None)
        for listener in self._listeners:
            listener(change)
        if change.event == "resolved":
            self._resolutions.append(decision)


def decided(incident: Incident, event: str, by: str = "") -> Decision:
    """With a copy of the incident. Its revision and sequence are given when it is made."""
    return Decision(change=Change(event=event, incident=incident, actor=by))


def _unfinished(ledger: Ledger) -> list[Incident]:
    return [
        *ledger.store.find(Search(state="unacknowledged"), REMEMBER_SETTLED),
        *ledger.store.find(Search(state="shelved")),
        *ledger.store.find(Search(open=True)),
    ]
