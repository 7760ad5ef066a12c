from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_MOTIONLESS, Evidence
from floorwatch_tracker.track import POSTURES, Track


@dataclass(frozen=True)
class Motionless:
    """Someone who is down, slumped or lying on a seat can be seen, and does not move."""

    behaviour = BEHAVIOUR_MOTIONLESS
    min_still_s: float = 3
    max_unseen_s: float = 45  # A body behind a counter makes no motion either.

    def evidence(self, track: Track) -> Evidence | None:
        if not track.holds_any(POSTURES) or track.now_s - track.seen_s > self.max_unseen_s:
            return None
        still_s = max(track.moved_s, track.posture_since_s)
        if track.now_s - still_s < self.min_still_s or track.seen_s < still_s:
            return None
        return Evidence(since_s=still_s, confidence=0.9, because="not moving")
