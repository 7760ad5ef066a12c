"""Whether the camera still points where it did. Edges stay in place when the light changes."""

from math import hypot

import cv2
import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_detector.checkup.clarity import DETAIL_WH

MAX_SHIFT = 0.03  # Of the picture. Lower it and a pole that sways in the wind counts.
MIN_LIKENESS = 0.15  # The correlation of edges. Raise it and a crowd is another view.
MIN_GAIN = 0.1  # In likeness, from undoing a shift, for the shift to be believed.
STEADY_LIKENESS = 0.5
SETTLED_S = 5.0  # In the new place. Lower it and a lorry that stops before the lens counts.
LEARN = 0.05  # At each look.

_WINDOW = cv2.createHanningWindow(DETAIL_WH, cv2.CV_32F)


class Framing:
    def __init__(self) -> None:
        self.moved_s = self.returned_s = 0.0
        self._usual: Floats | None = None
        self._first: Floats | None = None  # The view that it left, while it is away.
        self._strange: tuple[float, Floats] | None = None  # Another view, and since when.

    def see(self, time_s: float, detail: Floats) -> None:
        edges = np.minimum(detail / (3 * detail.mean() + 1e-3), 1)
        if self._usual is None:
            self._usual = edges
        elif _is_same_view(self._usual, edges):
            self._usual += LEARN * (edges - self._usual)
            self._strange = None
        elif not self._strange or not _is_same_view(self._strange[1], edges, STEADY_LIKENESS):
            self._strange = time_s, edges
        elif time_s - self._strange[0] >= SETTLED_S:
            self._settle(self._strange[0], self._usual, edges)

    def _settle(self, since_s: float, left: Floats, edges: Floats) -> None:
        if self._first is None:
            self._first = left
        if _is_same_view(self._first, edges, STEADY_LIKENESS):
            self._first, self.returned_s = None, since_s
        else:
            self.moved_s = since_s
        self._usual, self._strange = edges, None


def _is_same_view(one: Floats, other: Floats, min_likeness: float = MIN_LIKENESS) -> bool:
    likeness = _likeness(one, other)
    if likeness < min_likeness:
        return False
    (right, down), _ = cv2.phaseCorrelate(one * _WINDOW, other * _WINDOW)
    if hypot(right / DETAIL_WH[0], down / DETAIL_WH[1]) <= MAX_SHIFT:
        return True
    shifted = np.roll(one, (round(down), round(right)), axis=(0, 1))
    return _likeness(shifted, other) < likeness + MIN_GAIN


def _likeness(one: Floats, other: Floats) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
