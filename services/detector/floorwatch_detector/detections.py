"""What a detector finds in a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, Picture, iou


class Kind(IntEnum):
    PERSON = 0
    BED = 1
    SOFA = 2
    BENCH = 3
    CHAIR = 4
    FIGURE = 5  # A toy, a bird or the like: what a detector may take a lying person for.


@dataclass(frozen=True)
class Detections:
    xyxy: Floats  # Pixels.
    scores: Floats
    kinds: NDArray[np.integer[Any]]

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.xyxy[rows], self.scores[rows], self.kinds[rows])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([np.empty((0, 4)), *(part.xyxy for part in parts)]),
            np.concatenate([np.empty(0), *(part.scores for part in parts)]),
            np.concatenate([np.empty(0, int), *(part.kinds for part in parts)]),
        )

    def without_duplicates(self, max_iou: float) -> Self:
        """The best of each group of overlapping boxes of one kind, best first."""
        ranked = self[np.argsort(-self.scores, kind="stable")]
        same = (iou(ranked.xyxy, ranked.xyxy) > max_iou) & (ranked.kinds[:, None] == ranked.kinds)
        kept: list[int] = []
        for row in range(len(ranked)):
            if not same[row, kept].any():
                kept.append(row)
        return ranked[kept]


class Teacher(Protocol):
    """A detector that needs no teaching: DETR, or the user's own."""

    def detect(self, picture: Picture) -> Detections: ...
