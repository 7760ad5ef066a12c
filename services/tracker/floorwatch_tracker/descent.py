"""How a person came to be lower than they were. Lengths are in their own height."""

from dataclasses import dataclass
from math import inf

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_tracker.track import EDGE, Track, since

PEAK_S = 0.4  # Speeds are averaged over this long, since one step's flow is noisy.
RESTING_BELOW = 0.1  # Heights a second.


@dataclass(frozen=True)
class Descent:
    drop: float  # Of the head in the picture, or of the box's height, whichever is more.
    start_s: float
    end_s: float
    speed: float  # The peak of the moving parts, in any direction.
    sinking: float  # The peak down the picture.
    paused_s: float  # Time spent at rest on the way.
    from_standing: float  # How surely they stood just before.
    feet_in_view: bool  # If not, walking out under the camera looks the same.

    @property
    def took_s(self) -> float:
        return self.end_s - self.start_s

    def __str__(self) -> str:
        return f"dropped {min(self.drop, 1):.1f} of their height in {self.took_s:.1f} s"


def descent(track: Track, window_s: float, until_s: float = inf) -> Descent | None:
    """The way down to where they are now, or were then, from the highest that they had been."""
    since_s = max(min(until_s, track.now_s) - window_s, track.up_s)
    moves = [move for move in since(track.moves, since_s) if move.time_s <= until_s]
    if len(moves) < 2:
        return None
    times_s, steps_s, speeds, sinkings = np.array(
        [(move.time_s, move.step_s, move.speed, move.sinking) for move in moves]
    ).T
    tops, bottoms = np.array([move.xyxy for move in moves])[:, 1::2].T
    above = np.maximum(tops[-1] - tops, (bottoms - tops) - (bottoms - tops)[-1]) / track.stature
    drop = float(above.max())
    if drop < 0.15:
        return None
    start = int(np.flatnonzero(above >= 0.85 * drop)[-1])
    end = start + int(np.argmax(above[start:] <= 0.15 * drop))
    during = slice(start + 1, max(end + 1, len(moves) - 3))
    before = [r for r in track.readings if -2 < r.time_s - times_s[start] < 0.2 and r.seen]
    return Descent(
        drop,
        times_s[start],
        times_s[end],
        _peak(speeds, steps_s, start) / track.stature,
        _peak(sinkings, steps_s, start) / track.stature,
        steps_s[during][speeds[during] < RESTING_BELOW * track.stature].sum(),
        max((reading.posture.standing for reading in before), default=0),
        bottoms[start] < 1 - EDGE,
    )


def _peak(speeds: Floats, steps_s: Floats, start: int) -> float:
    times_s, gone = np.cumsum(steps_s), np.cumsum(speeds * steps_s)
    earlier = np.interp(times_s - PEAK_S, times_s, gone)
    return float((gone - earlier)[start + 1 :].max() / PEAK_S)
