"""Shows what floorwatch made of a recording: boxes, skeletons, trails and labels."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from floorwatch_common.geometry import Floats, Picture, centre_xy
from floorwatch_common.incident_types import is_conduct
from floorwatch_common.v1.incident_pb2 import Incident, IncidentType, Severity
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_UP, Behaviour, People, Person, View
from floorwatch_media.pen import SEVERITY_COLOURS, Colour, Pen
from floorwatch_media.writer import VideoWriter

__all__ = ["Overlay", "VideoWriter"]

TRAIL_S = 3.0
POSE_HOLD_S = 0.6  # Joints are measured at only some steps; in between they move with the box.
ENDED_HOLD_S = 2.0  # Long enough to read a notice that ends at once.
MIN_VISIBILITY = 0.5
SHOWN_NUMBERS = 1_000_000  # In a cluster, the digits above these name the area.

_HEAD = [(5, 3), (3, 1), (1, 0), (0, 2), (2, 4), (4, 6)]
_TRUNK = [(5, 6), (6, 12), (12, 11), (11, 5)]
_LIMBS = [(5, 7), (7, 9), (6, 8), (8, 10), (11, 13), (13, 15), (12, 14), (14, 16)]
# Cool colours only: the warm ones are for incidents.
_COLOURS = [(120, 230, 120), (255, 210, 90), (255, 160, 200), (200, 240, 110), (255, 175, 140)]
_BONE = (255, 255, 255)


@dataclass
class _Figure:
    """What is drawn for one person."""

    xyxy: Sequence[float] = ()
    evidence: str = ""
    trail: deque[tuple[float, Floats]] = field(default_factory=deque)
    joints_xyv: Floats = field(default_factory=lambda: np.zeros((17, 3)))  # From the box's centre.
    posed_s: float = float("-inf")

    def see(self, person: Person, view: View, time_s: float) -> None:
        self.xyxy = list(view.xyxy)
        behaviours = dict.fromkeys(each.behaviour for each in person.evidence)
        names = [Behaviour.Name(each) for each in behaviours if each != BEHAVIOUR_UP]
        self.evidence = ", ".join(_words(name, "BEHAVIOUR_") for name in names)
        centre = centre_xy(np.array(self.xyxy))
        self.trail.append((time_s, centre))
        while self.trail[0][0] < time_s - TRAIL_S:
            self.trail.popleft()
        if view.xyv:
            self.joints_xyv = np.array(view.xyv).reshape(-1, 3) - [*centre, 0]
            self.posed_s = time_s

    def draw(self, pen: Pen, colour: Colour, time_s: float) -> None:
        pen.line(np.array([xy for _, xy in self.trail]), colour)
        if time_s - self.posed_s <= POSE_HOLD_S:
            xy = self.joints_xyv[:, :2] + self.trail[-1][1]
            visible = self.joints_xyv[:, 2] >= MIN_VISIBILITY
            for ends in map(list, _HEAD + _TRUNK + _LIMBS):
                if visible[ends].all():
                    pen.line(xy[ends], _BONE)
            pen.dots(xy[5:][visible[5:]], colour)


class Overlay:
    """One camera's latest people and incidents, drawn on any picture of it."""

    def __init__(self) -> None:
        self._figures: dict[int, _Figure] = {}
        self._incidents: dict[str, Incident] = {}

    def see(self, people: People) -> None:
        before, self._figures = self._figures, {}
        for person in people.people:
            if view := next((v for v in person.views if v.camera_id == people.camera_id), None):
                self._figures[person.id] = before.get(person.id) or _Figure()
                self._figures[person.id].see(person, view, people.time_s)

    def note(self, incident: Incident) -> None:
        self._incidents = {
            other.id: other
            for other in self._incidents.values()
            if other.id != incident.id and _is_shown(other, incident.updated_s)
        } | {incident.id: incident}

    def draw(self, picture: Picture, time_s: float) -> Picture:
        """A copy of the picture, drawn on. An incident stays in sight when its person is lost."""
        pen = Pen(picture.copy())
        # A person is labelled by their latest incident, and by one of health before any other.
        ranked = sorted(self._incidents.values(), key=lambda each: not is_conduct(each))
        incidents = {each.person_id: each for each in ranked if _is_shown(each, time_s)}
        labels = []
        for person_id in dict.fromkeys([*incidents, *self._figures]):
            figure, incident = self._figures.get(person_id), incidents.get(person_id)
            colour = _COLOURS[person_id % len(_COLOURS)]
            colour = SEVERITY_COLOURS[incident.severity] if incident else colour
            if figure:
                figure.draw(pen, colour, time_s)
            if xyxy := figure.xyxy if figure else incidents[person_id].xyxy:
                pen.box(xyxy, colour)
                labels.append((_caption(person_id, figure, incident), xyxy, colour))
        for label in labels:
            pen.label(*label)
        return pen.picture


def _is_shown(incident: Incident, time_s: float) -> bool:
    return not incident.HasField("end_s") or time_s <= incident.end_s + ENDED_HOLD_S


def _caption(person_id: int, figure: _Figure | None, incident: Incident | None) -> list[str]:
    seen = f"#{person_id % SHOWN_NUMBERS} {figure.evidence if figure else 'out of sight'}".strip()
    if not incident:
        return [seen]
    kind = _words(IncidentType.Name(incident.type), "INCIDENT_TYPE_").upper()
    grade = _words(Severity.Name(incident.severity), "SEVERITY_")
    told = f"{kind}: {grade}{', ended' if incident.HasField('end_s') else ''}"
    return [told, seen] if person_id else [told]  # A vehicle or a crowd is nobody.


def _words(name: str, prefix: str) -> str:
    return name.removeprefix(prefix).replace("_", " ").lower()
