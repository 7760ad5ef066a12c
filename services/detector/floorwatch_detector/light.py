"""How much a dark picture is brightened before the teacher sees it."""

import cv2

from floorwatch_common.geometry import Picture

DIM_LEVEL, MAX_GAIN = 70, 4  # Darker pictures are brightened towards this mean.


def gain_for(picture: Picture) -> float:
    level = cv2.mean(picture[picture.shape[0] // 16 :: max(picture.shape[0] // 8, 1)])[:3]
    return min(max(3 * DIM_LEVEL / (sum(level) + 1), 1), MAX_GAIN)
