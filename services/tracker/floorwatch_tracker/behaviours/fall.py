from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import (
    BEHAVIOUR_COLLAPSE,
    BEHAVIOUR_DOWN,
    BEHAVIOUR_FALL,
    Evidence,
)
from floorwatch_tracker.descent import FALL_SPEED, Descent, descent
from floorwatch_tracker.track import Track, since


@dataclass(frozen=True)
class Fall:
    """Someone goes down faster than people lower themselves, and stays down."""

    behaviour = BEHAVIOUR_FALL
    min_drop: float = 0.2  # Of their height.
    min_speed: float = FALL_SPEED
    window_s: float = 2.2
    long_drop: float = 0.5  # More than kneeling beside a casualty, or rolling over, takes.
    sitting_s: float = 1.3  # In a rest zone, longer than this on the way is sitting down first.
    off_seat_drop: float = 0.6  # More than lying back on a bed takes.
    # When the body cannot be seen to lie: it is hidden, or points at the camera.
    low_drop: float = 0.38
    hidden_drop: float = 0.28  # Only the first part of it is seen.
    low_took_s: float = 1.25
    low_for_s: float = 1.4  # Lower it and a stumble counts.

    def evidence(self, track: Track) -> Evidence | None:
        if BEHAVIOUR_COLLAPSE in track.holds or track.now_s - track.moved_s > self.window_s:
            return None
        return self._seen_to_lie(track) or self._stays_low(track)

    def _seen_to_lie(self, track: Track) -> Evidence | None:
        if track.lying_since(track.now_s - self.window_s) < (0.85 if track.attending else 0.5):
            return None
        way = descent(track, self.window_s)
        if not way or not self._is_sudden(way, track):
            return None
        if (lying := track.lying_since(way.start_s)) < 0.5:
            return None
        return Evidence(since_s=way.start_s, confidence=lying, because=f"{way}, and lies there")

    def _is_sudden(self, way: Descent, track: Track) -> bool:
        low_already = track.attending or BEHAVIOUR_DOWN in track.holds
        if track.attending and not track.vouched:
            return False  # A limb of the casualty.
        if way.drop < (self.long_drop if low_already else self.min_drop):
            return False
        if track.rests_on and way.crouched_s > self.sitting_s:  # They may just have lain back.
            return way.drop >= self.off_seat_drop and way.speed >= self.min_speed
        from_feet = way.from_standing > 0.5 and way.drop > 0.5 and track.now_s - way.start_s < 1.3
        return way.speed >= self.min_speed * (0.7 if from_feet else 1)

    def _stays_low(self, track: Track) -> Evidence | None:
        if track.rests_on or track.attending or not track.vouched:
            return None
        if not track.readings or track.readings[-1].posture.standing > 0.3:
            return None
        way = descent(track, self.low_took_s + 2 * self.low_for_s)
        min_drop = self.hidden_drop if track.lost else self.low_drop
        if not way or way.crowded or way.drop < min_drop or way.took_s > self.low_took_s:
            return None
        if track.read_s - way.end_s < self.low_for_s or track.sunk_over(0.7) < -0.1:
            return None
        seen = [reading.posture for reading in since(track.readings, way.start_s) if reading.seen]
        if any(reading.upright for reading in since(track.readings, way.end_s)[-3:]):
            return None
        if not self._is_no_crouch(way, track, sum(posture.lying > 0.25 for posture in seen)):
            return None
        return Evidence(since_s=way.start_s, confidence=0.6, because=f"{way}, and stayed down")

    def _is_no_crouch(self, way: Descent, track: Track, hints_of_lying: int) -> bool:
        if hints_of_lying >= 2 and not track.lost:
            return way.speed >= 1.6 * self.min_speed
        if way.may_have_left or track.speed_over(0.6) > 0.5:
            return False
        if track.lost:
            return way.speed >= self.min_speed and way.sinking > 0.3
        # A crouch moves down the picture. Toppling away from the lens hardly does.
        toppled = way.from_standing > 0.8 and way.sinking < 0.25 * way.speed
        return toppled and way.speed >= 0.7 * self.min_speed
