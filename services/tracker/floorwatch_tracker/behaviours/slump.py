from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_SLUMP, Evidence
from floorwatch_tracker.track import POSTURES, Track


@dataclass(frozen=True)
class Slump:
    """Someone in a seat hangs forwards or sideways, and has stopped moving."""

    behaviour = BEHAVIOUR_SLUMP
    min_slumped: float = 0.5
    still_s: float = 4  # Lower it and reaching for a dropped pen counts.

    def evidence(self, track: Track) -> Evidence | None:
        if track.holds_any(POSTURES) or track.now_s - track.moved_s < self.still_s:
            return None
        readings = [reading for reading in track.readings_over(self.still_s) if reading.seen]
        if len(readings) < 2:
            return None
        slumped = sum(reading.posture.slumped for reading in readings) / len(readings)
        if slumped < self.min_slumped:
            return None
        because = "hanging over in a seat, without moving"
        return Evidence(since_s=track.moved_s, confidence=slumped, because=because)
