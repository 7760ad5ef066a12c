"""One person's trouble, from the first evidence to the end, told as one incident."""

from collections import deque
from copy import deepcopy
from hashlib import sha256
from math import inf
from typing import Self

from floorwatch_alerts.condition import (
    CLUTCHING_CHEST,
    CONVULSING,
    DOWN,
    LYING_ON_SEAT,
    MOTIONLESS,
    ON_FLOOR,
    POSTURES,
    SLUMP,
    STAGGERING,
    STUMBLE,
    Condition,
)
from floorwatch_alerts.grading import TOLD_BY, Grade, grade, went_down_after_clutching
from floorwatch_alerts.lifecycle import outdates
from floorwatch_alerts.names import TYPES
from floorwatch_alerts.whereabouts import has_new_view, locate
from floorwatch_common.incident_types import HEALTH
from floorwatch_common.site import Camera, Grades, Site, Zone
from floorwatch_common.v1 import incident_pb2
from floorwatch_common.v1.incident_pb2 import (
    INCIDENT_TYPE_COLLAPSE,
    INCIDENT_TYPE_DISTRESS,
    INCIDENT_TYPE_FALL,
    INCIDENT_TYPE_PERSON_DOWN,
    SEVERITY_WARNING,
    Incident,
    Resolution,
)
from floorwatch_common.v1.track_pb2 import Behaviour, Evidence, Person, View
from floorwatch_common.watching import minds

REOPEN_S = 10.0  # Trouble this soon after an incident ended is the same incident.
SIGNS = {
    MOTIONLESS: incident_pb2.SIGN_MOTIONLESS,
    CONVULSING: incident_pb2.SIGN_CONVULSING,
    STAGGERING: incident_pb2.SIGN_STAGGERING,
    CLUTCHING_CHEST: incident_pb2.SIGN_CLUTCHING_CHEST,
}
# A type gives way only to one that tells more.
TELLS = {INCIDENT_TYPE_PERSON_DOWN: 1, INCIDENT_TYPE_COLLAPSE: 2, INCIDENT_TYPE_FALL: 2}


class Episode:
    def __init__(self, resolved_ids: deque[str]) -> None:
        self._resolved_ids = resolved_ids  # Shared by all episodes.
        self._dismissed_s: dict[Behaviour, float] = {}
        self.condition = Condition()
        self.view = View()
        self.seen_s = 0.0
        self.missed_s = (
            inf  # Since when they have been looked for in vain; a restart begins it anew.
        )
        self.person = Person()
        self._resumed = False
        self._incident: Incident | None = None
        self._explained: set[Behaviour] = set()

    @classmethod
    def resume(cls, incident: Incident, resolved_ids: deque[str]) -> Self:
        """Carry on from an incident that was open when the program last stopped."""
        episode = cls(resolved_ids)
        view = View(track_id=incident.track_id, born_s=incident.track_born_s, xyxy=incident.xyxy)
        person = Person(id=incident.person_id, views=[view], evidence=_posture(incident))
        person.position.MergeFrom(incident.position)
        episode.observe(person, incident.updated_s)
        episode._incident, episode._resumed, episode.missed_s = incident, True, inf
        episode._explained = {*POSTURES, *(b for b, s in SIGNS.items() if s in incident.signs)}
        return episode

    @property
    def is_open(self) -> bool:
        return self._incident is not None and not self._incident.HasField("end_s")

    def follows(self, person: Person) -> bool:
        """A number from before a restart may now be someone else's."""
        return self.person.id == person.id and not self._resumed

    def observe(self, person: Person, now_s: float) -> None:
        self.person, self.seen_s, self._resumed = person, now_s, False
        self.missed_s = now_s
        self.view = person.lead if person.HasField("lead") else person.views[0]
        self.condition.observe(list(filter(self._is_news, person.evidence)), now_s)

    def dismiss(self, resolution: Resolution) -> None:
        """Let go of a resolved incident. Only trouble that begins later raises another."""
        resolved = resolution.incident
        if not self._incident or self._incident.id != resolved.id:
            return
        if outdates(self._incident, resolved):
            return
        if self.is_open:
            if not resolution.silenced:
                self._dismissed_s |= dict.fromkeys(self._told(resolved), self.seen_s)
            self.condition = Condition()
        self._resolved_ids.append(resolved.id)
        self._incident, self._explained = None, set()

    def _told(self, incident: Incident) -> list[Behaviour]:
        """What the operator knew of. A notice tells of nothing that could become an alarm."""
        if incident.severity < SEVERITY_WARNING:
            return [STAGGERING, STUMBLE]
        held = [item.behaviour for item in self.condition.evidence()]
        return [*held, *ON_FLOOR] if self.condition.has(*ON_FLOOR) else held

    def _is_news(self, item: Evidence) -> bool:
        dismissed_s = self._dismissed_s.get(item.behaviour)
        return dismissed_s is None or item.since_s > dismissed_s

    def review(self, camera: Camera, site: Site, now_s: float) -> Incident | None:
        """The incident, if it has changed. A type that is switched off raises none."""
        self.condition.age(now_s)
        self.missed_s = min(self.missed_s, now_s)
        if self._incident and not self.is_open and now_s - self._incident.end_s > REOPEN_S:
            self._incident, self._explained = None, set()
        if not self.is_open and self.condition.is_clear():
            return None
        zones = self._zones(camera)
        zone = max(zones, key=lambda zone: zone.is_perilous, default=None)
        off = [name for name in HEALTH if not minds(site, camera, name, now_s, zones)]
        if self._incident and self.is_open:  # What has begun is seen through.
            off = [name for name in off if name in TOLD_BY and name != TYPES[self._incident.type]]
        in_danger = zone is not None and zone.is_perilous
        graded = grade(self.condition, in_danger, now_s, site.grades, off)
        if self._incident is None and graded is None:
            return None
        before = self._incident or self._begin(camera.id)
        now_s = max(now_s, before.updated_s)  # Live, ticks run ahead of pictures.
        incident = deepcopy(before)
        if self._goes_on(incident, graded):
            incident.ClearField("end_s")
            if graded:
                _raise(incident, graded, now_s)
            self._describe(incident, site.grades)
        elif self.is_open:
            incident.end_s = now_s
        is_open = not incident.HasField("end_s")
        is_seen_anew = camera.id != incident.camera_id or has_new_view(incident, self.person)
        if incident == before and not (is_open and is_seen_anew):
            return None
        incident.revision += 1
        incident.updated_s = now_s
        incident.camera_id, incident.xyxy[:] = camera.id, self.view.xyxy
        if is_open:
            locate(incident, self.person)
            incident.place = ", ".join(filter(None, [camera.place, zone.name if zone else ""]))
        self._incident = incident
        return incident

    def _begin(self, camera_id: str) -> Incident:
        start_s = min(item.since_s for item in self.condition.evidence())
        name = repr((camera_id, self.view.track_id, self.view.born_s, start_s))
        while (incident_id := sha256(name.encode()).hexdigest()[:20]) in self._resolved_ids:
            name += " again"  # The same evidence, as when an object is no longer silenced.
        return Incident(id=incident_id, camera_id=camera_id, start_s=start_s)

    def _goes_on(self, incident: Incident, graded: Grade | None) -> bool:
        if _went_down(incident):  # Unsteadiness after getting up does not prolong the alarm.
            is_alarming = graded is not None and graded.severity >= SEVERITY_WARNING
            return self.condition.has(*POSTURES) or is_alarming
        return graded is not None or self.condition.has(*ON_FLOOR)

    def _describe(self, incident: Incident, after: Grades) -> None:
        """Add what is new. Nothing is taken back, so evidence that flickers changes nothing."""
        incident.person_id = self.person.id
        incident.track_id, incident.track_born_s = self.view.track_id, self.view.born_s
        if self.condition.has(*ON_FLOOR) and not incident.HasField("down_s"):
            incident.down_s = self.condition.landed_s
        signs = {sign for behaviour, sign in SIGNS.items() if self.condition.has(behaviour)}
        if went_down_after_clutching(self.condition, after):
            signs.add(SIGNS[CLUTCHING_CHEST])
        incident.signs.extend(sorted(signs.difference(incident.signs)))
        for rank, item in enumerate(self.condition.evidence()):
            if item.behaviour not in self._explained:
                self._explained.add(item.behaviour)
                if rank == 0:
                    incident.confidence = item.confidence
                if item.because and item.because not in incident.reasons:
                    incident.reasons.append(item.because)

    def _zones(self, camera: Camera) -> list[Zone]:
        """Under the feet, or under the middle of someone lying."""
        lying = self.condition.has(*POSTURES)
        return [zone for zone in camera.zones if zone.is_under(self.view.xyxy, lying)]


def _raise(incident: Incident, graded: Grade, now_s: float) -> None:
    was_alarm, is_alarm = incident.severity >= SEVERITY_WARNING, graded.severity >= SEVERITY_WARNING
    if not incident.severity or is_alarm > was_alarm:
        incident.raised_s, incident.type = now_s, graded.type
    elif is_alarm == was_alarm and TELLS.get(graded.type, 0) > TELLS.get(incident.type, 0):
        incident.type = graded.type
    elif graded.severity <= incident.severity:
        return
    if graded.severity >= incident.severity:
        incident.severity = graded.severity
        incident.reasons[:] = dict.fromkeys([graded.rule, *incident.reasons[1:]])


def _went_down(incident: Incident) -> bool:
    return incident.severity >= SEVERITY_WARNING and incident.type != INCIDENT_TYPE_DISTRESS


def _posture(incident: Incident) -> list[Evidence]:
    if incident.HasField("down_s"):
        return [Evidence(behaviour=DOWN, since_s=incident.down_s)]
    if _went_down(incident):
        seated = SLUMP if incident.type == INCIDENT_TYPE_COLLAPSE else LYING_ON_SEAT
        return [Evidence(behaviour=seated, since_s=incident.start_s)]
    return []
