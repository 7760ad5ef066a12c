from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import (
    BEHAVIOUR_COLLAPSE,
    BEHAVIOUR_DOWN,
    BEHAVIOUR_FALL,
    BEHAVIOUR_SLUMP,
    Evidence,
)
from floorwatch_tracker.descent import descent
from floorwatch_tracker.track import Track

LYING = "lying on the floor"


@dataclass(frozen=True)
class Down:
    """Someone lies on the floor, however they got there."""

    behaviour = BEHAVIOUR_DOWN
    min_lying: float = 0.7
    heap_still_s: float = 8  # Nobody crouches this long without stirring.

    def evidence(self, track: Track) -> Evidence | None:
        if landed := track.holds.get(BEHAVIOUR_FALL) or track.holds.get(BEHAVIOUR_COLLAPSE):
            return Evidence(since_s=track.now_s, confidence=landed.confidence, because=LYING)
        if track.rests_on or track.attending or BEHAVIOUR_SLUMP in track.holds:
            return None
        if (lying := track.lying_since(track.up_s)) > self.min_lying:
            return Evidence(since_s=track.now_s, confidence=lying, because=LYING)
        if self._is_a_still_heap(track):
            return Evidence(
                since_s=track.moved_s, confidence=0.5, because="sank, and has not moved"
            )
        return None

    def _is_a_still_heap(self, track: Track) -> bool:
        """Seen along its length, a body on the floor looks like someone crouching."""
        if track.now_s - track.moved_s < self.heap_still_s or not track.keeps_low():
            return False
        way = descent(track, 4, until_s=track.moved_s + 1)
        return way is not None and way.drop > 0.25 and way.from_standing > 0.5
