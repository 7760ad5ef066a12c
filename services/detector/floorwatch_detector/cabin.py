"""The inside of a vehicle, where the camera always shakes and the windows always move."""

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, grown
from floorwatch_detector.crop import inside

MIN_STEPS, MEMORY_STEPS = 3, 240
RESTLESS_SHARE = 0.3  # Of the steps. Lower it and the aisle's traffic counts as a window.
STANDING_SHARE = 0.02  # Of the windows changed. Below it the vehicle has stopped.
TRACK_MARGIN = 0.08
ACROSS_A_BODY = np.ones((5, 61), np.uint8)  # A window goes on behind whoever is in front of it.
MIN_AGREEING = 12


class Cabin:
    """Pictures here are grey and small, and boxes are fractions of them."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.windows: Picture = np.zeros(shape, np.uint8)
        self._restless, self._steps = np.zeros((2, *shape), np.float32)

    def learn(self, changed: Picture, people_xyxy: Floats) -> None:
        """A window is where the picture keeps changing with nobody there."""
        if np.count_nonzero(changed & self.windows) < STANDING_SHARE * self.windows.sum():
            return
        empty = np.ones(changed.shape, np.float32)
        for xyxy in grown(people_xyxy * np.tile(changed.shape[::-1], 2), TRACK_MARGIN):
            inside(empty, xyxy)[:] = 0
        self._steps = np.minimum(self._steps + empty, MEMORY_STEPS)
        near_change = cv2.dilate(changed, np.ones((3, 3), np.uint8))
        self._restless += empty * (near_change - self._restless) / np.maximum(self._steps, 1)
        often = (self._restless > RESTLESS_SHARE) & (self._restless * self._steps >= MIN_STEPS)
        panes = cv2.medianBlur(often.view(np.uint8), 5)
        panes = cv2.morphologyEx(panes, cv2.MORPH_CLOSE, ACROSS_A_BODY)
        self.windows = cv2.dilate(panes, np.ones((7, 7), np.uint8))


def shake(last: Picture, now: Picture, windows: Picture | None) -> Floats | None:
    """How the camera moved, however little. Corners are taken evenly: scenery has the sharpest."""
    within = None if windows is None else 1 - windows
    corners = cv2.goodFeaturesToTrack(last, 150, 0.002, 14, mask=within)
    if corners is None or len(corners) < MIN_AGREEING:
        return None
    moved, _, _ = cv2.calcOpticalFlowPyrLK(last, now, corners, corners.copy(), winSize=(15, 15))
    affine, agreeing = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=0.5)
    is_sure = affine is not None and agreeing.sum() >= max(MIN_AGREEING, len(corners) / 4)
    return np.asarray(affine, float) if is_sure else None
