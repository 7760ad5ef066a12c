"""People gather round someone in trouble. Bystanders have seen more than a camera can."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, grown, intersection, iou, share_inside
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_CLUTCHING_CHEST, BEHAVIOUR_SURROUNDED, Evidence
from floorwatch_tracker.conduct.scene import Scene
from floorwatch_tracker.track import POSTURES, Track


@dataclass
class Gathering:
    min_people: int = 3  # Lower it and two carers at their work count.
    reach: float = 0.7  # Of the casualty's length.
    same_spot_iou: float = 0.6  # Between counts. Lower it and passers-by count.
    # By casualty: where people stood at the first count, and at the last.
    _counts: dict[int, tuple[Floats, Floats]] = field(default_factory=dict)

    def evidence(self, scene: Scene, people: Floats) -> Iterator[Evidence]:
        """Only those who came and stayed count: not those who sat there all along."""
        before, self._counts = self._counts, {}
        for track in casualties(scene):
            near = people[self._are_beside(people, track)]
            first, last = before.get(track.id, (near, near))
            self._counts[track.id] = first, near
            count = int((self._were_there(near, last) & ~self._were_there(near, first)).sum())
            if count >= self.min_people:
                yield Evidence(
                    behaviour=BEHAVIOUR_SURROUNDED,
                    track_id=track.id,
                    since_s=scene.now_s,
                    confidence=0.7,
                    because=f"{count} people came and stayed beside them",
                )

    def _are_beside(self, people: Floats, track: Track) -> NDArray[np.bool_]:
        own = track.xyxy[None]
        is_near = intersection(people, grown(own, self.reach))[:, 0] > 0
        return np.asarray(is_near & (share_inside(people, own)[:, 0] < 0.7))

    def _were_there(self, people: Floats, earlier: Floats) -> NDArray[np.bool_]:
        return np.asarray((iou(people, earlier) > self.same_spot_iou).any(axis=1))


def casualties(scene: Scene) -> list[Track]:
    return [each for each in scene.tracks if each.holds_any((*POSTURES, BEHAVIOUR_CLUTCHING_CHEST))]
