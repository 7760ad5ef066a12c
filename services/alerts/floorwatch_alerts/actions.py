"""What an operator can do to an incident. Each gives its event, or None if it was done already."""

import secrets
from dataclasses import dataclass

from floorwatch_alerts.lifecycle import ask_anew, is_alarm, is_open, state
from floorwatch_alerts.names import OUTCOMES, TYPES
from floorwatch_alerts.problems import Conflict, StillDown
from floorwatch_common.incident_types import HEALTH, is_conduct
from floorwatch_common.site import Camera
from floorwatch_common.v1.incident_pb2 import (
    INCIDENT_TYPE_FALL,
    OUTCOME_DRILL,
    OUTCOME_FALSE,
    Incident,
    Outcome,
    Severity,
)

MAX_NOTES = 50


@dataclass(frozen=True)
class Act:
    """One person at one moment, with the incident as it then stands."""

    incident: Incident
    by: str
    now_s: float

    def acknowledge(self) -> str | None:
        self._refuse_if_resolved()
        handling = self.incident.handling
        if state(self.incident) == "shelved":
            raise Conflict(f"{handling.shelved_by} has shelved this; unshelve it first.")
        if state(self.incident) == "acknowledged":
            return None
        self._answer()
        handling.acknowledged_s, handling.acknowledged_by = self.now_s, self.by
        return "acknowledged"

    def assign(self, assignee: str) -> str | None:
        self._refuse_if_resolved()
        if assignee == self.incident.handling.assignee:
            return None
        self.incident.handling.assignee = assignee
        return "assigned"

    def note(self, text: str) -> str:
        if len(self.incident.handling.notes) >= MAX_NOTES:
            raise Conflict(f"An incident takes {MAX_NOTES} notes at most.")
        self._add_note(text)
        return "noted"

    def shelve(self, for_s: float, note: str, confirmed: bool) -> str:
        self._refuse_if_resolved()
        if state(self.incident) == "shelved":
            raise Conflict(f"{self.incident.handling.shelved_by} has already shelved this.")
        self._confirm_if_down(confirmed, "shelve")
        self._answer()
        self._add_note(note)
        self.incident.handling.shelved_until_s = self.now_s + for_s
        self.incident.handling.shelved_by = self.by
        return "shelved"

    def unshelve(self) -> str | None:
        self._refuse_if_resolved()
        if state(self.incident) != "shelved":
            return None
        ask_anew(self.incident, self.now_s, was_answered=True)
        return "unshelved"

    def resolve(self, outcome: Outcome, note: str, confirmed: bool) -> str | None:
        incident, handling = self.incident, self.incident.handling
        outcome = OUTCOME_DRILL if incident.drill else outcome
        if handling.outcome == outcome and not note:
            return None
        self._refuse_if_resolved()
        self._confirm_if_down(confirmed, "resolve")
        self._answer()
        self._add_note(note)
        handling.ClearField("shelved_until_s")
        handling.ClearField("shelved_by")
        handling.resolved_s, handling.resolved_by, handling.outcome = self.now_s, self.by, outcome
        incident.drill = outcome == OUTCOME_DRILL
        if is_open(incident):
            handling.cut_short = True
            incident.end_s = incident.updated_s = max(self.now_s, incident.updated_s)
        return "resolved"

    def silence(self, note: str, confirmed: bool) -> str | None:
        self._refuse_if_resolved()
        if self.incident.drill or not is_open(self.incident) or is_conduct(self.incident):
            raise Conflict("Only what is still lying in view can be silenced.")
        return self.resolve(OUTCOME_FALSE, note, confirmed)

    def _refuse_if_resolved(self) -> None:
        if state(self.incident) == "resolved":
            by, outcome = self.incident.handling.resolved_by, self.incident.handling.outcome
            raise Conflict(f"{by} has already resolved this as {OUTCOMES[outcome]}.")

    def _confirm_if_down(self, confirmed: bool, verb: str) -> None:
        is_down = is_open(self.incident) and is_alarm(self.incident) and not self.incident.drill
        if is_down and not confirmed and TYPES[self.incident.type] in HEALTH:
            raise StillDown(f"This person has not been seen to recover. Confirm to {verb} anyway.")

    def _answer(self) -> None:
        if is_alarm(self.incident) and not self.incident.handling.HasField("answered_after_s"):
            self.incident.handling.answered_after_s = max(self.now_s - self.incident.raised_s, 0)

    def _add_note(self, text: str) -> None:
        if text:
            self.incident.handling.notes.add(by=self.by, time_s=self.now_s, text=text)


def drill(camera: Camera, severity: Severity, by: str, now_s: float) -> Incident:
    """An alarm for practice. It follows no real track, and only resolving ends it."""
    return Incident(
        id=secrets.token_hex(10),
        revision=1,
        drill=True,
        type=INCIDENT_TYPE_FALL,
        severity=severity,
        camera_id=camera.id,
        place=camera.place,
        track_id=secrets.randbits(62),
        start_s=now_s,
        down_s=now_s,
        raised_s=now_s,
        updated_s=now_s,
        confidence=1,
        reasons=[f"drill sent by {by}; nobody is hurt"],
    )
