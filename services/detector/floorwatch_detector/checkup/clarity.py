"""Whether enough of the scene can be made out: not covered, dark, dazzled or out of focus."""

import cv2
import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, Picture
from floorwatch_common.v1.health_pb2 import Vitals

DETAIL_WH = 128, 96
COLUMNS, ROWS = 8, 6
MIN_DETAIL_LEVELS, MIN_DETAIL_SHARE = 1.0, 0.02  # Grey levels, and a share of the mean level.
FEWEST_TILES = 5  # With detail. A clock that the camera draws takes up to four.
KEPT_SHARE = 0.35  # Of the tiles that usually have detail. Raise it and a passer-by covers it.
LEARN = 0.04  # At each look.
DARKEST_LEVEL = 12  # Of the brightest tenth of the picture. Below it, brightening finds nobody.
REBLUR_PX = 2.0
MAX_BLUR_PX = 1.6  # In a picture 320 wide. Lower it and a cheap lens counts.


class Clarity:
    def __init__(self) -> None:
        self._usual_tiles = 0.0

    def judge(self, grey: Picture, detail: Floats) -> Vitals:
        level = cv2.mean(grey)[0]
        detailed = _by_tile(detail) > max(MIN_DETAIL_LEVELS, MIN_DETAIL_SHARE * level)
        tiles = int(detailed.sum())
        is_dark = np.mean(grey[::4, ::4] > DARKEST_LEVEL) < 0.1
        if is_dark or tiles < max(FEWEST_TILES, KEPT_SHARE * self._usual_tiles):
            return Vitals(covered=True, level=level)
        self._usual_tiles += (tiles - self._usual_tiles) * (LEARN if self._usual_tiles else 1)
        return Vitals(blurred=_blur_px(grey, detailed) > MAX_BLUR_PX, level=level)


def detail_of(grey: Picture) -> Floats:
    """How far each place stands out from its surroundings. Noise and shading hardly do."""
    small = cv2.resize(grey, DETAIL_WH, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(np.abs(cv2.blur(small, (3, 3)) - cv2.blur(small, (9, 9))))


def _blur_px(grey: Picture, detailed: NDArray[np.bool_]) -> float:
    """The width of the sharper edges. Blurring again flattens a sharp edge, but not a soft one."""
    picture = grey.astype(np.float32)
    again = cv2.GaussianBlur(picture, (0, 0), REBLUR_PX)
    steep, flattened = (_by_tile(_slopes(each))[detailed] for each in (picture, again))
    ratio = float(np.quantile(steep / (flattened + 1e-6), 0.6))
    return REBLUR_PX / float(np.sqrt(max(ratio**2 - 1, 1e-3)))


def _slopes(picture: Picture) -> Floats:
    across, down = cv2.Sobel(picture, -1, 1, 0), cv2.Sobel(picture, -1, 0, 1)
    return np.asarray(cv2.magnitude(across, down))


def _by_tile(values: Floats) -> Floats:
    """The greatest in each."""
    rows = np.maximum.reduceat(values, np.arange(ROWS) * len(values) // ROWS)
    return np.maximum.reduceat(rows, np.arange(COLUMNS) * rows.shape[1] // COLUMNS, axis=1)
