"""What each track looks like: a running mean of its detections' descriptors."""

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats
from floorwatch_tracker.kalman import Rows

MEMORY_S = 2.0
MOST_WEIGHT = 0.3  # One detection, however long awaited, may show the wrong person.
NEUTRAL_COSINE = 0.8  # Above it a look speaks for a match, below it against.
MOST_AGAINST = 0.5  # Light changes, so a different look weighs less than the same look.


class Appearances:
    """A unit-length row for each track. A row of zeros, here or passed in, means not known."""

    def __init__(self) -> None:
        self._rows: Floats = np.zeros((0, 0))

    def add(self) -> None:
        self._rows = np.concatenate([self._rows, np.zeros((1, self._rows.shape[1]))])

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self._rows = self._rows[kept]

    def likeness(self, descriptors: Floats) -> Floats:
        """Of each track to each descriptor: 1 if the same, 0 if not known, negative if unlike."""
        known = self._as_wide_as(descriptors)
        likeness = (known @ descriptors.T - NEUTRAL_COSINE) / (1 - NEUTRAL_COSINE)
        both_known = known.any(axis=1, keepdims=True) & descriptors.any(axis=1)
        return np.where(both_known, np.maximum(likeness, -MOST_AGAINST), 0)

    def blend(self, rows: Rows, descriptors: Floats, unseen_s: Floats) -> None:
        known = self._as_wide_as(descriptors)
        weight = np.minimum(unseen_s / MEMORY_S, MOST_WEIGHT)[:, None]
        mean = (1 - weight) * known[rows] + weight * descriptors
        length = np.linalg.norm(mean, axis=1, keepdims=True)
        known[rows] = np.divide(mean, length, out=descriptors.astype(float), where=length > 0)

    def _as_wide_as(self, descriptors: Floats) -> Floats:
        """The first descriptors set the width."""
        if not self._rows.shape[1]:
            self._rows = np.zeros((len(self._rows), descriptors.shape[1]))
        return self._rows
