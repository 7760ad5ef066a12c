"""What one camera has shown lately where nobody was, and what differs from that now."""

from collections import deque

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.cabin import shake
from floorwatch_detector.crop import inside, resized
from floorwatch_detector.motion import Change

SAMPLES = 24
MIN_SAMPLES = 2
USUAL_SHARE = 0.34  # Of a pixel's samples. A colour that it has shown this often belongs there.
# Pixels are logarithms of lightness, and of red and blue over green. Shade lowers only the first.
LOGS = (75 * np.log((np.arange(256) + 20) / 20)).astype(np.uint8)
OPPONENTS = np.array([[0.3, 0.4, 0.3, 0], [0, -1, 1, 128], [1, -1, 0, 128]])
ALIKE = 128 - np.array([30, 6, 6]), 128 + np.array([9, 6, 6])


class Backdrop:
    """Boxes are fractions of the picture. Every sample is shifted to fit one steady view."""

    def __init__(self) -> None:
        self._steady: Picture = np.zeros((0, 0), np.uint8)
        self._change = Change(self._steady)
        self._samples: deque[tuple[Picture, Picture]] = deque(maxlen=SAMPLES)

    def note(self, change: Change) -> None:
        """It must be shown every step."""
        self._change = change
        if change.new_view:
            self._samples.clear()

    def learn(self, picture: Picture, people_xyxy: Floats) -> None:
        now = self._steadied(picture)
        empty = np.ones(now.shape[:2], np.uint8)
        for xyxy in people_xyxy * np.tile(empty.shape[::-1], 2):
            inside(empty, xyxy)[:] = 0
        self._samples.append((now, empty))

    def foreground(self, picture: Picture) -> Picture:
        """At a reduced size: 1 where it differs, and 0 where it does not or nothing is known."""
        now = self._steadied(picture)
        known, matched = np.zeros((2, *now.shape[:2]), np.uint8)
        for sample, empty in list(self._samples)[:-1]:  # The last may be this picture.
            known += empty
            matched += empty & cv2.inRange(cv2.addWeighted(now, 1, sample, -1, 128), *ALIKE)
        differs = (known >= MIN_SAMPLES) & (matched < USUAL_SHARE * known)
        if self._change.windows is not None:
            differs &= self._change.windows == 0
        return cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))

    def _steadied(self, picture: Picture) -> Picture:
        height, width = self._change.mask.shape
        small = cv2.blur(resized(picture, width, height), (3, 3))
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        if not self._samples:
            self._steady = grey
        elif (affine := shake(self._steady, grey, self._change.windows)) is not None:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            small = cv2.warpAffine(
                small, affine, (width, height), None, flags, cv2.BORDER_REPLICATE
            )
        return cv2.transform(cv2.LUT(small, LOGS), OPPONENTS)
