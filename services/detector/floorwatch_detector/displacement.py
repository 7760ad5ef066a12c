"""Carries each track's box from one step to the next by optical flow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, Picture, centre_xy, iou, size_wh
from floorwatch_detector.crop import Crop, inside

SIDE_PX = 96  # Everyone is measured at one size, so speeds mean the same near and far.
CROP_SCALE = 1.8
GRID = 9
POINTS = (np.mgrid[:GRID, :GRID].reshape(2, -1).T[:, ::-1] + 0.5) / GRID  # Across the box.
MIN_POINTS = 3
MAX_ROUND_TRIP_PX = 1.5
LUCAS_KANADE: dict[str, Any] = {
    "winSize": (7, 7),
    "maxLevel": 3,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05),
}
SAME_WALKER = 0.3  # IoU.
SAME_HEIGHT, MIN_STRIDE = 0.07, 0.008  # Of their height, in a step.
WHOLE_BODY_SHARE = 0.3  # Of a box changed, at which all of the body is on the move, not a limb.


@dataclass(frozen=True)
class Flow:
    """Distances are pixels of the picture, over one step."""

    changed: float
    shift_xy: Floats = field(default_factory=lambda: np.zeros(2))
    distance: float = 0
    descent: float = 0
    sway: float = 0
    steps_xy: Floats = field(default_factory=lambda: np.zeros_like(POINTS))

    def reversal(self, before: "Flow") -> float:
        sizes = float(np.linalg.norm(self.steps_xy) * np.linalg.norm(before.steps_xy))
        return -float(np.vdot(self.steps_xy, before.steps_xy)) / sizes if sizes else 0


def strides(xyxy: Floats, walkers_xyxy: Floats, before: Sequence[Flow]) -> list[Flow | None]:
    """For each box that a student finds again, as tall and going on as before: how it moved."""
    if not len(walkers_xyxy) or not len(xyxy):
        return [None] * len(xyxy)
    overlaps = iou(xyxy, walkers_xyxy)
    best = overlaps.argmax(axis=1)
    moved, heights = walkers_xyxy[best] - xyxy, size_wh(xyxy)[:, 1]
    shifts, earlier = centre_xy(moved), np.array([each.shift_xy for each in before])
    steady = (
        (overlaps.max(axis=1) > SAME_WALKER)
        & (overlaps.argmax(axis=0)[best] == np.arange(len(xyxy)))  # Not a companion's stride.
        & (np.abs(size_wh(moved)[:, 1]) < SAME_HEIGHT * heights)
        & (moved[:, 1] < SAME_HEIGHT * heights)
        & ((shifts * earlier).sum(axis=1) > (MIN_STRIDE * heights) ** 2)
    )
    return [
        Flow(1, xy, float(np.hypot(*xy)), xy[1], xy[0], np.broadcast_to(xy, POINTS.shape))
        if is_steady
        else None
        for xy, is_steady in zip(shifts, steady, strict=True)
    ]


def flow(
    last: Picture, now: Picture, mask: Picture, xyxy: Floats, stride: Flow | None = None
) -> Flow:
    """How the changed parts of a box moved between two grey pictures. A stride saves the work."""
    changed = inside(mask, xyxy * np.tile(np.divide(mask.shape, now.shape)[::-1], 2))
    share = cv2.countNonZero(changed) / changed.size
    if share < 0.01:
        return Flow(share)
    if stride:
        return replace(stride, changed=share)
    cells = cv2.resize(changed * 255, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()
    rows = np.flatnonzero(cells > 50)
    if len(rows) < MIN_POINTS:
        return Flow(share)
    crop = Crop.around(xyxy, CROP_SCALE)
    box = crop.from_picture(xyxy) * SIDE_PX
    starts = (box[:2] + POINTS[rows] * (box[2:] - box[:2])).astype(np.float32)
    ends, kept = _followed(crop.of(last, SIDE_PX), crop.of(now, SIDE_PX), starts)
    steps = (ends - starts).astype(float) * crop.side / SIDE_PX
    distance = np.sort(np.hypot(*steps.T))[len(steps) * 2 // 3]  # Points are lost for their speed.
    steps = steps[kept]
    steps_xy = np.zeros_like(POINTS)
    steps_xy[rows[kept]] = steps
    middle = np.sort(steps, axis=0)[len(steps) // 4 : len(steps) - len(steps) // 4].mean(axis=0)
    upper = np.sort(steps[rows[kept] < GRID * GRID // 3, 0])
    sway = upper[len(upper) // 2] if len(upper) else 0
    shift_xy = middle * min(1, share / WHOLE_BODY_SHARE)
    return Flow(share, shift_xy, distance, middle[1], sway, steps_xy)


def _followed(last: Picture, now: Picture, starts: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Where points went, and which to trust: those that lead back, or at least the best third.

    In a fast fall many points lie on floor that the body then covers, and those lead anywhere.
    """
    ends, found, _ = cv2.calcOpticalFlowPyrLK(last, now, starts, starts.copy(), **LUCAS_KANADE)
    returns, _, _ = cv2.calcOpticalFlowPyrLK(now, last, ends, ends.copy(), **LUCAS_KANADE)
    errors = np.hypot(*(returns - starts).T) + SIDE_PX * (found.ravel() == 0)
    worst = np.sort(errors)[max(MIN_POINTS - 1, len(errors) // 3)]
    return np.asarray(ends, np.float32), errors <= max(MAX_ROUND_TRIP_PX, worst)
