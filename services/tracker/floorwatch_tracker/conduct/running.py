from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.floor import places_m
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.track import POSTURES, Track


@dataclass
class Running(Rule):
    """Someone moves faster than people walk."""

    min_speed_mps: float = 2.4  # A brisk walk is 2; lower it and hurrying commuters count.
    window_s: float = 1.0

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        for track in scene.tracks:
            if (speed_mps := self._speed_mps(track, scene)) >= self.min_speed_mps:
                because = f"moving at about {speed_mps:.1f} m/s"
                yield scene.tell([track], scene.now_s - self.window_s, 0.8, because)

    def _speed_mps(self, track: Track, scene: Scene) -> float:
        moves = track.moves_over(self.window_s)
        if (
            track.holds_any(POSTURES)
            or track.now_s - track.born_s < self.window_s
            or len(moves) < 3
        ):
            return 0
        xy_m = places_m(np.array([move.xyxy for move in moves]), scene)
        return float(np.linalg.norm(xy_m[-1] - xy_m[0]) / (moves[-1].time_s - moves[0].time_s))
