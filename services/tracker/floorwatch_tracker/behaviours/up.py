from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_UP, Evidence
from floorwatch_tracker.track import LANDINGS, POSTURES, Reading, Track


@dataclass(frozen=True)
class Up:
    """Someone who was down or slumped is seen upright, with nobody else in the way."""

    behaviour = BEHAVIOUR_UP
    min_readings: int = 2
    glimpse_s: float = 3

    def evidence(self, track: Track) -> Evidence | None:
        if not track.holds_any(POSTURES) or track.read_s < track.now_s:
            return None
        readings = list(track.readings)[-self.min_readings :]
        fell = track.holds_any(LANDINGS)
        if not fell and self._was_a_glimpse(track):
            return Evidence(since_s=track.now_s, confidence=0.5, because="nobody is there")
        if all(_is_up(reading, fell, track.moved_s > readings[0].time_s) for reading in readings):
            return Evidence(since_s=readings[0].time_s, confidence=0.9, because="up again")
        return None

    def _was_a_glimpse(self, track: Track) -> bool:
        """Something seemed to lie there for a moment, and nothing has come in the way since."""
        searched = track.lost and not track.crowded and track.searched_s > track.seen_s
        return searched and track.seen_s - track.posture_since_s < self.glimpse_s


def _is_up(reading: Reading, fell: bool, moving: bool) -> bool:
    """After a fall, sitting up on the floor is not enough."""
    posture = reading.posture
    if not reading.clear:
        return False
    if fell:
        return posture.standing > 0.7 or posture.sitting > 0.9
    return max(posture.lying, posture.slumped) < (0.25 if reading.upright else 0.1 * moving)
