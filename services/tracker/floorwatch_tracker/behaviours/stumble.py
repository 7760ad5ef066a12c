from dataclasses import dataclass

from floorwatch_common.geometry import area
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_STUMBLE, Evidence
from floorwatch_tracker.descent import descent
from floorwatch_tracker.track import POSTURES, Track


@dataclass(frozen=True)
class Stumble:
    """Someone drops suddenly from their feet, and is straight up again."""

    behaviour = BEHAVIOUR_STUMBLE
    min_drop: float = 0.25  # Of their height.
    min_speed: float = 0.5  # Heights a second. Lower it and picking something up counts.
    down_within_s: float = 1
    up_within_s: float = 1.7

    def evidence(self, track: Track) -> Evidence | None:
        if track.holds_any(POSTURES) or track.read_s < track.now_s:
            return None
        readings = [reading for reading in track.readings_over(self.up_within_s) if reading.clear]
        if len(readings) < 2 or readings[-1].posture.standing < 0.6:
            return None
        lowest = min(readings, key=lambda reading: reading.height)
        if readings[-1].height - lowest.height < 0.7 * self.min_drop * track.stature:
            return None
        way = descent(track, self.down_within_s, until_s=lowest.time_s + 0.2)
        if not way or way.from_standing < 0.5 or lowest.posture.standing > 0.85:
            return None
        if way.crowded or (way.sinking < 0.2 and area(lowest.xyxy) < 0.5 * area(track.xyxy)):
            return None  # They only passed behind something.
        if way.drop < self.min_drop or way.speed < self.min_speed:
            return None
        return Evidence(since_s=way.start_s, confidence=0.6, because=f"{way}, and got straight up")
