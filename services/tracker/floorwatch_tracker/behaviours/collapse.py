from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_COLLAPSE, BEHAVIOUR_FALL, Evidence
from floorwatch_tracker.descent import descent
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Collapse:
    """Someone sinks from their feet to the floor in one movement. Lying down goes in stages."""

    behaviour = BEHAVIOUR_COLLAPSE
    min_drop: float = 0.35  # Of their height.
    within_s: float = 3  # From standing to lying. Raise it and lying down on purpose counts.
    max_paused_s: float = 0.3

    def evidence(self, track: Track) -> Evidence | None:
        if BEHAVIOUR_FALL in track.holds or track.rests_on or track.attending:
            return None
        lying = track.lying_since(track.now_s - self.within_s)
        if lying < 0.6 or not (way := descent(track, self.within_s + 1.5)):
            return None
        at_once = track.now_s - way.start_s <= self.within_s and way.paused_s <= self.max_paused_s
        if at_once and way.drop >= self.min_drop and way.from_standing > 0.5:
            return Evidence(since_s=way.start_s, confidence=lying, because=f"{way}, with no pause")
        return None
