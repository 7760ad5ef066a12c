from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from floorwatch_common.geometry import size_wh
from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.floor import places_m
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.track import POSTURES, Move, Track


@dataclass
class Running(Rule):
    """Someone moves faster than people walk. Speeds are rough, so near the limit they must bob."""

    # Each is a speed in m/s, and how their vertical speed must change in a step, in heights a
    # second. A brisk walk is 2 m/s with a bob under 0.3; lower these and hurrying commuters count.
    limits: tuple[tuple[float, float], ...] = ((1.9, 0.32), (2.4, 0.22), (3.3, 0))
    window_s: float = 1.0

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        for track in scene.tracks:
            moves = track.moves_over(self.window_s)
            if len(moves) < 4 or not self._is_up_and_about(track):
                continue
            bob = np.abs(np.diff([move.sinking for move in moves])).mean() / track.stature
            speed_mps = _speed_mps(moves, scene)
            if any(speed_mps >= least_mps and bob >= least for least_mps, least in self.limits):
                because = f"moving at about {speed_mps:.1f} m/s"
                yield scene.tell([track], moves[0].time_s, 0.8, because)

    def _is_up_and_about(self, track: Track) -> bool:
        is_followed = track.now_s - track.born_s >= self.window_s and track.now_s - track.seen_s < 2
        is_moving = track.now_s == track.moved_s and not track.holds_any(POSTURES)
        return is_followed and is_moving and _is_upright(track)


def _is_upright(track: Track) -> bool:
    width, height = size_wh(track.xyxy)
    return bool(height > width)


def _speed_mps(moves: list[Move], scene: Scene) -> float:
    """By the median over pairs of steps, so that a box that jumps once adds nothing."""
    xy_m = places_m(np.array([move.xyxy for move in moves]), scene)
    times_s, apart = np.array([move.time_s for move in moves]), max(len(moves) // 3, 1)
    speeds = (xy_m[apart:] - xy_m[:-apart]) / (times_s[apart:] - times_s[:-apart])[:, None]
    return float(np.linalg.norm(np.median(speeds, axis=0)))
