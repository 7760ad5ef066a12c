"""What the people in view show about the camera: that it lies on its side, or has frozen."""

from collections.abc import Collection, Iterable
from statistics import fmean

from floorwatch_common.v1.health_pb2 import Vitals
from floorwatch_common.v1.track_pb2 import Evidence
from floorwatch_tracker.track import Reading, Track, since

# Distances are in lengths of the body.
GLIDE = 0.8  # Up or down the picture while lying across it. Lower it and rolling over counts.
GLIDE_S = 1.5  # A fall is over sooner.
PACE, PACE_S = 0.1, 0.5  # Slower than this, they may have landed.
FLAT = 1.5  # Width over height. Lower it and the alarm for a fall from a seat is held back.
STILL_S = 3
SURE_READINGS = 3
STRIDE = 0.4  # A second. Nobody stops dead from this speed.


class Witness:
    def __init__(self) -> None:
        self._sideways = self._upright = False  # Neither, until somebody has shown which.
        self._view_s = 0.0

    def add_to(self, vitals: Vitals, tracks: Collection[Track]) -> None:
        if (view_s := max(vitals.moved_s, vitals.returned_s)) > self._view_s:
            self._view_s, self._sideways, self._upright = view_s, False, False
        vitals.sideways = self._sideways
        vitals.frozen |= vitals.still and any(map(_stopped_dead, tracks))

    def believed(self, track: Track, evidence: Iterable[Evidence]) -> list[Evidence]:
        """Seen sideways, every walker lies. Anyone seen upright, or still, is believed."""
        held = list(evidence)
        if not self._upright and track.read_s == track.now_s:
            self._hear(since(track.readings, self._view_s))
        if self._upright or not held or any(reading.upright for reading in track.readings):
            return held
        may_be_walking = self._sideways and track.now_s - track.moved_s < STILL_S
        return [] if may_be_walking or _keeps_going(track) else held

    def _hear(self, readings: list[Reading]) -> None:
        clear = [reading for reading in readings if reading.clear]
        standing = [reading for reading in clear if reading.posture.standing > 0.8]
        if len(standing) >= SURE_READINGS:
            # Seen sideways, someone who has fallen stands, but goes nowhere.
            if not self._sideways or _travel(standing, axis=0) > GLIDE:
                self._upright, self._sideways = True, False
        elif len(clear) >= SURE_READINGS and all(map(_lies_across, clear)):
            took_s = clear[-1].time_s - clear[0].time_s
            self._sideways |= took_s >= GLIDE_S and _travel(clear, axis=1) > GLIDE


def _lies_across(reading: Reading) -> bool:
    return not reading.upright and reading.xyxy[2] - reading.xyxy[0] > reading.height


def _travel(readings: list[Reading], axis: int) -> float:
    middles = [(each.xyxy[axis] + each.xyxy[axis + 2]) / 2 for each in readings]
    length = max(max(each.xyxy[2] - each.xyxy[0], each.height) for each in readings)
    return float((max(middles) - min(middles)) / length)


def _keeps_going(track: Track) -> bool:
    """Stretched out across the picture ever since they were found, and still on their way."""
    seen = [reading for reading in track.readings if reading.seen]
    is_flat = all(each.xyxy[2] - each.xyxy[0] > FLAT * each.height for each in seen)
    return is_flat and abs(track.sunk_over(PACE_S)) > PACE


def _stopped_dead(track: Track) -> bool:
    """Still there, on their feet, in the very stride that they were taking."""
    if not track.readings or not track.readings[-1].upright:
        return False
    moves = [move for move in since(track.moves, track.moved_s - PACE_S) if move.speed]
    return bool(moves) and fmean(move.speed for move in moves) > STRIDE * track.stature
