from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf, pi

import numpy as np

from floorwatch_common.behaviours import CrowdSwitch
from floorwatch_common.geometry import Floats, centre_xy, grown, iou, share_inside, size_wh
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_THINGS, URGENCY_ROUTINE, Look
from floorwatch_common.v1.track_pb2 import Conduct, Evidence
from floorwatch_tracker.conduct.floor import places_m
from floorwatch_tracker.conduct.found import Found
from floorwatch_tracker.conduct.gathering import Gathering, casualties
from floorwatch_tracker.conduct.scene import Rule, Scene, span


@dataclass
class Crowding(Rule):
    """More people stand together than the limit. The teacher counts, since their tracks merge."""

    radius_m: float = 1.1  # Density is taken in a circle of this size round each person.
    min_score: float = 0.6  # People in a crowd are half hidden. Lower it and some count twice.
    look_every_s: float = 2.0
    min_tracks: int = 3  # Fewer are not worth a look.
    _gathering: Gathering = field(default_factory=Gathering)
    _part: Floats = field(default_factory=lambda: np.zeros(4))
    _counted_s: float = -inf
    _over_s: float = inf

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        if (people := self._count(scene)) is None:
            return
        if scene.now_s - self._counted_s > 2 * self.look_every_s:
            self._over_s = inf
        self._counted_s = scene.now_s
        people = people[np.array([scene.covers(xyxy / scene.scale) for xyxy in people], bool)]
        crowd, because = self._excess(people, scene)
        self._over_s = min(self._over_s, scene.now_s) if because else inf
        if because and self._over_s < scene.now_s:  # It takes two counts running.
            xyxy = span(list(crowd))
            among = [
                each for each in scene.tracks if share_inside(each.xyxy[None], xyxy[None]) > 0.9
            ]
            yield scene.tell(among, self._over_s, 0.7, because, xyxy / scene.scale)

    def evidence(self, scene: Scene) -> Iterator[Evidence]:
        if (people := self._count(scene)) is not None:
            yield from self._gathering.evidence(scene, people)

    def looks(self, scene: Scene) -> Iterator[Look]:
        assert isinstance(scene.switch, CrowdSwitch)
        enough = min(self.min_tracks, scene.switch.max_people or inf)
        if scene.now_s - self._counted_s < self.look_every_s or not scene.tracks:
            return
        if len(scene.tracks) >= enough or casualties(scene) or self._over_s < inf:
            near = span([grown(track.xyxy, 0.8) for track in scene.tracks])
            self._part = near.clip(0, scene.scale)
            yield Look(
                kind=LOOK_KIND_THINGS, urgency=URGENCY_ROUTINE, xyxy=self._part / scene.scale
            )

    def _count(self, scene: Scene) -> Floats | None:
        """Everyone whom its own look found, if that was at this step."""
        if not scene.seen.things_xyxy:
            return None
        found = Found.of(scene.seen)
        is_own = (iou(self._part[None], found.parts) > 0.99).any()
        return found.boxes_of("person", self.min_score) if is_own else None

    def _excess(self, people: Floats, scene: Scene) -> tuple[Floats, str]:
        """Who is over a limit, and how; no words if nobody is."""
        limits = scene.switch
        assert isinstance(limits, CrowdSwitch)
        if limits.max_people and len(people) > limits.max_people:
            return people, f"{len(people)} people, where the limit is {limits.max_people}"
        if not len(people):
            return people, ""
        xy_m = places_m(_with_feet(people), scene)
        near = np.linalg.norm(xy_m[:, None] - xy_m, axis=2) <= self.radius_m
        crowd = people[near[near.sum(axis=1).argmax()]]
        per_m2 = len(crowd) / (pi * self.radius_m**2)
        because = f"{len(crowd)} people close together, about {per_m2:.1f} on a square metre"
        return crowd, because if per_m2 > limits.max_per_m2 and len(crowd) > 1 else ""


def _with_feet(people: Floats) -> Floats:
    """Whoever shows only above somebody else is taken to be nearly as tall."""
    x, bottom, heights = centre_xy(people)[:, :1], people[:, 3:], size_wh(people)[:, 1]
    left, top, right, foot = grown(people, 0.08).T
    is_behind = (left < x) & (x < right) & (top < bottom) & (bottom < foot)
    heights = np.maximum(heights, 0.9 * (is_behind * heights).max(axis=1))
    return np.column_stack([people[:, :3], people[:, 1] + heights])
