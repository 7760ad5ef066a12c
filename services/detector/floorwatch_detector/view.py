"""Whether a camera still shows the view, in the light, that a student was taught."""

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.crop import inside, resized

COLUMNS, ROWS, TILE_PX = 8, 6, 16
MIN_DETAIL = 1.0  # Grey levels. A plainer tile, such as a masked one, says nothing.
SAME_TILE = 0.5  # Correlation.
MIN_SAME_SHARE = 0.5
MAX_LIGHT_RATIO = 1.6


class View:
    def __init__(self, picture: Picture) -> None:
        small = resized(picture, COLUMNS * TILE_PX, ROWS * TILE_PX)
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)
        self._levels = _tiles(grey).mean(axis=2) + 5
        self._detail = _tiles(cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (7, 7)))
        self._strength = np.linalg.norm(self._detail, axis=2)

    def is_still(self, now: "View", people_xyxy: Floats) -> bool:
        """Tiles with people in them are left out, unless nearly all have. Boxes are fractions."""
        telling = self._strength > MIN_DETAIL * TILE_PX
        clear = telling.copy()
        for xyxy in people_xyxy:
            inside(clear, xyxy * (COLUMNS, ROWS, COLUMNS, ROWS))[:] = False
        tiles = clear if clear.sum() > telling.sum() / 4 else telling
        shared = (self._detail * now._detail).sum(axis=2)
        same = shared > SAME_TILE * self._strength * now._strength
        lit = np.abs(np.log(now._levels / self._levels)) < np.log(MAX_LIGHT_RATIO)
        return bool((same & lit)[tiles].sum() > MIN_SAME_SHARE * tiles.sum())


def _tiles(grey: Floats) -> Floats:
    return grey.reshape(ROWS, TILE_PX, COLUMNS, TILE_PX).swapaxes(1, 2).reshape(ROWS, COLUMNS, -1)
