"""The colours of someone's clothes, whichever way up they are. It identifies nobody."""

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.crop import inside, resized

SIDE_PX = 24
OVAL = cv2.circle(np.zeros((SIDE_PX, SIDE_PX), np.uint8), (12, 12), 8, (1,), -1)
LEVELS = (np.linspace(20, 220, 5), np.linspace(108, 164, 4), np.linspace(100, 164, 4))  # L, a, b.
FINE_LEVELS = (np.linspace(10, 220, 7), np.linspace(120, 144, 4), np.linspace(112, 144, 5))
HALVES = (slice(4, 12), slice(13, 21))  # Rows, of SIDE_PX.


def appearance(picture: Picture, xyxy: Floats) -> Floats:
    """A soft histogram of the middle of the box, of unit length."""
    colours = cv2.cvtColor(resized(inside(picture, xyxy), SIDE_PX, SIDE_PX), cv2.COLOR_BGR2LAB)
    return _histogram(colours[OVAL > 0], LEVELS)


def outfit(picture: Picture, xyxy: Floats) -> bytes:
    """Top and trousers apart, and finely, since most coats are dark. For someone upright."""
    colours = cv2.cvtColor(resized(inside(picture, xyxy), 12, SIDE_PX), cv2.COLOR_BGR2LAB)
    halves = [_histogram(colours[rows, 3:9].reshape(-1, 3), FINE_LEVELS) for rows in HALVES]
    levels: Picture = (np.concatenate(halves) * 255 / np.sqrt(2)).round().astype(np.uint8)
    return levels.tobytes()


def _histogram(colours: Picture, all_levels: tuple[Floats, ...]) -> Floats:
    light, red, yellow = (
        _votes(channel, levels) for channel, levels in zip(colours.T, all_levels, strict=True)
    )
    histogram: Floats = np.sqrt(np.einsum("pl,pa,pb->lab", light, red, yellow).ravel())
    return histogram / float(np.linalg.norm(histogram))


def _votes(values: Picture, levels: Floats) -> Floats:
    """Each value shares its vote between the two nearest levels."""
    apart = np.abs(values.clip(levels[0], levels[-1])[:, None] - levels) / (levels[1] - levels[0])
    votes: Floats = np.maximum(1 - apart, 0)
    return votes
