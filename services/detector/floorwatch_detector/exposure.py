"""Makes a dim picture fit to be looked at."""

import cv2

from floorwatch_common.geometry import Picture

DIM_LEVEL, MAX_GAIN = 70, 4  # Darker pictures are brightened towards this mean.
NOISY_GAIN = 1.4  # From here on, the sensor's noise is brightened enough to mislead the networks.
GRAIN_LEVELS = 14  # Before the gain. Smaller differences between neighbours are smoothed.
MAX_GRAINY_PX = 800 * 600  # A larger picture is shrunk for the networks, which smooths it.


class Exposure:
    def __init__(self) -> None:
        self._gain = 1.0

    @property
    def darkness(self) -> float:
        return (self._gain - 1) / MAX_GAIN

    def corrected(self, picture: Picture) -> Picture:
        """The gain moves seldom, since a move is a change."""
        height, width = picture.shape[:2]
        level = cv2.mean(picture[height // 16 :: max(height // 8, 1)])[:3]
        wanted = min(max(3 * DIM_LEVEL / (sum(level) + 1), 1), MAX_GAIN)
        if not 0.7 < wanted / self._gain < 1.4:
            self._gain = wanted
        if self._gain > 1:
            picture = cv2.convertScaleAbs(picture, alpha=self._gain)
        if self._gain > NOISY_GAIN and height * width <= MAX_GRAINY_PX:
            picture = cv2.bilateralFilter(picture, 5, GRAIN_LEVELS * self._gain, 2)
        return picture
