"""What changed in the picture since the last step: the first and cheapest rung."""

from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.crop import resized

WIDTH_PX = 320
MIN_CHANGE = 9  # Grey levels. Lower it and compression noise is motion.
NOISE_MULTIPLE = 5  # Of the median change, which in a still scene is the sensor's noise.
LIGHT_STEP = 10  # Grey levels that the whole picture gains or loses when the light changes.
SHAKEN_SHARE = 0.5  # Of the picture's tiles changed, above which the camera itself may have moved.


@dataclass(frozen=True)
class Change:
    mask: Picture  # 1 where a pixel changed, at a reduced size.
    camera_motion: Floats | None = None  # 2x3 affine, in fractions of the picture.
    new_view: bool = False  # Nothing can be compared with the last picture.


class Motion:
    def __init__(self) -> None:
        self._last: Picture = np.zeros((0, 0), np.uint8)

    def change(self, grey: Picture) -> Change:
        height, width = grey.shape
        scale = min(1, WIDTH_PX / max(width, height))
        small = resized(grey, max(round(width * scale), 16), max(round(height * scale), 16))
        last, now = self._last, cv2.blur(small, (3, 3))
        self._last = now
        if last.shape != now.shape:
            return Change(np.zeros_like(now), new_view=True)
        mask, light = _changed(last, now)
        if abs(light) > LIGHT_STEP:
            return Change(np.zeros_like(now), new_view=True)
        tiles = cv2.resize(mask * 255, (8, 6), interpolation=cv2.INTER_AREA)
        affine = camera_motion(last, now) if (tiles > 4).mean() > SHAKEN_SHARE else None
        if affine is None:
            return Change(mask)
        size = now.shape[::-1]
        mask, _ = _changed(cv2.warpAffine(last, affine, size, borderMode=cv2.BORDER_REPLICATE), now)
        return Change(mask, affine * (*size, 1) / np.array(size)[:, None])


def _changed(last: Picture, now: Picture) -> tuple[Picture, float]:
    """The changed pixels, and the change of light that they are measured from."""
    sample = np.sort(now[2::8, 2::8].astype(np.int16) - last[2::8, 2::8], axis=None)
    low, light, high = sample[np.arange(1, 4) * len(sample) // 4].tolist()
    threshold = max(MIN_CHANGE, NOISE_MULTIPLE * (high - low) / 2)
    difference = cv2.absdiff(now, cv2.convertScaleAbs(last, beta=light) if light else last)
    return cv2.threshold(difference, threshold, 1, cv2.THRESH_BINARY)[1], light


def camera_motion(last: Picture, now: Picture) -> Floats | None:
    corners = cv2.goodFeaturesToTrack(last, 100, 0.01, 12)
    if corners is None or len(corners) < 12:
        return None
    moved, _, _ = cv2.calcOpticalFlowPyrLK(last, now, corners, corners.copy())
    affine, agreeing = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=1)
    if affine is None or agreeing.mean() < 0.5:
        return None
    shifts = np.linalg.norm(moved - corners, axis=2)[agreeing > 0]
    return np.asarray(affine, float) if shifts.mean() > 0.4 else None
