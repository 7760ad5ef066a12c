"""Whether an empty place has stayed as it was, from its key frames and the sizes of the rest."""

from collections import deque

import cv2
import numpy as np

from floorwatch_common.geometry import Picture

GROUPS = 4  # Of frames, each begun by a key frame, that show what is usual.
SWELL, SWELL_OF_KEY = 1.15, 0.002  # Over the usual size near that place in a group.
SWOLLEN_FRAMES = 2  # In a row, since a clock in the picture swells one frame a second.
MIN_CHANGE = 12  # Grey levels, in a picture with a mean of BRIGHT or more.
BRIGHT = 70
MAX_CHANGED_PX = 8  # Someone at the limit of what can be found covers about 40.
MAX_RESTLESS = 0.02  # Of the picture: a clock or a screen, but not trees.


class Calm:
    def __init__(self) -> None:
        self._key: Picture = np.zeros((0, 0), np.uint8)
        self._changes: deque[Picture] = deque(maxlen=GROUPS)
        self._usual: deque[list[int]] = deque(maxlen=GROUPS)
        self._sizes: list[int] = []
        self._swollen = 0

    def holds_at_key(self, grey: Picture, size: int) -> bool:
        """What changes from nearly every key frame to the next does not count."""
        grey = cv2.blur(grey, (3, 3))
        before, self._key = self._key, grey
        self._usual.append(self._sizes)
        self._sizes, self._swollen = [size], 0
        if before.shape != grey.shape:
            self._changes.clear()
            return False
        least = MIN_CHANGE * min(cv2.mean(grey)[0] / BRIGHT + 0.2, 1)
        changed = (cv2.absdiff(before, grey) > least).astype(np.uint8)
        times = sum(self._changes, np.zeros_like(grey))
        self._changes.append(cv2.dilate(changed, np.ones((5, 5), np.uint8)))
        restless = times >= GROUPS - 1
        return bool(restless.mean() < MAX_RESTLESS and changed[~restless].sum() <= MAX_CHANGED_PX)

    def holds_at(self, size: int) -> bool:
        """At a variable bit rate, motion makes frames larger. At a constant one it may not."""
        place = len(self._sizes)
        self._sizes.append(size)
        near = slice(max(place - 1, 1), place + 2)
        usual = max((each for sizes in self._usual for each in sizes[near]), default=0)
        is_swollen = size > SWELL * usual + SWELL_OF_KEY * self._sizes[0]
        self._swollen = (self._swollen + 1) * is_swollen
        return self._swollen < SWOLLEN_FRAMES
