from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import (
    BEHAVIOUR_COLLAPSE,
    BEHAVIOUR_DOWN,
    BEHAVIOUR_FALL,
    Evidence,
)
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Down:
    """Someone lies on the floor, however they got there."""

    behaviour = BEHAVIOUR_DOWN
    min_lying: float = 0.7

    def evidence(self, track: Track) -> Evidence | None:
        landed = track.holds.get(BEHAVIOUR_FALL) or track.holds.get(BEHAVIOUR_COLLAPSE)
        lying = landed.confidence if landed else track.lying_since(track.up_s)
        if landed or (lying > self.min_lying and not track.rests_on and not track.attending):
            return Evidence(since_s=track.now_s, confidence=lying, because="lying on the floor")
        return None
