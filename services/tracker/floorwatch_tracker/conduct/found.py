"""The things of one observation, as columns. Lengths are in picture heights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from floorwatch_common.geometry import Floats, boxes, iou, size_wh
from floorwatch_common.v1.observation_pb2 import Observation

SURE_PERSON = 0.95
SAME_BOX = 0.55


@dataclass(frozen=True)
class Found:
    names: list[str]
    xyxy: Floats
    scores: list[float]
    parts: Floats  # Where the teacher looked.

    @classmethod
    def of(cls, seen: Observation) -> Self:
        scale = seen.aspect, 1, seen.aspect, 1
        xyxy = np.reshape([each.xyxy for each in seen.things], (-1, 4))
        names, scores = [each.name for each in seen.things], [each.score for each in seen.things]
        return cls(names, xyxy * scale, scores, boxes(seen.things_xyxy) * scale)

    def boxes_of(self, name: str, min_score: float) -> Floats:
        """Each once, though two looks may have found it."""
        pairs = zip(self.names, self.scores, strict=True)
        xyxy = self.xyxy[np.array([each == name and s >= min_score for each, s in pairs], bool)]
        return np.asarray(xyxy[~np.tril(iou(xyxy, xyxy) > SAME_BOX, -1).any(axis=1)])

    def standing(self) -> Floats:
        """People who are upright and whole."""
        people = self.boxes_of("person", SURE_PERSON)
        width, height = size_wh(people).T
        is_whole = (people[:, 1] > 0.01) & (people[:, 3] < 0.99)
        return np.asarray(people[(height > 1.8 * width) & is_whole])
