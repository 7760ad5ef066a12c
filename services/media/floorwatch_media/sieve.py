"""Keeps silenced objects from raising alarms. It is on the way of warnings, so has no pixels."""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from threading import Lock

from google.protobuf.message import Message

from floorwatch_common.runner import Service
from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.media_pb2 import Recognised
from floorwatch_common.v1.track_pb2 import People, Person

VALID_S = 6.0  # Lower it and a flash of light raises the alarm again.
MAX_STRAY = 0.3  # Of the box's longer side. Outlines of one still object differ by less.
ALIVE = {
    track_pb2.BEHAVIOUR_FALL,
    track_pb2.BEHAVIOUR_COLLAPSE,
    track_pb2.BEHAVIOUR_CONVULSING,
    track_pb2.BEHAVIOUR_STAGGERING,
    track_pb2.BEHAVIOUR_STUMBLE,
}

TrackName = tuple[int, float]


class Objects:
    """The tracks that were recognised just now. If recognising is late or fails, there are none."""

    def __init__(self) -> None:
        self._latest: dict[str, dict[TrackName, Recognised]] = {}
        self._adding = Lock()

    def add(self, new: Recognised) -> None:
        with self._adding:
            known = self._latest.get(new.camera_id, {}).items()
            recent = {name: each for name, each in known if new.time_s - each.time_s <= VALID_S}
            self._latest[new.camera_id] = recent | {(new.track_id, new.born_s): new}

    def taken_from(self, step: People) -> People:
        if not self._latest:
            return step
        sieved = deepcopy(step)
        del sieved.people[:]
        sieved.people.extend(each for each in step.people if not self._is_object(each, step))
        return sieved

    def _is_object(self, person: Person, step: People) -> bool:
        """A fall, or leaving the spot, ends the silence in that very step."""
        own = next((view for view in person.views if view.camera_id == step.camera_id), None)
        view = person.lead if person.HasField("lead") else own  # Its incident was silenced there.
        camera_id = person.lead.camera_id or step.camera_id
        known = view and self._latest.get(camera_id, {}).get((view.track_id, view.born_s))
        if not view or not known or step.time_s - known.time_s > VALID_S:
            return False
        is_alive = any(item.behaviour in ALIVE for item in person.evidence)
        return not is_alive and is_near(view.xyxy, known.xyxy)


class Sieve(Service):
    """Stands in for the service behind it, which never hears of the objects."""

    def __init__(self, behind: Service, objects: Objects) -> None:
        vars(self)["consumes"] = behind.consumes
        self._behind, self._objects = behind, objects

    def handle(self, message: Message) -> Iterable[Message]:
        if isinstance(message, People):
            message = self._objects.taken_from(message)
        return self._behind.handle(message)

    def tick(self, now_s: float) -> Iterable[Message]:
        return self._behind.tick(now_s)


def is_near(xyxy: Sequence[float], other: Sequence[float]) -> bool:
    left, top, right, bottom = other
    apart = math.hypot(xyxy[0] + xyxy[2] - left - right, xyxy[1] + xyxy[3] - top - bottom) / 2
    return apart <= MAX_STRAY * max(right - left, bottom - top)
