"""One fight, trespass or other conduct, from first sight to last, told as one incident."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha256
from math import dist, inf
from typing import Self, cast

from floorwatch_alerts.lifecycle import is_alarm, is_open, outdates
from floorwatch_alerts.names import SEVERITIES, TYPES, number_of
from floorwatch_common.geometry import boxes, grown, intersection
from floorwatch_common.incident_types import ConductName, SeverityName
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL, SEVERITY_NOTICE, Incident, Severity
from floorwatch_common.v1.track_pb2 import (
    GRAVITY_GRAVE,
    GRAVITY_SLIGHT,
    Behaviour,
    Conduct,
    Person,
)
from floorwatch_common.watching import switch_of

SAME_SPOT_M = 2.0
LOST_S = 2.0  # A new track on the spot of one that ended this lately is the same person.


@dataclass(frozen=True)
class Usual:
    """How one type is told, unless its switch says otherwise."""

    grade: SeverityName
    after_s: float = 0  # It is a notice until it has lasted this long.
    quiet_s: float = 3  # Unseen for this long, it has ended. Lower it and a flicker ends it.
    again_s: float = 10  # Seen again within this long, it is the same incident.
    shared: bool = False  # One incident for all who are on the spot, and not one for each.
    reach: float = 0.3  # How far that spot extends, in lengths of its box.


USUAL: dict[ConductName, Usual] = {
    "fight": Usual("warning", after_s=3, quiet_s=5, again_s=30, shared=True),
    "climbing": Usual("warning"),
    "phone_use": Usual("notice", quiet_s=5, again_s=60),
    "vehicle_on_walkway": Usual("warning", quiet_s=2, again_s=3, shared=True, reach=100),
    "restricted_zone": Usual("notice", again_s=30),
    "running": Usual("notice"),
    "no_mask": Usual("notice", quiet_s=10, again_s=3600),
    "oversized_object": Usual("notice", quiet_s=10, again_s=600),
    "crowding": Usual("warning", after_s=10, quiet_s=10, again_s=60, shared=True),
    "own_class": Usual("notice", quiet_s=10, again_s=60, shared=True),
}


@dataclass(frozen=True)
class Sighting:
    """Conduct that one camera saw at one step, and those who take part."""

    conduct: Conduct
    camera_id: str
    time_s: float
    people: Sequence[Person] = ()

    @property
    def name(self) -> ConductName:
        word = Behaviour.Name(self.conduct.behaviour).removeprefix("BEHAVIOUR_").lower()
        return cast(ConductName, word)

    def is_beside(self, other: Self, reach: float) -> bool:
        """In one camera's picture, or on the floor that two cameras share."""
        if self.camera_id == other.camera_id:
            near = grown(boxes(self.conduct.xyxy), reach)
            return bool(intersection(near, boxes(other.conduct.xyxy)).any())
        return any(
            a.floor_id and a.floor_id == b.floor_id
            for a in (person.position for person in self.people)
            for b in (person.position for person in other.people)
            if dist((a.x_m, a.y_m), (b.x_m, b.y_m)) <= SAME_SPOT_M
        )


class Affair:
    def __init__(self, first: Sighting) -> None:
        self.name, self.usual = first.name, USUAL[first.name]
        self.latest = first  # By the camera that the incident follows.
        self.person_ids: set[int] = set()
        self._first_s = self.seen_s = first.time_s
        self._gravities: set[int] = set()
        self._incident: Incident | None = None
        self._dismissed: Incident | None = None
        self._is_resumed = False

    @classmethod
    def resume(cls, incident: Incident) -> Self:
        """Carry on from an incident that was open when the program last stopped."""
        conduct = Conduct(behaviour=f"BEHAVIOUR_{TYPES[incident.type].upper()}", xyxy=incident.xyxy)
        affair = cls(Sighting(conduct, incident.camera_id, incident.updated_s))
        affair._incident, affair._is_resumed = incident, True
        return affair

    def shares_people(self, seen: Sighting) -> bool:
        return not self.person_ids.isdisjoint(person.id for person in seen.people)

    def is_at(self, seen: Sighting, in_view: set[int]) -> bool:
        """Whether it is the same by its place: it is shared, or its person's track was lost."""
        if not self.latest.is_beside(seen, self.usual.reach):
            return False
        if self.usual.shared or self._is_resumed or not self.person_ids:
            return seen.time_s - self.seen_s <= self.usual.again_s or self._is_resumed
        is_lost = seen.camera_id == self.latest.camera_id and self.person_ids.isdisjoint(in_view)
        return is_lost and seen.time_s - self.seen_s <= LOST_S

    def observe(self, seen: Sighting) -> None:
        if seen.camera_id == self.latest.camera_id or seen.time_s - self.latest.time_s > LOST_S:
            self.latest = seen
        if seen.time_s - self.seen_s > self.usual.quiet_s:
            self._first_s, self._gravities = seen.time_s, set()
        self.seen_s, self._is_resumed = max(self.seen_s, seen.time_s), False
        self.person_ids.update(person.id for person in seen.people)
        self._gravities.add(seen.conduct.gravity)

    def dismiss(self, resolved: Incident) -> None:
        """Let go of a resolved incident. While it goes on, only a higher grade raises another."""
        is_mine = self._incident is not None and self._incident.id == resolved.id
        if self._incident and is_mine and not outdates(self._incident, resolved):
            self._incident, self._dismissed = None, resolved

    def is_over(self, now_s: float) -> bool:
        has_ended = self._incident is None or not is_open(self._incident)
        return has_ended and now_s - self.seen_s > self.usual.again_s

    def review(self, site: Site, now_s: float) -> Incident | None:
        """The incident, if it has changed."""
        if self._is_resumed and self._first_s == self.seen_s:
            self.seen_s = max(now_s, self.seen_s)  # The cameras get time to see it again.
        goes_on = now_s - self.seen_s <= self.usual.quiet_s
        before = self._incident or Incident()
        if not (goes_on or (before.id and is_open(before))):
            return None
        severity, rule = self._grade(site)
        if not before.id and self._dismissed and self._is_known(self._dismissed, severity):
            return None
        is_same = severity <= before.severity and self.latest.camera_id == before.camera_id
        if goes_on and is_open(before) and (is_same or self._is_resumed):
            return None
        incident = deepcopy(self._incident or self._begin())
        incident.revision += 1
        incident.updated_s = max(now_s, incident.updated_s)
        if goes_on:
            incident.ClearField("end_s")
            _raise(incident, severity, [*rule, self.latest.conduct.because])
            self._locate(incident, site)
        else:
            incident.end_s = max(self.seen_s, incident.raised_s)
        self._incident = incident
        return incident

    def _is_known(self, resolved: Incident, severity: Severity) -> bool:
        return severity <= resolved.severity and self._first_s <= resolved.end_s

    def _grade(self, site: Site) -> tuple[Severity, list[str]]:
        """With the rule that set it, if there is more to say than what was seen."""
        if GRAVITY_GRAVE in self._gravities:
            return SEVERITY_CRITICAL, ["in a dangerous zone"]
        switch = switch_of(site, site.camera(self.latest.camera_id), self.name)
        after_s = self.usual.after_s if switch.after_s is None else switch.after_s
        if self._gravities == {GRAVITY_SLIGHT} or self.seen_s - self._first_s < after_s:
            return SEVERITY_NOTICE, []
        rule = [f"has gone on for {after_s:g} s"] if after_s else []
        return number_of(switch.grade or self.usual.grade, SEVERITIES), rule

    def _begin(self) -> Incident:
        seen, conduct = self.latest, self.latest.conduct
        name = repr((self.name, seen.camera_id, seen.time_s, *conduct.track_ids, *conduct.xyxy))
        digest = sha256(name.encode()).hexdigest()
        return Incident(
            id=digest[:20],
            type=number_of(self.name, TYPES),
            person_id=min(self.person_ids, default=0),
            start_s=max(conduct.since_s, self._dismissed.end_s if self._dismissed else -inf),
            # It follows no one track, and must not take the place of a health incident on one.
            track_id=int(digest[:15], 16),
        )

    def _locate(self, incident: Incident, site: Site) -> None:
        seen, camera = self.latest, site.camera(self.latest.camera_id)
        under = (zone.name for zone in camera.zones if zone.is_under(seen.conduct.xyxy, False))
        zone = seen.conduct.zone or next(under, "")
        incident.camera_id, incident.xyxy[:] = camera.id, seen.conduct.xyxy
        incident.place = ", ".join(filter(None, [camera.place, zone]))
        incident.confidence = max(incident.confidence, seen.conduct.confidence)
        if placed := next((each for each in seen.people if each.HasField("position")), None):
            incident.position.CopyFrom(placed.position)


def _raise(incident: Incident, severity: Severity, reasons: list[str]) -> None:
    if severity > incident.severity:
        was_alarm, was_raised = is_alarm(incident), bool(incident.severity)
        incident.severity, incident.reasons[:] = severity, reasons
        if not was_raised or is_alarm(incident) > was_alarm:
            incident.raised_s = incident.updated_s
