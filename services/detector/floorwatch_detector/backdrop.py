"""What one camera has shown lately where nobody was, and what differs from that now."""

from collections import deque

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.crop import inside, resized
from floorwatch_detector.motion import camera_motion

WIDTH_PX = 320
SAMPLES = 24
MIN_SAMPLES = 2
USUAL_SHARE = 0.34  # Of a pixel's samples. A colour that it has shown this often belongs there.
RESTLESS_SHARE = 0.55  # Of its samples that differ from the one before, as in a window of a bus.
# Pixels are logarithms of lightness, and of red and blue over green. Shade lowers only the first.
LOGS = (75 * np.log((np.arange(256) + 20) / 20)).astype(np.uint8)
OPPONENTS = np.array([[0.3, 0.4, 0.3, 0], [0, -1, 1, 128], [1, -1, 0, 128]])
SAME = np.array([128 - 9, 128 - 6, 128 - 6]), np.array([128 + 9, 128 + 6, 128 + 6])
SHADED = np.array([128 - 30, 128 - 6, 128 - 6]), SAME[1]


class Backdrop:
    """Boxes are fractions of the picture. Every sample is shifted to fit one steady view."""

    def __init__(self) -> None:
        self._steady: Picture = np.zeros((0, 0), np.uint8)
        self._samples: deque[tuple[Picture, Picture, Picture]] = deque(maxlen=SAMPLES)

    def forget(self) -> None:
        self._samples.clear()

    def learn(self, picture: Picture, people_xyxy: Floats) -> None:
        now = self._steadied(picture)
        empty = np.ones(now.shape[:2], np.uint8)
        for xyxy in people_xyxy * np.tile(empty.shape[::-1], 2):
            inside(empty, xyxy)[:] = 0
        changed = 1 - _alike(now, self._samples[-1][0], SHADED) if self._samples else 0 * empty
        self._samples.append((now, empty, changed & empty))

    def foreground(self, picture: Picture) -> Picture:
        """At a reduced size: 1 where it differs, and 0 where it does not or nothing is known."""
        now = self._steadied(picture)
        known, matched, changes = np.zeros((3, *now.shape[:2]), np.uint8)
        for sample, empty, changed in list(self._samples)[:-1]:  # The last may be this picture.
            known += empty
            matched += empty & _alike(now, sample, SHADED)
            changes += changed
        restless = (changes > RESTLESS_SHARE * known) & (changes > 2)
        windows = cv2.dilate(cv2.medianBlur(restless.view(np.uint8), 5), np.ones((5, 5), np.uint8))
        differs = (known >= MIN_SAMPLES) & (matched < USUAL_SHARE * known) & (windows == 0)
        return cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))

    def _steadied(self, picture: Picture) -> Picture:
        size = np.array(picture.shape[1::-1])
        width, height = np.maximum(size * min(1, WIDTH_PX / size.max()), 16).astype(int).tolist()
        small = cv2.blur(resized(picture, width, height), (3, 3))
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        if not self._samples:
            self._steady = grey
        elif (affine := camera_motion(self._steady, grey)) is not None:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            small = cv2.warpAffine(
                small, affine, (width, height), None, flags, cv2.BORDER_REPLICATE
            )
        return cv2.transform(cv2.LUT(small, LOGS), OPPONENTS)


def _alike(now: Picture, sample: Picture, bounds: tuple[Picture, Picture]) -> Picture:
    return cv2.inRange(cv2.addWeighted(now, 1, sample, -1, 128), *bounds) & 1
