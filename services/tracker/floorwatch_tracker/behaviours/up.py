from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import (
    BEHAVIOUR_COLLAPSE,
    BEHAVIOUR_FALL,
    BEHAVIOUR_UP,
    Evidence,
)
from floorwatch_tracker.track import POSTURES, Reading, Track


@dataclass(frozen=True)
class Up:
    """Someone who was down or slumped is seen upright, with nobody else in the way."""

    behaviour = BEHAVIOUR_UP
    min_readings: int = 2

    def evidence(self, track: Track) -> Evidence | None:
        if not track.holds_any(POSTURES) or track.read_s < track.now_s:
            return None
        readings = list(track.readings)[-self.min_readings :]
        fell = track.holds_any((BEHAVIOUR_FALL, BEHAVIOUR_COLLAPSE))
        if all(_is_up(reading, fell) for reading in readings):
            return Evidence(since_s=readings[0].time_s, confidence=0.9, because="up again")
        return None


def _is_up(reading: Reading, fell: bool) -> bool:
    """After a fall, sitting up on the floor is not enough."""
    posture = reading.posture
    if not reading.clear:
        return False
    if fell:
        return posture.standing > 0.7 or posture.sitting > 0.9
    return max(posture.lying, posture.slumped) < 0.15
