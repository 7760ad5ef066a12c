"""Where people may lie on purpose: zones that were drawn, and furniture that was found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from floorwatch_common.geometry import Floats, centre_xy, iou, share_inside, size_wh
from floorwatch_common.site import Zone
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_tracker.track import Track

KINDS = ("bed", "sofa", "bench")
FORGET_S = 600  # Three sweeps have missed it, so it has been wheeled away.
HEADROOM = 0.35  # Of its height: a body on it shows above it.
LEGS = 0.12  # Of its height: a body that reaches lower than this lies on the floor before it.
MIN_SHARE = 0.7


@dataclass(frozen=True)
class Piece:
    kind: str
    xyxy: Floats
    seen_s: float

    def bears(self, xyxy: Floats, legs: float) -> bool:
        height = size_wh(self.xyxy)[1]
        space = self.xyxy - np.array([0, HEADROOM * height, 0, 0])
        above_floor = xyxy[3] < self.xyxy[3] - legs * height
        return bool(above_floor and share_inside(xyxy[None], space[None]) > MIN_SHARE)


class Rests:
    """Boxes here are fractions of the picture."""

    def __init__(self) -> None:
        self._pieces: list[Piece] = []

    def update(self, seen: Observation) -> None:
        self._pieces = [piece for piece in self._pieces if seen.time_s - piece.seen_s < FORGET_S]
        for found in seen.furniture:
            new = Piece(found.kind, np.array(found.xyxy), seen.time_s)
            others = [old for old in self._pieces if iou(old.xyxy[None], new.xyxy[None]) < 0.6]
            self._pieces = [new, *others]

    def kind_under(self, xyxy: Floats, zones: Sequence[Zone], lay_there: bool) -> str:
        """What someone in this box rests on; nothing, for the floor. Drawn zones have the say."""
        drawn = [zone for zone in zones if zone.kind in KINDS]
        if drawn:
            return next((zone.kind for zone in drawn if zone.contains(*centre_xy(xyxy))), "")
        legs = 0 if lay_there else LEGS  # Or one loose outline puts a sleeper on the floor.
        return next((piece.kind for piece in self._pieces if piece.bears(xyxy, legs)), "")


def sleeps_on(track: Track) -> bool:
    """They lay on furniture at the last reading, and have not moved, so did not roll off."""
    is_still = len(track.readings) > 1 and track.moved_s < track.readings[-2].time_s
    return bool(track.rests_on) and is_still and track.lying_since(track.up_s) > 0.5
