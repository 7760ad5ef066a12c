from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_COLLAPSE, BEHAVIOUR_FALL, Evidence
from floorwatch_tracker.descent import Descent, descent
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Fall:
    """Someone goes down faster than people lower themselves, and stays down."""

    behaviour = BEHAVIOUR_FALL
    min_drop: float = 0.25  # Of their height.
    min_speed: float = 0.7  # Heights a second. Lower it and lying down briskly counts.
    max_took_s: float = 1.6
    # When the body cannot be seen to lie: it is hidden, or points at the camera.
    unseen_drop: float = 0.45
    unseen_sinking: float = 0.7
    unseen_for_s: float = 1.2  # Lower it and a stumble counts.

    def evidence(self, track: Track) -> Evidence | None:
        if BEHAVIOUR_COLLAPSE in track.holds or not (way := descent(track)):
            return None
        if way.drop < self.min_drop or way.speed < self.min_speed or way.took_s > self.max_took_s:
            return None
        if (lying := track.lying_since(way.start_s)) > 0.6:
            return Evidence(since_s=way.start_s, confidence=lying, because=f"{way}, and lies there")
        if self._stays_low(track, way):
            return Evidence(since_s=way.start_s, confidence=0.6, because=f"{way}, and stayed down")
        return None

    def _stays_low(self, track: Track, way: Descent) -> bool:
        if way.drop < self.unseen_drop or way.sinking < self.unseen_sinking:
            return False
        after = [reading for reading in track.readings if reading.time_s >= way.end_s]
        upright = any(reading.upright for reading in after[-3:])
        return bool(after) and track.now_s - way.end_s >= self.unseen_for_s and not upright
