"""What changed in the picture since the last step: the first and cheapest rung."""

from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.cabin import Cabin, shake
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
    windows: Picture | None = None  # Of a vehicle, at the mask's size. It leaves them out.


class Motion:
    def __init__(self) -> None:
        self._last: Picture = np.zeros((0, 0), np.uint8)
        self._cabin: Cabin | None = None

    def change(self, grey: Picture, riders_xyxy: Floats | None = None) -> Change:
        """`riders_xyxy` is given in a vehicle: where its people are, in fractions."""
        height, width = grey.shape
        scale = min(1, WIDTH_PX / max(width, height))
        small = resized(grey, max(round(width * scale), 16), max(round(height * scale), 16))
        last, now = self._last, cv2.blur(small, (3, 3))
        self._last = now
        if last.shape != now.shape:
            self._cabin = None
            return Change(np.zeros_like(now), new_view=True)
        mask, light = _changed(last, now)
        if abs(light) > LIGHT_STEP:
            return Change(np.zeros_like(now), new_view=True)
        if riders_xyxy is not None:
            return self._riding(last, now, riders_xyxy)
        tiles = cv2.resize(mask * 255, (8, 6), interpolation=cv2.INTER_AREA)
        affine = _camera_motion(last, now) if (tiles > 4).mean() > SHAKEN_SHARE else None
        return Change(mask) if affine is None else _steadied(last, now, affine)

    def _riding(self, last: Picture, now: Picture, riders_xyxy: Floats) -> Change:
        cabin = self._cabin = self._cabin or Cabin(now.shape)
        affine = shake(last, now, cabin.windows)
        change = Change(_changed(last, now)[0]) if affine is None else _steadied(last, now, affine)
        cabin.learn(change.mask, riders_xyxy)
        return Change(
            change.mask & (1 - cabin.windows), change.camera_motion, windows=cabin.windows
        )


def _steadied(last: Picture, now: Picture, affine: Floats) -> Change:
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


def _camera_motion(last: Picture, now: Picture) -> Floats | None:
    corners = cv2.goodFeaturesToTrack(last, 100, 0.01, 12)
    if corners is None or len(corners) < 12:
        return None
    moved, _, _ = cv2.calcOpticalFlowPyrLK(last, now, corners, corners.copy())
    affine, agreeing = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=1)
    if affine is None or agreeing.mean() < 0.5:
        return None
    shifts = np.linalg.norm(moved - corners, axis=2)[agreeing > 0]
    return np.asarray(affine, float) if shifts.mean() > 0.4 else None
