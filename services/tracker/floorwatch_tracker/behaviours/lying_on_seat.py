from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_LYING_ON_SEAT, Evidence
from floorwatch_tracker.track import POSTURES, Track


@dataclass(frozen=True)
class LyingOnSeat:
    """Someone lies on a bench or a sofa. A bed is for lying in, and gives no evidence."""

    behaviour = BEHAVIOUR_LYING_ON_SEAT
    min_still_s: float = 6  # Longer than it takes to tell a slump.

    def evidence(self, track: Track) -> Evidence | None:
        if track.rests_on not in ("bench", "sofa") or track.holds_any(POSTURES):
            return None
        if track.now_s - track.moved_s < self.min_still_s or not track.keeps_low():
            return None
        confidence = max(track.lying_since(track.up_s), 0.5)
        because = f"lying on a {track.rests_on}"
        return Evidence(since_s=track.moved_s, confidence=confidence, because=because)
