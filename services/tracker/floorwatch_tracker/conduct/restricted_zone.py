from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from floorwatch_common.site import Zone
from floorwatch_common.v1.track_pb2 import GRAVITY_GRAVE, GRAVITY_UNSPECIFIED, Conduct
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.track import Track


@dataclass
class RestrictedZone(Rule):
    """Someone has their feet where nobody should be."""

    min_stay_s: float = 1.0  # Lower it and cutting a corner counts.
    min_stay_in_danger_s: float = 0.3  # Lower it and one stray box sounds the alarm.
    margin: float = 0.04  # Of their height: how far a box's bottom may be from the feet.
    _entered_s: dict[int, float] = field(default_factory=dict)

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        before, self._entered_s = self._entered_s, {}
        for track in scene.tracks:
            zone = scene.zone_under(scene.box(track))
            if zone and (track.id in before or self._is_well_inside(scene, track, zone)):
                entered_s = self._entered_s[track.id] = before.get(track.id, scene.now_s)
                is_grave = zone.kind == "dangerous"
                stay_s = self.min_stay_in_danger_s if is_grave else self.min_stay_s
                is_there = track.seen_s > entered_s and track.vouched and not track.lost
                if is_there and scene.now_s - entered_s >= stay_s:
                    gravity = GRAVITY_GRAVE if is_grave else GRAVITY_UNSPECIFIED
                    because = f"standing in {zone.name}"
                    yield scene.tell([track], entered_s, 0.9, because, gravity=gravity)

    def _is_well_inside(self, scene: Scene, track: Track, zone: Zone) -> bool:
        """Walking along the edge is not going in."""
        dx, dy = self.margin * track.stature / np.array([scene.seen.aspect, 1])
        nudged = scene.box(track) + np.tile([(dx, 0), (-dx, 0), (0, dy), (0, -dy)], 2)
        return all(zone.is_under(xyxy, lying=False) for xyxy in nudged.tolist())
