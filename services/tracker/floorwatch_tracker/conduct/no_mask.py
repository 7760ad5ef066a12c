from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from statistics import fmean

import numpy as np

from floorwatch_common.geometry import Floats, grown
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_FACE, URGENCY_ROUTINE, Look
from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.scene import Rule, Scene

BOARDING_EVERY_S, SUSPECT_EVERY_S, SETTLED_EVERY_S = 0.24, 0.6, 2.5
BOARDING_S = 2.0  # After someone was last at a door.
HEAD_MARGIN = 0.45  # Round the face, as a share of it.


@dataclass
class Passenger:
    xy: Floats  # Their face and their feet.
    votes: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=10))
    asked_s: float = -inf
    at_door_s: float = -inf
    is_told: bool = False


@dataclass
class NoMask(Rule):
    """Someone comes through a door with a bare face, or keeps it bare. Each is told once."""

    min_bare: float = 0.7  # Lower it and masks the colour of skin count.
    boarding_votes: int = 3
    on_board_votes: int = 6
    on_board_s: float = 4  # Lower it and a sip of water counts.
    _passengers: dict[int, Passenger] = field(default_factory=dict)

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        faces = {face.track_id: face for face in scene.seen.faces}
        before, self._passengers = self._passengers, {}
        for track in scene.everyone:
            xy = _face_and_feet(scene.box(track))
            passenger = self._passengers[track.id] = before.get(track.id) or Passenger(xy)
            if _passes_a_door(scene, passenger.xy, xy):
                passenger.at_door_s = scene.now_s
            passenger.xy = xy
            if (face := faces.get(track.id)) and not passenger.is_told:
                passenger.votes.append((scene.now_s, face.bare))
                if because := self._verdict(passenger, scene.now_s):
                    passenger.is_told = True
                    head = grown(np.array(face.xyxy), HEAD_MARGIN).clip(0, 1)
                    yield scene.tell([track], passenger.votes[0][0], face.bare, because, head)

    def looks(self, scene: Scene) -> Iterator[Look]:
        for track in scene.tracks:
            passenger = self._passengers[track.id]
            every_s = SETTLED_EVERY_S
            if scene.now_s - passenger.at_door_s < BOARDING_S:
                every_s = BOARDING_EVERY_S
            elif scene.now_s - track.moved_s < BOARDING_S or _is_suspect(passenger):
                every_s = SUSPECT_EVERY_S
            is_due = scene.now_s - passenger.asked_s >= every_s
            if is_due and not (passenger.is_told or track.holds or track.lost):
                passenger.asked_s = scene.now_s
                yield Look(track_id=track.id, kind=LOOK_KIND_FACE, urgency=URGENCY_ROUTINE)

    def _verdict(self, passenger: Passenger, now_s: float) -> str:
        times_s, bare = zip(*passenger.votes, strict=True)
        if bare[-1] < self.min_bare or fmean(bare) < self.min_bare:
            return ""
        if now_s - passenger.at_door_s < BOARDING_S and len(bare) >= self.boarding_votes:
            return "came through the door with no mask"
        if now_s - times_s[0] >= self.on_board_s and len(bare) >= self.on_board_votes:
            return f"no mask in {sum(each > 0.5 for each in bare)} of the last {len(bare)} looks"
        return ""


def _is_suspect(passenger: Passenger) -> bool:
    return bool(passenger.votes) and passenger.votes[-1][1] > 0.5


def _face_and_feet(xyxy: Floats) -> Floats:
    left, top, right, bottom = xyxy
    return np.array([((left + right) / 2, y) for y in (0.9 * top + 0.1 * bottom, bottom)])


def _passes_a_door(scene: Scene, before_xy: Floats, now_xy: Floats) -> bool:
    """A door may be drawn as a thin line, which one step would jump over."""
    doors = [zone for zone in scene.camera.zones if zone.kind == "door"]
    way = np.linspace(before_xy, now_xy, 12).reshape(-1, 2).tolist() if doors else []
    return any(door.contains(x, y) for door in doors for x, y in way)
