"""What a ride on a bus does to a picture: scenery passes the windows, and the camera shakes."""

import cv2
import numpy as np

from floorwatch_common.geometry import Picture
from floorwatch_simulator.rhythms import wobble
from floorwatch_simulator.room import Backdrop

SILL_M, LINTEL_M, PANE_M, PILLAR_M = 0.95, 1.95, 1.4, 0.2
TEXELS_PER_M = 40
SCENERY_M = 60  # Then it repeats.
SPEED_MPS = (1.5, 4)  # Across the glass: what is outside is further off, and seems slower.
SHAKE = np.array([0.004, 0.008, 0.25])  # Across and up, in picture heights; and degrees of roll.


class Ride:
    def __init__(self, backdrop: Backdrop, random: np.random.Generator) -> None:
        along_m, up_m = backdrop.wall_m
        glass = (up_m > SILL_M) & (up_m < LINTEL_M) & (along_m % PANE_M > PILLAR_M)
        self._glass = glass & np.isinf(backdrop.furniture_m)
        self._along_m = along_m[self._glass]
        self._rows = ((LINTEL_M - up_m[self._glass]) * TEXELS_PER_M).astype(int)
        self._scenery = _scenery(random)
        self._speed_mps = random.uniform(*SPEED_MPS)
        self._shakes = wobble(SHAKE, (0.7, 1.6), random), wobble(SHAKE / 2, (3, 7), random)

    def fill_windows(self, picture: Picture, time_s: float) -> None:
        columns = (self._along_m + self._speed_mps * time_s) % SCENERY_M * TEXELS_PER_M
        picture[self._glass] = self._scenery[self._rows, columns.astype(int)]

    def shaken(self, picture: Picture, time_s: float) -> Picture:
        height, width = picture.shape[:2]
        across, up, roll_deg = self._shakes[0](time_s) + self._shakes[1](time_s)
        affine = cv2.getRotationMatrix2D((width / 2, height / 2), roll_deg, 1)
        affine[:, 2] += across * height, up * height
        return cv2.warpAffine(picture, affine, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _scenery(random: np.random.Generator) -> Picture:
    """Houses and trees against the sky."""
    height, width = TEXELS_PER_M + 1, SCENERY_M * TEXELS_PER_M + 1
    scenery = np.full((height, width, 3), (240, 225, 205), np.uint8)
    for left in random.integers(width, size=5 * SCENERY_M).tolist():
        top, size = random.integers(4, height - 8, 2).tolist()
        if random.random() < 0.5:
            colour = (random.uniform(70, 210) + random.uniform(-25, 25, 3)).tolist()
            cv2.rectangle(scenery, (left, top), (left + size, height), colour, -1)
        else:
            green = (random.uniform(0.6, 1.4) * np.array([60, 115, 70])).tolist()
            cv2.circle(scenery, (left, top + 8), size // 3, green, -1)
    return cv2.blur(scenery, (3, 1))
