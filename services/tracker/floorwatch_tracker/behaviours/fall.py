from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_COLLAPSE, BEHAVIOUR_FALL, Evidence
from floorwatch_tracker.descent import Descent, descent
from floorwatch_tracker.track import Track, since


@dataclass(frozen=True)
class Fall:
    """Someone goes down faster than people lower themselves, and stays down."""

    behaviour = BEHAVIOUR_FALL
    min_drop: float = 0.25  # Of their height.
    min_speed: float = 0.7  # Heights a second. Lower it and lying down briskly counts.
    window_s: float = 2.2
    # When the body cannot be seen to lie: it is hidden, or points at the camera.
    low_drop: float = 0.4
    low_took_s: float = 1.1
    low_for_s: float = 1.3  # Lower it and a stumble counts.

    def evidence(self, track: Track) -> Evidence | None:
        if BEHAVIOUR_COLLAPSE in track.holds or track.now_s - track.moved_s > self.window_s:
            return None
        lying = track.lying_since(track.now_s - self.window_s)
        if lying > (0.85 if track.attending else 0.6):
            way = descent(track, self.window_s)
            if way and self._is_sudden(way, track) and track.lying_since(way.start_s):
                because = f"{way}, and lies there"
                return Evidence(since_s=way.start_s, confidence=lying, because=because)
        elif track.readings and track.readings[-1].posture.standing < 0.3 and not track.attending:
            way = descent(track, self.low_took_s + 2 * self.low_for_s)
            if way and self._is_sudden(way, track) and self._stays_low(way, track):
                because = f"{way}, and stayed down"
                return Evidence(since_s=way.start_s, confidence=0.6, because=because)
        return None

    def _is_sudden(self, way: Descent, track: Track) -> bool:
        """People let themselves drop onto beds and sofas, so there it must be from their feet."""
        if track.rests_on and way.drop < 1.5 * self.min_drop:
            return False
        return way.drop >= self.min_drop and way.speed >= self.min_speed

    def _stays_low(self, way: Descent, track: Track) -> bool:
        if way.drop < self.low_drop or way.took_s > self.low_took_s:
            return False
        after = since(track.readings, way.end_s)
        if not after or track.read_s - way.end_s < self.low_for_s:
            return False
        seen = [reading.posture for reading in after if reading.seen]
        if any(max(posture.standing, posture.sitting) > 0.5 for posture in seen[-3:]):
            return False
        if after[-1].seen and max(posture.lying for posture in seen) > 0.15:
            return True
        return way.sinking > 0.5 and way.feet_in_view and not track.at_side
