"""How a person came to be lower than they were. Lengths are in their own height."""

from dataclasses import dataclass
from math import inf

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_tracker.track import Move, Reading, Track, since

PEAK_S = 0.4  # Speeds are averaged over this long, since one step's flow is noisy.
SURELY_STANDING = 0.85
MIN_DROP = 0.15
TOPPLED_DROP = 0.3  # From standing to lying counts as this much, even if the box keeps its height.
EDGE = 0.04
FALL_SPEED = 0.75  # Heights a second. Lower it and lying down briskly counts.


@dataclass(frozen=True)
class Descent:
    drop: float  # Of the head in the picture, or of the box's height, whichever is more.
    start_s: float
    end_s: float
    speed: float  # The peak of the moving parts, in any direction.
    sinking: float  # The peak down the picture.
    left_feet_s: float  # Infinity if they were not seen to stand.
    lay_s: float  # When they first seemed to lie after that, or infinity.
    from_standing: float  # How surely they stood just before.
    may_have_left: bool  # At the side of the picture, or with their feet already under it.
    crowded: bool

    @property
    def took_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def is_abrupt(self) -> bool:
        return self.speed >= (FALL_SPEED if self.took_s <= 1.2 else 1.2)

    @property
    def crouched_s(self) -> float:
        """How long they spent between standing and lying."""
        return self.lay_s - self.left_feet_s if self.lay_s < inf else inf

    def __str__(self) -> str:
        return f"dropped {min(self.drop, 1):.1f} of their height in {self.took_s:.1f} s"


def descent(track: Track, window_s: float, until_s: float = inf) -> Descent | None:
    """The way down to where they are now, or were then, from the highest that they had been."""
    until_s = min(until_s, track.now_s)
    readings = [r for r in track.readings if r.seen and r.time_s <= until_s]
    stood_s = max(
        (r.time_s for r in readings if r.posture.standing > SURELY_STANDING), default=-inf
    )
    since_s = max(until_s - window_s, track.up_s, stood_s)  # Walking nearer lowers the head too.
    moves = [move for move in since(track.moves, since_s) if move.time_s <= until_s]
    if len(moves) < 2 or not readings:
        return None
    times_s, steps_s, speeds, sinkings = np.array(
        [(move.time_s, move.step_s, move.speed, move.sinking) for move in moves]
    ).T
    tops, bottoms = _edges(times_s, readings, moves)
    above = np.maximum(tops[-1] - tops, (bottoms - tops) - (bottoms - tops)[-1]) / track.stature
    stood = np.interp(times_s, *np.array([(r.time_s, r.posture.standing) for r in readings]).T)
    above = np.maximum(above, TOPPLED_DROP * (stood - stood[-1]) * readings[-1].posture.lying)
    drop = float(above.max())
    if drop < MIN_DROP:
        return None
    start = int(np.flatnonzero(above >= 0.85 * drop)[-1])
    end = start + int(np.argmax(above[start:] <= 0.25 * drop))
    before = [r for r in readings if -2 < r.time_s - times_s[start] < 0.2]
    return Descent(
        drop,
        times_s[start],
        times_s[end],
        _peak(speeds, steps_s, start) / track.stature,
        _peak(sinkings, steps_s, start) / track.stature,
        *_left_feet_and_lay_s(readings),
        max((reading.posture.standing for reading in before), default=0),
        bottoms[start] > 1 - EDGE or any(_at_side(move, track.aspect) for move in moves[start:]),
        any(move.crowded for move in moves[start:]),
    )


def _at_side(move: Move, aspect: float) -> bool:
    return bool(move.xyxy[0] < EDGE or move.xyxy[2] > aspect - EDGE)


def _edges(times_s: Floats, readings: list[Reading], moves: list[Move]) -> tuple[Floats, Floats]:
    """Tops and bottoms: between outlines as far as those go, then as the flow carried the box."""
    read = {reading.time_s for reading in readings}
    known = [move for move in moves if move.time_s in read or move.time_s > readings[-1].time_s]
    known = [moves[0], *known, moves[-1]]
    known_s, xyxy = [move.time_s for move in known], np.array([move.xyxy for move in known])
    return np.interp(times_s, known_s, xyxy[:, 1]), np.interp(times_s, known_s, xyxy[:, 3])


def _left_feet_and_lay_s(readings: list[Reading]) -> tuple[float, float]:
    stood_s = max((r.time_s for r in readings if r.posture.standing > 0.6), default=inf)
    left_s = next(
        (r.time_s for r in readings if r.time_s > stood_s and r.posture.standing < 0.35), inf
    )
    not_yet_s = max((r.time_s for r in readings if r.posture.lying < 0.12), default=-inf)
    lying = (r for r in readings if r.time_s >= max(left_s, not_yet_s) and r.posture.lying > 0.4)
    lay_s = next((reading.time_s for reading in lying), inf)
    return left_s, lay_s


def _peak(speeds: Floats, steps_s: Floats, start: int) -> float:
    times_s, gone = np.cumsum(steps_s), np.cumsum(speeds * steps_s)
    earlier = np.interp(times_s - PEAK_S, times_s, gone)
    return float((gone - earlier)[start + 1 :].max() / PEAK_S)
