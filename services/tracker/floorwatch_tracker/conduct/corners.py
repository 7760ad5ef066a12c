"""The detector's drifting corners, as columns. Lengths are in picture heights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats
from floorwatch_common.v1.observation_pb2 import Drift

MIN_CORNERS = 4
GAP = 0.45  # Of a person's height: corners further apart belong to different movers.
ALIKE = 0.15  # Of their speed: so do corners whose velocities differ by more.


@dataclass(frozen=True)
class Corners:
    xy: Floats
    velocity_xy: Floats
    bounce: Floats
    age_s: Floats

    @classmethod
    def of(cls, drift: Drift) -> Self:
        xy, velocity_xy = np.reshape(drift.xy, (-1, 2)), np.reshape(drift.velocity_xy, (-1, 2))
        return cls(xy, velocity_xy, np.array(drift.bounce), np.array(drift.age_s))

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def xyxy(self) -> Floats:
        return np.concatenate([self.xy.min(axis=0), self.xy.max(axis=0)])

    @property
    def velocity(self) -> Floats:
        return np.asarray(np.median(self.velocity_xy, axis=0))

    def are_in(self, xyxy: Floats) -> NDArray[np.bool_]:
        return np.asarray(((self.xy >= xyxy[:2]) & (self.xy <= xyxy[2:])).all(axis=1))

    def go_like(self, velocity_xy: Floats) -> NDArray[np.bool_]:
        unlike = np.linalg.norm(self.velocity_xy - velocity_xy, axis=1)
        return np.asarray(unlike <= 1.5 * ALIKE * np.linalg.norm(velocity_xy))

    def groups(self, person_height: float) -> Iterator[Self]:
        """Those that are close together and move alike."""
        from scipy.sparse.csgraph import connected_components  # It is slow to import.

        places, speeds = self.xy @ (1, 1j), self.velocity_xy @ (1, 1j)
        close = np.abs(places[:, None] - places) < GAP * person_height
        alike = np.abs(speeds[:, None] - speeds) < ALIKE * np.abs(speeds)
        labels = connected_components(close & alike, directed=False)[1]
        for label in np.flatnonzero(np.bincount(labels) >= MIN_CORNERS):
            yield self[labels == label]
