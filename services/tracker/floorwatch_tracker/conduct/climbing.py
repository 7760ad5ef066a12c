from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from floorwatch_common.geometry import centre_xy
from floorwatch_common.site import Zone
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_POSTURE, URGENCY_ROUTINE, Look
from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.track import POSTURES, Reading, Track


@dataclass
class Climbing(Rule):
    """Someone rises off the floor at a fence, gate or turnstile.

    Walking away from the camera lifts a box too, but a walker goes on standing.
    """

    window_s: float = 4.5
    min_feet_lift: float = 0.18  # Of their height.
    min_head_lift: float = 0.06  # Lower it and bending behind a fence counts.
    max_travel: float = 0.8  # Across the picture, in their heights.
    max_standing: float = 0.45
    min_readings: int = 3
    read_every_s: float = 0.2

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        for track in scene.everyone:
            if track.read_s == scene.now_s and (barrier := _barrier(track, scene)):
                readings = [each for each in track.readings_over(self.window_s) if each.clear]
                aloft = readings[-self.min_readings :]
                for ground in reversed(readings[: -self.min_readings]):
                    if lift := self._lift(ground, aloft):
                        because = f"rose {lift:.1f} of their height off the floor at {barrier.name}"
                        conduct = scene.tell([track], ground.time_s, 0.7, because)
                        conduct.zone = barrier.name
                        yield conduct
                        break

    def looks(self, scene: Scene) -> Iterator[Look]:
        """More often than usual, at someone on the move at a barrier."""
        for track in scene.everyone:
            is_due = track.moved_s > track.read_s <= scene.now_s - self.read_every_s
            if is_due and _barrier(track, scene):
                yield Look(
                    track_id=track.id,
                    kind=LOOK_KIND_POSTURE,
                    urgency=URGENCY_ROUTINE,
                    length=0.8 * track.stature,
                )

    def _lift(self, ground: Reading, aloft: list[Reading]) -> float:
        """How far the feet have left the floor on which they stood; 0 if they have not."""
        standing = fmean(each.posture.standing for each in aloft)
        if ground.posture.standing < 0.6 or standing > self.max_standing:
            return 0
        lifts = (ground.xyxy - np.array([each.xyxy for each in aloft])) / ground.height
        head, feet = lifts[:, 1].min(), lifts[:, 3].min()
        travel = abs(centre_xy(lifts)[-1, 0])
        has_risen = head >= self.min_head_lift and feet >= self.min_feet_lift
        return float(feet) if has_risen and travel <= self.max_travel else 0


def _barrier(track: Track, scene: Scene) -> Zone | None:
    """One that their legs are before, behind or just above."""
    if track.holds_any(POSTURES):
        return None
    left, _, right, bottom = scene.box(track)
    legs = [(x, bottom + dy * track.stature) for x in (left, right) for dy in (-0.25, 0, 0.15)]
    return next((zone for zone in scene.zones if any(zone.contains(*xy) for xy in legs)), None)
