"""Makes each change of an incident, one at a time, and announces it without waiting for anyone."""

from collections.abc import Callable
from copy import deepcopy
from threading import Lock

from prometheus_client import Counter, Gauge

from floorwatch_alerts import lifecycle
from floorwatch_alerts.actions import Act
from floorwatch_alerts.audit import SYSTEM, Entry
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.names import OUTCOMES, SEVERITIES, TYPES
from floorwatch_alerts.problems import Missing
from floorwatch_alerts.search import Search, position
from floorwatch_common.site import Alarms
from floorwatch_common.v1.incident_pb2 import Change, Incident

REMEMBER_SETTLED = 1000  # An ended incident may yet reopen, or be given its snapshot.
UNAUDITED = ("updated", "pictured", "repeated")

CHANGES = Counter("floorwatch_incident_changes", "Changes announced.", ["type", "severity"])
OPEN = Gauge("floorwatch_incidents_open", "Incidents that have not ended.")

Announce = Callable[[Change], None]


class Feed:
    """Operators and timers make changes too, so revisions run ahead of the alerts service's."""

    def __init__(self, ledger: Ledger, clock: Callable[[], float], announce: Announce) -> None:
        self._ledger, self._clock = ledger, clock
        self._lock = Lock()
        self._listeners = [announce]
        self._sequence = ledger.store.last_sequence()
        self._timed = {incident.id: incident for incident in _unfinished(ledger)}
        self._settled: dict[str, Incident] = {}
        OPEN.set_function(lambda: len(self.open_incidents()))

    def open_incidents(self) -> list[Incident]:
        return list(filter(lifecycle.is_open, self.timed_incidents()))

    def timed_incidents(self) -> list[Incident]:
        """Those that are open, shelved or sounding, oldest first. They must not be changed."""
        with self._lock:
            return sorted(self._timed.values(), key=position)

    def observe(self, seen: Incident, actor: str = "") -> Incident:
        with self._lock:
            incident = deepcopy(self._latest(seen.id)) or Incident()
            if event := lifecycle.observe(incident, seen, self._clock()):
                self._announce(incident, event, actor)
            return incident

    def illustrate(self, incident_id: str, jpeg: bytes) -> None:
        """An empty picture erases the snapshot."""
        with self._lock:
            incident = deepcopy(self._latest(incident_id) or self._ledger.incident(incident_id))
            if incident and (jpeg or incident.has_snapshot):
                incident.has_snapshot = bool(jpeg)
                self._ledger.record_snapshot(incident_id, jpeg)
                self._announce(incident, "pictured")

    def act(self, incident_id: str, by: str, do: Callable[[Act], str | None]) -> Incident:
        """Whoever comes second acts on what the first has left."""
        stored = self._latest(incident_id) or self._ledger.incident(incident_id)
        with self._lock:
            if not (before := self._latest(incident_id) or stored):
                raise Missing("There is no incident with that id.")
            incident = deepcopy(before)
            if event := do(Act(incident, by, self._clock())):
                notes = incident.handling.notes[len(before.handling.notes) :]
                self._announce(incident, event, by, "".join(note.text for note in notes))
            return incident

    def tick(self, after: Alarms) -> None:
        with self._lock:
            now_s = self._clock()
            for incident in list(self._timed.values()):
                if lifecycle.due(incident, after, now_s):
                    incident = deepcopy(incident)
                    self._announce(incident, lifecycle.let_time_pass(incident, after, now_s) or "")
                elif not lifecycle.has_timers(incident, after, now_s):
                    self._settled[incident.id] = self._timed.pop(incident.id)
            while len(self._settled) > REMEMBER_SETTLED:
                del self._settled[next(iter(self._settled))]

    def listen(self, listener: Announce) -> tuple[int, list[Incident]]:
        """The last sequence and the open incidents. The listener hears every later change."""
        with self._lock:
            self._listeners.append(listener)
            still_open = filter(lifecycle.is_open, self._timed.values())
            return self._sequence, sorted(still_open, key=position)

    def stop_listening(self, listener: Announce) -> None:
        with self._lock:
            self._listeners.remove(listener)

    def _latest(self, incident_id: str) -> Incident | None:
        return self._timed.get(incident_id) or self._settled.get(incident_id)

    def _announce(self, incident: Incident, event: str, by: str = "", note: str = "") -> None:
        now_s = self._clock()
        # From the clock, so that a number announced but lost in a crash is never used again.
        self._sequence = max(self._sequence + 1, int(now_s * 1e6))
        incident.revision += 1
        change = Change(
            sequence=self._sequence, event=event, incident=incident, actor=by, time_s=now_s
        )
        audited = [] if event in UNAUDITED else [_entry(change, note).save]
        self._ledger.record(change, audited)  # Whoever hears of it can now fetch it.
        self._timed[incident.id] = incident
        self._settled.pop(incident.id, None)
        for listener in self._listeners:
            listener(change)
        CHANGES.labels(TYPES[incident.type], SEVERITIES[incident.severity]).inc()


def _unfinished(ledger: Ledger) -> list[Incident]:
    return [
        *ledger.store.find(Search(state="unacknowledged"), REMEMBER_SETTLED),
        *ledger.store.find(Search(state="shelved")),
        *ledger.store.find(Search(open=True)),
    ]


def _entry(change: Change, note: str) -> Entry:
    incident, handling = change.incident, change.incident.handling
    grade = f"{'drill, ' * incident.drill}{SEVERITIES[incident.severity]} {TYPES[incident.type]}"
    details = {
        **dict.fromkeys(lifecycle.SOUNDING, grade),
        "assigned": handling.assignee or "nobody",
        "escalated": handling.escalated_to,
        "shelved": f"for {handling.shelved_until_s - change.time_s:.0f} s",
        "resolved": OUTCOMES[handling.outcome] + ", not seen up" * handling.cut_short,
    }
    detail = ": ".join(filter(None, [details.get(change.event), note]))
    actor = change.actor or SYSTEM
    return Entry(change.time_s, actor, change.event, incident.id, incident.camera_id, detail)
