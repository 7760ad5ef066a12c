from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_COLLAPSE, BEHAVIOUR_FALL, Evidence
from floorwatch_tracker.descent import Descent, descent
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Collapse:
    """Someone sinks from their feet to the floor in one movement. Lying down goes in stages."""

    behaviour = BEHAVIOUR_COLLAPSE
    min_drop: float = 0.2  # Of their height.
    window_s: float = 6
    max_crouched_s: float = 1.4  # Raise it and lying down on purpose counts.
    # A slower one counts if the body is limp. People who lie down then make themselves comfortable.
    max_limp_crouched_s: float = 2.1
    limp_within_s: float = 0.9
    limp_for_s: float = 1.2

    def evidence(self, track: Track) -> Evidence | None:
        if BEHAVIOUR_FALL in track.holds or track.rests_on or track.attending:
            return None
        lying = track.lying_since(track.now_s - self.window_s)
        if lying < 0.55 or not (way := descent(track, self.window_s)):
            return None
        if way.drop < self.min_drop or way.from_standing < 0.6 or way.is_abrupt:
            return None
        if way.crouched_s > (
            self.max_limp_crouched_s if self._is_limp(way, track) else self.max_crouched_s
        ):
            return None
        return Evidence(since_s=way.start_s, confidence=lying, because=f"{way}, with no pause")

    def _is_limp(self, way: Descent, track: Track) -> bool:
        stopped = track.moved_s - way.lay_s <= self.limp_within_s
        return stopped and track.now_s - track.moved_s >= self.limp_for_s
