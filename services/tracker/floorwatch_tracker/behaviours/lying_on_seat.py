from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN, BEHAVIOUR_LYING_ON_SEAT, Evidence
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class LyingOnSeat:
    """Someone lies on a bench or a sofa. A bed is for lying in, and gives no evidence."""

    behaviour = BEHAVIOUR_LYING_ON_SEAT
    min_lying: float = 0.6

    def evidence(self, track: Track) -> Evidence | None:
        if track.rests_on not in ("bench", "sofa") or BEHAVIOUR_DOWN in track.holds:
            return None
        if (lying := track.lying_since(track.up_s)) < self.min_lying:
            return None
        because = f"lying on a {track.rests_on}"
        return Evidence(since_s=track.now_s, confidence=lying, because=because)
