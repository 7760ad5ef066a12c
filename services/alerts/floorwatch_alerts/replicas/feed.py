"""The feed of one replica. The leader makes every change; the others ask it to, and follow."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from threading import Condition
from time import monotonic

from sqlalchemy.exc import DBAPIError

from floorwatch_alerts import lifecycle
from floorwatch_alerts.feed import Announce, Do, Feed, decided
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.problems import Conflict
from floorwatch_alerts.replicas.wire import SharedJournal
from floorwatch_alerts.search import position
from floorwatch_common.site import Alarms
from floorwatch_common.v1.incident_pb2 import Incident, Silence
from floorwatch_common.v1.journal_pb2 import Decision, Line, Request

ASK_AGAIN_S = 1.0
ASK_FOR_S = 10.0  # Long enough for a new leader to take over.


class Undecided(Conflict):
    status = 503


class SharedFeed(Feed):
    def __init__(
        self,
        ledger: Ledger,
        journal: SharedJournal,
        clock: Callable[[], float],
        announce: Announce,
        resolved: Callable[[Decision], None],
    ) -> None:
        super().__init__(ledger, journal, clock, announce, resolved)
        self.is_cut_off: Callable[[], bool] = lambda: False
        self._write, self._leads = journal.write, False
        self._changed = Condition(self._lock)
        # What the leader has yet to decide. Whoever leads next decides it.
        self._sightings: dict[str, Incident] = {}
        self._pictures: dict[str, bool] = {}
        self._granted: dict[str, Incident | None] = {}  # This replica's requests.

    @property
    def awaits_decisions(self) -> bool:
        return bool(self._sightings)

    def lead(self, leads: bool) -> None:
        with self._changing():
            self._leads = leads
            self._attend()

    def open_incidents(self) -> list[Incident]:
        """A replica that takes over an area must not raise again what is still on its way."""
        with self._lock:
            known = dict(self._timed)
            for incident, decision in map(self._observed, self._sightings.values()):
                incident.revision += decision is not None  # As it will be.
                known[incident.id] = incident
        return sorted(filter(lifecycle.is_open, known.values()), key=position)

    def observe(self, seen: Incident, actor: str = "") -> Incident:
        if self._leads:
            return super().observe(seen, actor)
        if actor:
            return self._ask(lambda: self._observed(seen, actor))
        self._write(Line(sighting=seen))
        self.sight(seen)
        return seen

    def illustrate(self, incident_id: str, jpeg: bytes) -> None:
        with suppress(DBAPIError):  # Of an old incident: its erasure is asked for again.
            super().illustrate(incident_id, jpeg)

    def act(self, incident_id: str, by: str, do: Do, silence: Silence | None = None) -> Incident:
        if self._leads:
            return super().act(incident_id, by, do, silence)
        stored = self._existing(incident_id)

        def propose() -> tuple[Incident, Decision | None]:
            before = self._latest(incident_id) or stored
            return before, self._acted(before, by, do, silence)

        return self._ask(propose)

    def tick(self, after: Alarms) -> None:
        super().tick(after)
        with self._changing():
            self._attend()

    def sight(self, seen: Incident) -> None:
        with self._changing():
            if seen.revision > self._sightings.get(seen.id, Incident()).revision:
                self._sightings[seen.id] = seen
            if self._leads:
                self._attend()

    def grant(self, request: Request) -> None:
        """An incident that is not in memory has not changed since the asker read it."""
        wanted = request.decision.change.incident
        with self._changing():
            is_current = (self._latest(wanted.id) or wanted).revision == wanted.revision
            if self._leads and is_current and self._clock() < request.expires_s:
                self._make(request.decision)

    def reconcile(self, late: Decision) -> None:
        """One of a leader that did not know that it had been replaced, and made the same revision.
        What an operator did there counts, and so does all that the cameras have seen here."""
        theirs = late.change.incident
        with self._changing():
            ours = self._latest(theirs.id)
            if not (self._leads and ours) or theirs.revision > ours.revision:
                return
            merged = deepcopy(theirs if late.change.actor else ours)
            seen = deepcopy(ours)
            seen.revision = ours.handling.observed_revision
            lifecycle.observe(merged, seen, self._clock())
            merged.revision, merged.has_snapshot = ours.revision, ours.has_snapshot
            self._make(decided(merged, "updated"))

    def _attend(self) -> None:
        for seen in list(self._sightings.values()):
            decision = self._observed(seen)[1]
            if decision and self._leads:
                self._make(decision)
            if not decision or self._leads:
                del self._sightings[seen.id]
        for incident_id, has_snapshot in list(self._pictures.items()):
            incident = self._latest(incident_id)
            if not incident or incident.has_snapshot == has_snapshot:
                del self._pictures[incident_id]
            elif self._leads:
                self._picture(incident, has_snapshot)

    def _ask(self, propose: Callable[[], tuple[Incident, Decision | None]]) -> Incident:
        """Again whenever somebody else's change comes first, or no answer does."""
        request_id, deadline_s = secrets.token_hex(8), monotonic() + ASK_FOR_S
        expires_s = self._clock() + ASK_FOR_S - ASK_AGAIN_S
        with self._changed:
            self._granted[request_id] = None
            try:
                while not (granted := self._granted[request_id]):
                    incident, decision = propose()
                    if not decision:
                        return incident
                    if self.is_cut_off() or monotonic() > deadline_s:
                        raise Undecided("This server cannot reach the others. Try again.")
                    decision.request_id = request_id
                    self._request(Request(decision=decision, expires_s=expires_s))
                return granted
            finally:
                del self._granted[request_id]

    def _request(self, request: Request) -> None:
        incident_id = request.decision.change.incident.id
        before = self._latest(incident_id)
        self._write(Line(request=request))
        self._changed.wait_for(lambda: self._latest(incident_id) is not before, ASK_AGAIN_S)

    def _picture(self, incident: Incident, has_snapshot: bool) -> None:
        if self._leads:
            super()._picture(incident, has_snapshot)
        else:
            self._pictures[incident.id] = has_snapshot

    def _let_time_pass(self, incident: Incident, after: Alarms, now_s: float) -> None:
        if self._leads:
            super()._let_time_pass(incident, after, now_s)

    def _apply(self, decision: Decision) -> None:
        super()._apply(decision)
        if decision.request_id in self._granted:
            self._granted[decision.request_id] = decision.change.incident
        self._changed.notify_all()
