from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

import numpy as np
from numpy.linalg import norm

from floorwatch_common.geometry import Floats, area, centre_xy, share_inside, size_wh
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Look
from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.scene import Rule, Scene, span
from floorwatch_tracker.track import Track

LOOK_EVERY_S = 0.36
WALKING = 0.1  # Of their height a second. What is held still cannot be told from furniture.


@dataclass(frozen=True)
class Find:
    """Something oversized beside a track. Places are in picture heights."""

    time_s: float
    load_xy: Floats
    person_xy: Floats


@dataclass
class OversizedObject(Rule):
    """Something large or long goes along with a person."""

    min_area: float = 0.2  # Of the picture, for its box.
    min_side: float = 0.3  # Of the picture's width or height.
    min_length_m: float = 1.25  # In place of both, where the camera is calibrated.
    min_of_stature: float = 0.6  # Lower it and a bag close to the lens counts.
    min_finds: int = 3
    window_s: float = 4
    min_travel: float = 0.2  # Of their height. Lower it and a door that they open counts.
    min_stay_s: float = 2.5  # In place of travel, for someone who walks at the lens.
    _finds: dict[int, list[Find]] = field(default_factory=dict)
    _asked_s: float = -inf

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        loads = {load.track_id: np.reshape(load.xy, (-1, 2)) for load in scene.seen.loads}
        before, self._finds = self._finds, {}
        for track in scene.tracks:
            finds = [f for f in before.get(track.id, []) if scene.now_s - f.time_s < self.window_s]
            self._finds[track.id] = finds
            xy = loads.get(track.id)
            if xy is not None and (size := self._excess(scene, track, xy)):
                xyxy = np.concatenate([xy.min(axis=0), xy.max(axis=0)])
                load_xy = centre_xy(xyxy) * (scene.seen.aspect, 1)
                finds.append(Find(scene.now_s, load_xy, centre_xy(track.xyxy)))
                if len(finds) >= self.min_finds and self._goes_along(finds, track):
                    both = span([xyxy, scene.box(track)])
                    yield scene.tell(
                        _doubles(track, scene),
                        finds[0].time_s,
                        0.8,
                        f"carrying something {size}",
                        both,
                    )

    def looks(self, scene: Scene) -> Iterator[Look]:
        if scene.now_s - self._asked_s < LOOK_EVERY_S:
            return
        self._asked_s = scene.now_s
        yield Look(kind=seen.LOOK_KIND_BACKGROUND, urgency=seen.URGENCY_ROUTINE)
        for track in scene.tracks:
            if track.speed_over(0.5) > WALKING and not track.holds:
                yield Look(
                    track_id=track.id, kind=seen.LOOK_KIND_LOAD, urgency=seen.URGENCY_ROUTINE
                )

    def _excess(self, scene: Scene, track: Track, xy: Floats) -> str:
        """Its size in words, if it is too much."""
        length = float(norm((xy[:, None] - xy) * (scene.seen.aspect, 1), axis=2).max())
        if length < self.min_of_stature * track.stature:
            return ""
        if height_m := scene.height_m(track):
            length_m = length * height_m / size_wh(track.xyxy)[1]
            return f"about {length_m:.1f} m long" if length_m >= self.min_length_m else ""
        xyxy = np.concatenate([xy.min(axis=0), xy.max(axis=0)])
        if area(xyxy) > self.min_area:
            return f"that covers {area(xyxy):.0%} of the picture"
        share, side = max(zip(size_wh(xyxy).tolist(), ("width", "height"), strict=True))
        return f"as long as {share:.0%} of the picture's {side}" if share >= self.min_side else ""

    def _goes_along(self, finds: list[Find], track: Track) -> bool:
        """It has stayed with them as they move, or gone their way since some earlier find."""
        last, least = finds[-1], self.min_travel * track.stature
        if len(finds) > self.min_finds and last.time_s - finds[0].time_s >= self.min_stay_s:
            return True
        for find in finds[:-1]:
            way = last.person_xy - find.person_xy
            if norm(way) >= least and (last.load_xy - find.load_xy) @ way >= 0.7 * way @ way:
                return True
        return False


def _doubles(track: Track, scene: Scene) -> list[Track]:
    """Someone behind a large thing is often two tracks, and should be one incident."""
    xyxy = np.array([each.xyxy for each in scene.everyone])
    own = track.xyxy[None]
    shares = np.maximum(share_inside(xyxy, own)[:, 0], share_inside(own, xyxy)[0])
    return [each for each, share in zip(scene.everyone, shares, strict=True) if share > 0.7]
